"""Lesson 15: costs and probabilities."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from elmlab import class_densities
from elmlab.teaching import (
    GREEN,
    GREY,
    PURPLE,
    Axis,
    ByHand,
    Exercise,
    FindTheBug,
    Goal,
    Panel,
    Quiz,
)

_SHARE = (-0.02, 1.02)
# The slider has a position at 1 / (1 + k) for each k of the lab, and some positions between them.
_CHEAPEST = [1 / (1 + k) for k in (1, 2, 5, 10, 20, 50, 100)]
THRESHOLDS = [
    (f"{t:.3f}", t) for t in sorted([*_CHEAPEST, 0.005, 0.03, 0.07, 0.12, 0.25, 0.7, 0.9])
]


def true_probability(points: np.ndarray) -> np.ndarray:
    """Return the probability that a row is minority, where one row in eleven is."""
    majority, minority = class_densities(points).T
    return minority / (minority + 10 * majority)


def mix(y_test: np.ndarray) -> np.ndarray:
    """Return weights that give the test rows the training rows' mix of classes."""
    return np.where(y_test == 1, 1, 10)


def draw_costs(figure: Figure, totals: Mapping[int, Mapping[str, float]]) -> None:
    row = figure.subplots(1, len(totals), sharey=True)
    for axes, (miss, costs) in zip(row, totals.items(), strict=True):
        bars = axes.barh(list(costs), list(costs.values()), color=[GREY, PURPLE, GREEN])
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set(xlabel="cost of 1,000 rows", xlim=(0, 1.3 * max(costs.values())))
        axes.set_title(f"a miss costs k = {miss}")
        axes.locator_params("x", nbins=3)
    row[0].invert_yaxis()


def curve_panels(curve: np.ndarray, chosen: np.ndarray, prevalence: float) -> list[Panel]:
    """`curve` and `chosen` hold recall, false positive rate and precision."""
    recall, false_rate, precision = chosen
    roc = Panel(
        f"ROC curve\nrecall {recall:.2f}, false positive rate {false_rate:.3f}",
        Axis("false positive rate", _SHARE),
        Axis("true positive rate (recall)", _SHARE),
        square=True,
    )
    roc.line([0, 1], [0, 1], GREY, "guessing", style="dashed")
    roc.line(curve[1], curve[0], GREEN, "every threshold")
    roc.points(false_rate, recall, "black", "this threshold", size=11)
    other = Panel(
        f"precision-recall curve\nrecall {recall:.2f}, precision {precision:.2f}",
        Axis("recall", _SHARE),
        Axis("precision", _SHARE),
        square=True,
    )
    other.rule(y=prevalence, colour=GREY, style="dashed").line(curve[0], curve[2], GREEN)
    return [roc, other.points(recall, precision, size=11)]


def cost_panel(cost_at: Callable[[float], float], threshold: float, cheapest: float) -> Panel:
    thresholds = np.geomspace(0.004, 0.95, 70)
    panel = Panel(
        f"cost {cost_at(threshold):,.0f} at this threshold, {threshold:.3f}\n"
        f"cost {cost_at(cheapest):,.0f} at 1 / (1 + k) = {cheapest:.3f}",
        Axis("threshold on the probability", (0.004, 1), [0.01, 0.03, 0.1, 0.3, 1], log=True),
        Axis("cost of 1,000 rows", (50, 10_000), [100, 300, 1000, 3000, 10_000], log=True),
        square=True,
    )
    panel.line(thresholds, [cost_at(t) for t in thresholds], GREEN, "every threshold")
    panel.rule(x=cheapest, colour=PURPLE, label="1 / (1 + k)", style="dotted")
    return panel.points(threshold, cost_at(threshold), "black", "this threshold", size=11)


def name_the_boundaries(plane: Panel) -> Panel:
    """Rename the panel's two lines, because the first comes from a threshold and not a model."""
    chosen, best = (mark for mark in plane.marks if mark.kind == "lines")
    chosen.label, best.label = "boundary at this threshold", "best boundary for G-mean"
    return plane


