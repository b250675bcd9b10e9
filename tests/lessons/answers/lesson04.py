"""Lesson 04: answers found in another way, and answers that must be refused."""

import numpy as np
from scipy import stats


def ccr_objective(beta, H, T, plus, minus):
    errors = np.linalg.norm(H[T > 0] @ beta - 1), np.linalg.norm(H[T < 0] @ beta + 1)
    return np.dot([1, plus, minus], np.square([np.linalg.norm(beta), *errors])) / 2


RIGHT = {
    "ccr_objective": ccr_objective,
    "disguised_C": lambda plus, minus: stats.hmean([plus, minus]) / 2,
}

WRONG = {}
