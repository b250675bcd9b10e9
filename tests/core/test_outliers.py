import numpy as np
import pytest
from numpy.testing import assert_array_equal

from elmlab.core.outliers import clip_outliers, ordinary_ranges

RANDOM = np.random.default_rng(0)
ORDINARY = {
    "normal": RANDOM.normal(size=300),
    "long tail": RANDOM.lognormal(sigma=1.5, size=300),
    "mostly zero": np.r_[np.zeros(285), RANDOM.uniform(1000, 5000, 15)],
    "a rare tick": np.r_[np.zeros(299), 1],
    "codes": RANDOM.integers(5, size=300).astype(float),
}


@pytest.mark.parametrize("name", ORDINARY)
@pytest.mark.parametrize("outliers", [[], [999_999], [-1e6, 1e6, 1e9], [-999_999] * 20])
def test_the_range_is_that_of_the_ordinary_values(name, outliers):
    values = ORDINARY[name]
    X = np.r_[values, outliers, np.nan][:, None]
    ranges = ordinary_ranges(X)
    assert ranges[:, 0].tolist() == [values.min(), values.max()]
    assert_array_equal(clip_outliers(X, ranges), X.clip(values.min(), values.max()))


def test_a_rare_class_far_from_the_rest_is_no_outlier():
    y = np.repeat([0, 1, 2], [290, 5, 5])
    X = (RANDOM.normal(size=300) + 1000 * y)[:, None]
    assert ordinary_ranges(X)[1] < 9 < X.max() == ordinary_ranges(X, y)[1]


def test_a_new_value_just_outside_the_range_is_kept():
    assert clip_outliers(np.array([[-3.0], [50]]), np.array([[0], [1]])).tolist() == [[-3], [1]]
