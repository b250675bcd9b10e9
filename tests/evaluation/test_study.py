import subprocess
import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from elmlab import ELM, KELM, WELM, compare, load_dataset, load_results, study
from elmlab.evaluation import runner

QUICK = {"n_folds": 3, "n_repeats": 1, "n_jobs": 1, "progress": False}


class Broken(ELM):
    def fit(self, X, y):
        return {}["absent"]


@pytest.fixture
def fits(monkeypatch):
    """The method of each fold that is scored. Ctrl-C comes when there are `stop` of them."""
    log, attempt = SimpleNamespace(methods=[], stop=None), runner._attempt

    def logged(task, *arguments):
        if len(log.methods) == log.stop:
            raise KeyboardInterrupt
        log.methods.append(task.method)
        return attempt(task, *arguments)

    monkeypatch.setattr(runner, "_attempt", logged)
    return log


@pytest.fixture
def datasets(problem):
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


def test_it_resumes_and_adds_only_what_is_missing(datasets, fits, tmp_path):
    whole = study(datasets, KELM(), **QUICK)
    fits.methods, fits.stop = [], 4
    with pytest.raises(KeyboardInterrupt):
        study(datasets, KELM(), out=tmp_path, **QUICK)
    fits.methods, fits.stop = [], None
    resumed = study(datasets, [KELM(), WELM()], out=tmp_path, **QUICK)
    assert fits.methods.count("KELM") == 3  # the second dataset's folds
    counted = resumed.query("method == 'KELM'").reset_index(drop=True)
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


WAYS_TO_HOLD_A_NUMBER = {
    "closure": "def make(n):\n    return lambda: n\nIdea.power = staticmethod(make(N))",
    "static method": "Idea.power = staticmethod(lambda: N)",
    "class method": "Idea.power = classmethod(lambda cls: N)",
    "property": "Idea.power = property(lambda self: lambda: N)",
    "function": "def helper():\n    return N\nIdea.power = lambda self: helper()",
    "global": "POWER = N\nIdea.power = lambda self: [POWER for _ in 'x'][0]",
    "array": "BIG = np.zeros(5000)\nBIG[2500] = N\nIdea.power = lambda self: BIG.sum()",
    "module": "helpers.power = lambda: N\nIdea.power = lambda self: helpers.power()",
    "object": "class Box: pass\nbox = Box()\nbox.n = N\nIdea.power = lambda self: box.n",
}


def defined(text, number):
    names = {"ELM": ELM, "np": np, "helpers": ModuleType("helpers"), "__name__": "cell"}
    fit = "def fit(self, X, y): return ELM.fit(self, X, y, (1.0 + (y == 'a')) ** self.power())"
    exec(f"class Idea(ELM):\n    {fit}\n{text.replace('N', str(number))}", names)
    return names["Idea"](n_hidden=5)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("way", WAYS_TO_HOLD_A_NUMBER)
def test_a_change_in_anything_that_a_method_uses_is_refused(way, problem, fits, tmp_path):
    def run(number):
        study({"d": problem()}, defined(WAYS_TO_HOLD_A_NUMBER[way], number), out=tmp_path, **QUICK)

    run(1)
    run(1)
    assert len(fits.methods) == 3
    with pytest.raises(ValueError, match="other .*code.* for Idea"):
        run(2)


def test_a_change_in_elmlab_is_refused(problem, tmp_path, monkeypatch):
    study({"d": problem()}, WELM(), out=tmp_path, **QUICK)
    monkeypatch.setattr("elmlab.models.sigmoid.balanced_costs", lambda counts, *_: counts * 1.0)
    with pytest.raises(ValueError, match="helper code or variables for WELM"):
        study({"d": problem()}, WELM(), out=tmp_path, **QUICK)


def test_scores_that_may_depend_on_a_file_are_named_when_reused(problem, tmp_path):
    np.save(tmp_path / "power.npy", 1)
    text = f"Idea.power = lambda self: np.load({str(tmp_path / 'power.npy')!r})"
    methods = [defined(text, "N"), KELM()]
    study({"d": problem()}, methods, out=tmp_path / "out", **QUICK)
    with pytest.warns(UserWarning, match=r"were reused: Idea on 'd'\. "):
        study({"d": problem(), "e": problem()}, methods, out=tmp_path / "out", **QUICK)


@pytest.mark.slow
def test_a_new_python_resumes_a_study(tmp_path):
    methods = "['CCRKELM', 'logistic']"
    script = f"import elmlab; elmlab.study('glass6', {methods}, out={str(tmp_path)!r}, **{QUICK})"
    exec(script)
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", script], check=True)


def test_two_studies_in_one_folder_both_keep_their_fingerprints(problem, tmp_path, monkeypatch):
    def run(name, method):
        study({"d": problem()}, {name: method}, out=tmp_path, **QUICK)

    def start_another(*arguments):
        monkeypatch.undo()
        run("+second", KELM())
        assert set(load_results(tmp_path)["method"]) == {"+second"}
        return runner._attempt(*arguments)

    monkeypatch.setattr(runner, "_attempt", start_another)
    run("first", KELM())
    for name in "first", "+second":
        with pytest.raises(ValueError, match="other code"):
            run(name, KELM(C=1))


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
def test_bad_datasets_are_refused_before_any_work(make, message, problem, fits, tmp_path):
    with pytest.raises(ValueError, match=message):
        study(make(problem), KELM(), out=tmp_path, **QUICK)
    assert not fits.methods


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
