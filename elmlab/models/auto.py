"""Nyström features and balanced costs, with every choice made by leave-one-out: AutoELM."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from elmlab.core.features import Seed
from elmlab.core.leave_one_out import best_threshold, leave_one_out, squared_hinge_loss
from elmlab.core.nystrom import NystromFeatures, draw_centres
from elmlab.models.base import Classifier, training_set
from elmlab.models.sigmoid import balanced_costs

KERNELS = ("gaussian", "laplacian")
WIDTHS = (1 / 8, 1 / 2, 2, 8)
COSTS = tuple(4.0**power for power in range(-1, 10))
N_CENTRES = 200
N_AVERAGED = 10


class Candidate(NamedTuple):
    position: tuple[int, int, int]  # of its kernel, width and C
    h: NystromFeatures
    beta: np.ndarray
    loo_outputs: np.ndarray
    loss: float


class AutoELM(Classifier):
    """A weighted kernel ELM with nothing to tune. Unlike the other models, it scales its input.

    It fits a candidate for each kernel, width and C, averages the ten with the lowest
    leave-one-out loss, and cuts that average where its leave-one-out G-mean is best.

    Args:
        random_state: Draws the 200 centres. With no more rows than that, it has no effect.

    Attributes:
        classes_: The labels, sorted.
        kernels_: The names of the kernels tried.
        widths_: The widths tried, as multiples of the mean distance between centres.
        Cs_: The values of C tried. A row of class c costs C / N_c, as in `WELM`.
        losses_: Each candidate's class-balanced, leave-one-out squared hinge loss, indexed by
            kernel, width and C. Always answering 0 would lose 1.
        chosen_: In the shape of `losses_`, whether each candidate is in the average.
        loo_outputs_: The average's leave-one-out output for each training row, before the
            threshold is subtracted: of shape (N,) for two classes, else (N, m).
        threshold_: What `decision_function` has subtracted from the average. It is 0 for more
            than two classes, or if a class has only one row.
        centre_rows_: The positions of the training rows that are centres.
    """

    def __init__(self, *, random_state: Seed = None) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X and their labels y."""
        X, T, codes = training_set(self, X, y)
        # An infinite scale silences a constant feature, whatever a new row holds there.
        self._mean, self._scale = X.mean(axis=0), np.where(np.ptp(X, axis=0), X.std(axis=0), np.inf)
        self.centre_rows_ = draw_centres(codes, N_CENTRES, check_random_state(self.random_state))
        self.kernels_, self.widths_, self.Cs_ = KERNELS, np.array(WIDTHS), np.array(COSTS)

        self.losses_ = np.empty((len(KERNELS), len(WIDTHS), len(COSTS)))
        best: list[Candidate] = []
        for candidate in self._candidates(self._standardise(X), T, codes):
            self.losses_[candidate.position] = candidate.loss
            best = sorted([*best, candidate], key=lambda each: each.loss)[:N_AVERAGED]

        # Candidates with the same features average to one β, so predicting builds each H once.
        self.chosen_ = np.zeros(self.losses_.shape, dtype=bool)
        self._betas: dict[NystromFeatures, np.ndarray] = {}
        for candidate in best:
            self.chosen_[candidate.position] = True
            self._betas[candidate.h] = self._betas.get(candidate.h, 0) + candidate.beta / len(best)

        outputs = np.mean([candidate.loo_outputs for candidate in best], axis=0)
        two_classes = len(self.classes_) == 2
        self.loo_outputs_ = outputs[:, 0] if two_classes else outputs
        # Leaving out a class's only row leaves out the class, which says nothing about the cut.
        can_cut = two_classes and np.bincount(codes).min() > 1
        self.threshold_ = best_threshold(self.loo_outputs_, codes) if can_cut else 0.0
        return self

    def _candidates(self, Z: np.ndarray, T: np.ndarray, codes: np.ndarray) -> Iterator[Candidate]:
        weights = balanced_costs(np.bincount(codes), C=1)[codes]
        for i, kernel in enumerate(self.kernels_):
            for j, width in enumerate(self.widths_):
                h = NystromFeatures(Z[self.centre_rows_], kernel, width)
                betas, outputs = leave_one_out(Z, T, weights, self.Cs_, h)
                for k, beta in enumerate(betas):
                    loss = squared_hinge_loss(outputs[k], T, weights)
                    # A copy, so that keeping one C's outputs does not keep them all.
                    yield Candidate((i, j, k), h, beta, outputs[k].copy(), loss)

    def _standardise(self, X: np.ndarray) -> np.ndarray:
        return (X - self._mean) / self._scale

    def _outputs(self, X: np.ndarray) -> np.ndarray:
        Z = self._standardise(X)
        return np.sum([h(Z) @ beta for h, beta in self._betas.items()], axis=0) - self.threshold_
