# %% [markdown]
"""
# 02 · ELM: a neural network with a random hidden layer

**The question.** Least squares gives a straight decision boundary. How can it learn a curved one, and
what happens to a rare class?

In this lesson you build an extreme learning machine, which is a neural network that is trained by
least squares. You learn what its two hyperparameters do, and you see that it neglects the minority.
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
    tally,
)
from support import lesson02 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y

# %% [markdown]
"""
`problem` is the arch of lesson 01. A model learns from its 330 **training rows**, of which 30 are
minority. It is scored on separate **test rows**, 2,000 of each class, which it never learns from.
For accuracy and precision, each majority test row counts ten times, so that the imbalance is the
same as in the training rows.

## A straight line is not enough

To classify by least squares, give each row a **target** $t$: $+1$ for the minority and $-1$ for
the majority. Fit a function to the targets, and predict "minority" where its output is positive.
"""

# %%
T = np.where(y == 1, 1.0, -1.0)
line = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), T)[0]

straight = boundary_panel(problem, lambda points: points @ line[:2] + line[2], "a straight line")

Picture(
    draw_scene,
    scene=Scene(straight),
    size=(8.4, 4.4),
    caption="No straight decision boundary can follow the arch. The fitted one lies outside the picture, and finds none of the minority.",
)

# %% [markdown]
r"""
## The network

We keep least squares, but we give it new features that are not linear in $x$. A **hidden neuron**
computes one such feature:

$$h_j(x) = \operatorname{sigmoid}(a_j \cdot x + b_j), \qquad
\operatorname{sigmoid}(z) = \frac{1}{1 + e^{-z}}.$$

The vector $a_j$ holds the **input weights** of neuron $j$, and the number $b_j$ is its **bias**. The
sigmoid is its **activation function**, which rises smoothly from 0 to 1. So a plot of the neuron's output
against $x_1$ and $x_2$ looks like one smooth step of a staircase: low on one side of a straight line, and
high on the other. We call this shape the neuron's *step*. The input weights set the step's direction and steepness, and the bias
moves it.

$L$ such neurons form the **hidden layer**. The model's output is a weighted sum of their outputs,
with the **output weights** $\beta$:

$$f(x) = \beta_1 h_1(x) + \dots + \beta_L h_L(x).$$

This is a **neural network** with one hidden layer. The papers call it a single-hidden-layer
feedforward network, or SLFN. Most networks learn all their weights by many small updates, with a
method called backpropagation. An **extreme learning machine** (ELM) chooses the input weights and biases at random,
and never changes them. It learns only $\beta$.
"""

# %%
Picture(
    lesson.draw_network,
    size=(8.4, 3.8),
    caption="An ELM with two features and one output. Training changes only the green output weights.",
)

# %% [markdown]
r"""
## Lab: one neuron at a time

This lab shows a trained ELM with 15 hidden neurons. Choose a neuron $j$. On the right, you see its
step $h_j(x)$ and its output weight $\beta_j$. On the left, you see the sum so far,
$\beta_1 h_1(x) + \dots + \beta_j h_j(x)$, which is orange where it is positive. The next section
explains how the output weights are found.

**Predict.** Each neuron is a straight step. Can a sum of them have a curved decision boundary? Will
each added neuron raise the G-mean? Then add a minority row in a corner. Which changes: the steps,
or the output weights?
"""


# %%
def neuron_lab(problem, neuron):
    model = ELM(n_hidden=15, C=2**8, weight_range=4, random_state=0).fit(problem.X, problem.y)

    def sum_so_far(points):
        return model.hidden(points)[:, :neuron] @ model.beta_[:neuron, 0]

    return lesson.neuron_scene(problem, model, neuron, sum_so_far)


LiveLab(
    neuron_lab,
    problem=controls.editable(problem),
    neuron=controls.player("neuron j", range(1, 16), start=6),
    caption="Each neuron is a straight, smooth step. A weighted sum of such steps can have a curved boundary.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

Yes. One neuron alone gives no boundary, because its output is always positive. But a sum can have a
curved one. Each step changes gradually, and in its own direction, so the line on which the
sum is zero bends.

The sum does not improve with every neuron. Test G-mean is 0.75 after 12 neurons, 0.24 after 13, and
0.63 after all 15. The output weights are fitted together, and large positive and negative terms partly
cancel. Only the complete sum was fitted to the targets.

When you add a row, only the output weights change. The steps do not depend on the training rows.

</details>
"""

# %% tags=["claims"]
from tools.claims import claim

