"""Lesson 04: a regularisation parameter for each class."""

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
    false_positive_rates = [1 - scores.majority_recall for scores in curve]
    recalls = [scores.minority_recall for scores in curve]
    axes.plot(
        false_positive_rates, recalls, ".-", color=GREY, label="other ratios of the class weights"
    )
    for name, model, marker in [("ELM", elm, "s"), ("WELM", welm, "D")]:
        scores = problem.scores(model)
        place = 1 - scores.majority_recall, scores.minority_recall
        axes.plot(*place, marker, color=GREEN, markersize=9, markeredgecolor="black")
        axes.annotate(name, place, (10, -12), textcoords="offset points")
    axes.set(xlabel="false positive rate", ylabel="true positive rate (minority recall)")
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
        axes.set(xlabel="majority C₋", ylabel="minority C₊", aspect="equal")
        title(axes, f"{name} solution")
    figure.colorbar(shades, ax=row, label="test G-mean", extend="min")
    legend_below(figure, row[0])


def _ccr_objective(
    beta: np.ndarray, H: np.ndarray, T: np.ndarray, C_plus: float, C_minus: float
) -> float:
    row_C = np.where(T > 0, C_plus, C_minus)
    return (beta @ beta + row_C @ (H @ beta - T) ** 2) / 2


def _swapped(beta: np.ndarray, H: np.ndarray, T: np.ndarray, plus: float, minus: float) -> float:
    return _ccr_objective(beta, H, T, minus, plus)


def _of_means(beta: np.ndarray, H: np.ndarray, T: np.ndarray, plus: float, minus: float) -> float:
    return _ccr_objective(beta, H, T, plus / np.sum(T > 0), minus / np.sum(T < 0))


def _of_norms(beta: np.ndarray, H: np.ndarray, T: np.ndarray, plus: float, minus: float) -> float:
    residuals, norm = H @ beta - T, np.linalg.norm
    return (norm(beta) + plus * norm(residuals[T > 0]) + minus * norm(residuals[T < 0])) / 2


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
    hint="`np.where(T > 0, C_plus, C_minus)` gives each row its C.",
    mistakes={
        "The two values are swapped: `C_plus` belongs to the rows whose target is +1.": _swapped,
        "The penalty on β is missing.": (
            lambda *case: _ccr_objective(*case) - case[0] @ case[0] / 2
        ),
        "The factors of one half are missing.": lambda *case: 2 * _ccr_objective(*case),
        "Each class's squared residuals should be summed, and not averaged.": _of_means,
        "`np.linalg.norm` gives a length. The objective needs its square.": _of_norms,
    },
)

equivalent_C = ByHand(
    "equivalent_C",
    3,
    working="The two terms in I add up to I / C, so 1/C = 1/12 + 1/4 = 1/3. This C is always below "
    "the smaller of C₊ and C₋.",
    hint="ELM's formula has I / C in the place where the printed one has two terms.",
    mistakes={
        "That is 1/C, and not C.": 1 / 3,
        "Add the reciprocals 1/C₊ and 1/C₋, and not the values themselves.": 16,
        "That is the mean of the two values. Add their reciprocals.": 8,
        "The reciprocals are added, and not averaged.": 6,
    },
)


def _exact_recalls(lab: Any) -> dict[str, float]:
    """Return them to two decimals, as the lab shows them."""
    scores, names = lab.scene.panels[0].scores, ("minority_recall", "majority_recall")
    return {name: round(getattr(scores, name), 2) for name in names}


screening = Goal(
    "two_formulas",
    measure=_exact_recalls,
    reached=lambda lab: lab.minority_recall >= 0.95 and lab.majority_recall >= 0.75,
    start={"C_minus": 2.0**5, "C_plus": 2.0**8, "L": 50},
    answer={"C_minus": 2.0**5, "C_plus": 2.0**10, "L": 50},
    why="This is the purpose of the second hyperparameter: you choose the trade-off, and the class "
    "sizes do not fix it.",
    hint="Leave C₋ at 2⁵ and L at 50, and raise C₊ one step at a time.",
    mistakes={
        "C₊ must be well above C₋.": (lambda lab: lab.C_plus <= lab.C_minus),
        "Both recalls are too low, so no ratio can help: the model underfits or overfits.": (
            lambda lab: lab.minority_recall < 0.95 and lab.majority_recall < 0.75
        ),
        "Too much of the minority is missed. Raise C₊, or lower both if the model overfits.": (
            lambda lab: lab.minority_recall < 0.95
        ),
        "There are too many false positives. Bring C₊ and C₋ closer together.": (
            lambda lab: lab.majority_recall < 0.75
        ),
    },
)

quiz = Quiz()
quiz.ask(
    "You multiply both C₊ and C₋ by 1,000. What changes most?",
    right=("How closely the model fits its rows", "The regularisation is now much weaker."),
    wrong={
        "Which class is favoured": "That depends on the ratio C₊ / C₋, which is the same.",
        "Nothing": "The penalty on β was not multiplied, so it now matters less.",
    },
)
quiz.ask(
    "What is the quickest sign that the printed formula cannot be right?",
    right=(
        "Swapping C₊ and C₋ leaves it unchanged",
        "The objective does change when they are swapped, so the best β should too.",
    ),
    wrong={
        "It has an inverse in it": "The exact solution has one too.",
        "It scores badly on test rows": "A correct formula can score badly too, as ELM does.",
    },
)
quiz.ask(
    "A grid search tries 11 values for C₊, 11 for C₋ and 20 for L. How many settings is that?",
    right=("2,420", "11 × 11 × 20, where WELM has 11 × 20."),
    wrong={
        "440": "That is (11 + 11) × 20, but every combination has to be tried.",
        "220": "That is WELM's count. The second C multiplies it by 11.",
    },
)
