import numpy as np

from elmlab.core.labels import decode_outputs, encode_targets


def test_two_classes_share_one_column():
    assert encode_targets(np.array([0, 1]), 2).tolist() == [[-1], [1]]


def test_more_classes_have_a_column_each():
    assert encode_targets(np.array([2, 0]), 3).tolist() == [[-1, -1, 1], [1, -1, -1]]


def test_a_tie_goes_to_the_first_class():
    assert decode_outputs(np.array([[-1], [0], [1e-300]])).tolist() == [0, 0, 1]
    assert decode_outputs(np.array([[0, 0, 0], [0, 2, 2], [0, 1, 2]])).tolist() == [0, 1, 2]
