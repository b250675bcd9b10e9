# %% [markdown]
r"""
# Week 4: decisions and leaks

This covers lessons 15 and 16, and is worth 20 marks. Label 1 is the minority.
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
patients = {{patients}}  # whom each row was taken from

# %% [markdown]
r"""
## 1. Two numbers for a clinic (4 marks)

Missing an ill patient costs {{miss}}, and treating one costs {{treatment}}. Treating a healthy
patient costs {{alarm}}, and leaving one alone costs nothing. A test has recall {{recall}} and
false-alarm rate {{false_rate}}, and the share of patients who are ill is {{prevalence}}. Set `clinic`
to a list: the probability of illness above which it is cheaper to treat, and the test's precision.
"""

# %% nbgrader={"grade_id": "clinic_answer", "solution": true}
### BEGIN SOLUTION
found, false = {{prevalence}} * {{recall}}, (1 - {{prevalence}}) * {{false_rate}}
clinic = [{{alarm}} / ({{alarm}} + {{miss}} - {{treatment}}), found / (found + false)]
### END SOLUTION

# %% nbgrader={"grade_id": "clinic", "points": 4}
assert np.size(clinic) == 2, "Give a list of 2 numbers."
### BEGIN HIDDEN TESTS
expect(clinic, {{clinic}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. Undo class weights (3 marks)

A least-squares model was fitted to targets of $\pm 1$, and a minority row cost {{weight}} times as
much as a majority row. Clip its `outputs` to $[-1, 1]$, and return the probability of the minority
that each implies for rows like the training rows.
"""


# %% nbgrader={"grade_id": "probabilities_answer", "solution": true}
def probabilities(outputs):
    ### BEGIN SOLUTION
    q = (np.clip(outputs, -1, 1) + 1) / 2
    return q / (q + {{weight}} * (1 - q))
    ### END SOLUTION


# %% nbgrader={"grade_id": "probabilities", "points": 3}
example = (np.array([0.0, 1.0]),)
expect(probabilities(*example), {{probabilities(np.array([0.0, 1.0]))}})
### BEGIN HIDDEN TESTS
for case, result in {{tried(probabilities, lambda n: (dice.values(n),))}}:
    expect(probabilities(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. The cheapest threshold (4 marks)

A rule raises an alarm for each score above its threshold. A miss costs {{ratio}}, and a false alarm
costs 1. Return the least total cost that any threshold reaches on these rows. Rows with equal
scores get the same answer, and the rule may flag every row, or none.
"""


# %% nbgrader={"grade_id": "least_cost_answer", "solution": true}
def least_cost(scores, y):
    ### BEGIN SOLUTION
    flagged = scores > np.r_[-np.inf, scores][:, None]
    return np.min({{ratio}} * (~flagged & (y == 1)).sum(axis=1) + (flagged & (y == 0)).sum(axis=1))
    ### END SOLUTION


# %% nbgrader={"grade_id": "least_cost", "points": 4}
example = np.array([0.1, 0.4, 0.6, 0.9]), np.array([0, 1, 0, 1])
expect(least_cost(*example), {{least_cost(np.array([0.1, 0.4, 0.6, 0.9]), np.array([0, 1, 0, 1]))}})
### BEGIN HIDDEN TESTS
for case, result in {{tried(least_cost, lambda n: (dice.values(n), dice.labels(n, 2)))}}:
    expect(least_cost(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. A split with no leak (4 marks)

The test rows are those whose time is `start` or later. A label becomes known {{gap}} after its row's
time. Return True for each row that may be trained on: its label is known by `start`, and its group
has no test row.
"""


# %% nbgrader={"grade_id": "may_train_answer", "solution": true}
def may_train(times, groups, start):
    ### BEGIN SOLUTION
    return (times + {{gap}} <= start) & ~np.isin(groups, groups[times >= start])
    ### END SOLUTION


# %% nbgrader={"grade_id": "may_train", "points": 4}
example = np.array([0, 1, 8, 9]), np.array([0, 1, 2, 1]), 9
expect(may_train(*example), {{may_train(np.array([0, 1, 8, 9]), np.array([0, 1, 2, 1]), 9)}})
### BEGIN HIDDEN TESTS
for case, result in {
    {
        tried(
            may_train,
            lambda n: (
                dice.integers(0, 10, 3 * n),
                dice.integers(0, 2 * n, 3 * n),
                dice.integers(6, 10),
            ),
        )
    }
}:
    expect(may_train(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. Measure a leak (5 marks)

Give each row of `X` the label of its nearest row, by Euclidean distance. Do it twice: first leave
out only the row itself, and then every row of the same patient. Set `leak` to four recalls: the
first way's minority and majority, and then the second way's.
"""

# %% nbgrader={"grade_id": "leak_answer", "solution": true}
### BEGIN SOLUTION
distances = np.square(X[:, None] - X).sum(axis=2)
leak = []
for left_out in (np.eye(len(y), dtype=bool), patients[:, None] == patients):
    said = y[np.where(left_out, np.inf, distances).argmin(axis=1)]
    leak += [said[y == 1].mean(), 1 - said[y == 0].mean()]
### END SOLUTION

# %% nbgrader={"grade_id": "leak", "points": 5}
assert np.size(leak) == 4, "Give a list of 4 numbers."
### BEGIN HIDDEN TESTS
expect(leak, {{leak}}, within=0.001)
### END HIDDEN TESTS
