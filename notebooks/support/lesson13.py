"""Lesson 13: AutoELM."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from elmlab import AutoELM
from elmlab.teaching import (
    CLASSES,
    GREEN,
    GREY,
    GRID,
    MAJORITY,
    MINORITY,
    PURPLE,
    Axis,
    ByHand,
    Dice,
    Exercise,
    FindTheBug,
    Panel,
    Quiz,
    Scene,
    controls,
    title,
)

Rule = Callable[[np.ndarray], np.ndarray]

THREE_CLASSES = [("o", MAJORITY, "left"), ("^", MINORITY, "middle"), ("s", GREEN, "right")]


def choices_scene(model: AutoELM, y: np.ndarray) -> Scene:
    """Return every candidate's loss, beside the leave-one-out outputs of the chosen average."""
    losses, chosen = (table.reshape(-1, len(model.Cs_)) for table in (model.losses_, model.chosen_))
    widths = [controls.power(np.log2(width)) for width in model.widths_]
    names = [f"{kernel.capitalize()} {width}" for kernel in model.kernels_ for width in widths]
    Cs = {k: controls.power(np.log2(model.Cs_[k])) for k in range(1, len(model.Cs_), 3)}
    grid = Panel("the candidates", Axis("C", ticks=Cs), Axis("kernel and width", ticks=names))
    grid.field(losses.clip(max=1), Axis("leave-one-out loss, up to 1", (losses.min(), 1)), "YlGn")
    rows, columns = np.nonzero(chosen)
    grid.points(columns, rows, PURPLE, "one of the ten averaged", marker="D", size=11)

    average = Panel("the average of the ten", "leave-one-out output", "fraction of the class")
    edges = np.histogram_bin_edges(model.loo_outputs_, 20)
    for label, (_, colour, name) in enumerate(CLASSES):
        shares = np.histogram(model.loo_outputs_[y == label], edges)[0] / np.sum(y == label)
        average.boxes(edges[:-1], edges[1:], 0, shares, colour, name, opacity=0.6)
    return Scene(grid, average.rule(x=model.threshold_, label="threshold"))


