"""Lesson 03: answers found in another way, and answers that must be refused."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.utils.class_weight import compute_sample_weight


def weighted_dual_beta(H, T, costs):
    return Ridge(alpha=1, fit_intercept=False, solver="svd").fit(H, T, sample_weight=costs).coef_


def primal(H, T, costs):
    return np.linalg.solve(np.eye(H.shape[1]) + H.T * costs @ H, H.T * costs @ T)


def w2_costs(y, C):
    balanced = compute_sample_weight("balanced", y)  # N / (m N_c): below 1 in a large class
    return C * balanced * len(set(y)) / len(y) * np.where(balanced < 1 - 1e-12, 0.618, 1)


FOUR_TARGETS = np.array([1, -1, -1, -1])

RIGHT = {
    # Least squares fits a constant with the weighted mean.
    "two_outputs": [
        FOUR_TARGETS.mean(),
        np.average(FOUR_TARGETS, weights=[1 / 100, *[1 / 900] * 3]),
    ],
    "honest_alarms": {"threshold": -0.5},
    "weighted_dual_beta": weighted_dual_beta,
    "w2_costs": w2_costs,
}

WRONG = {
    "two_outputs": [([-0.5, 0.54], "900 / 100"), ([0.25, 0.75], "probabilities")],
    "honest_alarms": [
        ({"threshold": -0.8}, "alarms are false"),
        ({"threshold": -0.2}, "is missed"),
        ({"threshold": 0.3}, "is missed"),
    ],
    "weighted_dual_beta": [
        (primal, "the primal"),
        (lambda H, T, c: primal(H, T / np.sqrt(c), c), "Not fixed yet"),
        (lambda H, T, c: primal(H, T * np.sqrt(c), c), "need the square roots"),
    ],
    "w2_costs": [
        (lambda y, C: C / np.bincount(y)[y] * np.where(y == 0, 0.618, 1), "right on"),
        (lambda y, C: C / (n := np.bincount(y)[y]) * np.where(n > n.mean(), 0.618, 1), "right on"),
        (lambda y, C: C / (n := np.bincount(y)[y]) * np.where(n > n.min(), 0.618, 1), "right on"),
    ],
}
