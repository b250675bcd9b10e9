"""Lesson 06: answers found in another way, and answers that must be refused."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge


def ridge(H, T, row_costs):
    model = Ridge(alpha=1, fit_intercept=False)
    return model.fit(H, T, sample_weight=row_costs * np.ones(len(H))).coef_.T


def smallest_class(y):
    return pd.Series(y).value_counts().min()


def later_rows_win_ties(loss, y):
    return pd.Series(loss[::-1]).groupby(y[::-1]).rank("first")[::-1] <= smallest_class(y)


def without_delta(H, T, beta, C):
    G = np.diag(C / (H @ beta - T) ** 2)
    return np.linalg.inv(np.eye(len(beta)) + H.T @ G @ H) @ H.T @ G @ T


RIGHT = {
    "keep_rows": later_rows_win_ties,
    # The slope of the square root, by a complex step.
    "l21_weights": lambda loss, delta: np.sqrt(loss + delta + 1e-30j).imag / 1e-30,
    "next_beta": lambda H, T, beta, C: ridge(H, T, C / (np.square(T - H @ beta) + 1e-6)),
}

WRONG = {
    "keep_rows": [
        (lambda loss, y: pd.Series(loss).groupby(y).rank("min") <= smallest_class(y), "tie"),
        (lambda loss, y: pd.Series(loss).groupby(y).rank("first") <= sum(y == 1), "class"),
        (lambda loss, y: np.argsort(loss)[: 2 * smallest_class(y)], "positions"),
    ],
    "l21_weights": [
        (lambda loss, delta: 0.5 * loss**-0.5, "δ is missing"),
        (lambda loss, delta: 0.5 / np.sqrt(np.maximum(loss, delta)), "expected"),
    ],
    "next_beta": [
        (without_delta, "δ is missing"),
        (lambda H, T, beta, C: ridge(H, T, C), "plain ELM"),
    ],
}
