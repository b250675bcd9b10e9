"""Lesson 00: answers found in another way, and answers that must be refused."""

import numpy as np

RIGHT = {
    "imbalance_ratio": lambda counts: np.max(np.divide.outer(counts, counts)),
}

WRONG = {}
