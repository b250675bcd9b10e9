"""The one solver. Every method minimises ½‖β‖² + ½ Σᵢ cᵢ ‖h(xᵢ)β − tᵢ‖².

cᵢ is the regularisation parameter C times the weight of row i. The code calls these `costs`.
Multiply row i of H and of T by √cᵢ, and call the results A and B. The cᵢ then disappear:
what is left is plain ridge regression, ½‖β‖² + ½‖Aβ − B‖².
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.linalg import blas, eigh, lapack, solve_triangular

Features = Callable[[np.ndarray], np.ndarray]  # h, which turns rows of X into rows of H
Blocks = Iterable[tuple[np.ndarray, np.ndarray]]  # A and B, some rows at a time

BLOCK_ROWS = 1024

# The condition number of I + G is at most 1 + trace(G). Past this, Cholesky loses too many digits.
CHOLESKY_LIMIT = 1e10


def solve_plain(H: np.ndarray, T: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Return β, from the smaller of two systems that give the same answer."""
    roots = np.sqrt(costs)[:, None]
    A, B = roots * H, roots * T
    N, L = H.shape
    if L <= N:
        return _solve_by_cholesky(A.T @ A, A.T @ B)  # primal: β = (I + AᵀA)⁻¹ AᵀB
    return A.T @ _solve_by_cholesky(A @ A.T, B)  # dual: β = Aᵀ (I + AAᵀ)⁻¹ B


def solve_ridge(
    X: np.ndarray, T: np.ndarray, costs: np.ndarray, h: Features = np.asarray
) -> np.ndarray:
    """Return the β of `solve_plain` for the features H = h(X). Without `h`, X is H itself.

    There are three cases. With few rows, H is built whole. With many, it is built in blocks.
    And if the cᵢ are so large that rounding would spoil AᵀA, QR takes the place of both.
    """
    N, L, k = len(X), h(X[:1]).shape[1], T.shape[1]
    few_rows = max(BLOCK_ROWS, L) >= N
    if few_rows:
        beta = _solve_whole(h(X), T, costs)
    else:
        beta = _solve_in_blocks(_blocks(X, T, costs, h), L, k)
    if beta is None:
        return solve_triangular(*factor_by_qr(_blocks(X, T, costs, h), L, k), check_finite=False)
    return beta


def _solve_whole(H: np.ndarray, T: np.ndarray, costs: np.ndarray) -> np.ndarray | None:
    """Return β, or None if Cholesky would lose too many digits."""
    trace = costs @ np.einsum("ij,ij->i", H, H)  # of AᵀA
    return solve_plain(H, T, costs) if trace < CHOLESKY_LIMIT else None


def _solve_in_blocks(blocks: Blocks, L: int, k: int) -> np.ndarray | None:
    """Return β from AᵀA and AᵀB, summed over the blocks. None means as in `_solve_whole`."""
    gram, moment = np.zeros((L, L), order="F"), np.zeros((L, k))
    for A, B in blocks:
        # This adds AᵀA to the lower triangle in place. Cholesky reads only that triangle.
        gram = blas.dsyrk(1, A, beta=1, c=gram, trans=True, lower=True, overwrite_c=True)
        moment += A.T @ B
        if gram.trace() >= CHOLESKY_LIMIT:
            return None
    return _solve_by_cholesky(gram.T, moment)


def _blocks(X: np.ndarray, T: np.ndarray, costs: np.ndarray, h: Features) -> Blocks:
    """Yield A and B for each block of rows. Each A reuses the memory of the last, for speed."""
    A = np.empty((min(BLOCK_ROWS, len(X)), h(X[:1]).shape[1]), order="F")
    for start in range(0, len(X), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        roots = np.sqrt(costs[rows])[:, None]
        yield np.multiply(roots, h(X[rows]), out=A[: len(roots)]), roots * T[rows]


def solve_kernel_ridge(K: np.ndarray, T: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Return α = S (I + SKS)⁻¹ S T, where S = diag(√c). The output at x is k(x)ᵀα.

    This is the dual form, with the kernel matrix K in place of HHᵀ.
    """
    roots = np.sqrt(costs)[:, None]
    gram, B = roots * K * roots.T, roots * T
    if gram.trace() < CHOLESKY_LIMIT:
        return roots * _solve_by_cholesky(gram, B)
    values, vectors = eigenpairs(gram)
    return roots * (vectors @ (vectors.T @ B / (1 + values[:, None])))


def _solve_by_cholesky(gram: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return (I + gram)⁻¹ B."""
    return lapack.dpotrs(factor_by_cholesky(gram).T, B, lower=True)[0]


def factor_by_cholesky(gram: np.ndarray) -> np.ndarray:
    """Return R, whose upper triangle has RᵀR = I + gram. Overwrites `gram`, which may be large."""
    gram.flat[:: len(gram) + 1] += 1
    lower, failed = lapack.dpotrf(gram.T, lower=True, clean=False, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("Rounding has made I + gram singular.")
    return lower.T


def factor_by_qr(blocks: Blocks, L: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a triangular R and a Z with Rβ = Z, by QR of [I 0] stacked over each block [A B].

    This never forms AᵀA, which squares the condition number, so it holds at any C.
    """
    R = np.diag(np.repeat([1.0, 0.0], [L, k]))
    for A, B in blocks:
        # LAPACK's QR of a triangle stacked on a rectangle.
        R = lapack.dtpqrt(0, min(8, len(R)), R, np.hstack([A, B]))[0]
    return R[:L, :L], R[:L, L:]


def eigenpairs(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a Gram matrix's eigenvalues and eigenvectors. Only rounding makes a value negative."""
    try:
        values, vectors = eigh(gram, driver="evd", check_finite=False)
    except np.linalg.LinAlgError:  # the fast method can fail on a narrow kernel of repeated rows
        values, vectors = eigh(gram, driver="ev", check_finite=False)
    return np.maximum(values, 0), vectors
