"""Lesson 17: answers found in another way, and answers that must be refused."""

import numpy as np
import pandas as pd

import elmlab


def holm(p):
    """A p-value's product is with the count of those at least as large."""
    return [min(1, max(q * sum(p >= q) for q in p if q <= own)) for own in p]


def reruns():
    X, y = elmlab.load_dataset("newthyroid")
    welm = (elmlab.WELM(n_hidden=50), {"C": [64, 4096, 262144]})
    options = {"methods": [welm], "n_repeats": 1, "n_jobs": 1, "progress": False}
    return [elmlab.compare(X, y, random_state=seed, **options)["gmean"][0] for seed in range(5)]


def centre_weights(X, y):
    offsets = X - pd.DataFrame(X).groupby(y).transform("mean")
    weights = 1 / (1 + np.hypot(offsets[0], offsets[1]))
    return weights / weights.groupby(y).transform("sum")


RIGHT = {
    "corrected": holm(np.array([0.04, 0.01, 0.03])),
    "holm": holm,
    "false_discovery": {"method": "noise", "best_first": True, "kept": 6},
    "reruns": (reruns, "unlucky"),
    "centre_weights": centre_weights,
}

WRONG = {
    "holm": [(lambda p: np.minimum(p * len(p), 1), "fails")],
    "false_discovery": [
        ({"best_first": True, "kept": 7}, "Choose `noise`"),
        ({"method": "noise", "kept": 6}, "original order"),
        ({"method": "noise", "best_first": True, "kept": 5}, "so few"),
        ({"method": "noise", "best_first": True, "kept": 10}, "`noise` loses"),
    ],
    "centre_weights": [(lambda X, y: centre_weights(X, np.minimum(y, 1)), "fails")],
}
