"""Lesson 12: answers found in another way, and answers that must be refused."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.neighbors import NearestNeighbors

import elmlab


def smote_row(x, minority, u):
    neighbour = NearestNeighbors(n_neighbors=2).fit(minority).kneighbors([x])[1][0, 1]
    return np.average([x, minority[neighbour]], axis=0, weights=[1 - u, u])


def corrected_t(d, k):
    p = elmlab.paired_t_test(d, 0 * d, test_to_train=1 / (k - 1)).p
    return np.sign(d.mean()) * stats.t.isf(p / 2, len(d) - 1)


RIGHT = {
    "smote_row": smote_row,
    "corrected_t": corrected_t,
    "mean_ranks": lambda scores: pd.DataFrame(scores).rank(axis=1, ascending=False).mean(),
}

WRONG = {}
