"""Lesson 07: answers found in another way, and answers that must be refused."""

import numpy as np
from sklearn import metrics
from sklearn.kernel_ridge import KernelRidge


def weighted_alpha(K, T, costs):
    return KernelRidge(kernel="precomputed").fit(K, T, costs.clip(max=1e12)).dual_coef_


def unsimplified(K, T, costs):
    S = np.diag(np.sqrt(costs))
    return S @ np.linalg.inv(np.eye(len(K)) + S @ K @ S) @ S @ T


RIGHT = {
    "kernel": lambda X, centres, sigma: metrics.pairwise.rbf_kernel(X, centres, sigma**-2),
    "weighted_alpha": weighted_alpha,
    "bend_a_wide_kernel": {"sigma": 32.0, "C": 2.0**30},
}

WRONG = {
    "kernel": [(lambda X, Z, sigma: metrics.pairwise.rbf_kernel(X, Z, 0.5 / sigma**2), "no 2")],
    "weighted_alpha": [(unsimplified, "infinite cost")],
    "bend_a_wide_kernel": [
        ({"sigma": 1.0}, "far right"),
        ({"sigma": 32.0, "C": 2.0**30, "class_weights": False}, "class weights on"),
        ({"sigma": 32.0, "C": 2.0**20}, "too stiff"),
    ],
}
