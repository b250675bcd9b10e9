# %% [markdown]
"""
Replace each `raise NotImplementedError()` with your answer, and add cells if you wish. The test
after a question checks an example, or the form of your answer. The marks come from further tests
that you cannot see. They try other inputs, with ties, repeats and constants among them.

Use NumPy alone. Give each number to three decimals or more. Before you hand this file in, restart
the kernel and run every cell: a cell that takes over half a minute may be stopped.
"""

# %% tags=["setter"]
# ruff: noqa: E402, F821
# Each week's file is a template, and `elmlab assign` puts these cells after its title. It runs the
# cells in order, and first replaces each pair of double braces with the value of what they hold.
# A "setter" cell draws the numbers, and is left out of the notebooks that are made.
import numpy as np

from elmlab import make_imbalanced
from elmlab.teaching import Dice

dice = Dice(np.random.PCG64(seed))


def between(low, high):
    return round(dice.uniform(low, high), 2)


def arch(majority, minority):
    X, y = make_imbalanced(majority, minority, random_state=int(dice.integers(2**31)))
    return X.round(2), y


def tried(function, draw):
    """Return 25 cases, each with its result. `draw` gets a number of rows."""
    cases = [draw(int(dice.integers(4, 10))) for _ in range(25)]
    return [(case, function(*case)) for case in cases]


# %% tags=["not-for-the-setter"] nbgrader={"grade_id": "numpy_alone"}
import sys

# These would do the work for you, so they cannot be imported, here or in marking.
sys.modules.update(dict.fromkeys(["elmlab", "imblearn", "scipy", "sklearn"]))

# %% nbgrader={"grade_id": "expect"}
import numpy as np


def expect(result, wanted, within=1e-6):
    result, wanted = (np.squeeze(np.asarray(value, dtype=float)) for value in (result, wanted))
    assert result.shape == wanted.shape, f"The shape is {result.shape}, and not {wanted.shape}."
    assert np.allclose(result, wanted, rtol=1e-6, atol=within), f"{result} should be {wanted}."
