# %% [markdown]
r"""
# Week 4: decisions and leaks

This assignment covers lessons 15 and 16, and is worth 20 marks. Label 1 is the minority class, which
is the positive class. Label 0 is the majority class.
"""

# %% tags=["setter"]
# ruff: noqa: E501, F821
patients = np.repeat(np.arange(25), dice.integers(2, 6, 25))
y = dice.permutation(np.repeat([0, 1], [18, 7]))[patients]
X = (dice.normal(size=(25, 2))[patients] + dice.normal(0, 0.15, (len(y), 2))).round(3)
miss, alarm, treatment = dice.integers([200, 20, 40], [400, 60, 120])
recall, false_rate, prevalence = between(0.7, 0.95), between(0.02, 0.15), between(0.02, 0.09)
weight, ratio, gap = between(3, 15), between(1.5, 6), between(0.55, 3.45)

# %% nbgrader={"grade_id": "data"}
X = {{X}}
y = {{y}}
patients = {{patients}}  # the patient that each row belongs to

# %% [markdown]
r"""
## 1. Two numbers for a clinic (4 marks)

For an ill patient, the cost is {{miss}} without treatment, and {{treatment}} with treatment. For a
healthy patient, it is 0 without treatment, and {{alarm}} with treatment. A medical test has the
recall {{recall}} and the false positive rate {{false_rate}}. The fraction of patients who are ill
is {{prevalence}}.

Set `clinic` to a list of two numbers: the probability of illness above which treating has the lower
expected cost, and then the precision of the medical test.
"""

# %% nbgrader={"grade_id": "clinic_answer", "solution": true}
### BEGIN SOLUTION
found, false = {{prevalence}} * {{recall}}, (1 - {{prevalence}}) * {{false_rate}}
clinic = [{{alarm}} / ({{alarm}} + {{miss}} - {{treatment}}), found / (found + false)]
### END SOLUTION

# %% nbgrader={"grade_id": "clinic", "points": 4}
assert np.size(clinic) == 2, "Give a list of 2 numbers."
### BEGIN HIDDEN TESTS
expect(np.ravel(clinic), {{clinic}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. Undo class weights (3 marks)

A least-squares model was fitted with the target $+1$ for minority rows and $-1$ for majority rows. The
sample weight of a minority row was {{weight}} times that of a majority row. Assume that the model's
output minimises the expected weighted squared error at every input.

Write a function that clips the array `outputs` to $[-1, 1]$, and converts each output to the
probability of the minority class. New rows have the same prevalence as the training rows.
"""


# %% nbgrader={"grade_id": "probabilities_answer", "solution": true}
def probabilities(outputs):
    ### BEGIN SOLUTION
    q = (np.clip(outputs, -1, 1) + 1) / 2
    return q / (q + {{weight}} * (1 - q))
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(probabilities, lambda n: (dice.values(n),), ([-1.5, -1.0, 0.5, 1.5],))

# %% nbgrader={"grade_id": "probabilities", "points": 3}
example = (np.array([0.0, 1.0]),)
expect(probabilities(*example), {{probabilities(np.array([0.0, 1.0]))}})
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(probabilities(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. The threshold with the lowest cost (4 marks)

The array `scores` holds a model's output for each row, and `y` holds the true labels. We predict
the positive class for each row whose output is above a threshold. A false negative costs {{ratio}},
and a false positive costs 1. Write a function that returns the lowest total cost that any threshold
gives. Rows with equal outputs get the same prediction. The threshold may be so low that every
prediction is positive, or so high that none is.
"""


# %% nbgrader={"grade_id": "least_cost_answer", "solution": true}
def least_cost(scores, y):
    ### BEGIN SOLUTION
    flagged = scores > np.r_[-np.inf, scores][:, None]
    return np.min({{ratio}} * (~flagged & (y == 1)).sum(axis=1) + (flagged & (y == 0)).sum(axis=1))
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    least_cost,
    lambda n: (dice.values(n), dice.labels(n, 2)),
    ([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8], [1, 0, 0, 0, 0, 0, 0, 0]),  # best with no positive
    ([-0.5, 0.0, 0.5], [1, 0, 1]),  # best with all positive
    ([0.5, 0.5, 0.5], [0, 1, 0]),  # no threshold separates equal scores
    ([0.5, 0.5], [0, 1]),
)

# %% nbgrader={"grade_id": "least_cost", "points": 4}
example = np.array([0.1, 0.4, 0.6, 0.9]), np.array([0, 1, 0, 1])
expect(least_cost(*example), {{least_cost(np.array([0.1, 0.4, 0.6, 0.9]), np.array([0, 1, 0, 1]))}})
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(least_cost(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. A split with no leak (4 marks)

The array `times` holds each row's time, and the array `groups` holds each row's group, such as the
patient that it belongs to. The test rows are the rows whose time is `start` or later. A row's label
becomes known at its time plus {{gap}}.

Write a function that returns an array of True and False, with True for each row that may be used for
training. Such a row's label is known at or before `start`, and its group has no test row.
"""


# %% nbgrader={"grade_id": "may_train_answer", "solution": true}
def may_train(times, groups, start):
    ### BEGIN SOLUTION
    return (times + {{gap}} <= start) & ~np.isin(groups, groups[times >= start])
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    may_train,
    lambda n: (dice.integers(0, 10, 3 * n), dice.integers(0, 2 * n, 3 * n), dice.integers(6, 10)),
    # A label is known exactly at the start, another too late, and a test row is exactly at the start.
    ([0.0, 0.25, 0.0, gap], [0, 1, 2, 2], gap),
)

# %% nbgrader={"grade_id": "may_train", "points": 4}
example = np.array([0, 1, 8, 9]), np.array([0, 1, 2, 1]), 9
expect(may_train(*example), {{may_train(np.array([0, 1, 8, 9]), np.array([0, 1, 2, 1]), 9)}})
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(may_train(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. Measure a leak (5 marks)

Predict the label of each row of `X` with the label of its nearest neighbour, by Euclidean distance.
The true labels are in `y`, and `patients` says which patient each row belongs to. Do this in two ways.

1. The neighbour may be any other row.
2. The neighbour must be a row of another patient.

Set `leak` to a list of four numbers: the first way's minority recall and majority recall, and then
the second way's minority recall and majority recall.
"""

# %% nbgrader={"grade_id": "leak_answer", "solution": true}
### BEGIN SOLUTION
distances = np.square(X[:, None] - X).sum(axis=2)
leak = []
for left_out in (np.eye(len(y), dtype=bool), patients[:, None] == patients):
    predicted = y[np.where(left_out, np.inf, distances).argmin(axis=1)]
    leak += [predicted[y == 1].mean(), 1 - predicted[y == 0].mean()]
### END SOLUTION

# %% nbgrader={"grade_id": "leak", "points": 5}
assert np.size(leak) == 4, "Give a list of 4 numbers."
### BEGIN HIDDEN TESTS
expect(np.ravel(leak), {{leak}}, within=0.001)
### END HIDDEN TESTS

# %% tags=["setter"]
# Leaving out only the row itself overstates both recalls, and no two neighbours are equally near.
is_leak = leak[0] > leak[2] + 0.2 and leak[1] > leak[3] + 0.05
no_ties = np.diff(np.sort(distances), axis=1)[:, :6].min() > 1e-9
shows_its_point = is_leak and no_ties and distinct(*leak) and distinct(*clinic)
