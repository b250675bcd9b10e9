# %% [markdown]
r"""
# Week 1: class weights

This assignment covers lessons 01 to 05, and is worth 20 marks. Label 1 is the minority class, which
is the positive class. Label 0 is the majority class.
"""

# %% tags=["setter"]
# ruff: noqa: E501, F821
X, y = arch(dice.integers(90, 111), dice.integers(10, 15))
X_test, y_test = arch(70, 40)
units = dice.uniform(-4, 4, (15, 3)).round(2)
hits, misses, alarms, cleared = dice.integers([20, 5, 30, 600], [60, 20, 90, 900])
k, power, penalty = between(1.5, 3), between(0.55, 0.9), between(1.5, 4)
C, welm_C = dice.integers(40, 200), dice.integers(300, 900)

# %% nbgrader={"grade_id": "data"}
X = {{X}}
y = {{y}}
X_test = {{X_test}}
y_test = {{y_test}}
units = {{units}}  # for each hidden neuron: two input weights, then the bias

# %% [markdown]
r"""
## 1. Read a confusion matrix (3 marks)

A classifier has {{hits}} true positives, {{misses}} false negatives, {{alarms}} false positives and
{{cleared}} true negatives. Set `rates` to a list of two numbers: its precision, and then its G-mean.
"""

# %% nbgrader={"grade_id": "rates_answer", "solution": true}
### BEGIN SOLUTION
recalls = {{hits}} / {{hits + misses}}, {{cleared}} / {{cleared + alarms}}
rates = [{{hits}} / {{hits + alarms}}, np.sqrt(recalls[0] * recalls[1])]
### END SOLUTION

