# %% [markdown]
"""
# 02 · ELM: least squares on random features

**The question.** Least squares draws straight lines. How can it learn a curved boundary, and what
does it make of a rare class?

In this lesson you build an extreme learning machine in a dozen lines, learn what its two settings
do, and watch it neglect the minority.
"""

# %%
import numpy as np

import elmlab
from elmlab import ELM
from elmlab.teaching import (
    LiveLab,
    Picture,
    Scene,
    boundary_panel,
    controls,
    draw_problem,
    draw_scene,
    held_out_scores,
    show_source,
)
from support import lesson02 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y

# %% [markdown]
"""
`problem` is the arch of lesson 01. A model learns from its 330 **training rows**, of which 30 are
minority. It is scored on separate **test rows**, 2,000 of each class, which it never learns from.
For accuracy and precision, each majority test row counts ten times, to match the training rows.

## A straight line is not enough

To classify by least squares, give each row a **target** $t$: $+1$ for the minority and $-1$ for
the majority. Fit a function to the targets, and answer "minority" where its output is positive.
"""

# %%
T = np.where(y == 1, 1.0, -1.0)
line = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), T)[0]

straight = boundary_panel(problem, lambda points: points @ line[:2] + line[2], "a straight line")

Picture(
    draw_scene,
    scene=Scene(straight),
    size=(8.4, 4.4),
    caption="No straight boundary can follow the arch. The fitted one lies outside the picture, and finds none of the minority.",
)

# %% [markdown]
r"""
## Random features

The cure is to keep least squares, and feed it curved features. A **hidden unit** is a soft step
across the plane:

$$h(x) = \operatorname{sigmoid}(a \cdot x + b), \qquad
\operatorname{sigmoid}(z) = \frac{1}{1 + e^{-z}}.$$

The vector $a$ sets the step's direction and steepness, and the number $b$ sets its position. A
neural network would spend a long time learning them. An **extreme learning machine** draws them
at random, for $L$ units, and never changes them. It learns only the **output weights** $\beta$,
which say how much of each unit to add up:

$$f(x) = \beta_1 h_1(x) + \dots + \beta_L h_L(x).$$
"""

# %%
Picture(
    lesson.draw_units,
    model=ELM(n_hidden=50, C=2**8, weight_range=4, random_state=0).fit(X, y),
    size=(8.4, 3.1),
    caption="Each unit is a straight, soft step. A weighted sum of fifty of them can curve.",
)

# %% [markdown]
r"""
## One solve

Put the units' outputs for the $N$ training rows in an $N \times L$ matrix $H$, and the targets in
a vector $T$. We choose $\beta$ to minimise the **objective**

$$J(\beta) = \tfrac12 \lVert \beta \rVert^2 + \tfrac{C}{2} \lVert H\beta - T \rVert^2 .$$

The second term is the squared error, and $C$ is what a unit of it **costs**. The first term keeps
the weights small, and so keeps $f$ smooth. Least squares with this penalty is called **ridge
regression**. Take a pencil, and try each step before you unfold it.

**Step 1.** Row $i$ has the error $e_i = \sum_j H_{ij}\beta_j - t_i$. Write $J$ with sums, and
differentiate it by one weight, $\beta_k$.

<details><summary>Show step 1</summary>

$J = \tfrac12 \sum_j \beta_j^2 + \tfrac{C}{2} \sum_i e_i^2$. Only one term of the first sum holds
$\beta_k$. Every error holds it, with the slope $H_{ik}$. By the chain rule,

$$\frac{\partial J}{\partial \beta_k} = \beta_k + C \sum_i H_{ik}\, e_i .$$

</details>

**Step 2.** The vector of these $L$ slopes is the **gradient**. Write it with matrices.

<details><summary>Show step 2</summary>

The sum runs down column $k$ of $H$, so it is entry $k$ of $H^\top e$. And $e = H\beta - T$, so

$$\nabla J = \beta + C H^\top (H\beta - T) .$$

</details>

**Step 3.** Set the gradient to zero, and gather the terms in $\beta$.

<details><summary>Show step 3</summary>

$\beta + C H^\top H \beta = C H^\top T$. Divide by $C$, and write $\beta$ as $I\beta$, where $I$ is
the identity matrix:

$$\left(\frac{I}{C} + H^\top H\right)\beta = H^\top T .$$

</details>

**Step 4.** A flat point could be a peak. Move away from it by any vector $d$, and multiply out
$J(\beta + d)$.

<details><summary>Show step 4</summary>

Use $\lVert u + v \rVert^2 = \lVert u \rVert^2 + 2\,u \cdot v + \lVert v \rVert^2$ on both terms:

$$J(\beta + d) = J(\beta) + d \cdot \nabla J
+ \tfrac12 \lVert d \rVert^2 + \tfrac{C}{2} \lVert Hd \rVert^2 .$$

The gradient is zero, and the rest is positive. Every move makes $J$ larger, so this is the one
lowest point.

</details>

So the whole of training is

$$\beta = \left(\frac{I}{C} + H^\top H\right)^{-1} H^\top T .$$

In code we never form the inverse: solving the linear system is faster, and more accurate.
"""

