"""From a classifier's scores to calibrated probabilities, and to a decision at one threshold."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_curve
from sklearn.model_selection import FixedThresholdClassifier, check_cv
from sklearn.utils import _safe_indexing

from elmlab.core.labels import minority_code
from elmlab.evaluation.folds import Rows, Splits, inner_splits


class WithProbabilities(ClassifierMixin, BaseEstimator):
    """One fit of a classifier, and a sigmoid that turns its scores into probabilities.

    The sigmoid is fitted to held-out scores, from a copy for each split of `cv`. Splits that are
    row positions hold only for the rows whose labels are `cv_labels`. `fit_tuned` describes the
    other arguments, and the attributes.
    """

    miss_cost = recall = cv_labels = None  # a model saved by version 0.1.0 has none of these

    def __init__(
        self,
        estimator: Any,
        cv: Any = 3,
        cv_labels: np.ndarray | None = None,
        miss_cost: float | None = None,
        recall: float | None = None,
    ) -> None:
        self.estimator, self.cv, self.cv_labels = estimator, cv, cv_labels
        self.miss_cost, self.recall = miss_cost, recall

    def fit(self, X: Any, y: Any) -> Self:
        y = np.asarray(y)
        self.classes_, counts = np.unique(y, return_counts=True)
        self.estimator_, splits = clone(self.estimator).fit(X, y), self._splits(X, y)
        copies = (clone(self.estimator).fit(_safe_indexing(X, a), y[a]) for a, _ in splits)
        tests = [_safe_indexing(X, test) for _, test in splits]
        scores = np.vstack(list(map(_scores, copies, tests)))
        truth = np.concatenate([y[test] for _, test in splits])
        self._scale = scores.std() or 1.0  # the sigmoid's solver stops early on tiny scores
        scores = scores / self._scale
        every_row = [(np.arange(len(truth)),) * 2]  # they are all held out already
        self.calibrated_ = CalibratedClassifierCV(_Given(), cv=every_row).fit(scores, truth)
        self._rule = None
        if len(counts) == 2:
            self.rare_class_ = self.classes_[minority_code(counts)]
            # A falling sigmoid would give the flagged rows the lower probabilities.
            if scores[truth == self.classes_[1]].mean() <= scores[truth == self.classes_[0]].mean():
                message = "On held-out rows the model is no better than guessing, so every row "
                warnings.warn(message + "gets the same probability.", stacklevel=2)
                self.calibrated_.fit(0 * scores, truth)
            self._set_threshold(X, scores, truth)
        return self

    def _splits(self, X: Any, y: np.ndarray) -> Splits:
        if not isinstance(self.cv, list) or np.array_equal(y, np.asarray(self.cv_labels)):
            return list(check_cv(self.cv, y, classifier=True).split(X, y))
        message = "These rows' groups and times are unknown, so they are calibrated on shuffled "
        warnings.warn(message + "folds. To give groups or time, call fit_tuned.", stacklevel=3)
        return inner_splits(Rows(X, y), seed=0)

    def _set_threshold(self, X: Any, scores: np.ndarray, truth: np.ndarray) -> None:
        """Set a rule that predicts the class `positive` from `threshold` upwards."""
        rare = int(self.rare_class_ == self.classes_[1])
        if self.miss_cost is not None:
            self.threshold_ = 1 / (1 + self.miss_cost)
            source, positive = FrozenEstimator(self.calibrated_), rare
            threshold = np.nextafter(self.threshold_, 1)
        elif self.recall is not None:
            sign, is_rare = 1 if rare else -1, truth == self.rare_class_
            _, recalls, cuts = roc_curve(is_rare, sign * scores, drop_intermediate=False)
            source, positive, threshold = _Given(), rare, cuts[np.argmax(recalls >= self.recall)]
            self.threshold_ = self.calibrated_.predict_proba([[sign * threshold]])[0, rare]
        else:
            cut = _own_threshold(self.estimator_, X) / self._scale
            source, positive, threshold = _Given(), 1, np.nextafter(cut, np.inf)
            self.threshold_ = self.calibrated_.predict_proba([[cut]])[0, rare]
        label = self.classes_.tolist()[positive]
        rule = FixedThresholdClassifier(source, threshold=threshold, pos_label=label)
        self._rule = rule.fit(scores, truth)

    def decide(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the predictions and the probabilities. With two classes, one pass gives both."""
        if not hasattr(self, "_rule"):  # saved by version 0.1.0, which calibrated several copies
            return self.estimator_.predict(X), self.calibrated_.predict_proba(X)
        scores = _scores(self.estimator_, X) / self._scale
        labels = self.estimator_.predict(X) if self._rule is None else self._rule.predict(scores)
        return labels, self.calibrated_.predict_proba(scores)

    def predict(self, X: Any) -> np.ndarray:
        return self.decide(X)[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.decide(X)[1]


class _Given(ClassifierMixin, BaseEstimator):
    """A classifier whose scores are its input, so that scikit-learn's tools can work on scores."""

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return np.ravel(X) if len(self.classes_) == 2 else X


def _scores(model: Any, X: Any) -> np.ndarray:
    """Return a column of scores for each class. Two classes share one, which favours the second."""
    if hasattr(model, "decision_function"):
        return np.reshape(model.decision_function(X), (len(X), -1))
    if not hasattr(model, "predict_proba"):
        raise ValueError(f"{type(model).__name__} gives no scores, so it cannot be calibrated.")
    probabilities = model.predict_proba(X)
    return probabilities[:, 1:] - 0.5 if probabilities.shape[1] == 2 else probabilities


def _own_threshold(model: Any, X: Any) -> float:
    """Return the score above which a model predicts its second class: 0, unless it has moved it."""
    scores, second = _scores(model, X)[:, 0], model.predict(X) == model.classes_[1]
    highest = np.nextafter(scores[second].min(initial=np.inf), -np.inf)
    return np.clip(0, scores[~second].max(initial=-np.inf), highest)
