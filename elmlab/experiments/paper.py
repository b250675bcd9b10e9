"""The papers' printed tables, and their protocol: report the point that is best on average.

Its scores are too high, because the test rows choose the point.
"""

from typing import Any

import numpy as np
import pandas as pd

from elmlab._paths import bundled_folder
from elmlab.evaluation.folds import Fold, preprocess
from elmlab.evaluation.grid import Point, score_points
from elmlab.evaluation.methods import Method, check_names, describe_point
from elmlab.evaluation.plots import BLUE, ORANGE, new_figure
from elmlab.evaluation.runner import Finished, Protocol


def load_published(name: str) -> pd.DataFrame:
    """Return a table as its paper prints it, under KEEL's names for the datasets.

    The names are "li-2020-table-1", "li-2020-table-2", "choudhary-2022-table-1", whose G-means
    are percentages, and "choudhary-2022-tables-2-3".
    """
    paths = {path.stem: path for path in sorted(bundled_folder("data").glob("published/*.csv"))}
    check_names([name], paths, "published table")
    return pd.read_csv(paths[name])


def score_grid(method: Method, fold: Fold, seed: int) -> np.ndarray:
    """Return the test G-mean at each point of the method's grid."""
    return score_points(method.seeded(seed), method.points(fold.y_train), fold)


PROTOCOL = Protocol(
    prepare=lambda fold, seed: preprocess(fold),
    score_fold=score_grid,
    combine=lambda folds: np.mean(folds, axis=0).tolist(),
)


def surface(finished: Finished, dataset: str, method: str) -> tuple[list[Point], np.ndarray]:
    """Return the grid's points, and the scores with a row for each run and a column for each."""
    points = finished.work[dataset, method].points(finished.folds(dataset, 0)[0].y_train)
    return points, np.array(finished.results[dataset, method])


def scores_table(finished: Finished) -> pd.DataFrame:
    """Return each run's score at the point that is best over all the runs."""
    rows: list[tuple[Any, ...]] = []
    for dataset, method in finished.results:
        points, scores = surface(finished, dataset, method)
        best = scores.mean(axis=0).argmax()
        parameters = describe_point(points[best])
        rows += [(dataset, method, run, g, parameters) for run, g in enumerate(scores[:, best])]
    return pd.DataFrame(rows, columns=["dataset", "method", "run", "gmean", "parameters"])


def beside_published(scores: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Return each method's published G-mean, and its measured mean and spread over runs.

    The last rows, under the dataset "mean", average both sides over the datasets that were run.
    """
    printed = published.stack().rename("published").rename_axis(["dataset", "method"])
    cells = scores.groupby(["dataset", "method"], sort=False)
    summaries = {"measured": "mean", "std": "std", "lowest": "min", "highest": "max"}
    table = cells["gmean"].agg(**summaries).join(printed)
    table = table.join(cells["parameters"].first()).reset_index()
    by_run = scores.groupby(["method", "run"], sort=False)["gmean"].mean()
    means = by_run.groupby("method", sort=False).agg(**summaries)
    means = means.join(table.groupby("method")["published"].mean()).reset_index()
    columns = ["dataset", "method", "published", *summaries, "parameters"]
    return pd.concat([table, means.assign(dataset="mean")])[columns]


def means(table: pd.DataFrame) -> pd.DataFrame:
    return table.query("dataset == 'mean'").drop(columns=["dataset", "parameters"])


def plot_means(table: pd.DataFrame) -> Any:
    means = table.query("dataset == 'mean'")[::-1]
    figure = new_figure(8, 1.8 + 0.35 * len(means))
    axes = figure.subplots()
    spread = np.abs([means["measured"] - means["lowest"], means["highest"] - means["measured"]])
    label = "measured, with the lowest and highest run"
    axes.errorbar(means["measured"], means["method"], xerr=spread, fmt="o", c=BLUE, label=label)
    axes.plot(means["published"], means["method"], "x", color=ORANGE, mew=2, label="published")
    axes.set(xlabel=f"mean G-mean over {table['dataset'].nunique() - 1} datasets")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
