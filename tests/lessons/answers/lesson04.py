"""Lesson 04: answers found in another way, and answers that must be refused."""

import numpy as np
from scipy import stats


def ccr_objective(beta, H, T, plus, minus):
    errors = np.linalg.norm(H[T > 0] @ beta - 1), np.linalg.norm(H[T < 0] @ beta + 1)
    return np.dot([1, plus, minus], np.square([np.linalg.norm(beta), *errors])) / 2


RIGHT = {
    "ccr_objective": ccr_objective,
    "disguised_C": stats.hmean([12, 4]) / 2,
    "screening": {"C_minus": 2.0**4, "C_plus": 2.0**9},
}

WRONG = {
    "ccr_objective": [
        (lambda beta, H, T, plus, minus: ccr_objective(beta, H, T, minus, plus), "swapped"),
        (lambda beta, H, T, plus, minus: ccr_objective(beta, H, T, plus, plus), "right on"),
        (lambda beta, H, T, plus, minus: ccr_objective(beta, H, T, plus**2, minus**2), "right on"),
    ],
    "disguised_C": [(0.33, "1/C"), (16, "reciprocals"), (4, "Check each step")],
    "screening": [
        ({"C_plus": 2.0**5}, "well above"),
        ({"C_plus": 2.0**9}, "is missed"),
        ({"C_plus": 2.0**13}, "closer together"),
        ({"C_plus": 2.0**9, "L": 2}, "Both recalls"),
    ],
}
