# %% [markdown]
r"""
# Week 3: evidence

This covers lessons 11 and 12, and is worth 20 marks.
"""

# %% tags=["setter"]
# ruff: noqa: E501, F821
y = dice.permutation(np.repeat([0, 1], [45, 15]))
X = dice.normal(size=(60, 12)).round(3)
differences = dice.normal(0.03, 0.03, dice.integers(5, 9)).round(3)
margin, slack = between(0.07, 0.6) + 0.001, between(0.05, 0.3) + 0.001
margin, slack, widen = round(margin, 3), round(slack, 3), between(0.05, 0.5)

# %% nbgrader={"grade_id": "data"}
X = {{X}}  # pure noise
y = {{y}}

# %% [markdown]
r"""
## 1. Two t statistics (4 marks)

In one run of {{len(differences)}}-fold cross-validation, method A's G-mean is above method B's by
these amounts: {{differences.tolist()}}. Set `t_values` to a list of the plain paired $t$ statistic,
and the one corrected for the folds' shared training rows.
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
expect(t_values, {{t_values}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. Ranks that ignore small gaps (4 marks)

`scores` has a row for each dataset and a column for each method, and higher is better. On a dataset,
a method's rank is 1, plus 1 for each rival that beats it by more than {{margin}}, plus ½ for each
rival within {{margin}} of it. Return each method's mean rank.
"""


# %% nbgrader={"grade_id": "mean_ranks_answer", "solution": true}
def mean_ranks(scores):
    ### BEGIN SOLUTION
    lead = scores[:, None, :] - scores[:, :, None]
    near = (abs(lead) <= {{margin}}).sum(axis=2) - 1  # a method is not its own rival
    return (1 + (lead > {{margin}}).sum(axis=2) + near / 2).mean(axis=0)
    ### END SOLUTION


# %% nbgrader={"grade_id": "mean_ranks", "points": 4}
example = (np.array([[2.0, 1.0, 1.0], [0.0, 3.0, 1.0]]),)
expect(mean_ranks(*example), {{mean_ranks(np.array([[2.0, 1.0, 1.0], [0.0, 3.0, 1.0]]))}})
### BEGIN HIDDEN TESTS
for case, result in {{tried(mean_ranks, lambda n: (dice.values(n, 4),))}}:
    expect(mean_ranks(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. Scale without a leak (3 marks)

Return the test rows, scaled by what the training rows alone show. For each feature, widen the
training range by {{widen}} at both ends, and map that range to $[-1, 1]$. Do not clip.
"""


# %% nbgrader={"grade_id": "scale_answer", "solution": true}
def scale(X_train, X_test):
    ### BEGIN SOLUTION
    low, high = X_train.min(axis=0) - {{widen}}, X_train.max(axis=0) + {{widen}}
    return 2 * (X_test - low) / (high - low) - 1
    ### END SOLUTION


# %% nbgrader={"grade_id": "scale", "points": 3}
example = np.array([[0.0], [4.0]]), np.array([[1.0], [6.0]])
expect(scale(*example), {{scale(np.array([[0.0], [4.0]]), np.array([[1.0], [6.0]]))}})
### BEGIN HIDDEN TESTS
for case, result in {{tried(scale, lambda n: (dice.values(n, 3), 2 * dice.values(3, 3)))}}:
    expect(scale(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. A nested score (4 marks)

`inner[f, g]` is the validation score of grid point `g` within outer fold `f`, and `outer[f, g]` is
its test score there. The points run from the simplest model to the most complex. In each fold,
choose the simplest point whose validation score is within {{slack}} of that fold's best. Return the
nested estimate of this way of choosing.
"""


# %% nbgrader={"grade_id": "nested_score_answer", "solution": true}
def nested_score(inner, outer):
    ### BEGIN SOLUTION
    chosen = np.argmax(inner >= inner.max(axis=1, keepdims=True) - {{slack}}, axis=1)
    return outer[np.arange(len(outer)), chosen].mean()
    ### END SOLUTION


# %% nbgrader={"grade_id": "nested_score", "points": 4}
example = np.array([[0.0, 1.0], [1.0, 1.0]]), np.array([[0.9, 0.6], [0.7, 0.8]])
expect(
    nested_score(*example),
    {{nested_score(np.array([[0.0, 1.0], [1.0, 1.0]]), np.array([[0.9, 0.6], [0.7, 0.8]]))}},
)
### BEGIN HIDDEN TESTS
for case, result in {{tried(nested_score, lambda n: (dice.values(n, 6) / 2, dice.values(n, 6)))}}:
    expect(nested_score(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. Tune on noise (5 marks)

`X` has nothing to do with `y`. A rule picks one column, and answers 1 where it is positive. Fold
$f$, for $f$ = 0, 1, 2, holds the rows whose position leaves $f$ when divided by 3. Score a rule by
its accuracy. Set `estimates` to a list of two numbers.

1. The flattering one: each column's mean score over the three folds, and then the best of those.
2. The fair one: for each fold, choose the column that scores best on the other rows, and score it
   on the fold. Take the mean. A tie goes to the first column.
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
expect(estimates, {{estimates}}, within=0.001)
### END HIDDEN TESTS
