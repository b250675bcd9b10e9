"""Lesson 05: the class-specific ELM."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from elmlab import CSELM, WELM
from elmlab.teaching import (
    GREEN,
    GREY,
    PURPLE,
    ByHand,
    Exercise,
    Experiment,
    Quiz,
    controls,
    draw_problem,
    legend_below,
)


def draw_search(figure: Figure) -> None:
    axes = figure.subplots()
    exponents = np.arange(-10, 11, 2)
    minus, plus = np.meshgrid(exponents, exponents)
    axes.plot(minus.ravel(), plus.ravel(), ".", color=GREY, label=f"CCR-ELM: {minus.size} pairs")
    line = exponents + np.log2([[30 / 330], [300 / 330]])
    axes.plot(*line, "D-", color=GREEN, label=f"CS-ELM: {len(exponents)} pairs")
    ticks, labels = exponents[1::2], [controls.power(exponent) for exponent in exponents[1::2]]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlabel="majority cost C₋", ylabel="minority cost C₊", aspect="equal")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def draw_one_curve(
    figure: Figure,
    exponents: np.ndarray,
    factor: float,
    welm: Sequence[float],
    cselm: Sequence[float],
) -> None:
    axes = figure.subplots()
    axes.plot(exponents, welm, "o", color=PURPLE, label="WELM at Li's values of C")
    shifted = exponents + np.log2(factor)
    axes.plot(shifted, cselm, "D", color=GREEN, label="CS-ELM at Li's values of C")
    ticks = range(-10, 16, 5)
    axes.set_xticks(ticks, [controls.power(tick) for tick in ticks])
    axes.set(xlabel="the total cost of one class", ylabel="test G-mean")
    legend_below(figure, axes)


def _cs_costs(y: np.ndarray, C: float) -> np.ndarray:
    own_share = np.bincount(y)[y] / len(y)
    return C * (1 - own_share)


cs_costs = Exercise(
    _cs_costs,
    cases=[(np.array([0, 0, 0, 1]), 8.0), (np.array([1, 0, 1, 1, 1, 0, 1]), 0.5)],
    random=lambda dice: (dice.labels(10, classes=2), 2.0 ** dice.integers(-2, 9)),
    hint="`np.bincount(y)[y]` is the size of each row's own class.",
    mistakes={
        "Each row has its own class's share, which favours the majority even more.": (
            lambda y, C: C - _cs_costs(y, C)
        ),
        "Those are WELM's costs. They have the right ratio, but not CS-ELM's size.": (
            lambda y, C: C / np.bincount(y)[y]
        ),
        "Those are the two classes' costs. Return a cost for each row.": (
            lambda y, C: C * (1 - np.bincount(y) / len(y))
        ),
        "That uses the other class's size, and not its share of the rows.": (
            lambda y, C: len(y) * _cs_costs(y, C)
        ),
        "That gives label 1 the larger cost, even when it is the majority.": (
            lambda y, C: C * np.sort(np.bincount(y))[y] / len(y)
        ),
        "The shares are right, but C is missing.": lambda y, C: _cs_costs(y, 1),
    },
)

matching_C = ByHand(
    "matching_C",
    4,
    working="N₊N₋ / N = 20 × 80 / 100 = 16, so C = 64 / 16 = 4. A minority row then costs "
    "4 × 80 / 100 = 3.2 in CS-ELM, and 64 / 20 = 3.2 in WELM.",
    hint="Solve the lesson's last equation for C.",
    mistakes={
        "That converts in the other direction, from CS-ELM's C to WELM's.": 1024,
        "That is the cost of one minority row.": 3.2,
        "That is the cost of one majority row.": 0.8,
        "That is the factor between the two Cs. One step is left.": 16,
    },
)


def _gmeans(method: Any, last: int) -> list[float]:
    problem, gmeans = draw_problem(seed=0), []
    for exponent in range(-10, last + 1, 2):
        model = method(C=2.0**exponent, n_hidden=50, weight_range=4, random_state=0)
        gmeans.append(problem.scores(model.fit(problem.X, problem.y)).gmean)
    return gmeans


def _two_leads() -> list[float]:
    return [max(_gmeans(CSELM, last)) - max(_gmeans(WELM, last)) for last in (0, 10)]


two_leads = Experiment(
    _two_leads,
    right=(
        "list",
        "The short list stops while WELM still underfits. Once both lists reach the top of the "
        "curve, the lead is gone.",
    ),
    wrong={
        "method": "A better method would keep its lead when both may try more values of C.",
        "units": "With one `random_state`, both methods have the very same units.",
    },
    hint="Write `best(method, last)`, which takes the `max` over exponents from -10 to `last`.",
    mistakes={
        "That is WELM's lead. Subtract the other way round.": lambda: np.negative(_two_leads()),
        "Those compare the means over each list. Compare each method's best.": (
            lambda: [np.mean(_gmeans(CSELM, e)) - np.mean(_gmeans(WELM, e)) for e in (0, 10)]
        ),
        "Each list stops one value early: `range` leaves out its end.": (
            lambda: [max(_gmeans(CSELM, e)) - max(_gmeans(WELM, e)) for e in (-2, 8)]
        ),
    },
)

quiz = Quiz()
quiz.ask(
    "Each may use any C at all, and they share their units. Can CS-ELM beat WELM's best score?",
    right=("No, never", "Every CS-ELM is a WELM, and every WELM of scheme W1 is a CS-ELM."),
    wrong={
        "Yes, when the imbalance is large": "The imbalance changes only the factor between the Cs.",
        "Yes, because it needs no weights": "Its costs are weights under another name.",
    },
)
quiz.ask(
    "You put every training row in twice, and keep C. Which model's β stays the same?",
    right=("WELM's", "Each class has twice the rows at half the cost, so its total is still C."),
    wrong={
        "CS-ELM's": "The shares are unchanged, so it has twice the rows at the same cost.",
        "ELM's": "It has twice the rows at the same cost, which acts like doubling C.",
    },
)
quiz.ask(
    "A method's best score comes at the largest C that was tried. What should you do?",
    right=("Try larger values", "The curve may still be rising where the list ends."),
    wrong={
        "Report that C as the best": "It is only the best of those that were tried.",
        "Conclude that it overfits": "A held-out score that is still rising suggests the opposite.",
    },
)
