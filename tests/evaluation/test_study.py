import numpy as np
import pandas as pd
import pytest

from elmlab import ELM, KELM, WELM, compare, load_dataset, load_results, study

QUICK = {"n_folds": 3, "n_repeats": 1, "n_jobs": 1, "progress": False}
FITS, STOP = [], [None]  # the fits of `Counted`, and after how many it meets a Ctrl-C


class Counted(KELM):
    def fit(self, X, y):
        if len(FITS) == STOP[0]:
            raise KeyboardInterrupt
        FITS.append(len(y))
        return super().fit(X, y)


class Broken(ELM):
    def fit(self, X, y):
        return {}["absent"]


@pytest.fixture
def datasets(problem):
    FITS.clear()
    return {"=1+1/..": problem(), "three": problem((30, 20, 12))}


def without_times(table):
    return table.drop(columns=["dataset", "seconds"])


def test_every_fold_is_kept_and_is_the_one_behind_compare():
    methods = {"tuned": (WELM(), {"C": [1.0, 256.0]}), "kernel": KELM()}
    options = QUICK | {"n_repeats": 2}
    scores = study(["haberman"], methods, **options)
    table, folds = compare(*load_dataset("haberman"), methods=methods, return_folds=True, **options)
    assert list(scores)[:5] == ["dataset", "method", "run", "fold", "gmean"]
    assert len(scores) == len(scores.drop_duplicates(["method", "run", "fold"])) == 2 * 2 * 3
    pd.testing.assert_frame_equal(without_times(scores), without_times(folds))
    means = scores.groupby("method")["gmean"].mean()
    np.testing.assert_allclose(table["gmean"], means[table["method"]])


def test_it_resumes_and_adds_only_what_is_missing(datasets, tmp_path):
    whole = study(datasets, Counted(), **QUICK)
    FITS.clear()
    STOP[0] = 4
    with pytest.raises(KeyboardInterrupt):
        study(datasets, Counted(), out=tmp_path, **QUICK)
    FITS.clear()
    STOP[0] = None
    resumed = study(datasets, [Counted(), WELM()], out=tmp_path, **QUICK)
    assert len(FITS) == 3  # the second dataset's folds
    counted = resumed.query("method == 'Counted'").reset_index(drop=True)
    pd.testing.assert_frame_equal(without_times(counted), without_times(whole))
    stored = load_results(tmp_path)
    np.testing.assert_allclose(stored["gmean"], resumed["gmean"], atol=1e-6)
    assert list(stored["dataset"].unique()) == ["=1+1/..", "three"]
    assert len(list((tmp_path / "work").iterdir())) == 2


def idea(power):
    names = {"ELM": ELM}
    body = f"return ELM.fit(self, X, y, (1.0 + (y == 'a')) ** {power})"
    exec(f"class Idea(ELM):\n    def fit(self, X, y):\n        {body}", names)
    return names["Idea"]


def test_a_folder_is_refused_once_anything_that_made_its_scores_changes(problem, tmp_path):
    def run(data=None, method=None, **options):
        data, method = {"d": data or problem()}, {"m": method or idea(1)()}
        return study(data, method, out=tmp_path, **QUICK | options)

    assert run().equals(run())
    changes = [
        ({"data": problem(seed=1)}, "other data for d"),
        ({"method": idea(2)()}, "other code for m"),
        ({"method": idea(1)(C=1)}, "other code for m"),
        ({"method": (idea(1)(), {"C": [1, 2]})}, "other code for m"),
        ({"n_folds": 4}, "other folds: 3, not 4"),
        ({"random_state": 1}, "other seed"),
        ({"scoring": "f1"}, "other scoring"),
    ]
    for change, message in changes:
        with pytest.raises(ValueError, match=message):
            run(**change)


def test_a_method_that_raises_is_named_with_its_traceback_and_the_rest_run(problem):
    with pytest.warns(UserWarning, match="Broken has no score on d: KeyError: 'absent'"):
        scores = study({"d": problem()}, [Broken(), KELM()], **QUICK).set_index("method")
    assert scores["gmean"]["KELM"].notna().all()
    assert 'return {}["absent"]' in scores["traceback"]["Broken"]
    table = compare(*problem(), methods=[Broken(), KELM()], **QUICK)
    assert table["verdict"][1] == "left out: KeyError: 'absent'"
    assert table.attrs["tracebacks"] == {"Broken": scores["traceback"]["Broken"]}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda problem: [], "datasets is empty"),
        (lambda problem: ["habermann"], "Did you mean 'haberman'"),
        (lambda problem: [problem()], "as a dict"),
        (lambda problem: {"d": problem()[0]}, "must be a pair"),
        (lambda problem: {"ok": problem(), "d": problem((30, 2))}, "dataset 'd': The class 'a'"),
        (lambda problem: {"ok": problem(), "d": problem((30, 3))}, "dataset 'd'.*inner folds"),
        (lambda problem: {"d": problem(), "D": problem()}, "differ only in case"),
    ],
)
def test_bad_datasets_are_refused_before_any_work(make, message, problem, tmp_path):
    FITS.clear()
    with pytest.raises(ValueError, match=message):
        study(make(problem), Counted(), out=tmp_path, **QUICK)
    assert not FITS


@pytest.mark.slow
def test_a_dask_cluster_does_the_same_work(datasets):
    distributed = pytest.importorskip("distributed", reason="needs the extra `dask`")
    shape = {"n_workers": 1, "threads_per_worker": 2, "processes": False}
    loopback = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**shape, **loopback) as cluster:
        options = QUICK | {"n_jobs": -1, "scheduler": cluster.scheduler_address}
        scores = study(datasets, KELM(), **options)
        assert cluster.workers[0].state.executed_count == 6
    assert without_times(scores).equals(without_times(study(datasets, KELM(), **QUICK)))