# %%
L, C = 50, 2**8
units = np.random.RandomState(0).uniform(-4, 4, size=(L, 3))  # a row (a₁, a₂, b) for each unit


def hidden(X):
    return 1 / (1 + np.exp(-(X @ units[:, :2].T + units[:, 2])))


H = hidden(X)
beta = np.linalg.solve(np.eye(L) / C + H.T @ H, H.T @ T)
outputs = hidden(problem.X_test) @ beta

model = ELM(n_hidden=L, C=C, weight_range=4, random_state=0).fit(X, y)
print("The same as the library's:", np.allclose(outputs, model.decision_function(problem.X_test)))

# %% [markdown]
"""
A derivation can hide a slip, so check it. To measure a slope, nudge one weight each way, and see
how much the objective changes.
"""


# %%
def J(beta):
    return beta @ beta / 2 + C / 2 * np.sum((H @ beta - T) ** 2)


def gradient(beta):
    return beta + C * H.T @ (H @ beta - T)


d = np.random.RandomState(1).normal(size=L)  # any vector will do
slopes = [(J(d + nudge) - J(d - nudge)) / 0.002 for nudge in 0.001 * np.eye(L)]
rise = d @ d / 2 + C / 2 * np.sum((H @ d) ** 2)

print("Steps 1 and 2. The gradient equals the measured slopes:", np.allclose(gradient(d), slopes))
print("Step 3. At our β, it equals zero:", np.allclose(gradient(beta), 0, atol=1e-5))
print("Step 4. J rises by the same as we derived:", np.isclose(J(beta + d) - J(beta), rise))

# %% [markdown]
r"""
Every model in the library works as scikit-learn's do. You build it with its settings, and
`fit(X, y)` trains it. Then `decision_function` gives $f$, and `predict` gives labels. An ELM also
has `hidden(X)` for $H$, and `beta_` for $\beta$, as a matrix with a column for each output. Two
classes need one output. With more, $T$ has a column for each class, which is $+1$ for that class's
rows and $-1$ for the others, and the largest output is the answer.

The library calls $L$ `n_hidden`. `random_state` seeds the units, and `weight_range=4` draws $a$ and
$b$ between $-4$ and $4$. The papers use $\pm 1$, but with only two features such units are nearly
flat. Left to itself, the library uses the papers' range, 100 units and $C = 2^8$. Click below to
read its code.
"""

# %%
show_source(ELM)

# %% [markdown]
r"""
## The same solve, from the rows' side

Our system is $L \times L$, with an unknown for each unit, and is called the **primal** form. There
is another, with an unknown for each row.

**Step 5.** Go back to $\nabla J = 0$, and leave $\beta$ alone on the left. Show that it is
$H^\top \alpha$, for some vector $\alpha$.

<details><summary>Show step 5</summary>

$\beta = C H^\top (T - H\beta)$. So $\beta = H^\top \alpha$, where $\alpha = C\,(T - H\beta)$. In
words, $\beta$ is a sum of the rows of $H$, and each row counts by $C$ times the amount by which its
output falls short of its target.

</details>

**Step 6.** Put $\beta = H^\top \alpha$ into the definition of $\alpha$, and gather the terms.

<details><summary>Show step 6</summary>

$\alpha / C = T - H H^\top \alpha$, and so

$$\left(\frac{I}{C} + H H^\top\right)\alpha = T .$$

</details>

That gives the **dual** form:

$$\beta = H^\top \left(\frac{I}{C} + H H^\top\right)^{-1} T .$$

Its system is $N \times N$, so it is the cheaper one when there are more units than rows. It comes
back in lesson 07.
"""

# %%
alpha = np.linalg.solve(np.eye(len(H)) / C + H @ H.T, T)

print("Step 5. α equals C (T − Hβ):", np.allclose(alpha, C * (T - H @ beta), atol=1e-4))
print("Step 6. Primal equals dual:", np.allclose(beta, H.T @ alpha, atol=1e-6))

