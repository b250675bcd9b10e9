"""Lesson 16: answers found in another way, and answers that must be refused."""

from itertools import product

import numpy as np
from imblearn.metrics import geometric_mean_score
from scipy.stats import rankdata
from sklearn.kernel_ridge import KernelRidge

from support.lesson16 import visits


def gmeans():
    X_new, y_new, _ = visits(1000, 1, 99)

    def score(X, y, _):
        ridge = KernelRidge(kernel="rbf", gamma=4).fit(X, 2 * y - 1, 16 / np.bincount(y)[y])
        return geometric_mean_score(y_new, (ridge.predict(X_new) > 0).astype(int))

    plans = [(40, 1), (40, 5), (200, 1)]
    return [np.mean([score(*visits(*plan, seed)) for seed in range(10)]) for plan in plans]


RIGHT = {
    "seen_before": np.mean([a != b or a != c for a, b, c in product(range(5), repeat=3)]),
    "split_by_time": lambda times, size: rankdata(-times, method="min") <= size,
    "keep_up": {"drift": 18, "window": 3},
    "gmeans": (gmeans, "patients"),
}

WRONG = {
    "seen_before": [(0.99, "there are two"), (96, "Check each step")],
    "split_by_time": [
        (lambda times, size: rankdata(times, "ordinal") > len(times) - size, "fails")
    ],
    "keep_up": [({"drift": 0}, "cannot tune"), ({"drift": 18}, "out of date")],
    "gmeans": [(((lambda: [0.7, 0.7]), "patients"), "3 numbers")],
}


def take_new_samples(learner):
    lab = learner.run_to("def groups_lab")
    first = lab.scene.panels[0].scores
    learner.move(lab, seed=3, rows_each=1)
    assert lab.scene.panels[0].scores != first


INVITATIONS = {"Press *new sample* a few times": take_new_samples}
