import json
import lzma
import pickle
import shutil

import pandas as pd
import pytest
from sklearn.base import clone

from elmlab import load_results
from tests.release import record

# One worker, so that samples are remade at most once.
pytestmark = pytest.mark.xdist_group("release samples")

LATEST = record.RELEASES[-1]
OFFERED = {
    commit: record.cases(record.interface(commit)["models"], record.interface(commit)["methods"])
    for commit in record.RELEASES
}
CASES = OFFERED[LATEST]


def on(commit):
    """Run a test on this release alone."""
    return pytest.mark.parametrize("commit", [commit], indirect=True)


@pytest.fixture(scope="module")
def answers(samples):
    return json.loads(lzma.decompress((samples / "answers.json.xz").read_bytes()))


@pytest.fixture(scope="module")
def pickles(samples):
    return pickle.loads(lzma.decompress((samples / "models.pickle.xz").read_bytes()))


def assert_same(new, old, where=""):
    """Compare to rounding, which differs between processors. A table may have gained columns."""
    if isinstance(old, dict):
        for key in old:
            assert_same(new[key], old[key], f"{where} {key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for pair in zip(new, old, strict=True):
            assert_same(*pair, where)
    else:
        assert new == old or new == pytest.approx(old, rel=1e-4, abs=1e-5), where


def described(model, name, attributes):
    _, data, n_classes = CASES[name]
    return {
        "outputs": record.outputs(model, data(n_classes, 1)[0]),
        "attributes": {each: record.plain(getattr(model, each)) for each in attributes},
    }


@pytest.mark.filterwarnings("ignore:.*categor")  # the new rows hold one that training did not
@pytest.mark.parametrize(
    ("commit", "name"),
    [(commit, name) for commit in OFFERED for name in OFFERED[commit]],
    indirect=["commit"],
)
def test_a_pickle_predicts_as_before(name, pickles, answers):
    model, old = pickle.loads(pickles[name]), answers[name]
    assert old["outputs"]
    assert_same(described(model, name, old["attributes"]), old)
    assert repr(clone(model)) == repr(model)


@on(LATEST)
@pytest.mark.filterwarnings("ignore:.*categor")
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * ("tuned" in name)) for name in CASES]
)
def test_a_new_fit_gives_the_releases_results(name, answers):
    learn, data, n_classes = CASES[name]
    new = described(learn(*data(n_classes, 0)), name, answers[name]["attributes"])
    assert_same(new, answers[name])


@pytest.mark.parametrize("name", record.computed())
def test_a_function_gives_the_releases_result(name, answers):
    new, old = record.computed()[name](), answers[name]
    if name == "list_datasets":  # datasets may be added, and pima is there only with its extra
        old = record.plain(pd.DataFrame(old).query("name != 'pima'"))
        new = new[new["name"].isin(old["name"])]
    assert_same(record.plain(new), old)


@pytest.mark.parametrize("name", record.EXPERIMENTS)
def test_a_result_folder_reads(name, samples):
    tables = list((samples / name).glob("*.csv"))
    assert len(tables) > 1
    for path in tables:
        old = pd.read_csv(path)
        pd.testing.assert_frame_equal(load_results(samples / name, path.stem)[old.columns], old)


@pytest.mark.slow
@pytest.mark.parametrize("name", record.EXPERIMENTS)
def test_reproduce_adds_a_run_to_a_result_folder_and_keeps_its_work(name, samples, tmp_path):
    out = shutil.copytree(samples / name, tmp_path / name)
    work = {path: path.stat().st_mtime_ns for path in (out / "work").rglob("*.json")}
    old = load_results(out)
    assert record.reproduce(name, out, runs=2) == 0
    assert work and {path: path.stat().st_mtime_ns for path in work} == work
    new = load_results(out)
    assert len(new) == 2 * len(old)
    if name == "nested":  # a paper's best point is chosen over all the runs, so it may move
        first_run = new[new["run"].isin(old["run"])].reset_index(drop=True)
        pd.testing.assert_frame_equal(first_run[old.columns], old)


@on(LATEST)
@pytest.mark.parametrize("name", record.MODEL_FILES)
def test_a_model_file_predicts_as_before(name, samples, tmp_path, capsys):
    assert record.predict(samples / "fit", name, tmp_path / "new.csv") == 0
    new, old = pd.read_csv(tmp_path / "new.csv"), pd.read_csv(samples / "fit" / f"{name}.csv")
    assert_same(record.plain(new), record.plain(old))
    assert "elmlab 0.1.0" not in capsys.readouterr().err  # no advice to fit it again


@on(LATEST)
@pytest.mark.slow
def test_a_study_reads_and_gains_a_repeat(samples, tmp_path):
    out = shutil.copytree(samples / "study", tmp_path / "study")
    old = load_results(out).drop(columns="seconds")
    assert len(old) == 6
    record.run_study(out, n_repeats=2)
    new = load_results(out)
    assert len(new) == 12
    pd.testing.assert_frame_equal(new[new["run"] == 0].reset_index(drop=True)[old.columns], old)
