import numpy as np
import pytest

from elmlab.models.boosting import boost

CODES = np.repeat([0, 1], [6, 3])
T = 2.0 * CODES[:, None] - 1
PERFECT, USELESS = T, np.zeros_like(T)
WRONG_ONCE = np.vstack([-T[:1], T[1:]])


def votes(*layers):
    return [alpha for _, alpha in boost(layers, T, CODES, 100.0)]


def test_the_vote_follows_the_class_balanced_error():
    error = 1 / 2 / 6
    assert votes(WRONG_ONCE) == pytest.approx([np.log((1 - error) / error)])


def test_a_perfect_member_is_the_last_and_has_a_finite_vote():
    first, last = votes(WRONG_ONCE, PERFECT, WRONG_ONCE)
    assert first < last < np.inf


def test_a_useless_member_ends_boosting_and_is_left_out():
    assert len(votes(WRONG_ONCE, USELESS, PERFECT)) == 1


def test_a_useless_first_member_is_kept_with_a_positive_vote():
    (only,) = votes(USELESS, PERFECT)
    assert 0 < only < 1e-6
