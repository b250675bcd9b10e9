"""Lesson 11: answers found in another way, and answers that must be refused."""

import numpy as np
from scipy import stats

RIGHT = {
    "paper_score": lambda scores: max(map(np.mean, scores)),
    "t_statistic": lambda a, b: stats.ttest_rel(a, b).statistic,
    "wilcoxon_W": lambda a, b: stats.wilcoxon(a, b).statistic,
}

WRONG = {}
