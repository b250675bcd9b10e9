"""Lesson 02: the extreme learning machine."""

from collections.abc import Callable
from math import isqrt

import numpy as np
from matplotlib.figure import Figure

from elmlab import ELM, make_imbalanced
from elmlab.teaching import (
    GREEN,
    GREY,
    GRID,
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
    outline,
    title,
)


def draw_network(figure: Figure) -> None:
    axes = figure.subplots()
    inputs = {"$x_1$": (0, 0.8), "$x_2$": (0, -0.8)}
    neurons = {"$h_1$": (4, 1.9), "$h_2$": (4, 0.8), "$h_3$": (4, -0.3), "$h_L$": (4, -1.9)}
    for name, (x, y) in neurons.items():
        for start in inputs.values():
            axes.plot([start[0], x], [start[1], y], "--", color=GREY, linewidth=1)
        axes.plot([x, 8], [y, 0], color=GREEN, linewidth=2.2)
        weight = name.replace("h", r"\beta")
        axes.text(5.4, 0.65 * y + 0.2, weight, ha="center", va="bottom", fontsize=12)
    for name, (x, y) in (inputs | neurons | {"$f(x)$": (8, 0)}).items():
        axes.plot(x, y, "o", markersize=33, markerfacecolor="#F0F0F0", markeredgecolor="black")
        axes.text(x, y, name, ha="center", va="center", fontsize=12)
    axes.text(4, -1.1, "⋮", ha="center", va="center", fontsize=14)
    for x, layer in [(0, "input layer"), (4, "hidden layer: L sigmoid neurons"), (8, "output")]:
        axes.text(x, 2.65, layer, ha="center", weight="bold")
    axes.text(1.6, -2.5, "input weights a and biases b:\nrandom and fixed", ha="center")
    axes.text(6.4, -2.5, "output weights β:\nlearnt by least squares", ha="center")
    axes.set(xlim=(-1, 9), ylim=(-2.6, 3))
    axes.set_axis_off()


def neuron_scene(
    problem: Problem, model: ELM, neuron: int, sum_so_far: Callable[[np.ndarray], np.ndarray]
) -> Scene:
    """Return the sum of the first neurons, beside the last one's step and all output weights."""
    beta, numbers = model.beta_[:, 0], np.arange(1, model.n_hidden + 1)
    plane = boundary_panel(problem, sum_so_far, f"sum up to neuron {neuron}", best=None)

    h = model.hidden(GRID)[:, neuron - 1]
    x1, x2 = (Axis(label, (-1, 1), [-1, 0, 1]) for label in ("x₁", "x₂"))
    step = Panel(f"the step of neuron {neuron}", x1, x2, square=True)
    scale = Axis("its output", (0, 1), [0, 0.5, 1])
    step.field(h.reshape(isqrt(len(h)), -1), scale, "Purples", x=(-1, 1), y=(-1, 1), smooth=True)
    step.line(*outline([h - level for level in (0.1, 0.3, 0.5, 0.7, 0.9)]), GREY, width=0.7)

    heading = f"its output weight is {beta[neuron - 1]:.2f}".replace("-", "−")
    weights = Panel(heading, Axis("neuron", ticks=numbers[:: 1 + len(numbers) // 12]), "β")
    for rows, colour, label, opacity in [
        (numbers < neuron, GREEN, "added before", 1),
        (numbers == neuron, "black", "this neuron", 1),
        (numbers > neuron, GREY, "not added yet", 0.3),
    ]:
        left, right = numbers[rows] - 0.4, numbers[rows] + 0.4
        weights.boxes(left, right, 0, beta[rows], colour, label, opacity=opacity)
    return Scene(plane, [step, weights.rule(y=0, width=0.7)])


def training_and_test(problem: Problem, model: ELM) -> Scene:
    plane = boundary_panel(problem, model, "ELM")
    test, hits = plane.scores, model.predict(problem.X) == problem.y
    assert test
    recall, specificity = hits[problem.y == 1].mean(), hits[problem.y == 0].mean()
    heights = {
        "training rows": [recall, specificity, np.sqrt(recall * specificity)],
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
        axes.set(xlabel="a neuron's output", ylabel="fraction of the entries of H")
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
        "You have C in place of 1/C: a larger C should mean weaker regularisation.": (
            lambda H, T, C: _dual_beta(H, T, 1 / C)
        ),
        "That is α, with a number for each row. β has one for each neuron, so a step is missing.": (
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
    bug="The ranges included the test rows, so the scale was not the one that the model had "
    "been trained with. A scaled test value may lie outside [−1, 1].",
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
        "That uses one range for all the features. Each feature needs its own.": (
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
        "fraction",
        "A hundred times more minority rows changed little. With the same thirty rows, and equal "
        "classes, the model found most of the minority. So the cause is the imbalance.",
    ),
    wrong={"number": "Compare the first fit with the third. Both saw the same 30 minority rows."},
    hint="Loop over `[(300, 30), (30_000, 3_000), (30, 30)]`: make the rows, fit, and score.",
    mistakes={
        "Those recalls are on the training rows. `problem.scores` uses the test rows.": lambda: (
            _measured_wrongly(lambda model, minority: model.predict(minority).mean())
        ),
        "Those are G-means. Measure the minority's recall.": lambda: _measured_wrongly(
            lambda model, _: draw_problem().scores(model).gmean
        ),
        "`weight_range=4` is missing, so the neurons are nearly linear.": lambda: _measured_wrongly(
            lambda model, _: draw_problem().scores(model).minority_recall, weight_range=1
        ),
    },
)

quiz = Quiz()
quiz.ask(
    "What does an ELM learn from the training rows?",
    right=("Only the output weights β", "That is why training is one linear system."),
    wrong={
        "The input weights and biases": "Those are chosen at random, and never change.",
        "β, C and L": "C and L are hyperparameters. You choose them, with validation rows.",
    },
)
quiz.ask(
    "You have 100,000 rows and 200 hidden neurons. Which form do you solve?",
    right=("The primal", "Its system is L × L, here 200 × 200."),
    wrong={
        "The dual": "Its system is N × N, which here has ten billion entries.",
        "Both, and keep the better β": "They give the same β. Only time and memory differ.",
    },
)
quiz.ask(
    "Training G-mean is far above validation G-mean. What is worth trying?",
    right=("A smaller C", "The model overfits, so it needs stronger regularisation."),
    wrong={
        "A larger L": "More neurons let it follow the training rows even more closely.",
        "Choosing C on the training rows": "That would choose even more overfitting.",
    },
)
