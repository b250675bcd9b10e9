"""Lesson 10: answers found in another way, and answers that must be refused."""

import numpy as np
import pandas as pd
from scipy.special import logit


def next_shares(D, wrong, y, vote):
    raised = pd.Series(D * np.exp(vote * wrong))
    return raised / raised.groupby(y).transform("sum") / 2


RIGHT = {
    "make_costs_useless": {"sigma": 2.0**-6},
    "member_vote": -logit(np.mean([1 / 10, 1 / 2])),
    "next_shares": next_shares,
}

WRONG = {
    "make_costs_useless": [
        ({"method": "WKELM", "sigma": 2.0**-6}, "Choose CSKELM"),
        ({"sigma": 32.0}, "stiff"),
        ({"C": 2.0**10}, "still has errors"),
    ],
    "member_vote": [(-logit(2 / 12), "every row alike")],
    "next_shares": [(lambda *case: 2 * next_shares(*case), "a half")],
}
