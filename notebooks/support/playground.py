"""The playground: its methods, its controls, its data and its picture."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np

import elmlab
from elmlab.teaching import Problem, Scene, boundary_panel, controls

MAJORITY_ROWS = 300
TEST_ROWS = 1000  # of each class


def methods(C: float, L: int, sigma: float) -> dict[str, Any]:
    """Return each model by its name in the menus."""
    layer: dict[str, Any] = dict(n_hidden=L, weight_range=4, random_state=0)
    kernel: dict[str, Any] = dict(C=C, sigma=sigma)
    bags: dict[str, Any] = dict(n_bags=10, random_state=0)
    return {
        "ELM": elmlab.ELM(C=C, **layer),
        "WELM": elmlab.WELM(C=C, **layer),
        "WELM, W2": elmlab.WELM(C=C, scheme="W2", **layer),
        "CCR-ELM, 1 : 4": elmlab.CCRELM(class_C={0: C, 1: 4 * C}, **layer),
        "CS-ELM": elmlab.CSELM(C=C, **layer),
        "parameter-free": elmlab.ParameterFreeELM(C=C, **layer),
        "parameter-free, l21": elmlab.ParameterFreeELM(C=C, weighting="l21", **layer),
        "BWELM": elmlab.BWELM(C=C, **layer),
        "KELM": elmlab.KELM(**kernel),
        "WKELM": elmlab.WKELM(**kernel),
        "CCRKELM, 1 : 4": elmlab.CCRKELM(class_C={0: C, 1: 4 * C}, sigma=sigma),
        "CSKELM": elmlab.CSKELM(**kernel),
        "UBKELM": elmlab.UBKELM(**kernel, **bags),
        "UBKELM, majority": elmlab.UBKELM(voting="majority", **kernel, **bags),
        "FS-UBKELM": elmlab.FSUBKELM(**kernel, **bags),
        "UBRKWELM": elmlab.UBRKWELM(**kernel, **bags),
        "AutoELM": elmlab.AutoELM(random_state=0),
    }


def make_controls(left: str, right: str) -> dict[str, Any]:
    names = list(methods(C=1, L=1, sigma=1))
    first_line = {
        "left": controls.menu("left", names, left),
        "right": controls.menu("right", names, right),
        "shape": controls.menu("shape", ["arch", "blobs", "moons", "islands", "spirals"]),
        "seed": controls.button("new sample"),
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
    """Only the training rows have label noise. The test rows are the same for every sample."""
    kind: dict[str, Any] = {"shape": shape, "spread": overlap}
    sizes = MAJORITY_ROWS, MAJORITY_ROWS // imbalance
    training = elmlab.make_imbalanced(*sizes, label_noise=noise, random_state=seed, **kind)
    test = elmlab.make_imbalanced(TEST_ROWS, TEST_ROWS, random_state=10**6, **kind)
    return Problem(*training, *test)


def side_by_side(
    problem: Problem, fits: Iterable[tuple[str, Any]], shape: str, overlap: float
) -> Scene:
    """Draw each named model beside the best boundary for this kind of data."""
    best = _best_rule(shape, overlap)
    return Scene(*(boundary_panel(problem, fit, name, best=best) for name, fit in fits))


@cache
def _best_rule(shape: str, overlap: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda x: np.log(elmlab.class_densities(x, shape=shape, spread=overlap)) @ [-1, 1]
