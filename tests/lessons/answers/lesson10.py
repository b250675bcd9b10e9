"""Lesson 10: answers found in another way, and answers that must be refused."""

import numpy as np
import pandas as pd
from scipy.special import logit


def next_shares(D, wrong, y, vote):
    raised = pd.Series(D * np.exp(vote * wrong))
    return raised / raised.groupby(y).transform("sum") / 2


RIGHT = {
    "member_vote": lambda D, wrong: -logit(D @ wrong),
    "next_shares": next_shares,
}

WRONG = {}