def brier(probabilities: np.ndarray, y_test: np.ndarray) -> float:
    return np.average((probabilities - y_test) ** 2, weights=mix(y_test))


def calibration_panels(before: np.ndarray, after: np.ndarray, y_test: np.ndarray) -> list[Panel]:
    weights = mix(y_test)
    means = [np.average(p, weights=weights) for p in (before, after, y_test)]
    plot = Panel(
        "mean probability: {:.2f} before, {:.2f} after\nthe prevalence is {:.2f}".format(*means),
        Axis("predicted probability", _SHARE),
        Axis("true fraction of minority rows", _SHARE),
        square=True,
    )
    plot.line([0, 1], [0, 1], GREY, "calibrated", style="dashed")
    for name, p, colour, marker in [("before", before, PURPLE, "s"), ("after", after, GREEN, "o")]:
        bins = _bin_of(p, 5)
        filled = [bins == k for k in range(5) if np.sum(bins == k) >= 20]
        stated, seen = (
            [np.average(values[rows], weights=weights[rows]) for rows in filled]
            for values in (p, y_test)
        )
        plot.line(stated, seen, colour).points(stated, seen, colour, name, marker=marker, size=9)
    scores = Panel("lower is better", y=Axis("Brier score", (0, 0.23)))
    values = [brier(p, y_test) for p in (before, after, np.full(len(y_test), means[2]))]
    return [plot, scores.bars(["before", "after", "a constant"], values, form="{:.3f}")]


screening = ByHand(
    "screening",
    [0.2, 0.018 / 0.067],
    working=(
        "The threshold is 5 / (5 + 20) = 0.2. Of 1,000 people, 20 are ill and 18 of them are "
        "found; 49 of the other 980 are flagged. So precision is 18 / 67 = 0.27."
    ),
    hint="Divide both costs by the cost of a false alarm, to get k. Then imagine 1,000 people.",
    mistakes={
        "The two costs are exchanged. When a miss costs more, the threshold is lower.": [
            0.8,
            0.269,
        ],
        "5 / 20 is the odds at the threshold. Turn them into a probability.": [0.25, 0.269],
        "That precision is for classes of equal size. Only 2% are ill.": [0.2, 0.947],
        "That is the recall. Precision is the fraction of flagged people who are ill.": [0.2, 0.9],
    },
)


def _measure(lab: Any) -> dict[str, float]:
    recall, false_rate = (np.mean(lab.outputs[lab.y == k] > lab.threshold) for k in (1, 0))
    found = lab.prevalence * recall
    return {"recall": recall, "precision": found / (found + (1 - lab.prevalence) * false_rate)}


rare_disease = Goal(
    "curves",
    measure=_measure,
    reached=lambda s: s.prevalence == 0.02 and s.precision >= 0.15 and s.recall >= 0.6,
    start={"threshold": 0.0, "prevalence": 0.1},
    answer={"threshold": 0.4, "prevalence": 0.02},
    why="Most alarms are still false. With a rare class, more precision means much less recall.",
    hint="Set the prevalence first. Then raise the threshold a step at a time.",
    mistakes={
        "Prevalence is a fact about the patients, so you cannot tune it. Set it to 2%.": (
            lambda s: s.prevalence != 0.02
        ),
        "The threshold is too high: too many ill patients are missed.": lambda s: s.recall < 0.6,
        "The threshold is too low: there are too many false alarms.": lambda s: s.precision < 0.15,
    },
)


def _roc_area(outputs: np.ndarray, y: np.ndarray) -> float:
    gaps = outputs[y == 1][:, None] - outputs[y == 0]
    return np.mean(gaps > 0) + np.mean(gaps == 0) / 2


