"""G-mean at every point of a grid, sharing the work between points where the model allows."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from threadpoolctl import ThreadpoolController

from elmlab.core.metrics import gmean_of_hits
from elmlab.evaluation import fast
from elmlab.evaluation.fast import Point
from elmlab.evaluation.folds import Fold, check_rows, preprocess, split
from elmlab.evaluation.rivals import BoostedTrees, SmoteELM, ThresholdELM
from elmlab.models.bagging import FSUBKELM, UBKELM, UBRKWELM
from elmlab.models.base import check_arguments
from elmlab.models.boosting import BWELM
from elmlab.models.kernel import CCRKELM, CSKELM, KELM, WKELM
from elmlab.models.parameter_free import ParameterFreeELM
from elmlab.models.sigmoid import CCRELM, CSELM, ELM, WELM

Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]]
FastPath = Callable[[Any, list[Point], Fold], np.ndarray]

# Looked up by exact type, since a subclass may fit in some other way.
_FAST_PATHS: dict[type, FastPath] = {
    **dict.fromkeys([ELM, WELM, CCRELM, CSELM], fast.sigmoid),
    **dict.fromkeys([KELM, WKELM, CCRKELM, CSKELM], fast.kernel),
    **dict.fromkeys([UBKELM, FSUBKELM, UBRKWELM], fast.bagged),
    ParameterFreeELM: fast.parameter_free,
    BWELM: fast.boosted,
    SmoteELM: fast.resampled,
    ThresholdELM: fast.moved_threshold,
    BoostedTrees: fast.boosted_trees,
}

# One call of a fast path covers points that differ in these arguments, and in no other.
_SHARED = set(
    ["n_hidden", "C", "class_C", "sigma", "scheme", "solution", "weighting", "odds", "max_iter"]
)


def grid_scores(
    estimator: Any,
    param_grid: Grid,
    X: Any,
    y: Any,
    *,
    cv: Any,
    preprocessor: Any = "auto",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return the test G-mean at each point of a grid, in each fold.

    This package's models share their work between points, and score as plain fits do wherever
    the system is well conditioned. Any other estimator is fitted at each point.

    Args:
        estimator: Any scikit-learn classifier. It is left unchanged.
        param_grid: A dict from argument to values, or a list of such dicts, as for `GridSearchCV`.
        X: The rows, as a frame or an array.
        y: Their labels.
        cv: A scikit-learn splitter, a list of (train, test) positions, or a number of folds,
            which are then shuffled, stratified, and the same every time.
        preprocessor: A transformer to fit on each training fold, "auto" for
            `make_preprocessor()`, or None to use X as it is.
        n_jobs: How many folds to work on at once, as in joblib.

    Returns:
        A row for each point and fold, with the columns point, the grid's keys, fold and gmean.
    """
    points = list(ParameterGrid(param_grid))
    if not points:
        raise ValueError("param_grid is empty. Give {} to score the estimator as it is.")
    rows = check_rows(X, y)
    if isinstance(X, pd.DataFrame) and not isinstance(preprocessor, str):
        rows = rows._replace(X=X)  # only our own preprocessor expects dates turned into numbers
    folds = split(rows, cv)
    scores = Parallel(n_jobs)(
        delayed(score_points)(estimator, points, fold, preprocessor) for fold in folds
    )
    table = pd.DataFrame(points, index=pd.RangeIndex(len(points), name="point")).reset_index()
    table = table.merge(pd.DataFrame({"fold": range(len(folds))}), how="cross")
    return table.assign(gmean=np.transpose(scores).ravel())


def score_points(
    estimator: Any,
    points: list[Point],
    fold: Fold,
    preprocessor: Any = None,
    scorer: Any = None,
) -> np.ndarray:
    """Return one fold's test score at each point: a scorer's, or else G-mean, which is faster."""
    with one_thread():
        fold = preprocess(fold, preprocessor)
        if scorer:
            fits = (with_point(estimator, p).fit(fold.X_train, fold.y_train) for p in points)
            return np.array([scorer(model, fold.X_test, fold.y_test) for model in fits])
        predicted = _predict_points(estimator, points, fold)
    classes = np.unique(fold.y_train)
    truth = pd.Index(classes).get_indexer(fold.y_test)
    return gmean_of_hits(
        predicted == truth, pd.factorize(fold.y_test, sort=True)[0], np.ones(len(truth))
    )


def one_thread() -> AbstractContextManager[Any]:
    """Limit BLAS to one thread: faster on small matrices, and it rounds alike for any `n_jobs`."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _predict_points(estimator: Any, points: list[Point], fold: Fold) -> np.ndarray:
    """Return the predicted class codes, a row for each point."""
    predicted = np.empty((len(points), len(fold.y_test)), dtype=np.intp)
    fast_path = _FAST_PATHS.get(type(estimator))
    if fast_path is None:
        classes = pd.Index(np.unique(fold.y_train))
        for position, point in enumerate(points):
            model = with_point(estimator, point).fit(fold.X_train, fold.y_train)
            predicted[position] = classes.get_indexer(model.predict(fold.X_test))
        return predicted
    # A fast path sets arguments directly, so let scikit-learn refuse an unknown one first.
    with_point(estimator, {key: None for point in points for key in point})
    for point in points:
        check_arguments(point)
    unshared = [{key: p[key] for key in p if key not in _SHARED} for p in points]
    # A grid repeats the very same objects, and `id` takes those that cannot be hashed.
    keys = (tuple((key, id(value)) for key, value in part.items()) for part in unshared)
    for group in fast.positions_by_key(keys):
        model = with_point(estimator, unshared[group[0]])
        predicted[group] = fast_path(model, [points[i] for i in group], fold)
    return predicted


def with_point(estimator: Any, point: Point) -> Any:
    """Return a fresh copy of `estimator` with the point's arguments."""
    return clone(estimator).set_params(**clone(point, safe=False))