so_far = [neuron_lab(problem, j).panels[0].scores.gmean for j in (12, 13, 15)]
claim(
    "0.75 after 12 neurons, 0.24 after 13, and 0.63 after all 15",
    *(so_far[0], 12, so_far[1], 13, so_far[2], 15),
)

# %% [markdown]
r"""
## Training is one linear system

Put the neurons' outputs for the $N$ training rows in an $N \times L$ matrix $H$, the hidden layer's
output matrix. Put the targets in a vector $T$. The outputs for the training rows are then $H\beta$. A
row's output minus its target is its **residual**. We choose $\beta$ to minimise the **objective**

$$J(\beta) = \tfrac12 \lVert \beta \rVert^2 + \tfrac{C}{2} \lVert H\beta - T \rVert^2 .$$

Here $\lVert v \rVert$ is the length, or norm, of a vector $v$. So the second term sums the squared
residuals. The first term is a penalty that keeps the output weights
small, and so keeps $f$ smooth. Adding such a penalty is called **regularisation**, and least squares
with this penalty is called **ridge regression**.

The **regularisation parameter** $C$ sets the balance between the two terms. Be careful: a
*larger* $C$ means *weaker* regularisation, and a closer fit to the training rows. In scikit-learn's
`Ridge`, `alpha` is $1/C$.

Now we find the minimum. Try each step on paper before you click to show it.

**Step 1.** Row $i$ has the residual $e_i = \sum_j H_{ij}\beta_j - t_i$. Write $J$ with sums, and
differentiate it with respect to one weight, $\beta_k$.

<details><summary>Show step 1</summary>

$J = \tfrac12 \sum_j \beta_j^2 + \tfrac{C}{2} \sum_i e_i^2$. Only one term of the first sum contains
$\beta_k$. Every residual contains it, and $\partial e_i / \partial \beta_k = H_{ik}$. By the chain rule,

$$\frac{\partial J}{\partial \beta_k} = \beta_k + C \sum_i H_{ik}\, e_i .$$

</details>

**Step 2.** The vector of these $L$ derivatives is the **gradient**, $\nabla J$. Write it with matrices.

<details><summary>Show step 2</summary>

The sum is the dot product of column $k$ of $H$ with $e$, so it is entry $k$ of $H^\top e$. Since
$e = H\beta - T$,

$$\nabla J = \beta + C H^\top (H\beta - T) .$$

</details>

**Step 3.** Set the gradient to zero, and collect the terms in $\beta$.

<details><summary>Show step 3</summary>

$\beta + C H^\top H \beta = C H^\top T$. Divide by $C$, and write $\beta$ as $I\beta$, where $I$ is
the identity matrix:

$$\left(\frac{I}{C} + H^\top H\right)\beta = H^\top T .$$

</details>

**Step 4.** The gradient is also zero at a maximum, so show that this point is the minimum. Add any
non-zero vector $d$ to $\beta$, and expand $J(\beta + d)$.

<details><summary>Show step 4</summary>

Use $\lVert u + v \rVert^2 = \lVert u \rVert^2 + 2\,u \cdot v + \lVert v \rVert^2$ on both terms:

$$J(\beta + d) = J(\beta) + d \cdot \nabla J
+ \tfrac12 \lVert d \rVert^2 + \tfrac{C}{2} \lVert Hd \rVert^2 .$$

The gradient is zero, and the last two terms have a positive sum. So every change makes $J$ larger,
and this point is the only minimum.

</details>

So training an ELM means computing

$$\beta = \left(\frac{I}{C} + H^\top H\right)^{-1} H^\top T .$$

In code we do not compute the inverse. Solving the linear system is faster and more accurate.
"""

# %%
L, C = 50, 2**8
layer = np.random.RandomState(0).uniform(-4, 4, size=(L, 3))
input_weights, biases = layer[:, :2], layer[:, 2]


def hidden(X):
    return 1 / (1 + np.exp(-(X @ input_weights.T + biases)))


H = hidden(X)
beta = np.linalg.solve(np.eye(L) / C + H.T @ H, H.T @ T)
outputs = hidden(problem.X_test) @ beta

model = ELM(n_hidden=L, C=C, weight_range=4, random_state=0).fit(X, y)
print("The same as the library's:", np.allclose(outputs, model.decision_function(problem.X_test)))

# %% [markdown]
"""
A derivation can contain a mistake, so check it with numbers. To measure a derivative, change one
weight a little in each direction, and see how much the objective changes.
"""


