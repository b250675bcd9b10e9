import numpy as np

from elmlab.core.labels import lowest_in_each_class


def test_each_class_gives_its_lowest_rows_in_their_order():
    values, codes = np.array([9, 3, 8, 1, 7, 2, 0]), np.array([1, 0, 1, 0, 1, 0, 0])
    assert lowest_in_each_class(values, codes, 2).tolist() == [2, 3, 4, 6]


def test_a_tie_goes_to_the_earlier_row():
    values, codes = np.tile([1.0, 1.0, 0.0, 0.0], 100), np.arange(400) % 2
    assert lowest_in_each_class(values, codes, 3).tolist() == [2, 3, 6, 7, 10, 11]
