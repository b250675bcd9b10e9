# %% [markdown]
"""
# 06 · Parameter-free ELM: let each row's error set its weight

**The question.** So far, every row of a class has cost the same. What if some of those rows are
simply wrong?

In this lesson you build the method that Li proposes. It lets the model decide which rows to trust.
You see why the iteration must settle, where it wins, and where it loses.
"""

# %%
from functools import lru_cache

import numpy as np

from elmlab import CSELM, ELM, WELM, ParameterFreeELM
from elmlab.teaching import (
    LiveLab,
    Picture,
    Scene,
    controls,
    draw_problem,
    draw_scene,
    held_out_scores,
    show_source,
)
from support import lesson06 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y
noisy = lesson.with_false_rows(problem, 60)
cselm = CSELM(n_hidden=50, C=2**8, weight_range=4, random_state=0).fit(noisy.X, noisy.y)

Picture(
    draw_scene,
    scene=Scene(lesson.false_rows_panel(noisy, 60, cselm, "CS-ELM")),
    size=(8.4, 4.4),
    caption="The sixty crosses at the top of the arch are wrongly labelled as majority, and CS-ELM believes them.",
)

# %% [markdown]
r"""
## Trust the rows that fit

Wrong labels are called **label noise**. A mislabelled row sits among the other class, so the model
fits it badly. Call a row's squared error its **loss**:

$$r_i^2 = \big(h(x_i)\beta - t_i\big)^2 .$$

Li uses the loss twice. First, it decides which rows stay. With $k$ for the size of the smallest
class, each class keeps only its $k$ rows of lowest loss, which also balances the classes. Second,
it sets each kept row's **weight** $w_i$, and the row then costs $c_i = C w_i$:

$$w_i = \frac{1}{r_i^2 + \delta} .$$

The tiny $\delta = 10^{-6}$ is our addition. Without it, a perfectly fitted row has an infinite
weight. The losses depend on $\beta$, and $\beta$ depends on the weights, so we go round in a loop.
"""

# %%
Picture(
    lesson.draw_steps,
    size=(8.4, 1.9),
    caption="The parameter-free ELM repeats one weighted solve, on the rows that it already fits best.",
)


# %%
def ridge(H, T, costs):  # from lesson 03
    roots = np.sqrt(costs)
    A, B = roots[:, None] * H, roots * T
    return np.linalg.solve(np.eye(H.shape[1]) + A.T @ A, A.T @ B)


C, delta, k = 2**4, 1e-6, np.bincount(y).min()
# tol=0 and max_iter=5 make the library take exactly five steps.
model = ParameterFreeELM(n_hidden=50, C=C, tol=0, max_iter=5, weight_range=4, random_state=0)
H, T = model.fit(X, y).hidden(X), np.where(y == 1, 1.0, -1.0)


def best_rows(beta):
    best_first = np.argsort((H @ beta - T) ** 2)
    return np.concatenate([best_first[y[best_first] == label][:k] for label in (0, 1)])


beta = ridge(H, T, np.full(len(y), C))
for _ in range(5):
    kept = best_rows(beta)
    loss = (H[kept] @ beta - T[kept]) ** 2
    beta = ridge(H[kept], T[kept], C / (loss + delta))

print("The same as the library's:", np.allclose(H @ beta, model.decision_function(X), atol=1e-4))

# %%
show_source(ParameterFreeELM)

# %% [markdown]
r"""
"Parameter-free" describes the weights. You still have to choose $C$ and $L$.

The library also offers a gentler rule, `weighting="l21"`, which is $w_i = 1 / (2\sqrt{r_i^2 +
\delta})$. Li's algorithm uses the first rule, which we call `"squared"`, but Li's stated objective
calls for this one. We come to the reason below.

## Lab: watch it choose

This lab uses the clean data, and shows one fit in three ways. On the plane, the kept rows have
rings, which grow with their weights. The curve is the objective that the loop lowers, which the
next section explains. The **heatmap** has a line for each row that was ever kept, and a column for
each iteration, coloured by the row's weight. Point at a line to find its row on the plane, or at a
row to find its line.

**Predict.** Which majority rows will it keep: those near the boundary, or those far from it? Which
class will get the larger weights? Play the iterations under each weighting. Then click to add a
majority row on the arch, and a minority row in the middle. Which of the two can it leave out?
"""


# %%
@lru_cache(maxsize=2)  # a move of the iteration needs no new fit
def fifty_iterations(problem, C, L, weighting):
    model = ParameterFreeELM(n_hidden=L, C=C, weighting=weighting, weight_range=4, random_state=0)
    return model.set_params(tol=0, max_iter=50).fit(problem.X, problem.y)  # tol=0: never stop early


