# %% [markdown]
r"""
# Week 3: evidence

This assignment covers lessons 11 and 12, and is worth 20 marks.
"""

# %% tags=["setter"]
# ruff: noqa: E501, F821
y = dice.permutation(np.repeat([0, 1], [45, 15]))
X = dice.normal(size=(60, 12)).round(3)
differences = dice.normal(0.03, 0.03, dice.integers(5, 9)).round(3)
margin, slack = between(0.07, 0.6) + 0.001, between(0.05, 0.3) + 0.001
margin, slack, widen = round(margin, 3), round(slack, 3), between(0.05, 0.5)

# %% nbgrader={"grade_id": "data"}
X = {{X}}  # random numbers, unrelated to y
y = {{y}}

# %% [markdown]
r"""
## 1. Two t statistics (4 marks)

In one run of {{len(differences)}}-fold cross-validation, method A's G-mean minus method B's G-mean is,
fold by fold: {{differences.tolist()}}.

Set `t_values` to a list of two numbers: the ordinary paired $t$ statistic, and then the corrected $t$
statistic, which is used because the folds share training rows. The correction multiplies the
sample variance of the differences by $1/k + 1/(k - 1)$ in place of $1/k$, where $k$ is the number of
folds.
"""

# %% nbgrader={"grade_id": "t_values_answer", "solution": true}
### BEGIN SOLUTION
d = {{differences}}
k = len(d)
t_values = [d.mean() / np.sqrt(d.var(ddof=1) * s) for s in (1 / k, 1 / k + 1 / (k - 1))]
### END SOLUTION

