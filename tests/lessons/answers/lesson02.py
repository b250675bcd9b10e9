"""Lesson 02: answers found in another way, and answers that must be refused."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.preprocessing import MinMaxScaler


def ridge(H, T, row_costs):
    model = Ridge(alpha=1, fit_intercept=False)
    return model.fit(H, T, sample_weight=row_costs * np.ones(len(H))).coef_.T


RIGHT = {
    "dual_beta": ridge,
    "scale_test_rows": lambda train, test: MinMaxScaler((-1, 1)).fit(train).transform(test),
    "targets": lambda y, m: 2 * np.eye(m)[y] - 1,
}

WRONG = {}
