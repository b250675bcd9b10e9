"""Lesson 03: answers found in another way, and answers that must be refused."""

import numpy as np
from sklearn.linear_model import Ridge

from elmlab.core import costs


def ridge(H, T, row_costs):
    model = Ridge(alpha=1, fit_intercept=False)
    return model.fit(H, T, sample_weight=row_costs * np.ones(len(H))).coef_.T


RIGHT = {
    "w2_costs": lambda y, C: costs.balanced_costs(np.bincount(y), C, "W2")[y],
    "weighted_dual_beta": ridge,
    "predict_with_moved_threshold": lambda outputs, y: (outputs + 1) / 2 > y.mean(),
}

WRONG = {}
