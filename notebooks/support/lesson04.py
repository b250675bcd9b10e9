"""Lesson 04: a cost for each class."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from elmlab import CCRELM, ELM, WELM
from elmlab.teaching import (
    GREEN,
    GREY,
    ByHand,
    Dice,
    Exercise,
    Goal,
    Problem,
    Quiz,
    controls,
    legend_below,
    title,
)


def draw_trade(figure: Figure, problem: Problem, elm: ELM, welm: WELM) -> None:
    axes = figure.subplots()
    layer = {key: elm.get_params()[key] for key in ("n_hidden", "weight_range", "random_state")}
    models = [CCRELM(class_C={0: 8, 1: 2.0**e}, **layer) for e in np.arange(2, 12, 0.5)]
    curve = [problem.scores(model.fit(problem.X, problem.y)) for model in models]
    false_alarms = [1 - scores.majority_recall for scores in curve]
    found = [scores.minority_recall for scores in curve]
    axes.plot(false_alarms, found, ".-", color=GREY, label="other ratios of the two costs")
    for name, model, marker in [("ELM", elm, "s"), ("WELM", welm, "D")]:
        scores = problem.scores(model)
        place = 1 - scores.majority_recall, scores.minority_recall
        axes.plot(*place, marker, color=GREEN, markersize=9, markeredgecolor="black")
        axes.annotate(name, place, (10, -12), textcoords="offset points")
    axes.set(xlabel="share of the majority that raises a false alarm", ylabel="minority recall")
    axes.legend(loc="lower right")


def draw_maps(figure: Figure, exponents: np.ndarray, maps: Mapping[str, np.ndarray]) -> None:
    row = figure.subplots(1, 2)
    ticks, labels = exponents[::2], [controls.power(exponent) for exponent in exponents[::2]]
    for axes, (name, gmeans) in zip(row, maps.items(), strict=True):
        shades = axes.pcolormesh(exponents, exponents, gmeans, vmin=0.4, vmax=0.9)
        axes.axline((0, np.log2(10)), slope=1, color="black", label="WELM: C₊ = 10 C₋")
        axes.axline((0, 0), slope=1, color="black", linestyle=":", label="ELM: C₊ = C₋")
        axes.set_xticks(ticks, labels)
        axes.set_yticks(ticks, labels)
        axes.set(xlabel="majority cost C₋", ylabel="minority cost C₊", aspect="equal")
        title(axes, f"{name} solution")
    figure.colorbar(shades, ax=row, label="test G-mean", extend="min")
    legend_below(figure, row[0])


def _ccr_objective(
    beta: np.ndarray, H: np.ndarray, T: np.ndarray, C_plus: float, C_minus: float
) -> float:
    costs = np.where(T > 0, C_plus, C_minus)
    return (beta @ beta + costs @ (H @ beta - T) ** 2) / 2


def _swapped(beta: np.ndarray, H: np.ndarray, T: np.ndarray, plus: float, minus: float) -> float:
    return _ccr_objective(beta, H, T, minus, plus)


def _of_means(beta: np.ndarray, H: np.ndarray, T: np.ndarray, plus: float, minus: float) -> float:
    return _ccr_objective(beta, H, T, plus / np.sum(T > 0), minus / np.sum(T < 0))


def _of_norms(beta: np.ndarray, H: np.ndarray, T: np.ndarray, plus: float, minus: float) -> float:
    errors, norm = H @ beta - T, np.linalg.norm
    return (norm(beta) + plus * norm(errors[T > 0]) + minus * norm(errors[T < 0])) / 2


def _random_fit(dice: Dice) -> tuple[Any, ...]:
    N, L = dice.integers(3, 8, size=2)
    T = 2.0 * dice.labels(N, classes=2) - 1
    return dice.values(L), dice.values(N, L), T, *2.0 ** dice.integers(-2, 7, size=2)


ccr_objective = Exercise(
    _ccr_objective,
    cases=[
        (np.array([1.0, -2]), np.array([[1, 0.5], [0.5, 0], [0, 1]]), np.array([1.0, -1, -1]), 8, 2)
    ],
    random=_random_fit,
    hint="`np.where(T > 0, C_plus, C_minus)` gives each row its cost.",
    mistakes={
        "The two costs are swapped: `C_plus` belongs to the rows whose target is +1.": _swapped,
        "The penalty on β is missing.": (
            lambda *case: _ccr_objective(*case) - case[0] @ case[0] / 2
        ),
        "The halves are missing.": lambda *case: 2 * _ccr_objective(*case),
        "Each class's squared errors should be added up, and not averaged.": _of_means,
        "`np.linalg.norm` gives a length. The objective needs its square.": _of_norms,
    },
)

disguised_C = ByHand(
    "disguised_C",
    3,
    working="The two terms in I add up to I / C, so 1/C = 1/12 + 1/4 = 1/3. This C is always below "
    "the smaller cost, whichever class that belongs to.",
    hint="ELM's formula has I / C in the place where the printed one has two terms.",
    mistakes={
        "That is 1/C, and not C.": 1 / 3,
        "It is the reciprocals of the costs that add.": 16,
        "That is the average of the costs. It is their reciprocals that add.": 8,
        "The reciprocals are added, and not averaged.": 6,
    },
)


def _exact_recalls(lab: Any) -> dict[str, float]:
    costs = {0: lab.C_minus, 1: lab.C_plus}
    model = CCRELM(class_C=costs, n_hidden=lab.L, weight_range=4, random_state=0)
    scores = lab.problem.scores(model.fit(lab.problem.X, lab.problem.y))
    return {"minority_recall": scores.minority_recall, "majority_recall": scores.majority_recall}


screening = Goal(
    "two_costs",
    measure=_exact_recalls,
    reached=lambda lab: lab.minority_recall >= 0.95 and lab.majority_recall >= 0.75,
    start={"C_minus": 2.0**5, "C_plus": 2.0**8, "L": 50},
    answer={"C_minus": 2.0**5, "C_plus": 2.0**10, "L": 50},
    why="This is what the second cost is for: a trade of your own choosing, and not the one that "
    "the class sizes give.",
    hint="Leave C₋ at 2⁵ and L at 50, and raise C₊ one step at a time.",
    mistakes={
        "The minority's cost must be well above the majority's.": (
            lambda lab: lab.C_plus <= lab.C_minus
        ),
        "Both recalls fall short, so no ratio will do: the model underfits or overfits.": (
            lambda lab: lab.minority_recall < 0.95 and lab.majority_recall < 0.75
        ),
        "Too much of the minority is missed. Raise C₊ against C₋, or lower both if it overfits.": (
            lambda lab: lab.minority_recall < 0.95
        ),
        "Too much of the majority raises an alarm. Bring the two costs closer together.": (
            lambda lab: lab.majority_recall < 0.75
        ),
    },
)

quiz = Quiz()
quiz.ask(
    "You multiply both costs by 1,000. What changes most?",
    right=("How closely the model fits its rows", "The penalty on β now counts for much less."),
    wrong={
        "Which class is favoured": "That depends on the ratio of the costs, which is the same.",
        "Nothing": "The penalty on β was not multiplied, so the balance with it has shifted.",
    },
)
quiz.ask(
    "What is the quickest sign that the printed formula cannot be right?",
    right=(
        "Swapping the two costs leaves it unchanged",
        "The objective does change when they are swapped, so its minimiser should too.",
    ),
    wrong={
        "It has an inverse in it": "So has the exact one. In code, each is a linear solve.",
        "It scores badly on test rows": "A correct formula can score badly too, as ELM does.",
    },
)
quiz.ask(
    "You try 11 values for each cost, and 20 for L. How many settings is that, for two classes?",
    right=("2,420", "11 × 11 × 20, where WELM has 11 × 20."),
    wrong={
        "440": "That is (11 + 11) × 20, but every pair of costs has to be tried.",
        "220": "That is WELM's count. The second cost multiplies it again.",
    },
)