def iteration_lab(problem, C, L, weighting, iteration):
    return lesson.linked_view(problem, fifty_iterations(problem, C, L, weighting), iteration)


LiveLab(
    iteration_lab,
    problem=controls.editable(problem),
    C=controls.C_slider(),
    L=controls.L_slider(),
    weighting=controls.menu("weighting", ["squared", "l21"]),
    iteration=controls.player("iteration", range(1, 51), start=10),
    caption="Each class keeps as many rows as the smaller class has, and the objective never rises.",
)

# %% [markdown]
r"""
<details><summary><b>Answer</b> (predict and try first)</summary>

All of this is at the starting $C$ and $L$, and the figures are for the rows as they came. It keeps
majority rows whose output is already close to the target. Those lie well inside the majority's
region, and the doubtful rows near the boundary are left out, as is one that you add on the arch. It
never leaves out a minority row, because the minority has exactly $k$. A stray one only gets a low
weight.

Under `"squared"`, the majority's weights soar. It has many rows to choose from, so some fit almost
perfectly. They get huge weights, the next solve fits them better still, and the choice locks in.
By iteration 10, the median weight is 1.4 in the minority, and in the majority it is near the limit
of $1/\delta$, a million. A few minority rows lock in too, and make the yellow band at the top.
The objective has fallen by then, and yet G-mean is 0.65, just as it was at the first iteration.

Under `"l21"`, no weight can pass 500, and the kept rows go on changing. The majority's median
weight falls, from 113 at first to 17 at iteration 36, where the library stops. The minority's
overtakes it, and G-mean goes from 0.71 to 0.77.

</details>
"""

# %% tags=["claims"]
from dataclasses import replace

from elmlab.teaching import best_rule
from tools.claims import claim, mean_gmean, over_draws


def median_weights(weighting, iteration):
    weights = fifty_iterations(problem, 2**8, 50, weighting).weight_history_[iteration - 1]
    return [np.median(weights[(y == label) & (weights > 0)]) for label in (0, 1)]


def on_screen(weighting, iteration):
    return iteration_lab(problem, 2**8, 50, weighting, iteration).panels


claim("CS-ELM believes them", cselm.decision_function([[0, 0.68]])[0] < 0)
strays = replace(problem, X=np.r_[X, [[0, 0.68], [0, -0.1]]], y=np.r_[y, 0, 1])
for weighting in ("squared", "l21"):
    weights = fifty_iterations(strays, 2**8, 50, weighting).weight_history_
    claim("as is one that you add on the arch", not weights[:, -2].any())
    claim("It never leaves out a minority row", weights[:, strays.y == 1].all())
    claim("A stray one only gets a low weight", weights[:, -1].max() < 1)
    last = fifty_iterations(problem, 2**8, 50, weighting).weight_history_[-1]
    doubtful = (y == 0) & (best_rule(X) > 0)
    claim("the doubtful rows near the boundary are left out", not last[doubtful].any())

majority, minority = median_weights("squared", 10)
claim("By iteration 10, the median weight is 1.4 in the minority", 10, minority)
claim("it is near the limit", majority > 0.9e6)
locked = fifty_iterations(problem, 2**8, 50, "squared").weight_history_[-1, y == 1] > 1e5
claim("A few minority rows lock in too", 0 < locked.sum() < k / 3)
for iteration in (1, 10):
    claim("G-mean is 0.65, just as it was", on_screen("squared", iteration)[0].scores.gmean)

(first, _, _), (last, curve, _) = on_screen("l21", 1), on_screen("l21", 36)
l21 = ParameterFreeELM(n_hidden=50, weighting="l21", weight_range=4, random_state=0).fit(X, y)
stop = l21.n_iter_
claim("where the library stops", curve["the library stops"].x[0] == stop)
claim("no weight can pass 500", 1 / (2 * np.sqrt(delta)))
claim("the kept rows go on changing", l21.weight_history_.any(axis=0).sum() > 4 * k)
early, late = median_weights("l21", 1), median_weights("l21", 36)
claim("from 113 at first to 17 at iteration 36", early[0], late[0], stop)
claim("The minority's overtakes it", early[1] < early[0], late[1] > late[0])
claim("G-mean goes from 0.71 to 0.77", first.scores.gmean, last.scores.gmean)

