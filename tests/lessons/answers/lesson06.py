"""Lesson 06: answers found in another way, and answers that must be refused."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge


def ridge(H, T, row_costs):
    model = Ridge(alpha=1, fit_intercept=False)
    return model.fit(H, T, sample_weight=row_costs * np.ones(len(H))).coef_.T


def smallest_class(y):
    return pd.Series(y).value_counts().min()


RIGHT = {
    "keep_rows": lambda loss, y: pd.Series(loss).groupby(y).rank("first") <= smallest_class(y),
    # The slope of the square root, by a complex step.
    "l21_weights": lambda loss, delta: np.sqrt(loss + delta + 1e-30j).imag / 1e-30,
    "next_beta": lambda H, T, beta, C: ridge(H, T, C / (np.square(T - H @ beta) + 1e-6)),
}

WRONG = {}
