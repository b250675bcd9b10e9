import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from elmlab import DataFileWarning, load_dataset, make_preprocessor

pytestmark = pytest.mark.filterwarnings("error")


def prepared(X):
    return make_preprocessor().fit_transform(X)


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame])
def test_numbers_are_scaled_to_the_unit_square(form):
    assert_allclose(prepared(form([[0, 30], [5, 10], [20, 20]])), [[-1, 1], [-0.5, -1], [1, 0]])


def test_new_rows_use_the_training_range_and_median():
    fitted = make_preprocessor().fit([[0], [1], [10], [np.nan]])
    assert_allclose(fitted.transform([[20], [np.nan]]), [[3], [-0.8]])


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "float32"])
def test_a_missing_number_of_any_type_is_the_median(dtype):
    table = pd.DataFrame({"a": pd.Series([0, 1, 10, None], dtype=dtype)})
    assert_allclose(prepared(table)[:, 0], [-1, -0.8, 1, -0.8], rtol=1e-6)


@pytest.mark.parametrize("dtype", ["object", "string", "category"])
def test_a_missing_category_is_the_commonest(dtype):
    table = pd.DataFrame({"colour": pd.Series(["red", "blue", "red", None], dtype=dtype)})
    assert_array_equal(prepared(table), [[-1, 1], [1, -1], [-1, 1], [-1, 1]])


@pytest.mark.parametrize("column", [pd.Categorical([1, 2, 3]), ["a", 2, True]])
def test_categories_need_not_be_text(column):
    assert_array_equal(prepared(pd.DataFrame({"kind": column})).sum(axis=0), [-1, -1, -1])


def test_a_category_that_only_new_rows_have_is_none_of_the_known():
    fitted = make_preprocessor().fit(pd.DataFrame({"colour": ["red", "blue"]}))
    with pytest.warns(DataFileWarning, match="1 cell has a category .* 'green' in 'colour'"):
        assert_array_equal(fitted.transform(pd.DataFrame({"colour": ["green"]})), [[-1, -1]])


def test_thousands_of_categories_make_thirty_columns():
    assert prepared(pd.DataFrame({"name": [f"n{i}" for i in range(3000)]})).shape == (3000, 30)


def test_constant_and_empty_columns_stay_finite():
    table = pd.DataFrame({"constant": [3.0, 3.0], "empty": [np.nan] * 2, "no text": [None] * 2})
    fitted = make_preprocessor(warn_unseen=False).fit(table)
    new = pd.DataFrame({"constant": [4.0], "empty": [1.0], "no text": ["word"]})
    assert np.isfinite(fitted.transform(table)).all()
    assert np.isfinite(fitted.transform(new)).all()


def test_a_mixed_array_is_read_like_its_frame():
    X, _ = load_dataset("abalone9-18")
    assert prepared(X).shape == (731, 10)
    assert_allclose(prepared(X.to_numpy()), prepared(X))


def test_output_columns_are_named():
    fitted = make_preprocessor().fit(pd.DataFrame({"sex": ["F", "M"], "age": [1, 2]}))
    assert fitted.get_feature_names_out().tolist() == ["age", "sex_F", "sex_M"]


def test_it_survives_pickling_and_leaves_the_table_alone():
    table = pd.DataFrame({"sex": ["F", None, "M"], "age": [1, 2, np.nan]})
    before = table.copy()
    loaded = pickle.loads(pickle.dumps(make_preprocessor().fit(table)))
    assert_array_equal(loaded.transform(table), prepared(table))
    pd.testing.assert_frame_equal(table, before)
