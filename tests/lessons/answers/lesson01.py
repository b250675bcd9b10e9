"""Lesson 01: answers found in another way, and answers that must be refused."""

import numpy as np
from sklearn import metrics

import elmlab


def four_kinds_of_row(minority_recall, majority_recall, minority, majority):
    """Return the true label, the prediction and the count, for TP, FN, TN and FP."""
    rates = [minority_recall, 1 - minority_recall, majority_recall, 1 - majority_recall]
    return [1, 1, 0, 0], [1, 0, 0, 1], np.repeat([minority, majority], 2) * rates


def precision(minority_recall, majority_recall, r):
    y, predicted, counts = four_kinds_of_row(minority_recall, majority_recall, 1, r)
    return metrics.precision_score(y, predicted, sample_weight=counts)


def three_scores():
    y, predicted = (np.repeat(kinds, [30, 10, 120, 840]) for kinds in ([1, 1, 0, 0], [1, 0, 1, 0]))
    scorers = metrics.recall_score, metrics.precision_score, elmlab.gmean_score
    return [round(score(y, predicted), 2) for score in scorers]


def recalls(y, predicted):
    return metrics.recall_score(y, predicted, labels=np.unique(y), average=None)


RIGHT = {
    "three_scores": three_scores(),
    "both_recalls": {"imbalance": 50, "threshold": 0.03},
    "gmean": elmlab.gmean_score,
    "precision": precision,
}

WRONG = {
    "three_scores": [
        ([0.75, 0.2, 0.39], "combine the two recalls"),
        ([0.75, 0.25, 0.81], "all the positive predictions"),
        ([75, 20, 81], "Check each step"),
    ],
    "both_recalls": [
        ({"threshold": 0.09}, "another problem"),
        ({"imbalance": 50, "overlap": 0.5, "threshold": 0.02}, "another problem"),
        ({"imbalance": 50, "threshold": 0.09}, "lower threshold"),
        ({"imbalance": 50, "threshold": 0.01}, "so low"),
    ],
    "gmean": [
        (metrics.balanced_accuracy_score, "ordinary mean"),
        (lambda y, predicted: np.sqrt(recalls(y, predicted).prod()), "two classes only"),
        (lambda y, predicted: recalls(y, predicted).min(), "right on"),
        (lambda y, said: np.exp(np.log(recalls(y, said) + 1e-9).mean()), "right on"),
    ],
    "precision": [
        (lambda found, cleared, r: found / (found + 1 - cleared), "depend on `r`"),
        (lambda found, cleared, r: found / (r * (1 - cleared)), "right on"),
    ],
}


def move_every_slider(learner):
    lab = learner.run_to("def threshold_lab")
    learner.move(lab, imbalance=100, threshold=0.09, overlap=0.5)
    assert "Set the imbalance to 50" in learner.run_to("both_recalls.check").message


INVITATIONS = {("set the imbalance to 100", "drag the overlap"): move_every_slider}
