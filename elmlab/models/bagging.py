"""A Gaussian kernel, with many balanced bags and a vote: UBKELM, FS-UBKELM and UBRKWELM."""

import warnings
from collections.abc import Iterable
from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import make_pipeline
from sklearn.utils import Tags, check_random_state

from elmlab.core.features import Seed, gaussian_kernel
from elmlab.core.labels import lowest_in_each_class
from elmlab.core.ridge import solve_ridge
from elmlab.models.base import Classifier, training_set
from elmlab.models.drop_feature import DropFeature
from elmlab.models.kernel import KELM, KernelModel, as_centres
from elmlab.models.sigmoid import balanced_costs

MANY_BAGS = 200


class UBKELM(Classifier):
    """Under-bagging kernel ELM: a `KELM` on each of many balanced bags, then a vote.

    A bag holds every row of the smallest class, and as many drawn from each other class, up to
    10,000 rows in all. `C` and `sigma` are those of `KELM`.

    Args:
        voting: "soft" averages the outputs. "majority" counts labels; the average breaks a tie.
        n_bags: The number of bags, or None for ⌈largest class / smallest class⌉.
        random_state: With one integer, the first bags are the same for every `n_bags`.

    Attributes:
        classes_: The labels, sorted.
        bags_: The row positions of each bag.
        estimators_: The member fitted for each bag.
    """

    def __init__(
        self,
        *,
        C: float = 16.0,
        sigma: float = 1.0,
        voting: str = "soft",
        n_bags: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.C = C
        self.sigma = sigma
        self.voting = voting
        self.n_bags = n_bags
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X and their labels y."""
        X, _, codes = training_set(self, X, y)
        self.bags_, _ = draw_bags(codes, self.n_bags, self.random_state)
        y = self.classes_[codes]
        self.estimators_: list[Any] = [
            KELM(C=self.C, sigma=self.sigma).fit(X[bag], y[bag]) for bag in self.bags_
        ]
        return self

    def _outputs(self, X: np.ndarray) -> np.ndarray:
        return vote((member._outputs(X) for member in self.estimators_), self.voting)


def draw_bags(
    codes: np.ndarray, n_bags: int | None, seed: Seed
) -> tuple[list[np.ndarray], list[int]]:
    """Return the rows of each bag, and a seed for each, for a member that draws at random."""
    counts, rng = np.bincount(codes), check_random_state(seed)
    if n_bags is None:
        n_bags = ceil(counts.max() / counts.min())
        if n_bags > MANY_BAGS:
            message = f"These classes make {n_bags:,} bags, which is slow. Choose another method, "
            warnings.warn(message + "or in Python set n_bags to use fewer.", stacklevel=3)
    bags, seeds = [], []
    for _ in range(n_bags):
        bags.append(lowest_in_each_class(rng.random_sample(len(codes)), codes, counts.min()))
        seeds.append(rng.randint(2**31 - 1))
    return bags, seeds


def vote(members_outputs: Iterable[np.ndarray], voting: str) -> np.ndarray:
    """Return the mean output ("soft"), or the votes with the mean to break a tie ("majority")."""
    total = votes = np.zeros(1)
    n_members = 0
    for outputs in members_outputs:
        n_members += 1
        total = total + outputs
        if voting == "majority":
            votes = votes + ballots(outputs)
    soft = total / n_members
    return soft if voting == "soft" else votes + _tie_breaker(soft)


def ballots(outputs: np.ndarray) -> np.ndarray:
    """Return a member's votes, in the shape of its outputs. An output of exactly 0 is no vote."""
    if outputs.shape[-1] == 1:
        return np.sign(outputs)
    return (outputs == outputs.max(axis=-1, keepdims=True)).astype(float)


def _tie_breaker(soft: np.ndarray) -> np.ndarray:
    """Scale the soft vote to within ±¼, in the same order. That can only decide a tie."""
    # Rescale an extreme row first: tanh flattens huge outputs, and adding votes erases tiny ones.
    peak = np.abs(soft).max(axis=-1, keepdims=True).clip(min=np.finfo(float).tiny)
    return np.tanh(soft * (peak.clip(1e-6, 8) / peak)) / 4


class FSUBKELM(UBKELM):
    """Choudhary et al.'s FS-UBKELM: `UBKELM` in which each bag first drops one feature.

    `measure` and `drop` are those of `DropFeature`. The bags are the same as `UBKELM` draws.

    Attributes:
        dropped_: The column that each bag dropped, or None for each if there is one feature.
    """

    def __init__(
        self,
        *,
        C: float = 16.0,
        sigma: float = 1.0,
        voting: str = "soft",
        n_bags: int | None = None,
        measure: str = "overlap_ratio",
        drop: str = "least_overlap",
        random_state: Seed = None,
    ) -> None:
        super().__init__(C=C, sigma=sigma, voting=voting, n_bags=n_bags, random_state=random_state)
        self.measure = measure
        self.drop = drop

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X and their labels y."""
        X, _, codes = training_set(self, X, y)
        self.bags_, seeds = draw_bags(codes, self.n_bags, self.random_state)
        self.estimators_, y = [], self.classes_[codes]
        for bag, seed in zip(self.bags_, seeds, strict=True):
            selector = DropFeature(measure=self.measure, drop=self.drop, random_state=seed)
            member = make_pipeline(selector, KELM(C=self.C, sigma=self.sigma))
            self.estimators_.append(member.fit(X[bag], y[bag]))
        self.dropped_ = [selector.dropped_ for selector, _ in self.estimators_]
        return self

    def _outputs(self, X: np.ndarray) -> np.ndarray:
        outputs = (kelm._outputs(X[:, drop.get_support()]) for drop, kelm in self.estimators_)
        return vote(outputs, self.voting)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # scikit-learn's test problem needs both features
        return tags


class UBRKWELM(UBKELM):
    """Under-bagging reduced-kernel weighted ELM: a bag chooses a member's centres, not its rows.

    Each member learns from all rows, with `WELM`'s weights. All else is as in `UBKELM`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X and their labels y."""
        X, _, codes = training_set(self, X, y)
        self.bags_, _ = draw_bags(codes, self.n_bags, self.random_state)
        members = (ReducedKELM(C=self.C, sigma=self.sigma, bag=bag) for bag in self.bags_)
        self.estimators_ = [member.fit(X, self.classes_[codes]) for member in members]
        return self


class ReducedKELM(KernelModel):
    """A member of `UBRKWELM`: its features are the similarities to the rows at positions `bag`."""

    def __init__(self, *, C: float, sigma: float, bag: np.ndarray) -> None:
        super().__init__(C=C, sigma=sigma)
        self.bag = bag

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X and their labels y."""
        X, T, codes = training_set(self, X, y)
        costs = balanced_costs(np.bincount(codes), self.C)[codes]
        self.centres_ = centres = as_centres(X[self.bag])
        self.alpha_ = solve_ridge(X, T, costs, h=lambda x: gaussian_kernel(x, centres, self.sigma))
        return self