# %% nbgrader={"grade_id": "t_values", "points": 4}
assert np.size(t_values) == 2, "Give a list of 2 numbers."
### BEGIN HIDDEN TESTS
expect(np.ravel(t_values), {{t_values}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. Ranks that ignore small differences (4 marks)

The array `scores` has a row for each dataset and a column for each method. A higher score is better.
On one dataset, a method's rank starts at 1. Add 1 for each other method whose score is higher by more
than {{margin}}. Add ½ for each other method whose score differs from it by {{margin}} or less.

Write a function that returns an array with each method's mean rank over the datasets.
"""


# %% nbgrader={"grade_id": "mean_ranks_answer", "solution": true}
def mean_ranks(scores):
    ### BEGIN SOLUTION
    lead = scores[:, None, :] - scores[:, :, None]
    near = (abs(lead) <= {{margin}}).sum(axis=2) - 1  # a method is not compared with itself
    return (1 + (lead > {{margin}}).sum(axis=2) + near / 2).mean(axis=0)
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    mean_ranks,
    lambda n: (dice.values(n, 4),),
    ([[0.0, round(0.9 * margin, 3), round(1.1 * margin, 3)]],),  # on each side of the margin
    ([[0.5, 0.5, 0.5], [1.0, 0.0, 1.0]],),
)

# %% nbgrader={"grade_id": "mean_ranks", "points": 4}
example = (np.array([[2.0, 1.0, 1.0], [0.0, 3.0, 1.0]]),)
expect(mean_ranks(*example), {{mean_ranks(np.array([[2.0, 1.0, 1.0], [0.0, 3.0, 1.0]]))}})
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(mean_ranks(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. Scale without a leak (3 marks)

Write a function that returns the rows of `X_test`, scaled with information from `X_train` only. For
each feature, take the range from its smallest to its largest training value, and widen that range by
{{widen}} at both ends. Then scale the feature linearly, so that the ends of this range become $-1$
and $1$. Do not clip: a test value may fall outside $[-1, 1]$.
"""


# %% nbgrader={"grade_id": "scale_answer", "solution": true}
def scale(X_train, X_test):
    ### BEGIN SOLUTION
    low, high = X_train.min(axis=0) - {{widen}}, X_train.max(axis=0) + {{widen}}
    return 2 * (X_test - low) / (high - low) - 1
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    scale,
    lambda n: (dice.values(n, 3), 2 * dice.values(3, 3)),
    ([[0.0, 2.0], [1.0, 2.0]], [[-3.0, 2.0], [0.5, 7.0]]),  # a constant feature, and values outside
)

# %% nbgrader={"grade_id": "scale", "points": 3}
example = np.array([[0.0], [4.0]]), np.array([[1.0], [6.0]])
expect(scale(*example), {{scale(np.array([[0.0], [4.0]]), np.array([[1.0], [6.0]]))}})
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(scale(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. Nested cross-validation (4 marks)

The arrays `inner` and `outer` have a row for each outer fold, and a column for each hyperparameter
setting. `inner` holds the validation scores from the inner cross-validation, and `outer` holds the
test scores. A higher score is better. The columns are ordered from the simplest model to the most
complex.

In each outer fold, choose the simplest setting whose validation score is at most {{slack}} below the
best validation score of that fold. Write a function that returns the nested cross-validation
estimate for this way of choosing, as one number.
"""


# %% nbgrader={"grade_id": "nested_score_answer", "solution": true}
def nested_score(inner, outer):
    ### BEGIN SOLUTION
    chosen = np.argmax(inner >= inner.max(axis=1, keepdims=True) - {{slack}}, axis=1)
    return outer[np.arange(len(outer)), chosen].mean()
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    nested_score,
    lambda n: (dice.values(n, 6) / 2, dice.values(n, 6)),
    # Only the second setting of the first fold is near enough to that fold's best.
    (
        [[round(0.5 - 1.1 * slack, 3), round(0.5 - 0.9 * slack, 3), 0.5], [0.0, 0.25, 1.0]],
        [[0.1, 0.2, 0.4], [0.9, 0.7, 0.6]],
    ),
)

# %% nbgrader={"grade_id": "nested_score", "points": 4}
example = np.array([[0.0, 1.0], [1.0, 1.0]]), np.array([[0.9, 0.6], [0.7, 0.8]])
expect(
    nested_score(*example),
    {{nested_score(np.array([[0.0, 1.0], [1.0, 1.0]]), np.array([[0.9, 0.6], [0.7, 0.8]]))}},
)
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(nested_score(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. Tune on noise (5 marks)

The features in `X` are random numbers, and are unrelated to the labels in `y`. A rule uses one column
of `X`: it predicts 1 where that column is positive, and 0 elsewhere. A rule's score is its accuracy.
There are three folds. Row `i` is in fold `i % 3`, and rows are counted from 0.

Set `estimates` to a list of two numbers.

1. The optimistic estimate. For each column, take its mean score over the three folds. Give the
   highest of these means.
2. The fair estimate. For each fold, choose the column with the highest score on the rows of the other
   two folds, and score that column on this fold. If columns tie, choose the first. Give the mean of
   the three scores.
"""

# %% nbgrader={"grade_id": "estimates_answer", "solution": true}
### BEGIN SOLUTION
right = (X > 0) == y[:, None]
folds = [np.arange(len(y)) % 3 == f for f in range(3)]
fair = [right[fold, right[~fold].sum(axis=0).argmax()].mean() for fold in folds]
estimates = [right.mean(axis=0).max(), np.mean(fair)]
### END SOLUTION

# %% nbgrader={"grade_id": "estimates", "points": 5}
assert np.size(estimates) == 2, "Give a list of 2 numbers."
### BEGIN HIDDEN TESTS
expect(np.ravel(estimates), {{estimates}}, within=0.001)
### END HIDDEN TESTS

# %% tags=["setter"]
# The correction matters, and tuning on noise gives a score that the fair estimate does not support.
is_optimistic = estimates[0] > max(estimates[1] + 0.05, 0.58) and abs(estimates[1] - 0.5) < 0.09
shows_its_point = t_values[0] > 1 and is_optimistic
