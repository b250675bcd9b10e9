"""Lesson 08: answers found in another way, and answers that must be refused."""

from functools import cache

import numpy as np
import pandas as pd

from elmlab import UBKELM
from elmlab.teaching import draw_problem


def draw_bag(y, rng):
    shuffled = rng.permutation(len(y))
    seen = np.cumsum(np.eye(y.max() + 1)[y[shuffled]], axis=0)
    return shuffled[seen[range(len(y)), y[shuffled]] <= seen[-1].min()]


def positions_within_each_class(y, rng):
    sizes = np.bincount(y)
    return np.concatenate([rng.permutation(size)[: sizes.min()] for size in sizes])


@cache
def share_left():
    """The first member of ten is the ensemble of one."""
    points, ones, tens = draw_problem(0).X_test[::10], [], []
    for seed, rows in enumerate(map(draw_problem, range(20))):
        model = UBKELM(sigma=0.5, n_bags=10, random_state=seed).fit(rows.X, rows.y)
        ones.append(model.estimators_[0].decision_function(points))
        tens.append(model.decision_function(points))
    return pd.DataFrame(tens).var().sum() / pd.DataFrame(ones).var().sum()


RIGHT = {
    "number_of_bags": lambda y: len(UBKELM().fit(y[:, None], y).bags_),
    "draw_bag": draw_bag,
    "majority_vote": lambda f: np.sign(f).sum(axis=0) + np.sign(f.sum(axis=0)) / 2 > 0,
    "share_left": (share_left, "some"),
}

WRONG = {
    "number_of_bags": [
        (lambda y: np.ceil(max(np.bincount(y)[:2]) / min(np.bincount(y)[:2])), "two classes only"),
        (lambda y: np.ceil(sorted(np.bincount(y))[-1] / sorted(np.bincount(y))[-2]), "expected"),
    ],
    "draw_bag": [
        (positions_within_each_class, "not within a class"),
        (lambda y, rng: draw_bag(y, np.random.default_rng(0)), "never drawn"),
        (lambda y, rng: [draw_bag(y, rng)], "flat"),
    ],
    "majority_vote": [
        (lambda f: np.median(f, axis=0) > 0, "median"),
        (lambda f: np.sign(f).sum(axis=0) + f.sum(axis=0) > 0, "overturn"),
        (lambda f: np.sign(f).sum(axis=0) + f.mean(axis=0) / 100 > 0, "-900"),
    ],
    "share_left": [
        ((lambda: 0.1, "all"), "same training rows"),
        ((share_left, "all"), "would leave a tenth"),
    ],
}
