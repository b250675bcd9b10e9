"""Lesson 13: answers found in another way, and answers that must be refused."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from elmlab.core.leave_one_out import squared_hinge_loss


def ridge(H, T, row_costs):
    model = Ridge(alpha=1, fit_intercept=False)
    return model.fit(H, T, sample_weight=row_costs * np.ones(len(H))).coef_.T


def balanced_hinge(outputs, T):
    weights = 1 / np.where(T > 0, sum(T > 0), sum(T < 0))
    return squared_hinge_loss(outputs[:, None], T[:, None], weights)


def by_class(X, y):
    return pd.DataFrame(X).groupby(y)


RIGHT = {
    # The target's own pull shrinks the error by 1 − p, so without it the error is four times 0.4.
    "unseen": 1 - 4 * (1 - 0.6),
    # The classes' variances, each weighted by its size.
    "spread_within": lambda X, y: np.sqrt(
        np.average(by_class(X, y).var(ddof=0), axis=0, weights=np.bincount(y))
    ),
    # A row's output, when its own target is 1 and all the others are 0.
    "leverages": lambda H, row_costs: np.diag(H @ ridge(H, np.eye(len(H)), row_costs)),
    "leave_one_out": lambda outputs, T, p: T - (T - outputs) / (1 - p),
    "balanced_hinge": balanced_hinge,
}

WRONG = {
    "unseen": [(0.6 - 0.75, "not been rescaled"), (0.4 / 0.25, "leave-one-out residual")],
    "leverages": [(lambda H, c: np.diag(H @ ridge(H, np.eye(len(H)), 1)), "had no effect")],
    "leave_one_out": [(lambda outputs, T, p: (T - outputs) / (1 - p), "leave-one-out residual")],
    "balanced_hinge": [(lambda f, T: np.mean((1 - T * f).clip(0) ** 2), "majority decides")],
    "spread_within": [
        (lambda X, y: np.std(X, axis=0), "overall standard deviation"),
        (lambda X, y: by_class(X, y).std(ddof=0).mean().to_numpy(), "Average the squares"),
    ],
}
