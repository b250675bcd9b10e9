import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import recall_score
from sklearn.neighbors import KNeighborsClassifier

from elmlab import gmean_score, gmean_scorer
from elmlab.core.metrics import gmean_of_hits

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("truth", "predicted", "expected"),
    [
        ([0, 0, 0, 1], [0, 0, 0, 0], 0),
        ([0, 0, 1, 1, 1], [0, 0, 1, 1, 0], 0.8165),
        (list("aabbcc"), list("aabaca"), 0.6300),
        ([True, False], [True, False], 1),
    ],
)
def test_known_scores(truth, predicted, expected):
    score = gmean_score(truth, predicted)
    assert type(score) is float
    assert score == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("predicted", [[1, 1, 1], [1, 0, 1]])
def test_a_truth_of_one_class_is_nan_with_a_warning(predicted):
    with pytest.warns(UndefinedMetricWarning, match="two classes"):
        assert np.isnan(gmean_score([1, 1, 1], predicted))


def test_a_label_that_the_truth_lacks_is_a_miss_and_not_a_class():
    assert gmean_score([0, 0, 1, 1], [0, 7, 1, 1]) == pytest.approx(np.sqrt(1 / 2))


@pytest.mark.parametrize("seed", range(12))
def test_equals_imbalanced_learn(seed):
    rng, n_classes = np.random.default_rng(seed), 2 + seed % 4
    truth = np.repeat(np.arange(n_classes), rng.integers(5, 60, n_classes))
    predicted = np.where(rng.random(len(truth)) < 0.7, truth, rng.permutation(truth))
    assert gmean_score(truth, predicted) == pytest.approx(geometric_mean_score(truth, predicted))


def test_many_classes_do_not_underflow():
    truth = np.repeat(np.arange(400), 10)
    predicted = np.where(np.arange(4000) % 10 == 0, truth, (truth + 1) % 400)
    assert gmean_score(truth, predicted) == pytest.approx(0.1)


def test_series_are_compared_by_position():
    truth = pd.Series(["no", "yes"], index=[1, 0], dtype="category")
    assert gmean_score(truth, pd.Series(["no", "yes"])) == 1


@pytest.mark.parametrize(
    ("truth", "predicted", "cause"),
    [
        ([0, 1, 1], [0, 1], "inconsistent numbers of samples"),
        ([0, 1], [0.2, 0.9], "continuous"),
        (["0", "1"], [0, 1], "string and number"),
        ([0, 1, np.nan], [0, 1, 1], "y_true has a missing label"),
        (["a", "b", None], ["a", "b", "b"], "y_true has a missing label"),
        (["a", "b", "b"], pd.Series(["a", "b", None], dtype="string"), "y_pred has a missing"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(truth, predicted, cause):
    with pytest.raises(ValueError, match=cause):
        gmean_score(truth, predicted)


def test_many_predictions_are_scored_at_once():
    truth = np.repeat([0, 1, 2], [20, 10, 8])
    predictions = np.random.default_rng(0).integers(3, size=(2, 4, len(truth)))
    expected = [[geometric_mean_score(truth, row) for row in rows] for rows in predictions]
    assert gmean_of_hits(predictions == truth, truth, np.ones(38)) == pytest.approx(
        np.array(expected)
    )


def test_the_scorer_scores_predictions_of_text_labels():
    model = KNeighborsClassifier(1).fit([[0], [1]], ["no", "yes"])
    assert gmean_scorer(model, [[0], [1], [0]], ["no", "yes", "yes"]) == pytest.approx(0.5**0.5)


def test_sample_weights_give_scikit_learns_weighted_recalls():
    rng = np.random.default_rng(0)
    truth, predicted, weights = *rng.integers(3, size=(2, 60)), rng.random(60)
    recalls = recall_score(truth, predicted, average=None, sample_weight=weights)
    ours = gmean_score(truth, predicted, sample_weight=weights)
    assert ours == pytest.approx(recalls.prod() ** (1 / 3))
    with pytest.raises(ValueError, match="sample_weight"):
        gmean_score(truth, predicted, sample_weight=-weights)


def test_labels_held_as_objects_are_numbers():
    truth = np.array([0, 0, 1, 1, 1], dtype=object)
    assert gmean_score(truth, [0, 0, 1, 1, 0]) == pytest.approx(0.8165, abs=1e-4)
