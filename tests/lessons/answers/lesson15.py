"""Lesson 15: answers found in another way, and answers that must be refused."""

import numpy as np
from scipy.optimize import brentq
from sklearn.metrics import precision_score, roc_auc_score

PEOPLE = [18, 2, 49, 931]  # of 1,000: found, missed, falsely flagged and cleared

RIGHT = {
    "screening": [
        brentq(lambda p: 20 * p - 5 * (1 - p), 0, 1),
        precision_score([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=PEOPLE),
    ],
    "rare_disease": {"prevalence": 0.02, "threshold": 0.3},
    "roc_area": lambda outputs, y: roc_auc_score(y, outputs),
    "minority_counts": lambda p, y, bins: np.histogram(p[y == 1], bins, range=(0, 1))[0],
}

WRONG = {
    "screening": [([0.5, 0.27], "Check each step"), ([0.2, 0.95], "equal size")],
    "rare_disease": [
        ({"prevalence": 0.5}, "cannot tune"),
        ({"prevalence": 0.02, "threshold": 1.1}, "too high"),
        ({"prevalence": 0.02}, "too low"),
    ],
    "roc_area": [
        (lambda f, y: np.mean([a > b for a in f[y == 1] for b in f[y == 0]]), "Equal outputs")
    ],
    "minority_counts": [
        (lambda p, y, bins: np.bincount((p * 0.999 * bins).astype(int), y, bins), "inner edge")
    ],
}


def move_to_each_derived_threshold(learner):
    lab = learner.run_to("def cost_lab")
    for k in lab.controls["k"].options:
        learner.move(lab, k=k, threshold=1 / (1 + k))
        here, derived = lab.scene.panels[0].title.splitlines()
        assert here.split()[1] == derived.split()[1] and derived.endswith(f"{1 / (1 + k):.3f}")
    learner.move(lab, k=10, threshold=1 / 11)
    assert lab.controls["threshold"].label == "0.091"
    assert not [mark for mark in lab.scene.legend() if "model" in mark.label]


INVITATIONS = {"set the threshold to $1/11$": move_to_each_derived_threshold}
