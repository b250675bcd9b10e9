"""Choudhary et al. (2022): its datasets, its methods and our controls, and its tables."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from elmlab.evaluation.methods import Method, powers_of_two
from elmlab.evaluation.runner import Finished
from elmlab.evaluation.significance import paired_t_test, signed_rank_test
from elmlab.experiments import li, paper
from elmlab.experiments.experiment import Experiment, Tables, each_on_each
from elmlab.models.bagging import FSUBKELM, UBKELM, UBRKWELM
from elmlab.models.boosting import BWELM
from elmlab.models.kernel import CSKELM, KELM, WKELM
from elmlab.models.sigmoid import ELM, WELM

_TABLE_1 = paper.load_published("choudhary-2022-table-1").set_index("dataset")
PUBLISHED = _TABLE_1.drop(columns=["printed_name", "log2_sigma", "log2_C"]) / 100
DATASETS = tuple(PUBLISHED.index)
GRID = {"C": powers_of_two(-18, 50, 2), "sigma": powers_of_two(-18, 20, 2)}
PROPOSED = "FS-UBKELM"
TESTS: dict[str, Callable[..., Any]] = {"table-2": paired_t_test, "table-3": signed_rank_test}

METHODS = {
    "WELM": Method(WELM(), li.GRID),
    "WKELM": Method(WKELM(), GRID),
    "BWELM": Method(BWELM(), li.GRID),
    "UBKELM-SV": Method(UBKELM(), GRID),
    "UBKELM-MV": Method(UBKELM(voting="majority"), GRID),
    "FS-UBKELM": Method(FSUBKELM(), GRID),
    "drop-by-F1": Method(FSUBKELM(measure="fisher_ratio"), GRID),
    "drop-by-F3": Method(FSUBKELM(measure="feature_efficiency"), GRID),
    "drop-most-overlap": Method(FSUBKELM(drop="most_overlap"), GRID),
    "drop-random": Method(FSUBKELM(drop="random"), GRID),
    "ELM": Method(ELM(), li.GRID),
}

# Choudhary et al. name these without scoring them, so they run only on request.
EXTRAS = {
    "KELM": Method(KELM(), GRID),
    "CSKELM": Method(CSKELM(), GRID),
    "UBRKWELM": Method(UBRKWELM(), GRID),
}


def tables(finished: Finished) -> Tables:
    scores = paper.scores_table(finished)
    made = {"scores": scores, "table-1": paper.beside_published(scores, PUBLISHED)}
    measured = scores.pivot_table("gmean", "dataset", "method", sort=False)
    if PROPOSED in measured and min(measured.shape) > 1:
        # Both sides are tested over the same datasets, so the printed table is tested afresh.
        sides = {"published": PUBLISHED.loc[measured.index], "measured": measured}
        pairs = [
            (source, method, 100 * side[method], 100 * side[PROPOSED])
            for method in measured.columns.drop(PROPOSED)
            for source, side in sides.items()
            if method in side
        ]
        for name, test in TESTS.items():
            results = [(source, method, test(a, b)) for source, method, a, b in pairs]
            made[name] = pd.DataFrame(
                {"method": method, "source": source, **result._asdict(), "verdict": result.verdict}
                for source, method, result in results
            )
    return made


EXPERIMENT = Experiment(
    work=each_on_each(DATASETS, METHODS),
    on_request=each_on_each(DATASETS, EXTRAS),
    protocol=paper.PROTOCOL,
    runs=3,
    tables=tables,
    figures=lambda tables: {"table-1": paper.plot_means(tables["table-1"])},
    summary=lambda tables: paper.means(tables["table-1"]),
)
