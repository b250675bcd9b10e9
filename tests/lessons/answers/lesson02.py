"""Lesson 02: answers found in another way, and answers that must be refused."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.metrics import recall_score
from sklearn.preprocessing import MinMaxScaler

from elmlab import ELM, make_imbalanced


def dual_beta(H, T, C):
    return Ridge(alpha=1 / C, fit_intercept=False, solver="svd").fit(H, T).coef_


def scaled_by(rows):
    return MinMaxScaler((-1, 1)).fit(rows).transform


def three_recalls():
    X_test, y_test = make_imbalanced(2000, 2000, random_state=1000)
    model = ELM(n_hidden=50, weight_range=4, random_state=0)
    sets = [make_imbalanced(*n, random_state=0) for n in [(300, 30), (30_000, 3_000), (30, 30)]]
    return [recall_score(y_test, model.fit(X, y).predict(X_test)) for X, y in sets]


RIGHT = {
    "dual_beta": dual_beta,
    "scale_test_rows": lambda train, test: scaled_by(train)(test),
    "three_recalls": (three_recalls, "fraction"),
}

inv, solve = np.linalg.inv, np.linalg.solve

WRONG = {
    "dual_beta": [
        (lambda H, T, C: H.T @ solve(H @ H.T + 1 / C, T), "every entry"),
        (lambda H, T, C: H.T @ inv(1 / C + H @ H.T) @ T, "every entry"),
        (lambda H, T, C: H.T @ np.linalg.pinv(1 / C + H @ H.T) @ T, "every entry"),
        (lambda H, T, C: solve(np.eye(H.shape[1]) / C + H.T @ H, H.T @ T), "the primal"),
        (lambda H, T, C: inv(np.eye(H.shape[1]) / C + H.T @ H) @ H.T @ T, "the primal"),
        (lambda H, T, C: H.T @ inv(np.eye(len(H)) * C + H @ H.T) @ T, "C in place of 1/C"),
        (lambda H, T, C: np.linalg.pinv(H) @ T, "penalty is missing"),
    ],
    "scale_test_rows": [
        (lambda train, test: scaled_by(np.vstack([train, test]))(test), "Not fixed yet"),
        (lambda train, test: scaled_by(test)(test), "test rows alone"),
        (lambda train, test: scaled_by(train)(test).clip(-1, 1), "do not clip"),
    ],
    "three_recalls": [
        ((three_recalls, "number"), "the same 30"),
        ((lambda: three_recalls()[::-1], "fraction"), "wrong order"),
        ((lambda: [three_recalls()[0], 0, 0], "fraction"), "1 is right, number 2 is wrong"),
    ],
}


def add_outliers(learner):
    neurons = learner.run_to("def neuron_lab")
    _, step, weights = neurons.scene.panels
    learner.add_rows(neurons, [0.9, -0.9, 1])
    _, new_step, new_weights = neurons.scene.panels
    np.testing.assert_array_equal(new_step.marks[0].values, step.marks[0].values)
    assert not np.allclose(new_weights["added before"].y, weights["added before"].y)

    lab = learner.run_to("def elm_lab")
    learner.add_rows(lab, [0, -0.8, 1])
    assert lab.scene.panels[0].facts["output"][-1] < 0
    learner.move(lab, C=2.0**20)
    assert lab.scene.panels[0].facts["output"][-1] > 0


INVITATIONS = {("add a minority row in a corner", "add one minority row at"): add_outliers}