# %%
def J(beta):
    return beta @ beta / 2 + C / 2 * np.sum((H @ beta - T) ** 2)


def gradient(beta):
    return beta + C * H.T @ (H @ beta - T)


d = np.random.RandomState(1).normal(size=L)  # an arbitrary vector
measured = [(J(d + change) - J(d - change)) / 0.002 for change in 0.001 * np.eye(L)]
rise = d @ d / 2 + C / 2 * np.sum((H @ d) ** 2)

print("Steps 1 and 2. The gradient equals the measured one:", np.allclose(gradient(d), measured))
print("Step 3. At our β, it equals zero:", np.allclose(gradient(beta), 0, atol=1e-5))
print("Step 4. J rises by the same amount as we derived:", np.isclose(J(beta + d) - J(beta), rise))

# %% [markdown]
r"""
## Without regularisation: the pseudo-inverse

The original ELM had no $C$, and many papers still write it as

$$\beta = H^+ T .$$

Here $H^+$, also written $H^\dagger$, is the Moore–Penrose **pseudo-inverse** of $H$. It takes the place
of an inverse for a matrix that has none. $H^+T$ is the least-squares solution of $H\beta = T$. If
there are several such solutions, it is the one with the smallest norm.

$H^+T$ is also the limit of our formula for large $C$, because $I/C$ then goes to zero. If the columns of $H$
are linearly independent, what remains is $H^+ = (H^\top H)^{-1} H^\top$. We check the limit on the first
ten neurons. With all 50, some columns are nearly dependent, and $C$ would have to be far larger.
"""

# %%
H10 = H[:, :10]
unregularised = np.linalg.pinv(H10) @ T
distances = []
for exponent in (5, 10, 15, 20, 25):
    regularised = np.linalg.solve(np.eye(10) / 2**exponent + H10.T @ H10, H10.T @ T)
    distances.append(np.linalg.norm(regularised - unregularised))
    print(f"C = 2^{exponent:<2}  distance from β to H⁺T: {distances[-1]:6.3f}")

# %% tags=["claims"]
claim("the limit of our formula for large", (np.diff(distances) < 0).all(), distances[-1] < 0.001)
far = np.linalg.solve(np.eye(L) / 2**25 + H.T @ H, H.T @ T) - np.linalg.pinv(H) @ T
claim("With all 50, some columns are nearly dependent", L, np.linalg.cond(H) > 1e4)
claim("would have to be far larger", np.linalg.norm(far) > 100)
claim("what remains is", np.allclose(np.linalg.pinv(H10), np.linalg.solve(H10.T @ H10, H10.T)))

# %% [markdown]
r"""
## The ELM in the library

Every model in the library works like a scikit-learn model. `fit(X, y)` trains it,
`decision_function` gives $f$, and `predict` gives labels. An ELM also has `hidden(X)` for $H$, and
`beta_` for $\beta$, as a matrix with a column for each output.

Two classes need only one output. With more classes, $T$ has a column for each class, which is $+1$
for that class's rows and $-1$ for the others. This is **one-hot** encoding, with $-1$ in place of the
usual 0. The model then predicts the class that has the largest output.

The library's name for $L$ is `n_hidden`, and its code calls the hidden neurons "units".
`random_state` is the seed of the random numbers: the same seed gives the same hidden layer. With `weight_range=4`, the input weights and
biases lie between $-4$ and $4$. The papers use $\pm 1$, but with only two features such neurons are
nearly linear. The defaults are the papers' range, 100 neurons and $C = 2^8$. Click below to read the
code.
"""

# %%
show_source(ELM)

# %% [markdown]
r"""
## The dual form

Our system is $L \times L$, with an unknown for each neuron. It is called the **primal** form. The same
$\beta$ can be found from a system with an unknown for each row.

**Step 5.** Go back to $\nabla J = 0$, and move everything but the first $\beta$ to the right. Show that
$\beta = H^\top \alpha$, for some vector $\alpha$.

<details><summary>Show step 5</summary>

$\beta = C H^\top (T - H\beta)$. So $\beta = H^\top \alpha$, where $\alpha = C\,(T - H\beta)$. In
words, $\beta$ is a weighted sum of the rows of $H$, and the factor for row $i$ is $-C$ times its
residual.

</details>

**Step 6.** Put $\beta = H^\top \alpha$ into the definition of $\alpha$, and collect the terms in $\alpha$.

<details><summary>Show step 6</summary>

$\alpha / C = T - H H^\top \alpha$, and so

$$\left(\frac{I}{C} + H H^\top\right)\alpha = T .$$

</details>

That gives the **dual** form:

$$\beta = H^\top \left(\frac{I}{C} + H H^\top\right)^{-1} T .$$

Its system is $N \times N$, so it is faster when there are more neurons than rows. Lesson 07 builds
on it.
"""

