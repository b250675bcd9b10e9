# %% [markdown]
r"""
# Week 1: costs

This covers lessons 01 to 05, and is worth 20 marks. Label 1 is the minority.
"""

# %% tags=["setter"]
# ruff: noqa: E501, F821
X, y = arch(dice.integers(90, 111), dice.integers(10, 15))
X_test, y_test = arch(70, 40)
units = dice.uniform(-4, 4, (15, 3)).round(2)
hits, misses, alarms, cleared = dice.integers([20, 5, 30, 600], [60, 20, 90, 900])
b, power, penalty = between(1.5, 3), between(0.55, 0.9), between(1.5, 4)
C, welm_C = dice.integers(40, 200), dice.integers(300, 900)

# %% nbgrader={"grade_id": "data"}
X = {{X}}
y = {{y}}
X_test = {{X_test}}
y_test = {{y_test}}
units = {{units}}  # a row (a₁, a₂, b) for each hidden unit

# %% [markdown]
r"""
## 1. Read a confusion matrix (3 marks)

A classifier finds {{hits}} minority rows and misses {{misses}}. It clears {{cleared}} majority rows,
and raises a false alarm on {{alarms}}. Set `rates` to a list of its precision and its G-mean.
"""

# %% nbgrader={"grade_id": "rates_answer", "solution": true}
### BEGIN SOLUTION
recalls = {{hits}} / {{hits + misses}}, {{cleared}} / {{cleared + alarms}}
rates = [{{hits}} / {{hits + alarms}}, np.sqrt(recalls[0] * recalls[1])]
### END SOLUTION

# %% nbgrader={"grade_id": "rates", "points": 3}
assert np.size(rates) == 2, "Give a list of 2 numbers."
### BEGIN HIDDEN TESTS
expect(rates, {{rates}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. An F-measure that favours recall (3 marks)

With precision $P$ and minority recall $R$, let $F = (1 + b^2) P R / (b^2 P + R)$, where
$b$ = {{b}}. Compute it from two arrays of labels 0 and 1. It is 0 if no minority row is found.
"""


# %% nbgrader={"grade_id": "f_measure_answer", "solution": true}
def f_measure(y, predicted):
    ### BEGIN SOLUTION
    found = np.sum((y == 1) & (predicted == 1))
    return (1 + {{b}} ** 2) * found / ({{b}} ** 2 * y.sum() + predicted.sum())
    ### END SOLUTION


# %% nbgrader={"grade_id": "f_measure", "points": 3}
example = np.array([1, 1, 0]), np.array([1, 0, 0])
expect(f_measure(*example), {{f_measure(np.array([1, 1, 0]), np.array([1, 0, 0]))}})
### BEGIN HIDDEN TESTS
for case, result in {
    {tried(f_measure, lambda n: (dice.labels(n, 2), dice.labels(n, 2) * (n > 4)))}
}:
    expect(f_measure(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. Costs between ELM's and WELM's (3 marks)

Give a row of class $c$ the cost $C / N_c^p$, where $N_c$ is the size of its class and
$p$ = {{power}}. Return a cost for each row. Labels run from 0, and there may be three classes.
"""


# %% nbgrader={"grade_id": "row_costs_answer", "solution": true}
def row_costs(y, C):
    ### BEGIN SOLUTION
    return C / np.bincount(y)[y] ** {{power}}
    ### END SOLUTION


# %% nbgrader={"grade_id": "row_costs", "points": 3}
example = np.array([0, 0, 1]), 2.0
expect(row_costs(*example), {{row_costs(np.array([0, 0, 1]), 2.0)}})
### BEGIN HIDDEN TESTS
for case, result in {{tried(row_costs, lambda n: (dice.labels(n), between(1, 50)))}}:
    expect(row_costs(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. Derive a solve (5 marks)

Return the vector $\beta$ that minimises

$$\tfrac{\lambda}{2} \lVert \beta \rVert^2 + \tfrac12 \sum_i c_i \big(h_i \beta - t_i\big)^2,$$

where $h_i$ is row $i$ of $H$, and $\lambda$ = {{penalty}}. Some costs may be zero.
"""


# %% nbgrader={"grade_id": "solve_answer", "solution": true}
def solve(H, T, costs):
    ### BEGIN SOLUTION
    weighted = H.T * costs
    return np.linalg.solve({{penalty}} * np.eye(H.shape[1]) + weighted @ H, weighted @ T)
    ### END SOLUTION


# %% nbgrader={"grade_id": "solve", "points": 5}
example = np.eye(2), np.array([1.0, -1.0]), np.array([1.0, 3.0])
expect(solve(*example), {{solve(np.eye(2), np.array([1.0, -1.0]), np.array([1.0, 3.0]))}})
### BEGIN HIDDEN TESTS
for case, result in {
    {tried(solve, lambda n: (dice.values(n, 5), 2.0 * dice.labels(n, 2) - 1, abs(dice.values(n))))}
}:
    expect(solve(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. What the costs buy (4 marks)

Build $H$ from the sigmoid `units`, with targets $+1$ for the minority and $-1$ for the majority.
Fit `X` and `y` twice with your `solve`: with the cost $C$ = {{C}} for every row, and then with
`row_costs(y, C)`. Answer "minority" where the output is positive. Set `test_recalls` to four
recalls on the test rows: the first fit's minority and majority, and then the second fit's.
"""

# %% nbgrader={"grade_id": "test_recalls_answer", "solution": true}
### BEGIN SOLUTION
H, H_test = (1 / (1 + np.exp(-rows @ units[:, :2].T - units[:, 2])) for rows in (X, X_test))
test_recalls = []
for costs in (np.full(len(y), {{C}}), row_costs(y, {{C}})):
    said = H_test @ solve(H, 2.0 * y - 1, costs) > 0
    test_recalls += [said[y_test == 1].mean(), 1 - said[y_test == 0].mean()]
### END SOLUTION

# %% nbgrader={"grade_id": "test_recalls", "points": 4}
assert np.size(test_recalls) == 4, "Give a list of 4 numbers."
### BEGIN HIDDEN TESTS
expect(test_recalls, {{test_recalls}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 6. Two methods, one model (2 marks)

WELM, with scheme W1 and $C$ = {{welm_C}}, is fitted to `X` and `y`. Set `same_C` to the $C$ at
which CS-ELM gives the same model.
"""

# %% nbgrader={"grade_id": "same_C_answer", "solution": true}
### BEGIN SOLUTION
same_C = {{welm_C}} * len(y) / np.bincount(y).prod()
### END SOLUTION

# %% nbgrader={"grade_id": "same_C", "points": 2}
assert np.size(same_C) == 1, "Give one number."
### BEGIN HIDDEN TESTS
expect(same_C, {{same_C}}, within=0.001)
### END HIDDEN TESTS
