"""One model and one threshold, an honest report, and warnings for rows that are unlike the rest."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from elmlab import (
    KELM,
    WELM,
    WKELM,
    DataFileWarning,
    compare,
    fit_tuned,
    load_model,
    make_preprocessor,
    predict_table,
    save_model,
    study,
)

METHOD = WELM(n_hidden=10)
QUICK = {"n_folds": 3, "n_repeats": 1, "n_jobs": 1, "progress": False}


def patients(n_rows, seed, rare="ill", gap=2):
    random = np.random.default_rng(seed)
    is_rare = np.arange(n_rows) % 8 == 0
    X = pd.DataFrame(random.normal(size=(n_rows, 2)), columns=["dose", "noise"])
    return X.assign(dose=X["dose"] + gap * is_rare), np.where(is_rare, rare, "ok")


@pytest.mark.filterwarnings("ignore:On held-out rows")
@pytest.mark.parametrize("gap", [2, 0])
@pytest.mark.parametrize("rare", ["ill", "unwell"])  # it sorts first, and last
@pytest.mark.parametrize("rule", [{"probabilities": True}, {"miss_cost": 7}, {"recall": 0.8}])
def test_a_flagged_row_never_has_the_lower_probability(rule, rare, gap):
    new = patients(300, 9, rare)[0]
    for seed, method in enumerate([METHOD, WKELM(sigma=0.05), KNeighborsClassifier(4)]):
        model = fit_tuned(method, *patients(120, seed, rare, gap), **rule)
        table, threshold = predict_table(model, new), model[-1].threshold_
        flagged, p = table["prediction"] == rare, table[f"probability_{rare}"]
        assert model[-1].rare_class_ == rare
        assert (p[flagged] >= threshold).all() and (p[~flagged] <= threshold).all()
        if "probabilities" in rule:
            own = fit_tuned(method, *patients(120, seed, rare, gap)).predict(new)
            assert_array_equal(table["prediction"], own)


def test_a_miss_cost_flags_above_its_threshold_and_minimises_the_cost():
    (X, y), (new, truth) = patients(1600, 0), patients(8000, 1)
    costs = {}
    for K in 1, 9, 80:
        model = fit_tuned(METHOD, X, y, miss_cost=K)
        flagged = model.predict(new) == "ill"
        assert_array_equal(flagged, model.predict_proba(new)[:, 0] > 1 / (1 + K))
        costs[K] = 9 * (~flagged & (truth == "ill")).sum() + (flagged & (truth == "ok")).sum()
    assert min(costs, key=costs.get) == 9


@pytest.mark.parametrize("rare", ["ill", "unwell"])
@pytest.mark.parametrize("recall", [0.5, 0.95])
def test_a_recall_holds_on_new_rows_and_the_report_says_so(recall, rare):
    model = fit_tuned(METHOD, *patients(2400, 0, rare), recall=recall, report=True)
    new, truth = patients(8000, 1, rare)
    flagged, reported = model.predict(new) == rare, model.report_.set_index("class").loc[rare]
    measured = flagged[truth == rare].mean(), (truth[flagged] == rare).mean()
    assert measured[0] == pytest.approx(recall, abs=0.05)
    assert_allclose(reported[["recall", "precision"]], measured, atol=0.07)
    assert reported["rows"] == 300


@pytest.mark.filterwarnings("ignore:On held-out rows")
@pytest.mark.parametrize(("role", "words"), [("groups", "other groups"), ("time", "later rows")])
def test_the_report_does_not_reward_remembering_and_a_clone_refits(role, words):
    owner = np.repeat(np.arange(120), 5)
    X, y = np.random.default_rng(0).normal(size=(120, 4))[owner], owner % 2
    options = {"report": True, "probabilities": True}
    shuffled = fit_tuned(KNeighborsClassifier(1), X, y, **options)
    honest = fit_tuned(KNeighborsClassifier(1), X, y, **options, **{role: owner})
    assert shuffled.report_["recall"].min() > 0.9 > 0.7 > honest.report_["recall"].mean()
    assert words in honest.report_.attrs["obtained"]
    assert clone(shuffled).fit(X[:99], y[:99]).score(X[:99], y[:99]) == 1
    assert_array_equal(clone(honest).fit(X, y).predict_proba(X), honest.predict_proba(X))
    with pytest.warns(UserWarning, match="calibrated on shuffled folds"):
        assert clone(honest).fit(X[:99], y[:99]).score(X[:99], y[:99]) == 1


def test_a_class_too_small_for_a_report_is_still_fitted():
    with pytest.warns(UserWarning, match="too small to measure recall"):
        model = fit_tuned(METHOD, *patients(24, 0, gap=5), recall=0.9, report=True)
    assert model.report_.empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"miss_cost": 0}, "miss_cost.* must be a positive"),
        ({"miss_cost": np.nan}, "miss_cost.* must be a positive"),
        ({"recall": 95}, "recall.* must be above 0, and at most 1"),
        ({"recall": 0.9, "miss_cost": 2}, "only one of"),
        ({"recall": 0.9, "y": np.arange(48) % 3}, "only for two classes"),
        ({"method": "WELM", "scoring": "neg_log_loss"}, "WELM has no probabilities"),
    ],
)
def test_a_bad_threshold_is_refused(options, message):
    X, y = patients(48, 0)
    with pytest.raises(ValueError, match=message):
        fit_tuned(**{"method": METHOD, "X": X, "y": y} | options)


def test_a_scoring_that_changes_nothing_says_so():
    with pytest.warns(UserWarning, match="`scoring` changes nothing"):
        fit_tuned(METHOD, *patients(48, 0), scoring="f1")
    with warnings.catch_warnings(action="error"):
        fit_tuned((METHOD, {"C": [1, 9]}), *patients(48, 0), scoring="f1")


@pytest.mark.parametrize("by_hand", [False, True])
def test_one_warning_counts_far_values_by_column_and_rows_with_no_feature(by_hand):
    X, y = patients(80, 0)
    X["ward"] = ["east", "west"] * 40
    model = make_pipeline(make_preprocessor(), METHOD).fit(X, y) if by_hand else None
    model, new = model or fit_tuned(METHOD, X, y), X[:6].copy()
    with warnings.catch_warnings(action="error"):
        predict_table(model, new.assign(dose=X["dose"].max() + 2))
    new.loc[[1, 2], "dose"], new.loc[3, "noise"] = -9999, 100
    new.loc[4, ["dose", "noise"]] = new.loc[5] = np.nan
    with pytest.warns(DataFileWarning) as caught:
        predict_table(model, new)
    (message,) = (str(each.message) for each in caught)
    assert "2 in 'dose'" in message and "-9999 in row 1" in message and "1 in 'noise'" in message
    assert "no feature at all: 1, the first in row 5" in message


@pytest.mark.parametrize(
    "run",
    [
        lambda X, y: fit_tuned(METHOD, X, y, probabilities=True, report=True),
        lambda X, y: compare(X, y, methods=METHOD, **QUICK),
        lambda X, y: study({"d": (X, y)}, METHOD, **QUICK),
        lambda X, y: make_preprocessor().fit(X),
    ],
)
def test_an_outlier_in_training_gets_one_warning(run):
    X, y = patients(80, 0)
    X.loc[7, "noise"] = 999_999
    with pytest.warns(DataFileWarning, match="1 in 'noise'.* 999999 in row 7") as caught:
        run(X, y)
    assert len(caught) == 1


def test_tiny_features_predict_as_at_any_other_scale():
    X, y = patients(80, 0)
    tiny, usual = (fit_tuned(KELM(), X * k, y).decision_function(X * k) for k in (1e-18, 1))
    assert_allclose(tiny, usual, atol=1e-9)


def at(threshold, model):
    return FixedThresholdClassifier(model, threshold=threshold, pos_label="ill")


@pytest.mark.parametrize(
    ("build", "n_new_columns"),
    [
        (lambda X, y: make_pipeline(make_preprocessor(), at(0.1, LogisticRegression())), 1),
        (lambda X, y: at(0.1, make_pipeline(make_preprocessor(), LogisticRegression())), 1),
        (lambda X, y: at(0.1, fit_tuned(METHOD, X, y, probabilities=True)), 3),
        (lambda X, y: at(0.1, FrozenEstimator(fit_tuned(METHOD, X, y, probabilities=True))), 3),
        (lambda X, y: make_pipeline(at(0.1, fit_tuned(METHOD, X, y, probabilities=True))), 3),
        (lambda X, y: WKELM(), 1),
    ],
)
@pytest.mark.parametrize("as_array", [False, True])
def test_what_can_be_saved_can_predict_a_file(build, n_new_columns, as_array, tmp_path):
    X, y = patients(80, 0)
    X.to_csv(tmp_path / "new.csv", index=False)
    X = X.to_numpy() if as_array else X
    save_model(model := build(X, y).fit(X, y), tmp_path / "model.pkl")
    table = predict_table(load_model(tmp_path / "model.pkl"), tmp_path / "new.csv")
    assert_array_equal(table["prediction"], model.predict(X))
    assert table.shape == (80, 2 + n_new_columns)


@pytest.mark.parametrize("thing", [KELM(), make_preprocessor(), "text"])
def test_what_cannot_predict_is_not_saved(thing, tmp_path):
    with pytest.raises(ValueError, match="not fitted|cannot predict"):
        save_model(thing, tmp_path / "model.pkl")
