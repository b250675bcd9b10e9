"""Lesson 07: answers found in another way, and answers that must be refused."""

import numpy as np
from scipy.spatial.distance import pdist
from sklearn import metrics
from sklearn.kernel_ridge import KernelRidge

RIGHT = {
    "kernel": lambda X, centres, sigma: metrics.pairwise.rbf_kernel(X, centres, sigma**-2),
    "weighted_alpha": lambda K, T, c: KernelRidge(kernel="precomputed").fit(K, T, c).dual_coef_,
    "median_sigma": lambda X: np.median(pdist(X)),
}

WRONG = {}
