"""Lesson 09: answers found in another way, and answers that must be refused."""

import numpy as np

import elmlab
from elmlab.teaching import draw_problem
from support.lesson09 import with_third_feature


def of_one_feature(measure):
    return lambda a, b: measure(np.r_[a, b][:, None], [0] * len(a) + [1] * len(b))


def F3_over_distinct_values(a, b):
    low, high = max(min(a), min(b)), min(max(a), max(b))
    return np.mean([not low <= value <= high for value in {*a, *b}])


def noise_dropped():
    even = with_third_feature(draw_problem(0), "even noise")
    spoilt = np.vstack([even.X[:-1], [*even.X[-1, :2], 50]])
    bags = elmlab.UBKELM(random_state=0).fit(even.X, even.y).bags_
    return [
        sum(elmlab.overlap_ratio(X[bag], even.y[bag]).argmin() == 2 for bag in bags)
        for X in (even.X, spoilt)
    ]


RIGHT = {
    "F1": of_one_feature(elmlab.fisher_ratio)([1, 3], [4, 6, 8, 10]),
    "F2": of_one_feature(elmlab.overlap_ratio),
    "F3": of_one_feature(elmlab.feature_efficiency),
    "noise_dropped": (noise_dropped, "range"),
}

WRONG = {
    "F1": [(25 / (np.var([1, 3], ddof=1) + np.var([4, 6, 8, 10], ddof=1)), "n − 1")],
    "F2": [
        (lambda a, b: 1 if min(a.std(), b.std()) == 0 else RIGHT["F2"](a, b), "One constant class"),
    ],
    "F3": [
        (lambda a, b: RIGHT["F3"](np.unique(a), np.unique(b)), "distinct values"),
        (F3_over_distinct_values, "distinct values"),
    ],
    "noise_dropped": [((noise_dropped, "usefulness"), "pure noise both times")],
}
