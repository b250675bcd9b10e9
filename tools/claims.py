"""Holding a lesson's prose to its results, in the cells of its source that are tagged "claims"."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from elmlab.teaching import Problem, draw_problem

# A figure in prose. The digits of a name, such as W1, yeast4 or UBKELM-2, are none.
FIGURE = re.compile(r"(?<![\w.^{-])−?\d+(?:,\d{3})*(?:\.\d+)?%?(?![\w^⁻])")
SEEDS = range(20)
_problem = cache(draw_problem)


def claim(phrase: str, *values: Any) -> None:
    """Assert a phrase of the lesson. A test checks that the lesson says it, word for word.

    Each truth value must be true. The other values must round to the phrase's figures, in order.
    """
    truths = [value for value in values if isinstance(value, bool | np.bool_)]
    numbers = [value for value in values if not isinstance(value, bool | np.bool_)]
    figures = FIGURE.findall(phrase)
    assert values, f"{phrase!r} is given nothing to check."
    assert all(truths), f"{phrase!r} is false: {truths}."
    assert len(figures) == len(numbers), f"{phrase!r} has {figures}, but is given {numbers}."
    assert all(map(_rounds_to, numbers, figures)), f"{phrase!r} should have {numbers}."


def over_draws(measure: Callable[[Problem, int], Any]) -> np.ndarray:
    """Return `measure(problem, seed)` for 20 draws of the shared problem, a row for each."""
    return np.array([measure(_problem(seed), seed) for seed in SEEDS])


def mean_gmean(model: Any, **arguments: Any) -> float:
    """Return a model's mean test G-mean over the draws, each with its own seed if it takes one."""
    return float(mean_scores(model, **arguments)[0])


def mean_scores(model: Any, **arguments: Any) -> np.ndarray:
    """Return the mean of each field of `Problem.scores` over the draws."""
    return scores_by_draw(model, **arguments).mean(axis=0)


def scores_by_draw(model: Any, **arguments: Any) -> np.ndarray:
    def measure(problem: Problem, seed: int) -> Any:
        shared = {"random_state": seed, "weight_range": 4, "n_hidden": 50}
        taken = {key: value for key, value in shared.items() if key in model().get_params()}
        return problem.scores(model(**taken | arguments).fit(problem.X, problem.y))

    return over_draws(measure)


def _rounds_to(number: float, figure: str) -> bool:
    digits = figure.replace(",", "").replace("−", "-").rstrip("%")
    value = 100 * number if figure.endswith("%") else number
    # A little over half of the last digit, so that other hardware cannot tip a rounding.
    return abs(value - float(digits)) <= 0.55 * 10.0 ** -len(digits.partition(".")[2])
