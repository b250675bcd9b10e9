"""Lesson 09: answers found in another way, and answers that must be refused."""

import numpy as np

import elmlab


def of_one_feature(measure):
    return lambda a, b: measure(np.r_[a, b][:, None], [0] * len(a) + [1] * len(b))


RIGHT = {
    "F1": of_one_feature(elmlab.fisher_ratio),
    "F2": of_one_feature(elmlab.overlap_ratio),
    "F3": of_one_feature(elmlab.feature_efficiency),
}

WRONG = {}
