import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import StandardScaler

from elmlab import AutoELM, gmean_score
from elmlab.core.leave_one_out import best_threshold

METRICS = {"gaussian": "sqeuclidean", "laplacian": "manhattan"}


def rings(sizes, seed=100):
    """Return classes that lie on concentric circles, so that no straight line parts them."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    angles, radii = rng.uniform(0, 2 * np.pi, len(y)), rng.normal(len(sizes) - y, 0.2)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]), y


def fit(X, y):
    return AutoELM(random_state=100).fit(X, y)


@pytest.mark.parametrize("sizes", [(14, 5), (9, 6, 4)])
def test_it_is_an_average_of_kernel_ridges_and_so_is_its_leave_one_out(sizes):
    """With so few rows, all are centres. Refitting keeps the scaling, kernels and costs fixed."""
    X, y = rings(sizes)
    model, Z = fit(X, y), StandardScaler().fit_transform(X)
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
    assert_allclose(model.decision_function(X), expected, atol=1e-3)


def test_it_averages_the_ten_lowest_losses_and_cuts_their_outputs():
    X, y = rings((60, 8))
    model = fit(X, y)
    assert model.losses_.shape == (len(model.kernels_), len(model.widths_), len(model.Cs_))
    assert model.chosen_.sum() == 10
    assert model.losses_[model.chosen_].max() < model.losses_[~model.chosen_].min()
    assert model.threshold_ == best_threshold(model.loo_outputs_, y) != 0


@pytest.mark.parametrize("sizes", [(20, 1), (20, 8, 5)])
def test_no_threshold_for_a_class_of_one_row_or_for_three_classes(sizes):
    assert fit(*rings(sizes)).threshold_ == 0


@pytest.mark.parametrize("sizes", [(400, 20), (300, 80, 30, 10)])
def test_it_learns_curved_boundaries_from_fewer_centres_than_rows(sizes):
    X, y = rings(sizes)
    model, (new, truth) = fit(X, y), rings([200] * len(sizes), seed=101)
    assert len(model.centre_rows_) == 200
    assert set(np.flatnonzero(y == y.max())) < set(model.centre_rows_)
    assert gmean_score(truth, model.predict(new)) > 0.9


@pytest.mark.parametrize("sizes", [(230, 20), (30, 12, 6)])
def test_the_features_units_do_not_matter(sizes):
    (X, y), new = rings(sizes), rings(sizes, seed=101)[0]
    scale, shift = np.array([1e-6, -1e4]), np.array([0, 1e6])
    converted = fit(X * scale + shift, y).decision_function(new * scale + shift)
    assert_allclose(converted, fit(X, y).decision_function(new), atol=1e-5)


def test_a_constant_feature_is_ignored_even_where_new_rows_differ():
    X, y = rings((30, 7))
    model = fit(np.insert(X, 1, 0.1, axis=1), y)
    scores = model.decision_function(np.insert(X, 1, 50, axis=1))
    assert_allclose(scores, fit(X, y).decision_function(X), atol=1e-6)


def test_swapping_the_labels_flips_the_scores_when_centres_are_drawn():
    X, y = rings((230, 20))
    model, swapped = fit(X, y), fit(X, 1 - y)
    assert_array_equal(swapped.chosen_, model.chosen_)
    assert_allclose(swapped.decision_function(X), -model.decision_function(X), atol=1e-9)


def test_a_further_row_needs_less_memory_than_its_features_would():
    peaks = []
    for n_rows in 4500, 7000:
        X, y = rings((n_rows - 100, 100))
        tracemalloc.start()
        fit(X, y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (peaks[1] - peaks[0]) / 2500 < 200 * 8 / 2
