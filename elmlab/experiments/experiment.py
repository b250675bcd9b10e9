"""What an experiment is made of, and where its folds come from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd

from elmlab.datasets.bundled import common_dataset_path, dataset_paths
from elmlab.datasets.keel import read_keel
from elmlab.evaluation.folds import Fold, check_rows, run_seed, split
from elmlab.evaluation.methods import Method
from elmlab.evaluation.runner import Finished, Protocol, Work

N_FOLDS = 5
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Experiment:
    work: Work
    protocol: Protocol
    runs: int
    tables: Callable[[Finished], Tables]
    figures: Callable[[Tables], dict[str, Any]]
    summary: Callable[[Tables], pd.DataFrame]
    on_request: Work = field(default_factory=dict)


def each_on_each(datasets: tuple[str, ...], methods: Mapping[str, Method]) -> dict[Any, Method]:
    return {(dataset, name): method for dataset in datasets for name, method in methods.items()}


class ShuffledFolds:
    """Stratified folds, dealt afresh in each run."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def files(self, dataset: str) -> list[Path]:
        """Return the dataset's file, or nothing if it needs a package that is not installed."""
        path = dataset_paths().get(dataset) or common_dataset_path(dataset)
        return [path] if path else []

    def folds(self, dataset: str, run: int) -> list[Fold]:
        return split(check_rows(*_read(self.files(dataset)[0])), N_FOLDS, run_seed(self.seed, run))


class KeelFolds:
    """Files named as KEEL names them, NAME-5-1tra.dat to NAME-5-5tst.dat, anywhere in a folder."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ValueError(f"There is no folder {folder} to read folds from.")
        self.folder = folder
        self.paths = {path.name: path for path in folder.rglob("*.dat")}

    def files(self, dataset: str) -> list[Path]:
        parts = [f"{k}{part}" for k in range(1, N_FOLDS + 1) for part in ("tra", "tst")]
        names = [f"{dataset}-{N_FOLDS}-{part}.dat" for part in parts]
        if missing := [name for name in names if name not in self.paths]:
            raise ValueError(
                f"{self.folder} has no {missing[0]}. Add it, or choose others with --datasets."
            )
        return [self.paths[name] for name in names]

    def folds(self, dataset: str, run: int) -> list[Fold]:
        parts = [_read(path) for path in self.files(dataset)]
        return [
            Fold(X_train, y_train.to_numpy(), X_test, y_test.to_numpy())
            for (X_train, y_train), (X_test, y_test) in zip(parts[::2], parts[1::2], strict=True)
        ]


def fingerprint(paths: list[Path]) -> str:
    """Return a short hash of the files' words, so that line endings do not change it."""
    words = b" ".join(word for path in paths for word in path.read_bytes().split())
    return sha256(words).hexdigest()[:16]


def _read(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    return _read_version(path, path.stat().st_mtime_ns)


@cache
def _read_version(path: Path, modified: int) -> tuple[pd.DataFrame, pd.Series]:
    """`modified` is only part of the cache's key, so that a changed file is read again."""
    return read_keel(path)
