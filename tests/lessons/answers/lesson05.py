"""Lesson 05: answers found in another way, and answers that must be refused."""

import numpy as np

from elmlab.core import costs


def matching_cs_C(welm_C, N_plus, N_minus):
    counts = np.array([N_plus, N_minus])
    return (costs.balanced_costs(counts, welm_C) / costs.class_specific_costs(counts, 1))[0]


RIGHT = {
    "cs_costs": lambda y, C: costs.class_specific_costs(np.bincount(y), C)[y],
    "matching_cs_C": matching_cs_C,
}

WRONG = {}