# %%
alpha = np.linalg.solve(np.eye(len(H)) / C + H @ H.T, T)

print("Step 5. α equals C (T − Hβ):", np.allclose(alpha, C * (T - H @ beta), atol=1e-4))
print("Step 6. Primal equals dual:", np.allclose(beta, H.T @ alpha, atol=1e-6))

# %% [markdown]
"""
## Lab: C and L

The fit does not learn $C$ and $L$: you choose them before it. Such values are called
**hyperparameters**. With a poor choice, a model can **underfit**: it is too simple to follow the
pattern. Or it can **overfit**: it follows the random noise in its training rows, and so does much
better on them than on new rows.

**Predict.** What will the model predict when $C$ is very small? Will any $C$ and $L$ bring its
decision boundary to the dashed one? Then go back to $C = 2^8$ and $L = 50$, and add one minority row
at $(0, -0.8)$. This row is an **outlier**: it is far from the rest of its class. How large must $C$
be before the model predicts "minority" there?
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
    caption="With the original rows, at any C and L, ELM's test recall is much higher for the "
    "majority than for the minority.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

At the starting settings, test accuracy is 0.93, but minority recall is 0.44 and G-mean is 0.65.

With a very small $C$, the regularisation is strong, and the model underfits. Its output stays near the
mean target, which is negative, so it predicts "majority" for every training row. Too few neurons
underfit in the same way. With both sliders at the far right, it overfits. The minority's region breaks
into small pieces, and minority recall is 0.83 on the training rows and 0.39 on the test rows.

At $C = 2^8$ the boundary moves towards the outlier, but does not reach it. At $C = 2^{20}$ the
minority's region includes the outlier. A model that bends for one row also bends for noise.

No setting reaches the dashed line, whose G-mean is 0.89: the best is 0.71. The lab shows only one
random sample of training rows, with one random hidden layer, so its scores depend on chance. In a
**repetition**, we generate both again. At the starting settings, the mean G-mean over 20 repetitions
is 0.59.

The cause is the objective. It treats all rows equally, so the majority contributes ten times as many
residuals to the sum. Lesson 03 shows that ELM approximates the Bayes classifier, which also neglected
a rare class in lesson 01.

</details>
"""

# %% tags=["claims"]
from elmlab.teaching import GRID, best_rule
from tools.claims import mean_gmean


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
claim('predicts "majority" for every training row', not fitted(C=2**-5).predict(X).any())
claim("Too few neurons underfit", not fitted(n_hidden=2).predict(X).any())
overfit = fitted(n_hidden=200, C=2**30)
claim(
    "0.83 on the training rows and 0.39 on the test rows",
    *(overfit.predict(X[y == 1]).mean(), problem.scores(overfit).minority_recall),
)
outlier = [[0, -0.8]]
at_outlier = [fitted([*X, *outlier], [*y, 1], C=2**e).predict(outlier)[0] for e in (8, 20)]
claim("but does not reach it", at_outlier[0] == 0)
claim("region includes the outlier", at_outlier[1] == 1, fitted(C=2**20).predict(outlier)[0] == 0)
everywhere = [scores for L in controls.L_slider().options for scores in at_every_C(L)]
claim(
    "whose G-mean is 0.89: the best is 0.71",
    *(problem.scores(best_rule).gmean, max(s.gmean for s in everywhere)),
)
claim(
    "at any C and L, ELM's test recall is much higher for the majority",
    min(s.majority_recall - s.minority_recall for s in everywhere) > 0.4,
)
claim("the mean G-mean over 20 repetitions is 0.59", 20, mean_gmean(ELM))

# %% [markdown]
"""
## Choosing C

In the lab you could see the test score. In real work, do not choose hyperparameters by the test
score: it would then be too high as an estimate for new data. Do not choose by the training score
either, because overfitting raises it. Use a third set of rows, the **validation rows**. Choosing
hyperparameters by their scores is called *tuning*.

We list some values of $C$, fit a model with each, and keep the one with the best validation score.
This is a **grid search**. With several hyperparameters, it tries every combination of their values.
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
    caption="At the largest values of C, the training score is far above the validation score: the model overfits.",
)

# %% [markdown]
"""
## Scale the features first

