"""Lesson 13: answers found in another way, and answers that must be refused."""

import numpy as np
from sklearn.linear_model import Ridge

from elmlab.core.leave_one_out import squared_hinge_loss


def ridge(H, T, row_costs):
    model = Ridge(alpha=1, fit_intercept=False)
    return model.fit(H, T, sample_weight=row_costs * np.ones(len(H))).coef_.T


def balanced_hinge(outputs, T):
    weights = 1 / np.where(T > 0, sum(T > 0), sum(T < 0))
    return squared_hinge_loss(outputs[:, None], T[:, None], weights)


RIGHT = {
    # A row's output, when its own target is 1 and all the others are 0.
    "leverages": lambda H, row_costs: np.diag(H @ ridge(H, np.eye(len(H)), row_costs)),
    "leave_one_out": lambda outputs, T, p: T - (T - outputs) / (1 - p),
    "balanced_hinge": balanced_hinge,
}

WRONG = {}
