import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from elmlab.core.leave_one_out import best_threshold, smoothed_gmean
from elmlab.core.metrics import gmean_score


def normal_scores(sizes, spreads, seed=100):
    codes = np.repeat([0, 1], sizes)
    return np.random.default_rng(seed).normal(2.0 * codes - 1, np.take(spreads, codes)), codes


def test_with_many_rows_it_is_plain_gmean():
    scores, codes = normal_scores((40_000, 10_000), (1, 1))
    cuts = np.linspace(-1, 1, 5)
    plain = [gmean_score(codes, (scores > cut).astype(int)) for cut in cuts]
    assert_allclose(smoothed_gmean(scores, codes, cuts), plain, atol=0.005)


def test_finds_the_best_cut_between_classes_of_unequal_spread():
    cuts = np.linspace(-1, 1, 401)
    truth = cuts[(norm.cdf(cuts, -1, 0.3) * norm.sf(cuts, 1, 1.2)).argmax()]
    found = best_threshold(*normal_scores((20_000, 5_000), (0.3, 1.2)))
    assert found == pytest.approx(truth, abs=0.08)


def test_with_few_rows_it_is_steadier_than_the_peak_of_plain_gmean():
    smoothed, plain, cuts = [], [], np.linspace(-1, 1, 51)[:, None]
    for seed in range(100, 200):
        scores, codes = normal_scores((100, 8), (1, 1), seed)
        recalls = (scores[:100] <= cuts).mean(axis=1) * (scores[100:] > cuts).mean(axis=1)
        plain.append(cuts[recalls.argmax()])
        smoothed.append(best_threshold(scores, codes))
    assert np.mean(np.square(smoothed)) < 0.6 * np.mean(np.square(plain))  # the best cut is 0


@pytest.mark.parametrize("spread", [0, 0.001])
def test_classes_far_apart_are_cut_in_the_middle(spread):
    assert best_threshold(*normal_scores((30, 5), (spread, spread))) == pytest.approx(0, abs=0.03)


def test_the_cut_follows_the_scores_when_they_are_flipped_scaled_or_shifted():
    scores, codes = normal_scores((60, 9), (0.5, 1))
    cut = best_threshold(scores, codes)
    assert best_threshold(-scores, 1 - codes) == pytest.approx(-cut)
    assert best_threshold(scores / 100 + 3, codes) == pytest.approx(cut / 100 + 3)