The input weights are chosen without looking at the data. Their range is suitable for features that
lie roughly between $-1$ and $1$. Suppose that $x_1$ had been recorded in grams and not in kilograms, so
that its values are a thousand times larger.
"""

# %%
Picture(
    lesson.draw_scaling,
    problem=problem,
    factor=1000,
    size=(8.4, 2.9),
    caption="With one feature a thousand times larger, nearly every neuron's output is 0 or 1.",
)

# %% [markdown]
"""
The sigmoids are now saturated, which means that they are at their limits. A neuron shows little more
than the sign of $x_1$, and $x_2$ has almost no effect. So always scale the features.
`elmlab.make_preprocessor()` maps each one to $[-1, 1]$. It must learn the ranges from the training rows
alone, because the test rows represent data that you do not have yet.

## Real data

The dataset `yeast4` describes yeast proteins by eight measurements. Its minority is one kind of
membrane protein. There are too few such rows for a separate test set, so we use
**cross-validation**. Split the rows into five parts, called **folds**. Leave out one fold,
scale and fit on the other four, and predict the rows that you left out. Do this for each fold. Every row
is then predicted by a model that did not learn from it, and is called a *held-out* row. The split is **stratified**: every fold has about the same fraction of
minority rows. `held_out_scores` does all this.

Until lesson 11 we do not tune hyperparameters on real data. So these tables are examples, and not a
fair comparison of methods.
"""

# %%
yeast = held_out_scores(
    "yeast4", {f"ELM, C = 2^{e}": ELM(C=2**e, random_state=0) for e in (0, 8, 16)}
)
yeast

# %% [markdown]
r"""
The accuracy looks high, but "always majority" would score 0.97 too. At each $C$, most of the minority
is missed.

## Exercises

**1. Write it.** Write a function that computes $\beta$ by the dual form. The check also tries a few
rows with very many neurons, where only an $N \times N$ system is small.
"""


# %%
def dual_beta(H, T, C):
    return ...


lesson.dual_beta.check(dual_beta)

# %% [markdown]
"""
**2. Find the bug.** This function should scale the test rows in the same way as the training rows were
scaled. It runs, and its results look reasonable, but they are wrong. Fix it. Assume that no training
feature is constant.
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
30 and 30. Measure `problem.scores(model).minority_recall` for each. What limits the recall more: the
`"number"` of minority rows, or their `"fraction"` of all the rows?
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
"""
## Your progress
"""

# %%
tally(lesson)

# %% [markdown]
r"""
## What to remember

- An ELM is a neural network with one hidden layer. Its input weights and biases are random and fixed.
- Its output weights come from ridge regression, which is one linear system. For large $C$, they
  approach $H^+ T$.
- More neurons allow a more complex decision boundary. A smaller $C$ makes it smoother.
- Scale the features and choose the hyperparameters without using the test rows.
- When all rows count equally, the model neglects the minority. The next lessons correct this.

## Sources

- Huang, Zhu and Siew, "Extreme Learning Machine: Theory and Applications", *Neurocomputing*, 2006,
  gives the form with the pseudo-inverse.
- Huang, Zhou, Ding and Zhang, "Extreme Learning Machine for Regression and Multiclass
  Classification", 2012, gives the form with $C$.
- Li's equation (2-4) omits the inverse, and (2-5) has $H^\top H$ where the dual needs $HH^\top$.

Next: [03 · Weighted ELM](03_weighted_elm.ipynb)
"""

# %% tags=["claims"]
gaps = training - validation
claim("the training score is far above", gaps[-5:].min() > gaps[:11].max() + 0.05)
stuck = model.hidden(X * [1000, 1])
claim(
    "the papers' range, 100 neurons and $C = 2^8$",
    ELM().n_hidden,
    ELM().C == 2**8,
    ELM().weight_range == 1,
)
claim("nearly every neuron's output is", np.mean(np.minimum(stuck, 1 - stuck) < 0.01) > 0.9)
claim("learns from its 330 **training rows**, of which 30 are minority", len(y), y.sum())
always_majority = np.mean(elmlab.load_dataset("yeast4")[1] == "negative")
claim("would score 0.97 too", always_majority, np.allclose(yeast["accuracy"], 0.97, atol=0.015))
claim("eight measurements", elmlab.load_dataset("yeast4")[0].shape[1] == 8)
claim("most of the minority is missed", (yeast["minority recall"] < 0.5).all())
