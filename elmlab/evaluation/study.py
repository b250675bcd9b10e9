"""Many methods on many datasets, under the nested protocol."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from hashlib import sha256
from numbers import Integral
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state, check_scalar

from elmlab.core.features import Seed
from elmlab.datasets.bundled import load_dataset
from elmlab.datasets.unusual import warn_of_outliers
from elmlab.evaluation.folds import Fold, Rows, check_rows, inner_splits, run_seed, split
from elmlab.evaluation.methods import Method, resolve_methods
from elmlab.evaluation.nested import NESTED, Scoring, fold_table, make_scorer, score_name
from elmlab.evaluation.runner import Finished, finish, on_cluster
from elmlab.evaluation.store import PACKAGES, ResultFolder


def study(
    datasets: Iterable[str] | Mapping[str, Any],
    methods: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    scoring: Scoring = None,
    n_folds: int = 5,
    n_repeats: int = 2,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
    progress: bool = True,
    out: str | Path | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Run the nested protocol on many datasets, and return every fold's scores.

    On each dataset all methods share the folds, which are those of `compare` and of
    `elmlab reproduce nested`. `rank_methods` takes the result. Other arguments are `compare`'s.

    Args:
        datasets: Names from `list_datasets()`, or a dict from a name to (X, y).
        out: A folder in which to save the work as it finishes. Call again to resume, or to add
            datasets, methods or repeats. `load_results(out)` reads the table. A folder is refused
            if the settings, a dataset, or a method's arguments or class's code have changed. It
            cannot see a change in other code that the class calls: then use a new folder.
        scheduler: The address of a Dask scheduler to hand the work to.

    Returns:
        A row for each dataset, method, `run` and `fold`. `gmean` follows the column of `scoring`,
        if that is another. Then come the recalls of the smallest and the largest class, the
        smallest's precision, CPU `seconds` with tuning, and the `parameters` chosen. A method that
        fails on a dataset gives a warning, and one row with its `error` and `traceback`.
    """
    if isinstance(datasets, str):
        datasets = [datasets]
    if not isinstance(datasets, Mapping):
        datasets = {_bundled_name(name): load_dataset(name) for name in datasets}
    if not datasets:
        raise ValueError("datasets is empty. Give names from list_datasets(), or {name: (X, y)}.")
    checked = {str(name): _checked(name, pair, n_folds) for name, pair in datasets.items()}
    chosen, seed, score = resolve_methods(methods), as_integer(random_state), score_name(scoring)
    seeds, folder = repeat_seeds(seed, n_repeats), None
    if out is not None:
        settings = {"experiment": "study", "seed": seed, "folds": n_folds}
        settings["scoring"] = _fingerprint(scoring) if score == "score" else score
        data = {name: _data_fingerprint(rows) for name, rows in checked.items()}
        code = {name: _fingerprint([m.estimator, m.grid]) for name, m in chosen.items()}
        folder = ResultFolder(Path(out), settings, data, code)
    with on_cluster(scheduler):
        finished = run_nested(checked, chosen, scoring, n_folds, seeds, folder, n_jobs, progress)
    for (dataset, method), failure in finished.failures.items():
        where = " The column `traceback` has the rest." if failure.traceback else ""
        warnings.warn(f"{method} has no score on {dataset}: {failure.error}{where}", stacklevel=2)
    table = fold_table(finished, score)
    if folder:
        covered = {"datasets": list(checked), "methods": list(chosen), "runs": n_repeats}
        folder.write_tables(covered, {"scores": table}, {})
    return table


def run_nested(
    datasets: Mapping[str, Rows],
    methods: Mapping[str, Method],
    scoring: Scoring,
    n_folds: int,
    seeds: list[int],
    folder: ResultFolder | None,
    n_jobs: int | None,
    progress: bool,
) -> Finished:
    check_scalar(n_folds, "n_folds", Integral, min_val=2)
    work = {
        (dataset, name): replace(method, scorer=make_scorer(scoring, rows.y))
        for dataset, rows in datasets.items()
        for name, method in methods.items()
    }

    def folds(dataset: str, run: int) -> list[Fold]:
        return split(datasets[dataset], n_folds, seeds[run])

    return finish(NESTED, work, folds, seeds, folder, n_jobs, progress)


def repeat_seeds(random_state: Seed, n_repeats: int) -> list[int]:
    check_scalar(n_repeats, "n_repeats", Integral, min_val=1)
    seed = as_integer(random_state)
    return [run_seed(seed, repeat) for repeat in range(n_repeats)]


def as_integer(random_state: Seed) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _bundled_name(name: Any) -> str:
    if not isinstance(name, str):
        raise ValueError("Give datasets of your own as a dict, from each one's name to (X, y).")
    return name


def _checked(name: str, pair: Any, n_folds: int) -> Rows:
    check_scalar(n_folds, "n_folds", Integral, min_val=2)
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(f"The dataset {name!r} must be a pair, (X, y).")
    try:
        rows = check_rows(*pair)
        for fold in split(rows, n_folds):
            inner_splits(fold.training(), seed=0)
    except ValueError as error:
        raise ValueError(f"In the dataset {name!r}: {error}") from error
    warn_of_outliers(rows.X, rows.y, f"In the dataset {name!r}: ")
    return rows


def _data_fingerprint(rows: Rows) -> str:
    table = pd.DataFrame(rows.X)
    cells = [pd.util.hash_pandas_object(part, index=False) for part in (table, pd.Series(rows.y))]
    return _fingerprint([list(map(str, table.dtypes)), *(part.tolist() for part in cells)])


def _fingerprint(value: Any) -> str:
    return sha256(repr(_contents(value)).encode()).hexdigest()[:16]


def _contents(value: Any) -> Any:
    """Return what decides a value's behaviour, in a form whose repr is the same in any session.

    A pickle will not do: it names a class without its code, which is what a researcher edits.
    """
    if isinstance(value, type):
        library = value.__module__.partition(".")[0] in {*PACKAGES, "sklearn", "imblearn"}
        own = {k: v for k, v in vars(value).items() if k[:2] != "__" or callable(v)}
        own.pop("_abc_impl", None)
        return value.__name__ if library or value is object else _contents([own, value.__bases__])
    if isinstance(value, FunctionType):
        return _contents([value.__code__, value.__defaults__, value.__kwdefaults__])
    if isinstance(value, CodeType):
        return _contents([value.co_code, value.co_consts, value.co_names])
    if isinstance(value, partial):
        return _contents([value.func, value.args, value.keywords])
    if hasattr(value, "get_params"):
        return _contents([type(value), value.get_params(deep=False)])
    if isinstance(value, Mapping):
        return [(key, _contents(item)) for key, item in value.items()]
    if isinstance(value, list | tuple | np.ndarray):
        return [_contents(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