roc_area = Exercise(
    _roc_area,
    cases=[(np.array([0.1, 0.4, 0.3, 0.8]), np.array([0, 0, 1, 1]))],
    random=lambda d: (d.values(n := d.integers(4, 12)), d.labels(n, 2)),
    hint="`outputs[y == 1][:, None] - outputs[y == 0]` has an entry for every pair.",
    mistakes={
        "Equal outputs count as zero here. They should count as one half.": (
            lambda f, y: np.mean(f[y == 1][:, None] > f[y == 0])
        ),
        "Equal outputs count as one here. They should count as one half.": (
            lambda f, y: np.mean(f[y == 1][:, None] >= f[y == 0])
        ),
        "That is how often the majority row's output is higher.": lambda f, y: _roc_area(-f, y),
        "That scores one threshold. The AUC depends only on the ranking of the outputs.": (
            lambda f, y: _roc_area(1.0 * (f > 0), y)
        ),
    },
)


def _bin_of(probabilities: np.ndarray, bins: int) -> np.ndarray:
    return np.minimum((probabilities * bins).astype(int), bins - 1)


def _minority_counts(probabilities: np.ndarray, y: np.ndarray, bins: int) -> np.ndarray:
    position = np.minimum((probabilities * bins).astype(int), bins - 1)
    return np.array([y[position == b].sum() for b in range(bins)])


minority_counts = FindTheBug(
    _minority_counts,
    bug=(
        "A probability of exactly 1 fell in a bin past the last. Clipping makes many of those, so "
        "the plot would have left out the model's most confident predictions."
    ),
    cases=[(np.array([0.1, 0.5, 0.7, 1.0]), np.array([0, 1, 1, 1]), 2)],
    random=lambda d: (
        abs(d.values(n := d.integers(5, 12))).clip(0, 1),
        d.labels(n, 2),
        d.choice([2, 4, 8]),
    ),
    hint="The counts should add up to `y.sum()`. Which row of the failing input is in no bin?",
    mistakes={
        "That adds a bin. Keep their number, and put a probability of 1 in the last one.": (
            lambda p, y, bins: np.bincount((p * bins).astype(int), y, bins + 1)
        ),
        "That moves every edge. Only the last bin needs to change.": (
            lambda p, y, bins: np.bincount((p * (bins - 1)).astype(int), y, bins)
        ),
        "Now a row on an inner edge goes to the bin below. It belongs to the one above.": (
            lambda p, y, bins: np.bincount(np.ceil(p * bins - 1).clip(0).astype(int), y, bins)
        ),
    },
)

quiz = Quiz()
quiz.ask(
    "A test is used in a town where the same disease is rarer. What decreases?",
    right=("Its precision", "There are more healthy people to flag for each ill one."),
    wrong={
        "Its recall": "Recall is measured only among the ill, and they have not changed.",
        "The area under its ROC curve": "Each axis of that curve is a rate within one class.",
    },
)
quiz.ask(
    "A miss costs as much as 19 false alarms. Above what probability should you flag a row?",
    right=("0.05", "That is 1 / (1 + 19), where the two expected costs are equal."),
    wrong={
        "0.5": "That is cheapest only when the two errors cost the same.",
        "0.95": "That is right if a false alarm costs as much as 19 misses.",
    },
)
quiz.ask(
    "You apply an increasing sigmoid to a model's outputs. What does not change?",
    right=("The ROC curve", "The rows keep their order, and the curve depends on nothing else."),
    wrong={
        "The Brier score": "It depends on the probabilities, which have changed.",
        "The predictions at a threshold of one half": "Rows can cross any fixed threshold.",
    },
)
quiz.ask(
    "A model gives every row the same probability: the prevalence. Is it calibrated?",
    right=(
        "Yes, and it is useless",
        "It does not separate the classes. A low Brier score needs that too.",
    ),
    wrong={
        "No, since it never finds a minority row": "It only has to be right on average.",
        "Yes, so no model can do better": "A model can be calibrated and also separate classes.",
    },
)