def three_classes(lift: float, sizes: tuple[int, ...], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return three round classes side by side, with the middle one raised by `lift`."""
    y = np.repeat([0, 1, 2], sizes)
    means = np.array([[-0.6, -0.3], [0, lift - 0.3], [0.6, -0.3]])
    return means[y] + np.random.default_rng(seed).normal(0, 0.11, (len(y), 2)), y


def masking_scene(
    X: np.ndarray, y: np.ndarray, lift: float, outputs: Rule, rules: Mapping[str, Rule], shown: str
) -> Scene:
    """Return one rule's predictions, beside the three outputs and each rule's test recall."""
    plane = Panel(
        f"predicted by {shown}", *(_unit_axis(name) for name in ("x₁", "x₂")), square=True
    )
    predictions = rules[shown](GRID).reshape(int(np.sqrt(len(GRID))), -1)
    shades = [f"{colour}38" for _, colour, _ in THREE_CLASSES]
    plane.field(predictions, Axis(limits=(0, 2), ticks=[]), shades, x=(-1, 1), y=(-1, 1))
    plane.rule(y=lift - 0.3, colour=GREY, style="dotted")

    cut = Panel("along the dotted line", _unit_axis("x₁"), Axis("output", (-2, 2), [-1, 0, 1]))
    along = outputs(np.array([[-1, lift - 0.3], [1, lift - 0.3]]))
    for label, (marker, colour, name) in enumerate(THREE_CLASSES):
        plane.points(X[y == label, 0], X[y == label, 1], colour, name, marker=marker, size=6)
        cut.line([-1, 1], along[:, label], colour)

    new, truth = three_classes(lift, (500, 500, 500), seed=1)
    found = [np.mean(rule(new[truth == 1]) == 1) for rule in rules.values()]
    recalls = Panel("the middle class's test rows", y=Axis("recall", (0, 1.25), [0, 0.5, 1]))
    return Scene(plane, [cut, recalls.bars(rules, found)])


def _unit_axis(name: str) -> Axis:
    return Axis(name, (-1, 1), [-1, 0, 1])


def side_by_side(ranks: dict[str, pd.DataFrame], methods: list[str]) -> pd.DataFrame:
    """Return these methods' rows of each table. Ranks are among all the methods that were run."""
    names = {"gmean": "G-mean", "mean_rank": "mean rank", "seconds": "CPU seconds"}
    parts = {
        name: table.set_index("method").loc[methods, list(names)] for name, table in ranks.items()
    }
    places = {"gmean": 3, "mean_rank": 1, "seconds": 2}
    return pd.concat({k: v.round(places).rename(columns=names) for k, v in parts.items()}, axis=1)


def draw_leads(figure: Figure, tables: dict[str, pd.DataFrame], rival: str) -> None:
    """Draw AutoELM's lead over one method on each dataset, with a panel for each table."""
    for axes, (name, table) in zip(figure.subplots(1, 2, sharex=True), tables.items(), strict=True):
        leads = (table["AutoELM"] - table[rival]).set_axis(table["dataset"]).sort_values()
        names = [label if len(label) <= 22 else label[:21] + "…" for label in leads.index]
        axes.barh(names, leads, color=[GREEN if lead > 0 else PURPLE for lead in leads])
        axes.axvline(0, color="black", linewidth=0.8)
        axes.tick_params("y", labelsize=8, length=0)
        axes.locator_params("x", nbins=4)
        axes.set(xlabel="AutoELM's lead in G-mean", ylabel="dataset", ymargin=0.01)
        title(axes, f"{name}: better on {sum(leads > 0)} of {len(leads)}")


def _leverages(H: np.ndarray, row_C: np.ndarray) -> np.ndarray:
    A = np.sqrt(row_C)[:, None] * H
    return np.diag(A @ np.linalg.solve(np.eye(H.shape[1]) + A.T @ A, A.T))


def _smoother(H: np.ndarray, row_C: np.ndarray) -> np.ndarray:
    A = np.sqrt(row_C)[:, None] * H
    return np.eye(len(A)) - np.linalg.inv(np.eye(len(A)) + A @ A.T)


def _leave_one_out(outputs: np.ndarray, T: np.ndarray, leverages: np.ndarray) -> np.ndarray:
    return (outputs - leverages * T) / (1 - leverages)


def _balanced_hinge(outputs: np.ndarray, T: np.ndarray) -> float:
    losses = np.maximum(0, 1 - T * outputs) ** 2
    return (losses[T > 0].mean() + losses[T < 0].mean()) / 2


def _spread_within(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    means = np.array([X[y == c].mean(axis=0) for c in range(y.max() + 1)])
    return np.sqrt(np.mean((X - means[y]) ** 2, axis=0))


def _random_fit(dice: Dice) -> tuple[np.ndarray, np.ndarray]:
    n_rows = int(dice.integers(3, 10))
    return 2 * dice.values(n_rows), 2.0 * dice.labels(n_rows, 2) - 1


_rng = np.random.default_rng(13)
_fits = [(_rng.normal(0, 1.5, N).round(1), np.resize([1.0, -1, -1], N)) for N in (3, 6, 11)]

unseen = ByHand(
    "unseen",
    -0.6,
    working="(0.6 − 0.75 × 1) / (1 − 0.75) = −0.6. Only its own target makes the row correct.",
    hint="Subtract the part of the output that comes from the row's own target. Rescale the rest.",
    mistakes={
        "The row's own part is subtracted, but the rest has not been rescaled.": -0.15,
        "That is rescaled, but the row's own part is still in it.": 2.4,
        "That is the leave-one-out residual. Give the output.": 1.6,
        "Divide by one minus the leverage, and not by the leverage.": -0.2,
        "A minority row's target is +1.": 5.4,
    },
)

leverages = Exercise(
    _leverages,
    cases=[(_rng.random((N, L)).round(1), np.resize([8.0, 2], N)) for N, L in [(3, 2), (7, 4)]],
    random=lambda d: (
        d.values(n := int(d.integers(3, 9)), 4),
        2.0 ** d.integers(-2, 5, n),
    ),
    hint="Build A as in lesson 03. The leverages are the diagonal of an N × N matrix.",
    mistakes={
        "You have used row_C where its square root is needed.": lambda H, row_C: _leverages(
            H, row_C**2
        ),
        "That is the whole matrix. The leverages are its diagonal.": _smoother,
        "The weights have had no effect.": lambda H, row_C: _leverages(H, np.ones(len(H))),
    },
)

leave_one_out = Exercise(
    _leave_one_out,
    cases=[(*fit, _rng.uniform(0.1, 0.8, len(fit[0])).round(1)) for fit in _fits],
    random=lambda d: (*(fit := _random_fit(d)), d.integers(0, 16, len(fit[0])) / 16),
    hint="Subtract the part of the output that comes from the row's own target. Rescale the rest.",
    mistakes={
        "The row's own part is subtracted, but the rest has not been rescaled.": (
            lambda outputs, T, p: outputs - p * T
        ),
        "That is the leave-one-out residual. Return the output.": (
            lambda outputs, T, p: (T - outputs) / (1 - p)
        ),
    },
)

balanced_hinge = Exercise(
    _balanced_hinge,
    cases=_fits,
    random=_random_fit,
    hint="`T * outputs` is above 1 exactly where an output is beyond its target.",
    mistakes={
        "Every row counts equally, so the majority decides the loss.": (
            lambda outputs, T: np.mean(np.maximum(0, 1 - T * outputs) ** 2)
        ),
        "The hinge has not been squared.": (
            lambda outputs, T: np.mean([(1 - t * outputs[t == T]).clip(0).mean() for t in (1, -1)])
        ),
        "That is the squared error, which also penalises an output beyond its target.": (
            lambda outputs, T: np.mean([((T - outputs)[t == T] ** 2).mean() for t in (1, -1)])
        ),
    },
)

spread_within = FindTheBug(
    _spread_within,
    bug="With no `axis=0`, a class's mean ran over all its features, and mixed their units.",
    cases=[(np.array([[0.0, 10], [2, 10], [5, 30], [9, 30]]), np.array([0, 0, 1, 1]))],
    random=lambda d: (d.values(n := int(d.integers(5, 12)), 3), d.labels(n)),
    hint="Print `centres`. How many numbers should the mean of one class have?",
    mistakes={
        "That is the overall standard deviation, which includes the gaps between classes.": (
            lambda X, y: X.std(axis=0)
        ),
        "That averages the classes' standard deviations. Average the squares over all the rows.": (
            lambda X, y: np.mean([X[y == c].std(axis=0) for c in np.unique(y)], axis=0)
        ),
    },
)

quiz = Quiz()
quiz.ask(
    "A row's leverage is close to one. What does that mean?",
    right=("The model has memorised it", "Its output comes almost entirely from its own target."),
    wrong={
        "It is wrongly labelled": "Leverage does not say how well a row is fitted.",
        "Leaving it out changes nothing": "That is what a leverage close to zero means.",
    },
)
quiz.ask(
    "May you report the G-mean of AutoELM's leave-one-out outputs as its test score?",
    right=("No: they were used for tuning", "They act as inner folds. A test needs outer folds."),
    wrong={
        "Yes: each row was left out": "It was left out of the fit, but it was used for tuning.",
        "Yes, if the dataset is small": "Selection bias is largest on a small dataset.",
    },
)
quiz.ask(
    "Three classes lie on a line, and a linear model misses the middle one. It has class weights."
    " What is the cause?",
    right=(
        "Its output is rarely the largest",
        "A linear function cannot be high only in the middle.",
    ),
    wrong={
        "It has too few rows": "Class weights already make the classes count equally.",
        "The outputs say nothing about it": "They do, when a combiner uses them together.",
    },
)
quiz.ask(
    "Why were some datasets held out until AutoELM's design was final?",
    right=("Designing is tuning too", "Ideas that helped on the other datasets were kept."),
    wrong={
        "They were too large to use often": "They are about as large as the others.",
        "Nested cross-validation leaks": "It does not, but it protects only the grid search.",
    },
)