# %% [markdown]
r"""
## Why it settles

The loop looks like a recipe, but it minimises something. Take the `"squared"` rule, and define

$$F = \tfrac12 \lVert \beta \rVert^2
+ \tfrac{C}{2} \sum_{i \text{ kept}} \log\!\left(1 + \frac{r_i^2}{\delta}\right).$$

Seen as a function of the loss, that logarithm has the slope $1 / (r_i^2 + \delta)$, which is the
weight. So a weighted solve uses each logarithm's tangent in its place. A logarithm lies below its
tangent, and so whatever lowers the tangents pushes $F$ down too. $F$ never rises, and since it
cannot go below zero, it **converges**.

<details><summary><b>Derivation</b>: the tangent bound (take a pencil)</summary>

Write $g(u) = \log(1 + u/\delta)$ for the term of a row whose loss is $u$. Let $u_i$ be row $i$'s
loss at the old $\beta$, so that $w_i = 1/(u_i + \delta)$.

**Step 1. One row.** For every $z > 0$, $\log z \le z - 1$, with equality at $z = 1$. Put
$z = (u + \delta)/(u_i + \delta)$. The left side is then $g(u) - g(u_i)$, and the right side is
$w_i (u - u_i)$. So

$$g(u) \le g(u_i) + w_i\,(u - u_i), \qquad \text{with equality at } u = u_i .$$

**Step 2. All the kept rows.** For any $\beta$, put $u = r_i^2$ and add up. That gives a ceiling
$Q$ over $F$, which touches it at the old $\beta$:

$$F(\beta) \le Q(\beta) = \tfrac12 \lVert \beta \rVert^2
+ \tfrac{C}{2} \sum_{i \text{ kept}} \big[\, g(u_i) + w_i\,(r_i^2 - u_i) \,\big] .$$

**Step 3. The solve.** Cross out every term that does not depend on $\beta$. What is left is
$\tfrac12 \lVert \beta \rVert^2 + \tfrac12 \sum_i C w_i\, r_i^2$, which is lesson 03's objective
with the costs $C w_i$. So the new $\beta$ is the one that minimises $Q$.

**Step 4. The chain.** Use the ceiling, then the solve, and then the touch:

$$F(\beta_\text{new}) \le Q(\beta_\text{new}) \le Q(\beta_\text{old}) = F(\beta_\text{old}) .$$

**Step 5. New rows.** $g$ rises with the loss. So of all the ways to keep $k$ rows of a class, the
$k$ of lowest loss give the lowest sum, and choosing afresh cannot raise $F$ either.

</details>

The next cell follows that chain through the first iteration. The values should never rise.
"""


# %%
def F(beta, rows):
    return (beta @ beta + C * np.log1p((H[rows] @ beta - T[rows]) ** 2 / delta).sum()) / 2


def Q(beta, rows, u):  # each logarithm gives way to its tangent at the old loss u
    tangents = np.log1p(u / delta) + ((H[rows] @ beta - T[rows]) ** 2 - u) / (u + delta)
    return (beta @ beta + C * tangents.sum()) / 2


old = ridge(H, T, np.full(len(y), C))
rows = best_rows(old)
u = (H[rows] @ old - T[rows]) ** 2
new = ridge(H[rows], T[rows], C / (u + delta))
chain = {
    "F at the old β": F(old, rows),
    "Q at the old β, where it touches": Q(old, rows, u),
    "Q at the new β, its lowest": Q(new, rows, u),
    "F at the new β, under the ceiling": F(new, rows),
    "F with the rows chosen afresh": F(new, best_rows(new)),
}
for name, value in chain.items():
    print(f"{value:7.1f}  {name}")

# %% tags=["claims"]
links = np.diff(list(chain.values()))
claim("which touches it at the old", abs(links[0]) < 1e-6)
claim("Use the ceiling, then the solve", links[1] < 0, links[2] < 0)
claim("choosing afresh cannot raise", links[3] <= 0)
claim(
    "is the one that minimises", all(Q(new + e, rows, u) > Q(new, rows, u) for e in np.eye(50) / 99)
)
claim("it minimises something", np.isclose(F(new, rows), model.objective_history_[0]))

# %% [markdown]
r"""
Put $\sqrt{r_i^2 + \delta}$ in place of the logarithm. It too lies below its tangents, so the same
steps give the `"l21"` rule. That sums the errors' sizes, and not their squares, so an outlier
counts for less. The name is that of the matrix norm that Li uses to write the sum.

The library stops when $F$ falls by less than a thousandth. Li watches another quantity, the
weighted problem's own objective: $J = \tfrac12 \lVert \beta \rVert^2 + \tfrac{C}{2} \sum_i w_i
r_i^2$.

**Predict.** Each solve minimises $J$. Must $J$ then fall from one iteration to the next?
"""


