"""The fair comparisons: methods and their rivals over many datasets, by the nested protocol."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.figure import Figure

from elmlab.evaluation.methods import built_in_methods
from elmlab.evaluation.nested import NESTED, fold_table
from elmlab.evaluation.plots import BLUE, new_figure
from elmlab.experiments import choudhary, li
from elmlab.experiments.experiment import Experiment, Tables, each_on_each

# AutoELM was designed on these two lists.
BOTH_PAPERS = tuple(sorted({*li.DATASETS, *choudhary.DATASETS}))
MULTICLASS = ("balance", "contraceptive", "hayes-roth", "movement_libras", "newthyroid", "tae")

# These were held out from its design, and share no source with those.
FURTHER = (
    "car-good",
    "cleveland-0_vs_4",
    "dermatology-6",
    "flare-F",
    "led7digit-0-2-4-5-6-7-8-9_vs_1",
    "poker-8-9_vs_6",
    "saheart",
    "segment0",
    "spectfheart",
    "vowel0",
    "winequality-red-4",
    "wisconsin",
)
MULTICLASS_FURTHER = ("car", "cleveland", "dermatology", "flare", "led7digit", "segment", "vowel")

MULTICLASS_METHODS = ("WELM", "UBKELM", "AutoELM", "logistic", "SVC", "forest", "boosting")


def experiment(datasets: tuple[str, ...], methods: Iterable[str] | None = None) -> Experiment:
    known = built_in_methods()
    return Experiment(
        work=each_on_each(datasets, {name: known[name] for name in methods or known}),
        on_request=each_on_each(datasets, known),
        protocol=NESTED,
        runs=2,
        tables=lambda finished: tables(fold_table(finished)),
        figures=figures,
        summary=lambda tables: tables["ranks"],
    )


def tables(scores: pd.DataFrame) -> Tables:
    by_dataset = scores.pivot_table("gmean", "dataset", "method", sort=False)
    ranks = pd.DataFrame(
        {
            "gmean": by_dataset.mean(),
            "std": scores.pivot_table("gmean", "run", "method").std(),
            "mean_rank": by_dataset.round(12).rank(axis=1, ascending=False).mean(),
            "seconds": scores.groupby("method")["seconds"].mean(),
        }
    )
    return {
        "scores": scores,
        "by-dataset": by_dataset.reset_index(),
        "ranks": ranks.sort_values("mean_rank").reset_index(names="method"),
    }


def figures(tables: Tables) -> dict[str, Figure]:
    ranks = tables["ranks"][::-1]
    figure = new_figure(9, 1.5 + 0.28 * len(ranks))
    left, right = figure.subplots(1, 2, sharey=True)
    left.plot(ranks["mean_rank"], ranks["method"], "o", color=BLUE)
    right.plot(ranks["gmean"], ranks["method"], "o", color=BLUE)
    left.set_xlabel("mean rank (1 is best)")
    right.set_xlabel("mean G-mean")
    for axes in (left, right):
        axes.grid(alpha=0.3)
    figure.suptitle(f"The nested protocol, over {len(tables['by-dataset'])} datasets")
    return {"ranks": figure}
