import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import train_test_split

from elmlab import AutoELM, gmean_score, load_dataset
from elmlab.core.leave_one_out import best_threshold

METRICS = {"gaussian": "sqeuclidean", "laplacian": "manhattan"}


def rings(sizes, seed=100):
    """Return classes that lie on concentric circles, so that no straight line parts them."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    angles, radii = rng.uniform(0, 2 * np.pi, len(y)), rng.normal(len(sizes) - y, 0.2)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]), y


def beads(sizes, seed=100):
    """Return classes that are ten deviations apart along one feature, beside four of noise."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(np.outer(y, [10, 0, 0, 0, 0])), y


def standardised(X, y):
    if y.max() == 1:
        return X / X.std(axis=0)
    from_class_mean = X - pd.DataFrame(X).groupby(y).transform("mean").to_numpy()
    return X / np.sqrt(np.mean(from_class_mean**2, axis=0) + 0.001 * X.var(axis=0))


def fit(X, y):
    return AutoELM(random_state=100).fit(X, y)


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(14, 5), (9, 6, 4)])
def test_it_is_an_average_of_kernel_ridges_and_so_is_its_leave_one_out(sizes):
    """With so few rows, all are centres. Refitting keeps the scaling, kernels and costs fixed."""
    X, y = rings(sizes)
    model, Z = fit(X, y), standardised(X, y)
    T = 2 * np.eye(len(sizes))[y][:, 1 if len(sizes) == 2 else slice(None)] - 1
    weights = 1 / np.bincount(y)[y]
    fitted, left_out = [], []
    for i, j, k in np.argwhere(model.chosen_):
        distances = pairwise_distances(Z, metric=METRICS[model.kernels_[i]])
        K = np.exp(-distances / (model.widths_[j] * distances.mean()))
        ridge = KernelRidge(alpha=1 / model.Cs_[k], kernel="precomputed")
        fitted.append(ridge.fit(K, T, weights).predict(K))
        outputs = np.empty_like(T)
        for row, others in enumerate(~np.eye(len(y), dtype=bool)):
            ridge.fit(K[others][:, others], T[others], weights[others])
            outputs[row] = ridge.predict(K[[row]][:, others])[0]
        left_out.append(outputs)
        errors = np.maximum(1 - T * outputs, 0) ** 2
        loss = np.mean([errors[y == label].mean() for label in set(y)])
        assert model.losses_[i, j, k] == pytest.approx(loss, abs=1e-3)
    assert_allclose(model.loo_outputs_, np.mean(left_out, axis=0), atol=1e-3)
    expected = np.mean(fitted, axis=0) - model.threshold_
    if len(sizes) > 2:
        combiner = LogisticRegression().fit(model.loo_outputs_, y, weights / weights.mean())
        expected = combiner.decision_function(expected)
    assert_allclose(model.decision_function(X), expected, atol=1e-3)


def test_it_averages_the_ten_lowest_losses_and_cuts_their_outputs():
    X, y = rings((60, 8))
    model = fit(X, y)
    assert model.losses_.shape == (len(model.kernels_), len(model.widths_), len(model.Cs_))
    assert model.chosen_.sum() == 10
    assert model.losses_[model.chosen_].max() < model.losses_[~model.chosen_].min()
    assert model.threshold_ == best_threshold(model.loo_outputs_, y) != 0
    assert model.combiner_ is None


@pytest.mark.parametrize("sizes", [(20, 1), (20, 8, 5)])
def test_no_threshold_for_a_class_of_one_row_or_for_three_classes(sizes):
    assert fit(*rings(sizes)).threshold_ == 0


@pytest.mark.slow
@pytest.mark.parametrize(("sizes", "n_centres"), [((400, 20), 200), ((400, 80, 30, 10), 400)])
def test_it_learns_curved_boundaries_from_fewer_centres_than_rows(sizes, n_centres):
    X, y = rings(sizes)
    model, (new, truth) = fit(X, y), rings([200] * len(sizes), seed=101)
    assert len(model.centre_rows_) == n_centres
    assert set(np.flatnonzero(y == y.max())) < set(model.centre_rows_)
    assert gmean_score(truth, model.predict(new)) > 0.9


@pytest.mark.parametrize(
    "sizes", [[10] * 10, [40, 1, 2, 5, 1], pytest.param([8, 3, 4, 3] * 25, marks=pytest.mark.slow)]
)
def test_it_finds_every_one_of_many_separate_classes(sizes):
    new, truth = beads([5] * len(sizes), seed=101)
    assert gmean_score(truth, fit(*beads(sizes)).predict(new)) > 0.99


@pytest.mark.slow
def test_the_combiner_finds_a_thin_class_that_lies_between_two_others():
    X, y = load_dataset("balance")
    X, new, y, truth = train_test_split(X, y, stratify=y, random_state=100)
    model = fit(X, y)
    largest_output = model.classes_[model._average(new.to_numpy()).argmax(axis=1)]
    assert gmean_score(truth, model.predict(new)) > 0.9 > gmean_score(truth, largest_output)


def test_a_feature_that_is_constant_within_each_class_is_used():
    X, y = beads((12, 6, 4))
    X[:, 0] = y
    assert_array_equal(fit(X, y).predict(X + [0, 1, 1, 1, 1]), y)


@pytest.mark.parametrize("sizes", [(230, 20), (30, 12, 6)])
def test_the_features_units_do_not_matter(sizes):
    (X, y), new = rings(sizes), rings(sizes, seed=101)[0]
    scale, shift = np.array([1e-6, -1e4]), np.array([0, 1e6])
    converted = fit(X * scale + shift, y).decision_function(new * scale + shift)
    assert_allclose(converted, fit(X, y).decision_function(new), atol=1e-5)


@pytest.mark.parametrize("sizes", [(30, 7), (20, 7, 5)])
def test_a_constant_feature_is_ignored_even_where_new_rows_differ(sizes):
    X, y = rings(sizes)
    model = fit(np.insert(X, 1, 0.1, axis=1), y)
    scores = model.decision_function(np.insert(X, 1, 50, axis=1))
    assert_allclose(scores, fit(X, y).decision_function(X), atol=1e-6)


def test_swapping_the_labels_flips_the_scores_when_centres_are_drawn():
    X, y = rings((230, 20))
    model, swapped = fit(X, y), fit(X, 1 - y)
    assert_array_equal(swapped.chosen_, model.chosen_)
    assert_allclose(swapped.decision_function(X), -model.decision_function(X), atol=1e-9)


@pytest.mark.slow
def test_a_further_row_needs_less_memory_than_its_features_would(monkeypatch):
    monkeypatch.setattr("elmlab.core.leave_one_out.BLOCK_ROWS", 200)
    peaks = []
    for n_rows in 600, 1200:
        X, y = rings((n_rows - 100, 100))
        tracemalloc.start()
        fit(X, y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (peaks[1] - peaks[0]) / 600 < 200 * 8 / 2


@pytest.mark.parametrize("sizes", [(90, 20), (40, 20, 12)])
@pytest.mark.parametrize("columns", [[0], [0, 1]])
def test_an_outlier_in_one_cell_or_a_whole_row_does_no_harm(sizes, columns):
    (X, y), (new, truth) = rings(sizes), rings([100] * len(sizes), seed=101)
    clean = gmean_score(truth, fit(X, y).predict(new))
    X[3, columns] = 999_999
    assert gmean_score(truth, fit(X, y).predict(new)) > clean - 0.02 > 0.9
