"""Lesson 01: answers found in another way, and answers that must be refused."""

import numpy as np
from sklearn import metrics

import elmlab


def four_kinds_of_row(minority_recall, majority_recall, minority, majority):
    """Return the truth, the answer and the number of hits, misses, clearances and false alarms."""
    rates = [minority_recall, 1 - minority_recall, majority_recall, 1 - majority_recall]
    return [1, 1, 0, 0], [1, 0, 0, 1], np.repeat([minority, majority], 2) * rates


def precision(minority_recall, majority_recall, r):
    y, predicted, counts = four_kinds_of_row(minority_recall, majority_recall, 1, r)
    return metrics.precision_score(y, predicted, sample_weight=counts)


RIGHT = {
    "recall": lambda y, said, label: metrics.recall_score(y, said, labels=[label], average=None),
    "gmean": elmlab.gmean_score,
    "precision": precision,
}

WRONG = {}
