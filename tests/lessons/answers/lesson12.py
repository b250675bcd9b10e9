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


def type_one_rates():
    """With the correlation ρ = 1/5, the plain t is Student's times √(1 + nρ/(1 − ρ))."""
    n = np.array([5, 20, 100])
    return 2 * stats.t.sf(stats.t.isf(0.025, n - 1) / np.sqrt(1 + n / 4), n - 1)


def skips_copies(x, minority, u):
    distances = np.linalg.norm(minority - x, axis=1)
    return x + u * (minority[np.where(distances > 0, distances, np.inf).argmin()] - x)


RIGHT = {
    "smote_row": smote_row,
    "corrected_t": corrected_t,
    "mean_ranks": lambda scores: pd.DataFrame(scores).rank(axis=1, ascending=False).mean(),
    "type_one_rates": (type_one_rates, "rises"),
}

WRONG = {
    "smote_row": [(skips_copies, "the new row")],
    "mean_ranks": [(lambda s: ((-s).argsort(1).argsort(1) + 1).mean(0), "different ranks")],
    "type_one_rates": [((lambda: [0.05] * 3, "rises"), "corrected test's")],
}


def add_the_forest(learner):
    learner.edit(
        '"ELM", "WELM", "UBKELM", "threshold-ELM", "SMOTE-ELM", "logistic"', '"ELM", "forest"'
    )
    caption = learner.run_to("elmlab.compare(").caption
    verdicts = learner.names["table"].set_index("method")["verdict"]
    assert ("no method is significantly worse" in caption) == (verdicts != "behind").all()
    learner.run_to("plain_p =")
    assert {learner.names["best"], learner.names["worst"]} == {"ELM", "forest"}


INVITATIONS = {'You can add `"forest"`': add_the_forest}
