"""A table that was reused for another call would make a lesson's claims pass for nothing."""

import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler

import elmlab
from elmlab import ELM, WELM
from elmlab.evaluation import grid
from tests.remember import remembering


@pytest.fixture
def computed(monkeypatch, tmp_path):
    """The folds that have really been scored."""
    folds = []
    monkeypatch.setenv("ELMLAB_TEST_TABLES", str(tmp_path))
    monkeypatch.setattr(grid, "score_points", lambda *call: folds.append(call) or [len(folds)])
    return folds


def test_a_redefined_class_does_not_get_the_old_scores(computed):
    X, y = elmlab.make_imbalanced(30, 10, random_state=0)
    with remembering():
        for number in 1, 2, 2:
            exec(f"class Idea(ELM):\n    def power(self): return {number}", names := {"ELM": ELM})
            elmlab.grid_scores(names["Idea"](), {}, X, y, cv=2)
    assert len(computed) == 4


def test_only_an_equal_call_is_spared_and_nbval_never_is(computed):
    X, y = elmlab.make_imbalanced(3000, 30, random_state=0)
    moved = X.copy()
    moved[1500, 0] += 1e-12  # too deep and too small for a repr to show
    first = dict(estimator=WELM(), param_grid={"C": [1]}, X=X, y=y, cv=2)
    changes = [
        {},
        {"estimator": ELM()},
        {"estimator": WELM(random_state=1)},
        {"param_grid": {"C": [2]}},
        {"X": moved},
        {"X": pd.DataFrame(X)},
        {"X": pd.DataFrame(moved)},
        {"y": y[::-1]},
        {"preprocessor": MinMaxScaler()},
    ]
    with remembering():
        tables = [elmlab.grid_scores(**first | change) for change in changes * 2]
    assert len(computed) == 2 * len(changes)
    pd.testing.assert_frame_equal(tables[0], tables[len(changes)])
    with remembering(always_compute=True):
        elmlab.grid_scores(**first)
    assert len(computed) == 2 * len(changes) + 2
