"""Lesson 08: answers found in another way, and answers that must be refused."""

import numpy as np
from imblearn.under_sampling import RandomUnderSampler

import elmlab


def draw_bag(y, rng):
    sampler = RandomUnderSampler(random_state=rng.integers(2**31))
    return sampler.fit_resample(np.arange(len(y))[:, None], y)[0].ravel()


RIGHT = {
    "number_of_bags": lambda y: len(elmlab.UBKELM().fit(y[:, None], y).bags_),
    "draw_bag": draw_bag,
    "majority_vote": lambda f: np.sign(f).sum(axis=0) + np.sign(f.sum(axis=0)) / 2 > 0,
}

WRONG = {}
