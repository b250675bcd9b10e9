"""What every model shares: checking the input, and turning outputs into labels."""

from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from elmlab.core.labels import check_labels, decode_outputs, encode_labels, encode_targets
from elmlab.core.ridge import BLOCK_ROWS


class Classifier(ClassifierMixin, BaseEstimator):
    """A model adds `fit`, and `_outputs`, which gives f(x) for each row."""

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return a score for each row and class. Scores are not probabilities.

        Two classes share one score, of shape (n,), which is positive for `classes_[1]`.
        """
        rows = check_new_rows(self, X)
        blocks = gen_batches(len(rows), BLOCK_ROWS)
        outputs = np.vstack([self._outputs(rows[block]) for block in blocks])
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return a label for each row."""
        scores = self.decision_function(X)
        return self.classes_[decode_outputs(scores.reshape(len(scores), -1))]

    def _outputs(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def training_set(
    model: Classifier, X: ArrayLike, y: ArrayLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Check a model's arguments and data, set its `classes_`, and return X, T and codes."""
    check_arguments(model.get_params())
    rows, labels = validate_data(model, X, check_labels(y), dtype=np.float64)
    model.classes_, codes = encode_labels(labels)
    return rows, encode_targets(codes, len(model.classes_)), codes


def check_new_rows(model: Classifier, X: ArrayLike) -> np.ndarray:
    """Return X as an array, if it has the columns that the model was fitted on."""
    check_is_fitted(model)
    return validate_data(model, X, dtype=np.float64, reset=False)


def check_arguments(arguments: Mapping[str, Any]) -> None:
    """Name the first bad argument. A name means the same in every model, so it has one rule."""
    for name, value in arguments.items():
        if name in _RULES and not _RULES[name][0](value):
            raise ValueError(f"{name} must be {_RULES[name][1]}, but it is {value!r}.")


def _is_positive(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) < np.inf


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) > 0


def _is_seed(value: Any) -> bool:
    if isinstance(value, Integral):
        return 0 <= int(value) < 2**32
    return value is None or isinstance(value, np.random.RandomState)


def _is_cost_table(value: Any) -> bool:
    return value is None or (isinstance(value, Mapping) and all(map(_is_positive, value.values())))


def _one_of(*options: str) -> tuple[Callable[[Any], bool], str]:
    return lambda value: isinstance(value, str) and value in options, f"one of {options}"


_POSITIVE = _is_positive, "a positive, finite number"
_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    **dict.fromkeys(["C", "sigma", "weight_range"], _POSITIVE),
    "miss_cost": _POSITIVE,
    "recall": (lambda share: _is_positive(share) and share <= 1, "above 0, and at most 1"),
    **dict.fromkeys(["n_hidden", "n_rounds", "max_iter"], (_is_count, "a whole number, 1 or more")),
    "n_bags": (lambda n: n is None or _is_count(n), "None or a whole number, 1 or more"),
    "tol": (lambda tol: isinstance(tol, Real) and 0 <= float(tol) < np.inf, "finite, 0 or more"),
    "random_state": (_is_seed, "None, a RandomState or a whole number from 0 to 2**32 - 1"),
    "class_C": (_is_cost_table, "None or a dict from each label to a positive number"),
    "scheme": _one_of("W1", "W2"),
    "solution": _one_of("exact", "printed"),
    "weighting": _one_of("squared", "l21"),
    "voting": _one_of("soft", "majority"),
    "measure": _one_of("fisher_ratio", "overlap_ratio", "feature_efficiency"),
    "drop": _one_of("least_overlap", "most_overlap", "random"),
}
