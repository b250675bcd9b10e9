"""`grid_scores` on the papers' grids, beside a fit at each point."""

from contextlib import redirect_stdout
from io import StringIO
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from benchmarks.meters import SEED, Report, cpu_seconds
from benchmarks.peer import Hpelm
from elmlab import UBKELM, WELM, grid_scores, load_dataset, make_preprocessor
from elmlab.experiments import choudhary, li


def measure() -> Report:
    bagged = UBKELM(random_state=SEED)
    return [
        (
            "Li's grid, WELM, `yeast1`, beside `GridSearchCV` over `hpelm`",
            _race(WELM(random_state=SEED), Hpelm(weighted=True), li.GRID, "yeast1"),
        ),
        (
            "Choudhary's grid, UBKELM, `glass4`, beside a plain fit at each point",
            _race(bagged, bagged, choudhary.GRID, "glass4"),
        ),
    ]


def _lean_gmean(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    """G-mean with no checks, so that the other side is not charged for those of `gmean_scorer`."""
    right = model.predict(X) == y
    return float(np.sqrt(right[y == 0].mean() * right[y == 1].mean()))


def _race(ours: Any, theirs: Any, grid: dict[str, list[Any]], dataset: str) -> str:
    """Both sides get the same folds, already scaled, and integer labels."""
    features, labels = load_dataset(dataset)
    X, y = make_preprocessor().fit_transform(features), (labels == "positive").to_numpy(int)
    folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
    search = GridSearchCV(theirs, grid, scoring=_lean_gmean, cv=folds, refit=False)
    search.set_params(error_score="raise")
    fast = cpu_seconds(lambda: grid_scores(ours, grid, X, y, cv=folds, preprocessor=None), 3)
    with redirect_stdout(StringIO()):  # hpelm prints its notices
        slow = cpu_seconds(lambda: search.fit(X, y))
    return f"{slow / fast:.0f} × faster: {fast:.2f} s against {slow:.1f} s"
