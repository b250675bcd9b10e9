# %% [markdown]
r"""
# Week 2: rows and features

This assignment covers lessons 06 to 09, and is worth 20 marks. Label 1 is the minority class, and
label 0 is the majority class.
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
## 1. Derive the sample weights (4 marks)

A method minimises the objective

$$\tfrac12 \lVert \beta \rVert^2 + \tfrac{C}{2} \sum_i (r_i^2 + \delta)^p,$$

where $r_i$ is the residual of row $i$, $\delta$ is a small positive number, and $p$ = {{power}}. In
each iteration, it computes sample weights $w_i$ from the current residuals. It then finds the $\beta$
that minimises $\tfrac12 \lVert \beta \rVert^2 + \tfrac{C}{2} \sum_i w_i r_i^2$.

A concave function is never above its tangent. Use this upper bound, as in lesson 06, to find the
weights with which the objective cannot increase. Write a function that returns them as an array. The
array `loss` holds the current $r_i^2$ of each row, and `delta` is $\delta$.
"""


# %% nbgrader={"grade_id": "tangent_weights_answer", "solution": true}
def tangent_weights(loss, delta):
    ### BEGIN SOLUTION
    return {{power}} * (loss + delta) ** ({{power}} - 1)
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    tangent_weights, lambda n: (dice.values(n) ** 2, between(0.01, 0.5)), ([0.0, 1.0, 4.0], 0.01)
)

# %% nbgrader={"grade_id": "tangent_weights", "points": 4}
example = np.array([0.5, 3.0]), 0.5
expect(tangent_weights(*example), {{tangent_weights(np.array([0.5, 3.0]), 0.5)}})
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(tangent_weights(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. Another kernel (5 marks)

Write a function that fits a kernel ELM to the rows `X` and the vector of targets `T`, and returns the
model's output for each row of `X_new`. `C` is the regularisation parameter, and every row has the
sample weight 1. In place of the RBF (Gaussian) kernel, use

$$k(x, x') = \big(1 + \lVert x - x' \rVert^2 / \sigma^2\big)^{-q},$$

where $q$ = {{tail}}, and $\sigma$ is the argument `sigma`.
"""


# %% nbgrader={"grade_id": "kernel_outputs_answer", "solution": true}
def kernel_outputs(X, T, X_new, C, sigma):
    ### BEGIN SOLUTION
    def kernel(rows):
        return (1 + np.square(rows[:, None] - X).sum(axis=2) / sigma**2) ** -{{tail}}

    return kernel(X_new) @ np.linalg.solve(np.eye(len(X)) / C + kernel(X), T)
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    kernel_outputs,
    lambda n: (
        dice.values(n, 3),
        2.0 * dice.labels(n, 2) - 1,
        dice.values(4, 3),
        between(1, 20),
        between(0.5, 3),
    ),
    ([[0.0], [0.0], [2.0]], [1.0, -1.0, 1.0], [[0.0], [3.0]], 5.0, 0.5),  # one row with both labels
)

# %% nbgrader={"grade_id": "kernel_outputs", "points": 5}
example = np.eye(2), np.array([1.0, -1.0]), np.array([[1.0, 0.5]]), 4.0, 2.0
expect(
    kernel_outputs(*example),
    {{kernel_outputs(np.eye(2), np.array([1.0, -1.0]), np.array([[1.0, 0.5]]), 4.0, 2.0)}},
)
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(kernel_outputs(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. The variance of a vote (3 marks)

An ensemble has one model for each bag. For one test row, each model's output has the variance
{{variance}}, and the outputs of any two models have the correlation {{correlation}}. The ensemble's
output is the mean of these outputs. Set `vote_variances` to a list of two numbers: the variance of
that mean with {{members}} bags, and then its limit as the number of bags grows.
"""

# %% nbgrader={"grade_id": "vote_variances_answer", "solution": true}
### BEGIN SOLUTION
shared = {{correlation}} * {{variance}}
vote_variances = [shared + ({{variance}} - shared) / {{members}}, shared]
### END SOLUTION

# %% nbgrader={"grade_id": "vote_variances", "points": 3}
assert np.size(vote_variances) == 2, "Give a list of 2 numbers."
### BEGIN HIDDEN TESTS
expect(np.ravel(vote_variances), {{vote_variances}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. Overlap, with a margin (4 marks)

A class's range on a feature runs from its smallest value to its largest. With few rows, this range is
too narrow. So first widen each class's range by {{margin}} at both ends. Then compute the overlap
measure F2: the length that the two ranges share, divided by the length from the lowest end to the
highest end. If the ranges do not overlap, F2 is 0.

Write a function that returns an array with F2 for each column of `X`. The labels in `y` are 0 and 1.
"""


# %% nbgrader={"grade_id": "overlaps_answer", "solution": true}
def overlaps(X, y):
    ### BEGIN SOLUTION
    lows = np.array([X[y == label].min(axis=0) for label in (0, 1)]) - {{margin}}
    highs = np.array([X[y == label].max(axis=0) for label in (0, 1)]) + {{margin}}
    shared = np.maximum(highs.min(axis=0) - lows.max(axis=0), 0)
    return shared / (highs.max(axis=0) - lows.min(axis=0))
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    overlaps,
    lambda n: (dice.values(n, 4), dice.labels(n, 2)),
    # The ranges are apart, one is inside the other, and the feature is constant.
    ([[0.0, 0.0, 1.0], [1.0, 4.0, 1.0], [5.0, 1.0, 1.0], [6.0, 2.0, 1.0]], [0, 0, 1, 1]),
)

# %% nbgrader={"grade_id": "overlaps", "points": 4}
example = np.array([[0.0], [2.0], [1.0], [4.0]]), np.array([0, 0, 1, 1])
expect(
    overlaps(*example), {{overlaps(np.array([[0.0], [2.0], [1.0], [4.0]]), np.array([0, 0, 1, 1]))}}
)
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(overlaps(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. Is the vote better than its members? (4 marks)

Each row of `bags` holds the positions in `X` of the rows of one bag. Fit one model to each bag with
your `kernel_outputs`, with $C$ = {{C}} and $\sigma$ = {{sigma}}. The target is $+1$ for a minority row
and $-1$ for a majority row. These models are the members of an ensemble. The output of their soft
vote is the mean of their outputs. Predict the minority class where an output is positive.

Set `gmeans` to a list of three numbers, each measured on `X_test` and `y_test`: the lowest G-mean of
any member, the mean of the members' G-means, and the G-mean of the soft vote.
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
expect(np.ravel(gmeans), {{gmeans}}, within=0.001)
### END HIDDEN TESTS

# %% tags=["setter"]
# The soft vote is better than the mean member, and a majority vote would give another number.
by_majority = test_gmean(np.sign(outputs).sum(axis=0))
shows_its_point = gmeans[2] > gmeans[1] and distinct(*gmeans) and distinct(gmeans[2], by_majority)
