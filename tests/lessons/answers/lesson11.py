"""Lesson 11: answers found in another way, and answers that must be refused."""

import numpy as np
from scipy import stats

TABLE = np.array([[0.9, 0.5, 0.7], [0.6, 0.9, 0.6], [0.8, 0.7, 0.75]])

RIGHT = {
    "paper_score": lambda scores: max(map(np.mean, scores)),
    "t_statistic": lambda a, b: stats.ttest_rel(a, b).statistic,
    "wilcoxon_W": lambda a, b: stats.wilcoxon(a, b, method="asymptotic").statistic,
    "two_rungs": [TABLE.mean(axis=1).max(), TABLE.max(axis=0).mean()],
    "false_lead": {"paper": "choudhary", "new_rung": 5, "old_rung": 1},
}

WRONG = {
    "wilcoxon_W": [
        (lambda a, b: stats.wilcoxon(a, b, "pratt", method="asymptotic").statistic, "zeros"),
    ],
    "two_rungs": [([TABLE.mean(axis=1).max(), TABLE.max(axis=1).mean()], "each setting's best")],
    "false_lead": [
        ({"new_rung": 5}, "Choose Choudhary"),
        ({"paper": "choudhary", "new_rung": 6}, "top rung"),
        ({"paper": "choudhary", "new_rung": 5, "old_rung": 5}, "higher rung"),
        ({"paper": "choudhary", "new_rung": 3}, "too small"),
    ],
}
