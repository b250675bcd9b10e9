"""What the lessons score models on: the labs' two-dimensional problem, and real datasets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold

from elmlab import class_densities, gmean_score, load_dataset, make_imbalanced, make_preprocessor

TEST_ROWS = 2000  # of each class


class Scores(NamedTuple):
    """How a model does on the test rows of a `Problem`."""

    gmean: float
    minority_recall: float
    majority_recall: float
    precision: float
    accuracy: float


@dataclass(frozen=True, eq=False)  # hashed by identity, so `lru_cache` can take one
class Problem:
    """Rows to train on and rows to test on. Label 0 is the majority, and label 1 the minority."""

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def scores(self, model: Any) -> Scores:
        """Score a model, or a function whose output is positive for the minority, on test rows."""
        return self.scores_of(getattr(model, "decision_function", model)(self.X_test))

    def scores_of(self, test_outputs: np.ndarray) -> Scores:
        """Precision and accuracy are as they would be with the training rows' mix of classes."""
        is_positive = np.ravel(test_outputs) > 0
        recall = is_positive[self.y_test == 1].mean()
        specificity = 1 - is_positive[self.y_test == 0].mean()
        share = self.y.mean()
        true_positives, false_positives = share * recall, (1 - share) * (1 - specificity)
        precision = true_positives / (true_positives + false_positives) if true_positives else 0.0
        accuracy = true_positives + (1 - share) * specificity
        return Scores(np.sqrt(recall * specificity), recall, specificity, precision, accuracy)


def draw_problem(seed: int = 0) -> Problem:
    """Return 300 majority and 30 minority rows to train on, and 2,000 of each to test on."""
    training = make_imbalanced(300, 30, random_state=seed)
    return Problem(*training, *make_imbalanced(TEST_ROWS, TEST_ROWS, random_state=seed + 1000))


def best_rule(points: np.ndarray) -> np.ndarray:
    """Positive where the minority's density is the higher. This needs the true densities."""
    majority, minority = class_densities(points).T
    return np.log(minority / majority)


def held_out_scores(dataset: str, models: Mapping[str, Any], seed: int = 0) -> pd.DataFrame:
    """Return a row of scores for each model, with every row predicted by a fit that never saw it.

    This is stratified cross-validation with five folds. Each fold is predicted after scaling and
    fitting on the other four.
    """
    X, labels = load_dataset(dataset)
    y = labels.to_numpy()
    predicted = {name: y.copy() for name in models}
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        rows = make_preprocessor().fit(X.iloc[train]).transform(X)
        for name, model in models.items():
            predicted[name][test] = clone(model).fit(rows[train], y[train]).predict(rows[test])
    scores = {name: _scores(y, predicted[name]) for name in models}
    return pd.DataFrame.from_dict(scores, orient="index").round(2)


def _scores(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    precision, recall, *_ = precision_recall_fscore_support(y, predicted, zero_division=0)
    if len(recall) == 2:  # KEEL calls the minority "positive", which sorts last
        rates = {"minority recall": recall[1], "majority recall": recall[0]}
        rates["precision"] = precision[1]
    else:
        rates = {f"recall of {c}": r for c, r in zip(np.unique(y), recall, strict=True)}
    return {"G-mean": gmean_score(y, predicted), **rates, "accuracy": np.mean(y == predicted)}
