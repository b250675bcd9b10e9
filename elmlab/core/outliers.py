"""Values so far from the rest of their column that scaling by them would flatten it."""

import numpy as np
from numpy.typing import ArrayLike

GAP = 10  # an outlier lies beyond an empty gap this many times as wide as the other values' range


def ordinary_ranges(X: np.ndarray, y: ArrayLike | None = None) -> np.ndarray:
    """Return two rows: each column's lowest and highest value that is not an outlier.

    A range starts as the middle 80% of a column, and grows outwards until it meets a wide gap.
    A long tail has no such gap, so it is kept. So is a class of y that lies far from the others.
    """
    return np.array([_ordinary_range(column, y) for column in X.T]).reshape(-1, 2).T


def is_far(X: np.ndarray, ranges: np.ndarray, widths: float = GAP) -> np.ndarray:
    """Return whether each value is outside its column's range by more than `widths` ranges."""
    low, high = ranges
    return np.maximum(low - X, X - high) > widths * (high - low)


def clip_outliers(X: np.ndarray, ranges: np.ndarray, widths: float = GAP) -> np.ndarray:
    """Return X with each far value moved to the nearer end of its range, and no other changed."""
    far = is_far(X, ranges, widths)
    return np.where(far, X.clip(*ranges), X) if far.any() else X


def _ordinary_range(column: np.ndarray, y: ArrayLike | None) -> tuple[float, float]:
    known = ~np.isnan(column)
    if not known.any():
        return np.nan, np.nan
    lowest, first, third, highest = np.quantile(column[known], [0, 0.25, 0.75, 1])
    # Most columns leave no room for a wide gap, and need not be sorted.
    if highest - lowest <= GAP * (third - first) or len(values := np.unique(column[known])) < 3:
        return lowest, highest
    # The middle of the distinct values counts too, since most rows may hold one value, such as 0.
    middle = [*_middle(np.sort(column[known])), *_middle(values)]
    low, high = _grow(values, min(middle), max(middle))
    if y is not None and (low, high) != (lowest, highest):
        labels = np.ravel(y)[known]
        classes = (column[known][labels == label] for label in np.unique(labels))
        middle += [np.median(each) for each in classes if len(each) > 2]
        low, high = _grow(values, min(middle), max(middle))
    return low, high


def _middle(ordered: np.ndarray) -> tuple[float, float]:
    """Leave out a tenth at each end, and at least three values where there are enough."""
    n_left_out = max(len(ordered) // 10, min(3, (len(ordered) - 1) // 2))
    return ordered[n_left_out], ordered[-1 - n_left_out]


def _grow(values: np.ndarray, low: float, high: float) -> tuple[float, float]:
    """Widen a range of the sorted values as far as the first wide gap on each side."""
    gaps = np.diff(values)
    above = (values[:-1] >= high) & (gaps > GAP * np.maximum(values[:-1] - low, gaps.min()))
    below = (values[1:] <= low) & (gaps > GAP * np.maximum(high - values[1:], gaps.min()))
    return values[1:][below].max(initial=values[0]), values[:-1][above].min(initial=values[-1])
