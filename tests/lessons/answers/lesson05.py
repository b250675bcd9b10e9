"""Lesson 05: answers found in another way, and answers that must be refused."""

import numpy as np

from elmlab import WELM, gmean_score
from elmlab.teaching import draw_problem


def cs_weights(y):
    return np.mean(y[:, None] != y, axis=1)


def two_leads():
    """CS-ELM is fitted as WELM at the matching C."""
    problem = draw_problem()

    def gmean(C):
        model = WELM(C=C, n_hidden=50, weight_range=4, random_state=0).fit(problem.X, problem.y)
        return gmean_score(problem.y_test, model.predict(problem.X_test))

    Cs = 4.0 ** np.arange(-5, 6)
    best = np.maximum.accumulate([[gmean(C * 30 * 300 / 330), gmean(C)] for C in Cs])
    return best[[5, 10]] @ [1, -1]


RIGHT = {
    "cs_weights": cs_weights,
    "matching_C": 64 / 20 / cs_weights(np.repeat([1, 0], [20, 80]))[0],
    "two_leads": (two_leads, "list"),
}

WRONG = {
    "cs_weights": [
        (
            lambda y: np.where(y, max(y.mean(), 1 - y.mean()), min(y.mean(), 1 - y.mean())),
            "even when it is the majority",
        ),
        (lambda y: np.where(y, y.mean(), 1 - y.mean()), "own class's fraction"),
    ],
    "matching_C": [(1024, "other direction"), (64, "Check each step")],
    "two_leads": [
        ((two_leads, "method"), "keep its lead"),
        ((two_leads, "neurons"), "same hidden"),
    ],
}


def match_and_add_rows(learner):
    lab = learner.run_to("def cs_lab")
    learner.move(lab, matched=True, L=200)
    learner.add_rows(lab, [0, -0.8, 1], [0.9, 0.9, 0])
    cselm, welm = lab.scene.panels
    np.testing.assert_allclose(cselm.facts["output"], welm.facts["output"], atol=1e-8)


INVITATIONS = {("give WELM the matching C", "any rows that you add"): match_and_add_rows}