# %% nbgrader={"grade_id": "rates", "points": 3}
assert np.size(rates) == 2, "Give a list of 2 numbers."
### BEGIN HIDDEN TESTS
expect(np.ravel(rates), {{rates}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. An F-measure that favours recall (3 marks)

Let $P$ be the precision, and $R$ the recall of the minority class. This F-measure gives more
importance to recall than to precision:

$$F = \frac{(1 + k^2) P R}{k^2 P + R},$$

where $k$ = {{k}}. Write a function that returns $F$. `y` holds the true labels and `predicted` holds
the predicted labels, as NumPy arrays of 0 and 1. If there is no true positive, return 0.
"""


# %% nbgrader={"grade_id": "f_measure_answer", "solution": true}
def f_measure(y, predicted):
    ### BEGIN SOLUTION
    found = np.sum((y == 1) & (predicted == 1))
    return (1 + {{k}} ** 2) * found / ({{k}} ** 2 * y.sum() + predicted.sum())
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    f_measure,
    lambda n: (dice.labels(n, 2), dice.labels(n, 2)),
    ([1, 0, 0], [0, 0, 0]),  # no positive prediction
    ([1, 0, 0], [0, 1, 0]),  # precision and recall are both 0
    ([1, 0, 0], [1, 1, 1]),
)

# %% nbgrader={"grade_id": "f_measure", "points": 3}
example = np.array([1, 1, 0]), np.array([1, 0, 0])
expect(f_measure(*example), {{f_measure(np.array([1, 1, 0]), np.array([1, 0, 0]))}})
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(f_measure(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. Sample weights between ELM's and WELM's (3 marks)

Give each row the value $C / N^m$. Here $C$ is the regularisation parameter, $N$ is the number of rows
in that row's class, and $m$ = {{power}}. So the value is $C$ times the row's sample weight. Write a
function that returns an array with this value for each row. `y` holds the labels. They are 0 and 1,
or 0, 1 and 2.
"""


# %% nbgrader={"grade_id": "row_costs_answer", "solution": true}
def row_costs(y, C):
    ### BEGIN SOLUTION
    return C / np.bincount(y)[y] ** {{power}}
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(row_costs, lambda n: (dice.labels(n), between(1, 50)), ([2, 0, 1, 2, 1, 2], 6.0))

# %% nbgrader={"grade_id": "row_costs", "points": 3}
example = np.array([0, 0, 1]), 2.0
expect(row_costs(*example), {{row_costs(np.array([0, 0, 1]), 2.0)}})
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(row_costs(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. Derive the output weights (5 marks)

Write a function that returns the vector $\beta$ that minimises

$$\tfrac{\lambda}{2} \lVert \beta \rVert^2 + \tfrac12 \sum_i w_i \big(h_i \beta - t_i\big)^2,$$

where $\lambda$ = {{penalty}}. The matrix `H` holds the outputs of the hidden layer, and $h_i$ is its
row $i$. The vector `T` holds the targets $t_i$, and the vector `weights` holds each $w_i$. Some
weights may be zero.
"""


# %% nbgrader={"grade_id": "solve_answer", "solution": true}
def solve(H, T, weights):
    ### BEGIN SOLUTION
    weighted = H.T * weights
    return np.linalg.solve({{penalty}} * np.eye(H.shape[1]) + weighted @ H, weighted @ T)
    ### END SOLUTION


# %% tags=["setter"]
cases = tried(
    solve,
    lambda n: (dice.values(n, 5), 2.0 * dice.labels(n, 2) - 1, abs(dice.values(n))),
    ([[1.0, 2.0], [0.5, -1.0], [2.0, 0.0]], [1.0, -1.0, -1.0], [2.0, 0.0, 0.5]),  # a zero weight
)

# %% nbgrader={"grade_id": "solve", "points": 5}
example = np.eye(2), np.array([1.0, -1.0]), np.array([1.0, 3.0])
expect(solve(*example), {{solve(np.eye(2), np.array([1.0, -1.0]), np.array([1.0, 3.0]))}})
### BEGIN HIDDEN TESTS
for case, result in {{cases}}:
    expect(solve(*case), result)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. The effect of class weights (4 marks)

The array `units` has one row for each of 15 hidden neurons. That row is $(a_1, a_2, b)$: two input
weights, and then the bias. For a row $(x_1, x_2)$ of the data, the neuron's output is
$1 / (1 + e^{-z})$, where $z = a_1 x_1 + a_2 x_2 + b$.

1. Build $H$ from `X`, with one column for each hidden neuron. Do not scale `X`. The target is $+1$
   for a minority row and $-1$ for a majority row.
2. Find $\beta$ twice with your `solve`. In the first fit, every weight equals $C$ = {{C}}. In the
   second fit, the weights are `row_costs(y, C)`, with the same $C$.
3. With each $\beta$, predict the rows of `X_test`. Predict the minority class where the model's
   output is positive. The true labels are in `y_test`.

Set `test_recalls` to a list of four numbers: the first fit's minority recall and majority recall,
and then the second fit's minority recall and majority recall.
"""

# %% nbgrader={"grade_id": "test_recalls_answer", "solution": true}
### BEGIN SOLUTION
H, H_test = (1 / (1 + np.exp(-rows @ units[:, :2].T - units[:, 2])) for rows in (X, X_test))
test_recalls = []
for weights in (np.full(len(y), {{C}}), row_costs(y, {{C}})):
    predicted = H_test @ solve(H, 2.0 * y - 1, weights) > 0
    test_recalls += [predicted[y_test == 1].mean(), 1 - predicted[y_test == 0].mean()]
### END SOLUTION

# %% nbgrader={"grade_id": "test_recalls", "points": 4}
assert np.size(test_recalls) == 4, "Give a list of 4 numbers."
### BEGIN HIDDEN TESTS
expect(np.ravel(test_recalls), {{test_recalls}}, within=0.001)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 6. Two methods, one model (2 marks)

WELM is fitted to `X` and `y` with $C$ = {{welm_C}} and scheme W1, in which a row's sample weight is
1 divided by the number of rows in its class. In CS-ELM, a row's sample weight is the fraction of all
rows that are in the other class. Each method multiplies its sample weights by its own $C$. Set
`same_C` to the $C$ with which CS-ELM gives the same model as this WELM.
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

# %% tags=["setter"]
# Class weights gain minority recall, and lose majority recall.
gain, loss = test_recalls[2] - test_recalls[0], test_recalls[1] - test_recalls[3]
is_trade = gain > 0.09 and loss > 0 and distinct(*test_recalls)
# The G-mean must differ from the precision, and from the mean of the recalls.
shows_its_point = is_trade and distinct(*rates, np.mean(recalls))
