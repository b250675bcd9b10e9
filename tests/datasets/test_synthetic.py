import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from elmlab import class_densities, gmean_score, make_imbalanced

SHAPES = ["arch", "blobs", "moons", "islands", "spirals"]


def test_a_seed_gives_the_rows_that_it_always_has():
    """Learners' copies of the lessons quote figures from these rows."""
    rows = [[0.554952, -0.141694], [0.086837, -0.084928], [0.363968, 0.39677], [0.3078, -0.316086]]
    assert_allclose(make_imbalanced(2, 2, random_state=0)[0], rows, atol=1e-6)


def test_the_majority_comes_first_and_all_lies_in_the_square():
    X, y = make_imbalanced(50, 7, spread=10, random_state=0)
    assert X.shape == (57, 2)
    assert y.tolist() == [0] * 50 + [1] * 7
    assert np.abs(X).max() <= 1


@pytest.mark.parametrize("label_noise", [0, 0.4])
def test_more_rows_only_add_rows(label_noise):
    few, few_labels = make_imbalanced(20, 5, label_noise=label_noise, random_state=0)
    many, many_labels = make_imbalanced(3000, 2000, label_noise=label_noise, random_state=0)
    assert_array_equal(few[few_labels == 0], many[many_labels == 0][:20])
    assert_array_equal(few[few_labels == 1], many[many_labels == 1][:5])
    assert not np.allclose(few, make_imbalanced(20, 5, label_noise=label_noise, random_state=1)[0])


def test_an_integer_seed_leaves_numpys_global_state_alone():
    before = pickle.dumps(np.random.mtrand._rand.get_state())
    make_imbalanced(label_noise=0.1, random_state=0)
    assert pickle.dumps(np.random.mtrand._rand.get_state()) == before


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("spread", [0.5, 1, 4])
def test_the_rows_follow_the_densities(shape, spread):
    axis = np.linspace(-0.99, 0.99, 100)
    grid = np.stack(np.meshgrid(axis, axis, indexing="ij"), axis=-1).reshape(-1, 2)
    mass = class_densities(grid, shape=shape, spread=spread) * 0.02**2
    assert_allclose(mass.sum(axis=0), 1, atol=1e-3)
    X, y = make_imbalanced(40_000, 40_000, shape=shape, spread=spread, random_state=0)
    for label in 0, 1:
        counts = np.histogram2d(*X[y == label].T, bins=5, range=[(-1, 1), (-1, 1)])[0]
        expected = mass[:, label].reshape(5, 20, 5, 20).sum(axis=(1, 3))
        assert_allclose(counts / 40_000, expected, atol=0.008)


def test_there_is_no_density_outside_the_square():
    assert not class_densities([[0, 1.01], [-1.01, 0]]).any()


def test_a_noisy_row_comes_from_the_other_class_and_the_rest_stay():
    def draw(label_noise):
        return make_imbalanced(4000, 2000, spread=0.1, label_noise=label_noise, random_state=0)

    (clean, y), (some, labels), (more, _) = map(draw, [0, 0.1, 0.3])
    is_false = class_densities(some, spread=0.1).argmax(axis=1) != y
    assert_array_equal(labels, y)
    assert_allclose([is_false[y == 0].mean(), is_false[y == 1].mean()], 0.1, atol=0.02)
    assert_array_equal(some[~is_false], clean[~is_false])
    assert_array_equal(more[is_false], some[is_false])


@pytest.mark.parametrize("shape", SHAPES)
def test_more_spread_is_harder(shape):
    def best_score(spread):
        X, y = make_imbalanced(2000, 2000, shape=shape, spread=spread, random_state=0)
        return gmean_score(y, class_densities(X, shape=shape, spread=spread).argmax(axis=1))

    assert best_score(0.5) > best_score(1) > best_score(2) > 0.5


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_majority", 0),
        ("n_minority", -1),
        ("n_minority", 2.5),
        ("spread", 0),
        ("spread", 11),
        ("shape", "square"),
        ("label_noise", -0.1),
        ("label_noise", 5),
        ("label_noise", np.nan),
        ("label_noise", "some"),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        make_imbalanced(**{name: value})


def test_densities_need_two_columns():
    with pytest.raises(ValueError, match="2 features, but X has 3"):
        class_densities([[0, 0, 0]])