# %%
def convergence_lab(problem, C, weighting):
    model = fifty_iterations(problem, C, 50, weighting)
    betas = model.beta_history_[:, :, 0]  # a row for each iteration
    losses = (betas @ model.hidden(problem.X).T - np.where(problem.y == 1, 1, -1)) ** 2
    J = (np.sum(betas**2, axis=1) + C * np.sum(model.weight_history_ * losses, axis=1)) / 2
    return lesson.convergence_scene(model.objective_history_, J)


LiveLab(
    convergence_lab,
    problem=problem,
    C=controls.C_slider(),
    weighting=controls.menu("weighting", ["squared", "l21"]),
    size=(8.4, 3.2),
    caption="F never rises. J has no such promise, so its first rise does not mean that the loop has settled.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

No. Each solve minimises $J$ for *that iteration's weights*, and then the weights change. Under
`"squared"`, $w_i r_i^2$ is close to one for every row that is not fitted perfectly, however large
its error. So $J$ says little about the fit. At the starting settings it rises here, and it did so
in every one of 20 draws of the data.

</details>
"""


# %% tags=["claims"]
def rises(p, C, weighting):
    return [len(panel["a rise"].x) for panel in convergence_lab(p, C, weighting).panels]


for weighting in ("squared", "l21"):
    claim("F never rises", *(rises(problem, 2.0**e, weighting)[0] == 0 for e in range(-5, 31, 5)))
J_rises = over_draws(lambda p, _: rises(p, 2**8, "squared")[1])
claim("it rises here, and it did so in every one of 20 draws", J_rises[0] > 0, sum(J_rises > 0))

# %% [markdown]
"""
## Lab: where it wins, and where it loses

Now bring back the false rows. This lab uses the papers' gentler units, `weight_range=1`. Unless $C$
is huge, their boundary is too stiff to bend around the false rows, and must either give way or
ignore them.

**Predict.** With sixty false rows, which is best: CS-ELM, `"l21"` or `"squared"`? And with none?
"""


# %%
def noise_lab(problem, false_rows, C, L, weighting):
    noisy = lesson.with_false_rows(problem, false_rows)
    shared = dict(n_hidden=L, C=C, weight_range=1, random_state=0)
    cselm = CSELM(**shared).fit(noisy.X, noisy.y)
    iterated = ParameterFreeELM(weighting=weighting, **shared).fit(noisy.X, noisy.y)
    kept = np.count_nonzero(iterated.weight_history_[-1, len(problem.y) :])
    return Scene(
        lesson.false_rows_panel(noisy, false_rows, cselm, "CS-ELM"),
        lesson.false_rows_panel(noisy, false_rows, iterated, f"parameter-free, {weighting}"),
        caption=f"CS-ELM uses every row. False rows that the iteration keeps: {kept} of {false_rows}.",
    )


LiveLab(
    noise_lab,
    problem=controls.editable(problem),
    false_rows=controls.slider("false rows", range(0, 121, 20), start=60),
    C=controls.C_slider(10),
    L=controls.L_slider(),
    weighting=controls.menu("weighting", ["l21", "squared"]),
    caption="CS-ELM uses every row. The iteration may leave the false rows out.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

With the false rows, at the starting $C$ and $L$, `"l21"` wins narrowly: the screen shows 0.83,
against 0.82 for CS-ELM. `"squared"` collapses to 0.33. Its huge weights pin these stiff units to a
few majority rows, and leave them no freedom for the minority.

With no false rows, CS-ELM leads, by 0.86 to 0.83. On clean data, the rows that the iteration throws
away are the very ones that show where the boundary is.

One draw of the data can mislead, so here is the mean G-mean over 20 draws. With the false rows,
`"l21"` is ahead of CS-ELM in 16 of them.

| | CS-ELM | `"l21"` | `"squared"` |
|---|---|---|---|
| sixty false rows | 0.82 | 0.85 | 0.25 |
| no false rows | 0.854 | 0.846 | 0.56 |

The first lab's steeper units tell the same story on clean data. Its draw is an unlucky one: the
means over 20 draws are 0.75 for `"squared"` and 0.85 for `"l21"`. Both beat plain ELM's mean of
0.59, and neither reaches WELM's 0.86.

</details>
"""


# %% tags=["claims"]
def under_noise(n):
    def measure(p, seed):
        p = lesson.with_false_rows(p, n, seed)
        shared = dict(n_hidden=50, C=2**10, random_state=seed)
        models = [CSELM(**shared), *(ParameterFreeELM(weighting=w, **shared) for w in weightings)]
        return [p.scores(m.fit(p.X, p.y)).gmean for m in models]

    return over_draws(measure)


def shown(false_rows, weighting):
    return [p.scores.gmean for p in noise_lab(problem, false_rows, 2**10, 50, weighting).panels]


claim("the screen shows 0.83, against 0.82 for CS-ELM", *shown(60, "l21")[::-1])
claim("collapses to 0.33", shown(60, "squared")[1])
claim("CS-ELM leads, by 0.86 to 0.83", *shown(0, "l21"))
weightings = ["l21", "squared"]
dirty, clean = under_noise(60), under_noise(0)
claim("| sixty false rows | 0.82 | 0.85 | 0.25 |", *dirty.mean(axis=0))
claim("| no false rows | 0.854 | 0.846 | 0.56 |", *clean.mean(axis=0))
claim("ahead of CS-ELM in 16 of them", np.sum(dirty[:, 1] > dirty[:, 0]))
own = [mean_gmean(ParameterFreeELM, weighting=w) for w in ("squared", "l21")]
claim('are 0.75 for `"squared"` and 0.85 for `"l21"`', *own)
plain, weighted = mean_gmean(ELM), mean_gmean(WELM)
claim("Both beat plain ELM's mean of 0.59", plain, min(own) > plain)
claim("neither reaches WELM's 0.86", weighted, max(own) < weighted)

# %% [markdown]
"""
## Real data, and three classes

Nothing above needs two classes. With more, a row's loss is summed over its outputs, and every class
keeps $k$ rows. `newthyroid` has three: a normal thyroid (1), an overactive one (2), and an
underactive one (3).
"""

# %%
models = {
    "ELM": ELM(random_state=0),
    "WELM": WELM(random_state=0),
    "parameter-free, squared": ParameterFreeELM(random_state=0),
    "parameter-free, l21": ParameterFreeELM(weighting="l21", random_state=0),
}
thyroid = held_out_scores("newthyroid", models)
thyroid

# %%
yeast = held_out_scores("yeast4", models)
yeast

# %% [markdown]
"""
On `newthyroid`, `"squared"` does worse than plain ELM.
On `yeast4`, both weightings do far better than plain ELM, and neither does better than WELM. Li
reports that the method beats WELM on most datasets. Lesson 11 puts that to the test.

## Exercises

**1.** Choose the rows to keep, for any number of classes. Return True for each class's $k$ rows of
lowest loss, and False for the rest. Of two rows with the same loss, either will do.
"""


# %%
def keep_rows(loss, y):
    return ...


lesson.keep_rows.check(keep_rows)

# %% [markdown]
"""
**2.** Write the `"l21"` weights. `loss` holds each row's $r_i^2$. Try to derive them, as a slope,
before you look back.
"""


# %%
def l21_weights(loss, delta):
    return ...


lesson.l21_weights.check(l21_weights)

# %% [markdown]
r"""
**3. Find the bug.** This should take one `"squared"` step, with every row kept, from the old
$\beta$ to the new one. It runs, and its answer is wrong. Mend it.
"""


# %%
def next_beta(H, T, beta, C):
    loss = (H @ beta - T) ** 2
    roots = np.sqrt(C / (loss + 1e-6))
    A = roots[:, None] * H
    return np.linalg.solve(np.eye(len(beta)) + A.T @ A, A.T @ T)


lesson.next_beta.check(next_beta)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- The iteration keeps each class's best-fitted rows, and weights them by how well they fit.
- It lowers an objective at every step. That says nothing about test rows.
- Its `"l21"` form helped when the majority had wrong labels, and its `"squared"` form did not. On
  clean data, class weights beat both on average.
- $C$ and $L$ still need tuning.

## Sources

- Li's Algorithm 2 has the `"squared"` weights, the objective (3-1) calls for `"l21"`, and $J$ is
  equation (3-5). Equation (3-6) weights the rows of $H$ but leaves out the weights on $T$.
- The tangent argument is that of iteratively reweighted least squares.

Next: [07 · Kernel ELM](07_kernel_elm.ipynb)
"""

# %% tags=["claims"]
claim("does worse than plain ELM", thyroid["G-mean"].idxmin() == "parameter-free, squared")
ours = yeast.filter(like="parameter-free", axis=0)["G-mean"]
claim(
    "both weightings do far better than plain ELM", ours.min() > yeast.loc["ELM", "G-mean"] + 0.15
)
claim("neither does better than WELM", ours.max() <= yeast.loc["WELM", "G-mean"])
