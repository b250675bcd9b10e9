"""`elmlab predict` on a long file, beside the last release. Each side fits its own AutoELM."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.meters import SEED, Report
from benchmarks.release import CHECKOUT, RELEASE, run_command, unpack_release

TRAINING_ROWS, BLOCK_ROWS = 5_000, 100_000


def measure(n_blocks: int = 10) -> Report:
    with TemporaryDirectory() as name:
        folder = Path(name)
        _write_files(folder, n_blocks)
        theirs, ours = (_predict(folder, side) for side in (unpack_release(folder), CHECKOUT))
    label = f"`elmlab predict`, {n_blocks * BLOCK_ROWS:,} × 10, beside release `{RELEASE}`"
    return [
        (label, f"{ours[0] / theirs[0]:.2f} × the time: {ours[0]:.0f} s against {theirs[0]:.0f} s"),
        (
            "the same, peak memory",
            f"{ours[1] / theirs[1]:.2f} ×: {ours[1]:.0f} MiB against {theirs[1]:.0f}",
        ),
    ]


def _write_files(folder: Path, n_blocks: int) -> None:
    """Write in blocks. A child's peak memory is never below this process's, so that stays small."""
    for block in range(n_blocks):
        X, y = make_classification(BLOCK_ROWS, 10, weights=[0.95], random_state=SEED)
        table = pd.DataFrame(X + block / 1000).add_prefix("x").round(6)  # so that no rows repeat
        table.to_csv(folder / "new.csv", mode="a", header=not block, index=False)
    table.assign(label=y)[:TRAINING_ROWS].to_csv(folder / "training.csv", index=False)


def _predict(folder: Path, checkout: Path) -> tuple[float, float]:
    run_command(checkout, folder, "fit", "training.csv", "--out", "model.pkl")
    return run_command(checkout, folder, "predict", "model.pkl", "new.csv", "--out", "out.csv")
