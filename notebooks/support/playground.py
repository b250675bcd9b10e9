"""The playground: its data, its controls and its picture."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np

from elmlab import class_densities, make_imbalanced
from elmlab.teaching import Problem, Scene, boundary_panel, controls

MAJORITY_ROWS = 300
TEST_ROWS = 1000  # of each class


def controls_for(methods: Iterable[str], left: str, right: str) -> dict[str, Any]:
    first_line = {
        "left": controls.menu("left", methods, left),
        "right": controls.menu("right", methods, right),
        "shape": controls.menu("shape", ["arch", "blobs", "moons", "islands", "spirals"]),
        "seed": controls.button("fresh draw"),
    }
    for control, width in zip(first_line.values(), [260, 260, 145, 105], strict=True):
        control.layout.width = f"{width}px"
    noise_levels = [(f"{percent}%", percent / 100) for percent in (0, 2, 5, 10, 15, 20, 25, 30)]
    return first_line | {
        "imbalance": controls.slider("imbalance", [1, 2, 3, 5, 10, 15, 20, 30, 50, 100], start=10),
        "overlap": controls.slider("overlap", [0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0], start=1.0),
        "noise": controls.slider("label noise", noise_levels, start=0),
        "C": controls.C_slider(),
        "L": controls.L_slider(),
        "sigma": controls.sigma_slider(),
    }


def draw_rows(shape: str, imbalance: int, overlap: float, noise: float, seed: int) -> Problem:
    """Only the training rows have label noise. The test rows are the same for every draw."""
    kind: dict[str, Any] = {"shape": shape, "spread": overlap}
    sizes = MAJORITY_ROWS, MAJORITY_ROWS // imbalance
    training = make_imbalanced(*sizes, label_noise=noise, random_state=seed, **kind)
    return Problem(*training, *make_imbalanced(TEST_ROWS, TEST_ROWS, random_state=10**6, **kind))


def side_by_side(
    problem: Problem, models: Iterable[tuple[str, Any]], shape: str, overlap: float
) -> Scene:
    """Fit each named model, and draw it over the best boundary for this kind of data."""
    best = _best_rule(shape, overlap)
    fits = [(name, model.fit(problem.X, problem.y)) for name, model in models]
    return Scene(*(boundary_panel(problem, fit, name, best=best) for name, fit in fits))


@cache
def _best_rule(shape: str, overlap: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda points: np.log(class_densities(points, shape=shape, spread=overlap)) @ [-1, 1]
