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
    axes.set(xlabel="majority C₋", ylabel="minority C₊", aspect="equal")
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
    axes.set(xlabel="the equivalent C of WELM", ylabel="test G-mean")
    legend_below(figure, axes)


def _cs_weights(y: np.ndarray) -> np.ndarray:
    own_fraction = np.bincount(y)[y] / len(y)
    return 1 - own_fraction


cs_weights = Exercise(
    _cs_weights,
    cases=[(np.array([0, 0, 0, 1]),), (np.array([1, 0, 1, 1, 1, 0, 1]),)],
    random=lambda dice: (dice.labels(10, classes=2),),
    hint="`np.bincount(y)[y]` is the size of each row's own class.",
    mistakes={
        "Each row has its own class's fraction, which favours the majority even more.": (
            lambda y: 1 - _cs_weights(y)
        ),
        "Those are WELM's weights. They have the right ratio, but CS-ELM's have another size.": (
            lambda y: 1 / np.bincount(y)[y]
        ),
        "That is one weight for each class. Return a weight for each row.": (
            lambda y: 1 - np.bincount(y) / len(y)
        ),
        "That is the other class's size, and not its fraction of the rows.": (
            lambda y: len(y) * _cs_weights(y)
        ),
        "That gives label 1 the larger weight, even when it is the majority.": (
            lambda y: np.sort(np.bincount(y))[y] / len(y)
        ),
    },
)

matching_C = ByHand(
    "matching_C",
    4,
    working="N₊N₋ / N = 20 × 80 / 100 = 16, so C = 64 / 16 = 4. A minority row then has cᵢ = "
    "4 × 80 / 100 = 3.2 in CS-ELM, and 64 / 20 = 3.2 in WELM.",
    hint="Solve the lesson's last equation for C.",
    mistakes={
        "That converts in the other direction, from CS-ELM's C to WELM's.": 1024,
        "That is C₊, the cᵢ of a minority row.": 3.2,
        "That is C₋, the cᵢ of a majority row.": 0.8,
        "That is the factor between the two values of C. One step is left.": 16,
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
        "curve, neither method leads.",
    ),
    wrong={
        "method": "A better method would keep its lead when both may try more values of C.",
        "neurons": "With the same `random_state`, both methods have the same hidden neurons.",
    },
    hint="Write `best(method, last)`, which takes the `max` over exponents from -10 to `last`.",
    mistakes={
        "That is WELM's lead. Subtract WELM's best from CS-ELM's.": lambda: np.negative(
            _two_leads()
        ),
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
    "With one hidden layer for both, and any C for each, can CS-ELM beat WELM's best score?",
    right=("No, never", "Every CS-ELM is a WELM, and every WELM of scheme W1 is a CS-ELM."),
    wrong={
        "Yes, when the imbalance is large": "The imbalance changes only the matching factor.",
        "Yes, because it needs no weights": "Its C₊ and C₋ are C times class weights.",
    },
)
quiz.ask(
    "You include every training row twice, and keep C. Which model's β stays the same?",
    right=("WELM's", "There are twice the rows at half the weight, so the sum is the same."),
    wrong={
        "CS-ELM's": "The weights stay the same, so the sum of squared residuals doubles.",
        "ELM's": "It has twice the rows at the same weight, which acts like doubling C.",
    },
)
quiz.ask(
    "A method's best score comes at the largest C that was tried. What should you do?",
    right=("Try larger values", "The curve may still be rising where the list ends."),
    wrong={
        "Report that C as the best": "It is only the best of those that were tried.",
        "Conclude that it overfits": "A rising validation score suggests the opposite.",
    },
)
