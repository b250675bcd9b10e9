# %% [markdown]
r"""
# Week 2: rows and features

This covers lessons 06 to 09, and is worth 20 marks. Label 1 is the minority.
"""

# %% tags=["setter"]
# ruff: noqa: E501, F821
X, y = arch(90, 12)
X_test, y_test = arch(70, 40)
bags = np.array([np.r_[dice.choice(90, 12, replace=False), 90:102] for _ in range(7)])
power, tail, margin = between(0.15, 0.45), between(1.2, 3), between(0.05, 0.4)
variance, correlation, members = between(0.5, 0.95), between(0.1, 0.4), dice.integers(4, 13)
C, sigma = dice.integers(8, 65), between(0.3, 0.7)

# %% nbgrader={"grade_id": "data"}
X = {{X}}
y = {{y}}
X_test = {{X_test}}
y_test = {{y_test}}
bags = {{bags}}  # each row holds the positions of one bag's rows in X

# %% [markdown]
r"""
## 1. Derive a weighting (4 marks)

A method lowers $\tfrac12 \lVert \beta \rVert^2 + \tfrac{C}{2} \sum_i (r_i^2 + \delta)^p$, with
$p$ = {{power}}, by solving again and again with the costs $C w_i$. Use lesson 06's tangent bound to
find the weights $w_i$ with which that objective cannot rise. `loss` holds each $r_i^2$.
"""


# %% nbgrader={"grade_id": "tangent_weights_answer", "solution": true}
def tangent_weights(loss, delta):
    ### BEGIN SOLUTION
    return {{power}} * (loss + delta) ** ({{power}} - 1)
    ### END SOLUTION


# %% nbgrader={"grade_id": "tangent_weights", "points": 4}
example = np.array([0.5, 3.0]), 0.5
expect(tangent_weights(*example), {{tangent_weights(np.array([0.5, 3.0]), 0.5)}})
### BEGIN HIDDEN TESTS
for case, result in {{tried(tangent_weights, lambda n: (dice.values(n) ** 2, between(0.01, 0.5)))}}:
    expect(tangent_weights(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. Another kernel (5 marks)

Fit a kernel ELM with the cost $C$ for every row, and return its output at each row of `X_new`. In
place of the Gaussian, use $k(x, x') = (1 + \lVert x - x' \rVert^2 / \sigma^2)^{-q}$, with
$q$ = {{tail}}.
"""


# %% nbgrader={"grade_id": "kernel_outputs_answer", "solution": true}
def kernel_outputs(X, T, X_new, C, sigma):
    ### BEGIN SOLUTION
    def kernel(rows):
        return (1 + np.square(rows[:, None] - X).sum(axis=2) / sigma**2) ** -{{tail}}

    return kernel(X_new) @ np.linalg.solve(np.eye(len(X)) / C + kernel(X), T)
    ### END SOLUTION


# %% nbgrader={"grade_id": "kernel_outputs", "points": 5}
example = np.eye(2), np.array([1.0, -1.0]), np.array([[1.0, 0.5]]), 4.0, 2.0
expect(
    kernel_outputs(*example),
    {{kernel_outputs(np.eye(2), np.array([1.0, -1.0]), np.array([[1.0, 0.5]]), 4.0, 2.0)}},
)
### BEGIN HIDDEN TESTS
for case, result in {
    {
        tried(
            kernel_outputs,
            lambda n: (
                dice.values(n, 3),
                2.0 * dice.labels(n, 2) - 1,
                dice.values(4, 3),
                between(1, 20),
                between(0.5, 3),
            ),
        )
    }
}:
    expect(kernel_outputs(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. The variance of a vote (3 marks)

At one point, each bag's output has variance {{variance}}, and any two bags' outputs have correlation
{{correlation}}. Set `vote_variances` to a list of two variances of their mean: with {{members}} bags,
and in the limit of very many.
"""

# %% nbgrader={"grade_id": "vote_variances_answer", "solution": true}
### BEGIN SOLUTION
shared = {{correlation}} * {{variance}}
vote_variances = [shared + ({{variance}} - shared) / {{members}}, shared]
### END SOLUTION

# %% nbgrader={"grade_id": "vote_variances", "points": 3}
assert np.size(vote_variances) == 2, "Give a list of 2 numbers."
### BEGIN HIDDEN TESTS
expect(vote_variances, {{vote_variances}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. Overlap, with a margin (4 marks)

A few rows understate a class's range. So widen each class's range by {{margin}} at both ends, and
then compute F2, the shared length over the whole length. Return it for each column of `X`. There
are two classes, and ranges that do not meet share nothing.
"""


# %% nbgrader={"grade_id": "overlaps_answer", "solution": true}
def overlaps(X, y):
    ### BEGIN SOLUTION
    lows = np.array([X[y == label].min(axis=0) for label in (0, 1)]) - {{margin}}
    highs = np.array([X[y == label].max(axis=0) for label in (0, 1)]) + {{margin}}
    shared = np.maximum(highs.min(axis=0) - lows.max(axis=0), 0)
    return shared / (highs.max(axis=0) - lows.min(axis=0))
    ### END SOLUTION


# %% nbgrader={"grade_id": "overlaps", "points": 4}
example = np.array([[0.0], [2.0], [1.0], [4.0]]), np.array([0, 0, 1, 1])
expect(
    overlaps(*example), {{overlaps(np.array([[0.0], [2.0], [1.0], [4.0]]), np.array([0, 0, 1, 1]))}}
)
### BEGIN HIDDEN TESTS
for case, result in {{tried(overlaps, lambda n: (dice.values(n, 4), dice.labels(n, 2)))}}:
    expect(overlaps(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. Is the vote better than its members? (4 marks)

Fit your `kernel_outputs` to each of the `bags`, with $C$ = {{C}}, $\sigma$ = {{sigma}}, and targets
$+1$ for the minority and $-1$ for the majority. Answer "minority" where an output is positive. Set
`gmeans` to three G-means on the test rows: the worst member's, the members' mean, and the soft
vote's.
"""


# %% nbgrader={"grade_id": "gmeans_answer", "solution": true}
### BEGIN SOLUTION
def test_gmean(outputs):
    return np.sqrt(np.mean(outputs[y_test == 1] > 0) * np.mean(outputs[y_test == 0] <= 0))


outputs = [kernel_outputs(X[bag], 2.0 * y[bag] - 1, X_test, {{C}}, {{sigma}}) for bag in bags]
singles = [test_gmean(member) for member in outputs]
gmeans = [min(singles), np.mean(singles), test_gmean(np.mean(outputs, axis=0))]
### END SOLUTION

# %% nbgrader={"grade_id": "gmeans", "points": 4}
assert np.size(gmeans) == 3, "Give a list of 3 numbers."
### BEGIN HIDDEN TESTS
expect(gmeans, {{gmeans}}, within=0.001)
### END HIDDEN TESTS