# %% [markdown]
"""
## Lab: C and L

A model **underfits** when it is too stiff to follow the pattern. It **overfits** when it follows
the accidents of its training rows, and so does better on them than on new rows.

**Predict.** What will the model answer when $C$ is tiny? Will any $C$ and $L$ bring its boundary
to the dashed one? Then go back to the starting settings, and add one stray minority row
at $(0, -0.8)$, just below the lowest of the majority. How large must $C$ be before the model
believes it?
"""


# %%
def elm_lab(problem, C, L):
    model = ELM(n_hidden=L, C=C, weight_range=4, random_state=0).fit(problem.X, problem.y)
    return lesson.training_and_test(problem, model)


LiveLab(
    elm_lab,
    problem=controls.editable(problem),
    C=controls.C_slider(),
    L=controls.L_slider(),
    caption="With the lesson's rows, at any C and L, ELM recalls far more of the majority's test "
    "rows than of the minority's.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

At the starting settings, test accuracy is 0.93, but minority recall is 0.44 and G-mean is 0.65.

With a tiny $C$, errors are cheap. The output stays near the average target, which is negative, so
the model answers "majority" for every training row. Too few units underfit in much the same way. With
both sliders at the far right it overfits: the boundary breaks into islands, and minority recall is
0.83 on the training rows and 0.39 on the test rows.

At $C = 2^8$ the boundary moves towards the stray row, but stops short of it. By $C = 2^{20}$ it has
bent to take the row in. A model that gives way to one row will give way to every accident.

No setting reaches the dashed line, whose G-mean is 0.89: the best is 0.71. A lab shows one random
training set, with one set of random units. We call that a **draw**, and a draw can be lucky. At the
starting settings, the mean G-mean over 20 draws is 0.59.

The fault is in what we asked for. Every row's error costs the same, so the majority has ten times
the say. Lesson 03 proves that ELM is imitating the threshold of one half from lesson 01.

</details>
"""

# %% tags=["claims"]
from elmlab.teaching import GRID, best_rule
from tools.claims import claim, mean_gmean


def fitted(X=X, y=y, **settings):
    return ELM(**dict(n_hidden=50, weight_range=4, random_state=0) | settings).fit(X, y)


def at_every_C(L):
    """One singular value decomposition gives the fit at each position of the slider."""
    layer, Cs = fitted(n_hidden=L), 2.0 ** np.arange(-5, 31)
    U, s, Vt = np.linalg.svd(layer.hidden(X), full_matrices=False)
    betas = (s * (U.T @ T)) / (s**2 + 1 / Cs[:, None]) @ Vt
    return [problem.scores_of(outputs) for outputs in betas @ layer.hidden(problem.X_test).T]


claim("finds none of the minority", straight.scores.minority_recall == 0)
claim("The fitted one lies outside the picture", (GRID @ line[:2] + line[2] < 0).all())
start = elm_lab(problem, 2**8, 50).panels[0].scores
claim(
    "test accuracy is 0.93, but minority recall is 0.44 and G-mean is 0.65",
    *(start.accuracy, start.minority_recall, start.gmean),
)
claim('answers "majority" for every training row', not fitted(C=2**-5).predict(X).any())
claim("Too few units underfit", not fitted(n_hidden=2).predict(X).any())
overfit = fitted(n_hidden=200, C=2**30)
claim(
    "0.83 on the training rows and 0.39 on the test rows",
    *(overfit.predict(X[y == 1]).mean(), problem.scores(overfit).minority_recall),
)
stray = [[0, -0.8]]
believed = [fitted([*X, *stray], [*y, 1], C=2**e).predict(stray)[0] for e in (8, 20)]
claim("but stops short of it", believed[0] == 0)
claim("bent to take the row in", believed[1] == 1, fitted(C=2**20).predict(stray)[0] == 0)
everywhere = [scores for L in controls.L_slider().options for scores in at_every_C(L)]
claim(
    "whose G-mean is 0.89: the best is 0.71",
    *(problem.scores(best_rule).gmean, max(s.gmean for s in everywhere)),
)
claim(
    "at any C and L, ELM recalls far more of the majority's test rows",
    min(s.majority_recall - s.minority_recall for s in everywhere) > 0.4,
)
claim("the mean G-mean over 20 draws is 0.59", 20, mean_gmean(ELM))

# %% [markdown]
"""
## Choosing C

In the lab you could see the test score. In real work you must not choose by it, or it stops being
a test. Nor can the training score choose, because it rewards overfitting. So we set aside a third
set, the **validation rows**, and choose by those.
"""

# %%
X_valid, y_valid = elmlab.make_imbalanced(1000, 100, random_state=500)
exponents = np.arange(-4, 31, 2)
fits = [ELM(n_hidden=200, C=2.0**e, weight_range=4, random_state=0).fit(X, y) for e in exponents]
training = np.array([elmlab.gmean_score(y, fit.predict(X)) for fit in fits])
validation = np.array([elmlab.gmean_score(y_valid, fit.predict(X_valid)) for fit in fits])

Picture(
    lesson.draw_choice,
    exponents=exponents,
    training=training,
    validation=validation,
    size=(8.4, 3),
    caption="At the largest values of C, the training score pulls away from the validation score. Trust the second.",
)

# %% [markdown]
"""
## Scale the features first

The units were drawn without looking at the data, so they assume that features lie roughly between
$-1$ and $1$. Suppose that $x_1$ had been recorded in grams and not in kilograms.
"""

# %%
Picture(
    lesson.draw_scaling,
    problem=problem,
    factor=1000,
    size=(8.4, 2.9),
    caption="With one feature a thousand times larger, nearly every unit is stuck at 0 or 1.",
)

# %% [markdown]
"""
Every unit now reports little more than the sign of $x_1$, and $x_2$ is drowned out. So always
scale. `elmlab.make_preprocessor()` maps each feature to $[-1, 1]$. It must learn the ranges from
the training rows alone, since the test rows stand for data that you do not have yet.

## Real data

Real data has no spare test rows, so we use **cross-validation**: deal the rows into five
**folds**, each with its share of the minority, and predict each fold after scaling and fitting on
the other four. `held_out_scores` does that. Until lesson 11 we keep to fixed settings, so read
these tables as examples, and not as a contest.
"""

# %%
yeast = held_out_scores(
    "yeast4", {f"ELM, C = 2^{e}": ELM(C=2**e, random_state=0) for e in (0, 8, 16)}
)
yeast

# %% [markdown]
r"""
The accuracy looks splendid, and it is about what "always majority" scored in lesson 01. At each
$C$, most of the minority is missed.

## Exercises

**1. Write it.** Write the dual solve as a function. The check also tries a few rows with very many
units, where only an $N \times N$ system is small.
"""


# %%
def dual_beta(H, T, C):
    return ...


lesson.dual_beta.check(dual_beta)

# %% [markdown]
"""
**2. Find the bug.** This should scale the test rows as the model's training rows were scaled. It
runs, and what it returns looks tidy. Mend it. You may take it that no training feature is constant.
"""


# %%
def scale_test_rows(X_train, X_test):
    rows = np.vstack([X_train, X_test])
    low, high = rows.min(axis=0), rows.max(axis=0)
    return 2 * (X_test - low) / (high - low) - 1


lesson.scale_test_rows.check(scale_test_rows)

# %% [markdown]
"""
**3. Run an experiment.** Perhaps ELM has just seen too few minority rows. Fit
`ELM(n_hidden=50, weight_range=4, random_state=0)` to `elmlab.make_imbalanced(n_majority,
n_minority, random_state=0)` three times: with 300 and 30 rows, with 30,000 and 3,000, and with only
30 and 30. Measure `problem.scores(model).minority_recall` for each. Which holds ELM back more: the
`"number"` of minority rows, or their `"share"` of all the rows?
"""

# %%
three_recalls = [..., ..., ...]
conclusion = ...

lesson.three_recalls.check(three_recalls, conclusion)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
r"""
## What to remember

- An ELM is ridge regression on random sigmoid features. Training is one linear solve.
- $L$ sets how much the boundary *can* bend, and $C$ how much it *will*.
- Scale the features and choose the settings without the test rows.
- With equal costs, the majority wins. The rest of the course is about that.

## Sources

- Huang, Zhu and Siew, "Extreme Learning Machine: Theory and Applications", *Neurocomputing*, 2006.
- Huang, Zhou, Ding and Zhang, "Extreme Learning Machine for Regression and Multiclass
  Classification", 2012, gives the form with $C$.
- Li's equation (2-4) omits the inverse, and (2-5) has $H^\top H$ where the dual needs $HH^\top$.

Next: [03 · Weighted ELM](03_weighted_elm.ipynb)
"""

# %% tags=["claims"]
gaps = training - validation
claim("the training score pulls away", gaps[-5:].min() > gaps[:11].max() + 0.05)
stuck = model.hidden(X * [1000, 1])
claim(
    "the papers' range, 100 units and $C = 2^8$",
    ELM().n_hidden,
    ELM().C == 2**8,
    ELM().weight_range == 1,
)
claim("nearly every unit is stuck", np.mean(np.minimum(stuck, 1 - stuck) < 0.01) > 0.9)
claim("learns from its 330 **training rows**, of which 30 are minority", len(y), y.sum())
claim('about what "always majority" scored', (abs(yeast["accuracy"] - 0.966) < 0.015).all())
claim("most of the minority is missed", (yeast["minority recall"] < 0.5).all())
