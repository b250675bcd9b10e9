"""The protocol ladder: the same fits, reported with more and more help from the test rows.

It shows what a protocol can do to a score. It is no evidence of what any author did.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from elmlab.evaluation import nested
from elmlab.evaluation.methods import Method
from elmlab.evaluation.plots import new_figure
from elmlab.evaluation.runner import Finished, Protocol
from elmlab.experiments import choudhary, li, paper
from elmlab.experiments.experiment import Experiment, Tables, each_on_each

# Each paper's methods. ELM is Li's starting point, and Choudhary's "WELM" may be WKELM.
PAPERS: dict[str, tuple[Any, list[str]]] = {
    "li": (li, [*li.PUBLISHED, "ELM"]),
    "choudhary": (choudhary, [*choudhary.PUBLISHED, "WKELM"]),
}

# The rungs above "nested". Each takes test scores indexed by run, fold and point.
FLATTERING_RUNGS: dict[str, Callable[[np.ndarray], float]] = {
    "one point": lambda g: g.mean(axis=(0, 1)).max(),
    "a point for each run": lambda g: g.mean(axis=1).max(axis=1).mean(),
    "the best run": lambda g: g.mean(axis=1).max(),
    "a point for each fold": lambda g: g.max(axis=2).mean(),
    "each fold, best run": lambda g: g.max(axis=2).mean(axis=1).max(),
}
RUNGS = ["nested", *FLATTERING_RUNGS]


def score_fold(method: Method, fold: nested.NestedFold, seed: int) -> dict[str, Any]:
    """Return the test G-mean at every point, and at the one that the inner folds choose."""
    test = paper.score_grid(method, fold.outer, seed)
    point = nested.choose_point(method, fold.outer.y_train, fold.inner, seed)
    return {"test": test.tolist(), "nested": test[method.points(fold.outer.y_train).index(point)]}


def climb(runs: list[list[dict[str, Any]]]) -> dict[str, float]:
    """Return the score that each rung reports for one method on one dataset."""
    test = np.array([[fold["test"] for fold in run] for run in runs])
    honest = np.mean([[fold["nested"] for fold in run] for run in runs])
    return {"nested": honest, **{name: report(test) for name, report in FLATTERING_RUNGS.items()}}


def tables(finished: Finished) -> Tables:
    rows = [
        (name, dataset, method, rung, gmean, source.PUBLISHED.loc[dataset].get(method, np.nan))
        for name, (source, methods) in PAPERS.items()
        for dataset, method in finished.results
        if dataset in source.DATASETS and method in methods
        for rung, gmean in climb(finished.results[dataset, method]).items()
    ]
    scores = pd.DataFrame(
        rows, columns=["paper", "dataset", "method", "rung", "gmean", "published"]
    )
    gaps = scores.assign(distance=(scores["gmean"] - scores["published"]).abs())
    cells = gaps.groupby(["paper", "method", "rung"], sort=False)
    return {"scores": scores, "means": cells.mean(numeric_only=True).reset_index()}


def summary(tables: Tables) -> pd.DataFrame:
    means = tables["means"].set_index(["paper", "method"])
    wide = means.pivot(columns="rung", values="gmean")[RUNGS].loc[means.index.unique()]
    published = means.groupby(["paper", "method"])["published"].first()
    return wide.join(published).reset_index()


def figures(tables: Tables) -> dict[str, Figure]:
    papers = summary(tables).groupby("paper", sort=False)
    figure = new_figure(5.5 * len(papers), 4.6)
    for axes, (name, rows) in zip(
        figure.subplots(1, len(papers), squeeze=False)[0], papers, strict=True
    ):
        for marker, (_, row) in zip("os^Dv<", rows.iterrows(), strict=False):
            (line,) = axes.plot(RUNGS, row[RUNGS], marker=marker, label=row["method"])
            axes.plot(["published"], [row["published"]], marker, color=line.get_color())
        axes.set(title=str(name).capitalize(), ylabel="mean G-mean")
        axes.tick_params(axis="x", labelrotation=30)
        for label in axes.get_xticklabels():
            label.set_horizontalalignment("right")
        axes.grid(alpha=0.3)
        axes.legend(fontsize=8)
    return {"ladder": figure}


EXPERIMENT = Experiment(
    work={
        key: method
        for source, methods in PAPERS.values()
        for key, method in each_on_each(source.DATASETS, source.METHODS).items()
        if key[1] in methods
    },
    protocol=Protocol(nested.prepare, score_fold),
    runs=3,
    tables=tables,
    figures=figures,
    summary=summary,
)
