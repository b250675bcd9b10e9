"""Lesson 02: the extreme learning machine."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from elmlab import ELM, make_imbalanced
from elmlab.teaching import (
    GREEN,
    GREY,
    Axis,
    Dice,
    Exercise,
    Experiment,
    FindTheBug,
    Panel,
    Problem,
    Quiz,
    Scene,
    boundary_panel,
    controls,
    draw_problem,
    legend_below,
    plot_boundary,
    title,
)


def draw_units(figure: Figure, model: ELM) -> None:
    ticks = np.linspace(-1, 1, 60)
    points = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    *singles, whole = figure.subplots(1, 4, sharey=True)
    for position, axes in enumerate(singles):
        values = model.hidden(points)[:, position].reshape(60, 60)
        shades = axes.pcolormesh(ticks, ticks, values, cmap="Purples", vmin=0, vmax=1.3)
        axes.contour(ticks, ticks, values, np.arange(1, 10) / 10, colors="white", linewidths=0.6)
        plot_boundary(axes)
        title(axes, f"unit {position + 1}")
    label = "the unit's output; each white line joins equal values"
    bar = figure.colorbar(shades, ax=singles, location="bottom", shrink=0.5, label=label)
    bar.ax.set_xlim(0, 1)
    outputs = model.decision_function(points).reshape(60, 60)
    shades = whole.pcolormesh(ticks, ticks, outputs, cmap="Oranges", vmin=-1.5, vmax=2)
    whole.contour(ticks, ticks, outputs, [0], colors="black", linewidths=1.3)
    plot_boundary(whole)
    title(whole, f"sum of {model.n_hidden}")
    figure.colorbar(shades, ax=whole, location="bottom", aspect=12, label="f; the line is f = 0")


def training_and_test(problem: Problem, model: ELM) -> Scene:
    plane = boundary_panel(problem, model, "ELM")
    test, hits = plane.scores, model.predict(problem.X) == problem.y
    assert test
    found, cleared = hits[problem.y == 1].mean(), hits[problem.y == 0].mean()
    heights = {
        "training rows": [found, cleared, np.sqrt(found * cleared)],
        "test rows": [test.minority_recall, test.majority_recall, test.gmean],
    }
    bars = Panel(f"test accuracy {test.accuracy:.2f}", y=Axis("score", (0, 1.1), [0, 0.5, 1]))
    return Scene(plane, bars.bars(["minority recall", "majority recall", "G-mean"], heights))


def draw_choice(
    figure: Figure, exponents: np.ndarray, training: np.ndarray, validation: np.ndarray
) -> None:
    axes = figure.subplots()
    axes.plot(exponents, training, "s--", color=GREY, label="training rows")
    axes.plot(exponents, validation, "o-", color=GREEN, label="validation rows")
    chosen = exponents[np.argmax(validation)]
    axes.axvline(
        chosen, color="black", linestyle=":", label=f"chosen: C = {controls.power(chosen)}"
    )
    axes.set_xticks(exponents[::2], [controls.power(exponent) for exponent in exponents[::2]])
    axes.set(xlabel="C, with L = 200", ylabel="G-mean", ylim=(-0.03, 1))
    legend_below(figure, axes)


def draw_scaling(figure: Figure, problem: Problem, factor: float) -> None:
    row = figure.subplots(1, 2, sharey=True)
    for axes, stretch in zip(row, [1, factor], strict=True):
        X, X_test = problem.X * [stretch, 1], problem.X_test * [stretch, 1]
        model = ELM(n_hidden=50, weight_range=4, random_state=0).fit(X, problem.y)
        H = model.hidden(X).ravel()
        axes.hist(H, bins=20, range=(0, 1), weights=np.full(len(H), 1 / len(H)), color=GREY)
        gmean = problem.scores_of(model.decision_function(X_test)).gmean
        axes.set(xlabel="a unit's output", ylabel="share of the entries of H")
        title(axes, f"x₁ between ±{stretch:,}: test G-mean {gmean:.2f}")


def _dual_beta(H: np.ndarray, T: np.ndarray, C: float) -> np.ndarray:
    alpha = np.linalg.solve(np.eye(len(H)) / C + H @ H.T, T)
    return H.T @ alpha


def _random_fit(dice: Dice) -> tuple[np.ndarray, np.ndarray, float]:
    N, L = int(dice.integers(2, 6)), int(dice.integers(6, 10))
    return dice.values(N, L), dice.choice([-1.0, 1.0], N), 2.0 ** dice.integers(-3, 7)


dual_beta = Exercise(
    _dual_beta,
    cases=[
        (np.array([[0.2, 0.3, 0.8], [0.1, 0.6, 0.7]]), np.array([1.0, -1]), 4.0),
        (np.array([[0.9, 0.1], [0.4, 0.5], [0.2, 0.7]]), np.array([1.0, -1, -1]), 64.0),
    ],
    random=_random_fit,
    large=(
        (np.linspace(0, 1, 3 * 800).reshape(3, 800), np.array([1.0, -1, -1]), 4.0),
        "That is the right β, but from an L × L system: the primal. The dual's system is N × N.",
    ),
    hint="Solve an N × N system for α, which has a number for each row. Then multiply by `H.T`.",
    mistakes={
        "You have C where 1/C belongs: a larger C should mean a weaker penalty.": (
            lambda H, T, C: _dual_beta(H, T, 1 / C)
        ),
        "That is α, with a number for each row. β has one for each unit, so a step is missing.": (
            lambda H, T, C: np.linalg.solve(np.eye(len(H)) / C + H @ H.T, T)
        ),
        "1/C has been added to every entry of the matrix, and not just to its diagonal.": (
            lambda H, T, C: H.T @ np.linalg.solve(1 / C + H @ H.T, T)
        ),
        "The penalty is missing: that is least squares with no I / C.": (
            lambda H, T, C: np.linalg.pinv(H) @ T
        ),
        "C has had no effect. The identity matrix should be divided by it.": (
            lambda H, T, C: _dual_beta(H, T, 1)
        ),
        "T has been multiplied by the matrix, and not by its inverse. Solve the system.": (
            lambda H, T, C: H.T @ (np.eye(len(H)) / C + H @ H.T) @ T
        ),
    },
)


def _scale_test_rows(X_train: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    low, high = X_train.min(axis=0), X_train.max(axis=0)
    return 2 * (X_test - low) / (high - low) - 1


scale_test_rows = FindTheBug(
    _scale_test_rows,
    bug="The ranges included the test rows, so the scale was not the one that the model had learnt "
    "on. A test value may well land outside [−1, 1].",
    cases=[(np.array([[0.0, 10], [4, 30]]), np.array([[1.0, 20], [6, 10]]))],
    random=lambda dice: (dice.normal(size=(6, 3)).round(3), 2 * dice.values(4, 3)),
    hint="Which rows exist on the day that the model is trained?",
    mistakes={
        "The scale now comes from the test rows alone. A model must keep its training scale.": (
            lambda train, test: _scale_test_rows(test, test)
        ),
        "The ranges are right, but do not clip: a test value may lie outside [−1, 1].": (
            lambda train, test: _scale_test_rows(train, test).clip(-1, 1)
        ),
        "That maps the training rows to [0, 1].": (
            lambda train, test: (_scale_test_rows(train, test) + 1) / 2
        ),
        "One range serves all the features there. Each needs its own.": (
            lambda train, test: _scale_test_rows(train.ravel(), test)
        ),
    },
)


def _three_recalls() -> list[float]:
    problem, recalls = draw_problem(seed=0), []
    for n_majority, n_minority in [(300, 30), (30_000, 3_000), (30, 30)]:
        X, y = make_imbalanced(n_majority, n_minority, random_state=0)
        model = ELM(n_hidden=50, weight_range=4, random_state=0).fit(X, y)
        recalls.append(problem.scores(model).minority_recall)
    return recalls


def _measured_wrongly(score: Callable[..., float], weight_range: float = 4) -> list[float]:
    model = ELM(n_hidden=50, weight_range=weight_range, random_state=0)
    sets = [make_imbalanced(*n, random_state=0) for n in [(300, 30), (30_000, 3_000), (30, 30)]]
    return [score(model.fit(X, y), X[y == 1]) for X, y in sets]


three_recalls = Experiment(
    _three_recalls,
    right=(
        "share",
        "A hundred times more minority rows changed little. The same thirty rows, with an equal "
        "share, found most of the class. In lesson 01, even knowing the truth did not help.",
    ),
    wrong={"number": "Compare the first fit with the third. Both saw the same 30 minority rows."},
    hint="Loop over `[(300, 30), (30_000, 3_000), (30, 30)]`: draw the rows, fit, and score.",
    mistakes={
        "Those recalls are on the training rows. `problem.scores` uses the test rows.": lambda: (
            _measured_wrongly(lambda model, minority: model.predict(minority).mean())
        ),
        "Those are G-means. Measure the minority's recall.": lambda: _measured_wrongly(
            lambda model, _: draw_problem().scores(model).gmean
        ),
        "`weight_range=4` is missing, so the units are nearly flat.": lambda: _measured_wrongly(
            lambda model, _: draw_problem().scores(model).minority_recall, weight_range=1
        ),
    },
)

quiz = Quiz()
quiz.ask(
    "What does an ELM learn from the training rows?",
    right=("Only the output weights β", "That is why training is one linear solve."),
    wrong={
        "Each unit's a and b": "Those are drawn at random, and never change.",
        "β, C and L": "You choose C and L, with validation rows. The fit takes them as given.",
    },
)
quiz.ask(
    "You have 100,000 rows and 200 units. Which form do you solve?",
    right=("The primal", "Its system is L × L, here 200 × 200."),
    wrong={
        "The dual": "Its system is N × N, which here has ten billion entries.",
        "Both, and keep the better β": "They give the same β. Only the cost differs.",
    },
)
quiz.ask(
    "Training G-mean is far above validation G-mean. What is worth trying?",
    right=("A smaller C", "The model overfits, and cheaper errors let it be smoother."),
    wrong={
        "A larger L": "More units let it follow the training rows still more closely.",
        "Choosing C on the training rows": "They would vote for yet more overfitting.",
    },
)
