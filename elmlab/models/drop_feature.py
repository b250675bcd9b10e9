"""Dropping one feature by how much the classes overlap along it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from elmlab.core.features import Seed
from elmlab.core.labels import check_labels
from elmlab.core.metrics import feature_efficiency, fisher_ratio, overlap_ratio
from elmlab.models.base import check_arguments

# Each measure, with its sign set so that a larger value means more overlap.
OVERLAP_BY_MEASURE = {
    "fisher_ratio": lambda X, y: -fisher_ratio(X, y),
    "overlap_ratio": overlap_ratio,
    "feature_efficiency": lambda X, y: -feature_efficiency(X, y),
}


class DropFeature(SelectorMixin, BaseEstimator):
    """Drop one feature, unless it is the only one. A tie drops the first column.

    Args:
        measure: "fisher_ratio" (F1), "overlap_ratio" (F2) or "feature_efficiency" (F3).
        drop: "least_overlap" is Choudhary et al.'s rule; "most_overlap" and "random" are controls.
        random_state: Used only by "random".

    Attributes:
        dropped_: The position of the dropped column, or None.
    """

    def __init__(
        self,
        *,
        measure: str = "overlap_ratio",
        drop: str = "least_overlap",
        random_state: Seed = None,
    ) -> None:
        self.measure = measure
        self.drop = drop
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the feature to drop."""
        check_arguments(self.get_params())
        overlap = OVERLAP_BY_MEASURE[self.measure](*validate_data(self, X, check_labels(y)))
        self.dropped_: int | None
        if len(overlap) == 1:
            self.dropped_ = None
        elif self.drop == "random":
            self.dropped_ = int(check_random_state(self.random_state).randint(len(overlap)))
        else:
            choose = np.argmin if self.drop == "least_overlap" else np.argmax
            self.dropped_ = int(choose(overlap))
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.arange(self.n_features_in_) != self.dropped_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
