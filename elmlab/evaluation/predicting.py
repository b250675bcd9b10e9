"""A fitted model at work: its probabilities, its file, and its predictions for new rows.

A saved model refers to `WithProbabilities` by name, so it must stay here.
"""

import pickle
import warnings
from copy import copy
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from platform import python_version
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline

from elmlab.datasets.cells import distinct_names
from elmlab.datasets.columns import CATEGORY, quote, read_columns
from elmlab.datasets.files import replacing
from elmlab.datasets.preprocessing import BLANK, ColumnEncoder, select_columns
from elmlab.datasets.reading import read_cells, warn
from elmlab.evaluation.store import SAME_RESULTS_AS

PACKAGES = ("elmlab", "scikit-learn", "imbalanced-learn", "numpy", "scipy", "pandas")


class WithProbabilities(ClassifierMixin, BaseEstimator):
    """A classifier that keeps its own labels, and gains calibrated probabilities.

    For each split of `cv`, a copy is fitted on the training rows, and a sigmoid maps its scores to
    the test rows' classes. The probabilities are the copies' mean. The labels come from one fit to
    all the rows, because the likeliest class is seldom the rare one.
    """

    def __init__(self, estimator: Any, cv: Any = 3) -> None:
        self.estimator, self.cv = estimator, cv

    def fit(self, X: Any, y: Any) -> Self:
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.calibrated_ = CalibratedClassifierCV(self.estimator, cv=self.cv, ensemble=True)
        self.classes_ = self.calibrated_.fit(X, y).classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.estimator_.predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.calibrated_.predict_proba(X)


def save_model(model: Pipeline, path: str | PathLike[str]) -> None:
    """Pickle a fitted model, with the package versions as `versions_`.

    An interrupted write leaves the old file whole.
    """
    stamped = copy(model)
    stamped.versions_ = _versions()
    with replacing(path) as draft:
        draft.write_bytes(pickle.dumps(stamped))


def load_model(path: str | PathLike[str]) -> Pipeline:
    """Unpickle a model, and warn if other package versions saved it.

    Opening a pickle can run any code, so open only one that you trust.
    """
    data = Path(path).expanduser().read_bytes()
    try:
        model = pickle.loads(data) if data.startswith(pickle.PROTO) else None
    except Exception as error:  # a damaged pickle can raise anything
        raise ValueError(
            f"{path} is damaged, or other package versions saved it: {quote(error)}. Fit it again."
        ) from error
    if not isinstance(model, Pipeline):
        raise ValueError(f"{path} is not a saved model. Make one with `elmlab fit`.")
    saved, here = getattr(model, "versions_", {}), _versions()
    if saved.get("elmlab") in SAME_RESULTS_AS:
        here["elmlab"] = saved["elmlab"]
    if changes := [f"{name} {old}" for name, old in saved.items() if old != here.get(name)]:
        warnings.warn(
            f"The model was saved under other versions: {', '.join(changes)}. "
            "To be sure of its predictions, fit it again.",
            stacklevel=2,
        )
    return model


def predict_table(
    model: Pipeline,
    rows: str | PathLike[str] | pd.DataFrame,
    *,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> pd.DataFrame:
    """Return every row of a file or a frame, in order and as it came, with the model's answer.

    The new columns are `prediction`, and a `probability_CLASS` for each class if `fit_tuned` was
    asked for probabilities. A file is read by the kinds of column that the model learnt. `sep`,
    `encoding` and `sheet` are as for `read_dataset`.
    """
    encoder: Any = model
    while isinstance(encoder, Pipeline):
        encoder = encoder[0]
    names, notes = list(getattr(encoder, "feature_names_in_", [])), []
    if not isinstance(rows, pd.DataFrame):
        if not names:
            raise ValueError("The model was fitted on rows with no column names, so give a frame.")
        cells = read_cells(rows, sep=sep, encoding=encoding, sheet=sheet, expected=names)
        table, notes = cells.table, cells.warnings
        # Where every column is a tick or a blank, a row of blanks is a case like any other.
        if all(BLANK in getattr(encoder, "categories_", {}).get(name, ()) for name in names):
            table = table.reindex(table.index.union(cells.blank_lines), fill_value="")
            table.index.name = "line"
    else:
        table = rows
    as_it_is = table is rows or isinstance(encoder, ColumnEncoder)
    Z = model[:-1].transform(table if as_it_is else _read_for_first_release(encoder, table, names))
    answers = {"prediction": model[-1].predict(Z)}
    if isinstance(model[-1], WithProbabilities):
        headings = [f"probability_{label}" for label in model[-1].classes_]
        answers |= dict(zip(headings, model[-1].predict_proba(Z).T, strict=True))
    own_names = distinct_names([*answers, *table.columns], notes)[len(answers) :]
    warn(notes)
    result = table.set_axis(own_names, axis="columns").assign(**answers)
    return result if table is rows else result.reset_index(drop=True)


def _read_for_first_release(columns: Any, table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The first release's preprocessor knows its nominal columns, but cannot read text by them."""
    masks = {step: mask for step, _, mask in getattr(columns, "transformers_", [])}
    nominal = np.array(names)[masks.get("categories", [])]
    kinds = dict.fromkeys(nominal.tolist(), CATEGORY)
    return read_columns(select_columns(table, names), kinds, lambda note: warn([note]))


def _versions() -> dict[str, str]:
    return {"python": python_version(), **{name: version(name) for name in PACKAGES}}
