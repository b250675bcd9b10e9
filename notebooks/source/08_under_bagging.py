# %% [markdown]
"""
# 08 · Under-bagging: many balanced samples, then a vote

**The question.** A kernel ELM neglects the minority, and its matrix is huge. Throwing away most of
the majority would cure both. Can we do that without wasting the data?

In this lesson you balance the classes by sampling, and not by costs. You measure how a vote calms
the luck of the sample.
"""

# %%
from functools import lru_cache

import numpy as np

from elmlab import KELM, UBKELM, WELM, WKELM
from elmlab.teaching import (
    LiveLab,
    Picture,
    Scene,
    controls,
    draw_problem,
    draw_scene,
    held_out_scores,
    kernel_outputs,
    show_source,
)
from support import lesson08 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y
three = UBKELM(C=2**4, sigma=0.5, n_bags=3, random_state=0).fit(X, y)
samples = zip(three.bags_, three.estimators_, ["sample 1", "sample 2", "sample 3"], strict=True)

Picture(
    draw_scene,
    scene=Scene(*(lesson.bag_panel(problem, *sample) for sample in samples)),
    caption="A KELM on a balanced sample finds the minority, but its boundary depends on the sample.",
)

# %% [markdown]
"""
## Bags

Keeping only some of the majority is called **undersampling**. Each panel above used a tenth of it.
A single sample wastes the rest, so draw many, fit a model to each, and combine them. A sample is
called a **bag**, each model a **member**, and the whole an **ensemble**. With KELM for the members,
this is the **under-bagging kernel ELM**, or UBKELM.
"""

# %%
Picture(
    lesson.draw_steps,
    size=(8.4, 1.9),
    caption="Every bag has the same minority rows, and its own majority rows.",
)

# %% [markdown]
r"""
Choudhary uses $M = \lceil N_- / N_+ \rceil$ bags: the imbalance ratio, rounded up. The bags then
have about as many places as there are majority rows. We draw each bag afresh, with no row twice in
one bag, so some rows land in several bags and some in none.

Member $j$ has the output $f_j(x)$. There are two ways to combine the $M$ outputs:

$$\text{soft vote: } \frac{1}{M} \sum_j f_j(x) \qquad\qquad
\text{majority vote: } \sum_j \operatorname{sign} f_j(x).$$

In a **soft vote**, a confident member counts for more. In a **majority vote**, each member counts
once, and the soft vote breaks a tie. Here "majority" means most of the members, and not the
majority class.
"""

# %%
from scipy.spatial.distance import cdist


def kernel(rows, centres, sigma):
    return np.exp(-cdist(rows, centres, "sqeuclidean") / sigma**2)


def heights(X, y, bags, C, sigma):
    """Return α, with a column for each member. A row outside its bag has no height."""
    alpha, T = np.zeros((len(X), len(bags))), np.where(y == 1, 1.0, -1.0)
    for j, bag in enumerate(bags):  # a bag is an array of row positions
        K = kernel(X[bag], X[bag], sigma)
        alpha[bag, j] = np.linalg.solve(np.eye(len(bag)) / C + K, T[bag])
    return alpha


C, sigma = 2**4, 0.5
model = UBKELM(C=C, sigma=sigma, random_state=0).fit(X, y)
alpha = heights(X, y, model.bags_, C, sigma)  # you draw bags of your own in an exercise
by_hand = (kernel(problem.X_test, X, sigma) @ alpha).mean(axis=1)  # the soft vote

print(f"{len(model.bags_)} bags, each with class sizes {np.bincount(y[model.bags_[0]])}")
print("The same as the library's:", np.allclose(by_hand, model.decision_function(problem.X_test)))

# %%
show_source(UBKELM)

# %% [markdown]
r"""
## Lab: the members and their vote

Choose a bag, and see its rows and its member beside the vote. In the code, `kernel_outputs` is
`kernel(...) @ alpha`, made quick, and safe from the underflow of lesson 07.

**Predict.** Where will the members disagree most? Will thirty bags score much better than ten? Can
many bags rescue a bad $\sigma$, and does the kind of vote matter there?
"""


# %%
@lru_cache(maxsize=1)  # showing another bag, or another vote, needs no new fit
def thirty_members(problem, C, sigma):
    bags = lesson.thirty_bags(tuple(problem.y))
    return bags, heights(problem.X, problem.y, bags, C, sigma)


def bagging_lab(problem, C, sigma, bags, voting, shown):
    drawn, alpha = thirty_members(problem, C, sigma)
    voters = alpha[:, :bags]

    def outputs(points, alpha=voters):
        return kernel_outputs(points, problem.X, alpha, sigma)

    def member(points):
        return outputs(points, alpha[:, [shown - 1]])

    def vote(points):
        soft = outputs(points, voters.mean(axis=1, keepdims=True))[:, 0]
        margin = np.sign(outputs(points)).mean(axis=1) if voting == "majority" else 0
        return np.where(margin == 0, soft, margin)

    name = f"bag {shown}" if shown <= bags else f"bag {shown}, not in the vote"
    return Scene(
        lesson.bag_panel(problem, drawn[shown - 1], member, name),
        lesson.vote_panel(problem, drawn[:bags], outputs, vote, f"the {voting} vote"),
    )


LiveLab(
    bagging_lab,
    problem=controls.editable(problem),
    C=controls.C_slider(4),
    sigma=controls.sigma_slider(),
    bags=controls.slider("bags", range(1, 31), start=10),
    voting=controls.menu("voting", ["soft", "majority"]),
    shown=controls.slider("show bag", range(1, 31), start=1),
    caption="A member sees only the rows of its bag. The green lines show how far the members disagree.",
)

# %% [markdown]
r"""
<details><summary><b>Answer</b> (predict and try first)</summary>

All of this is at the starting $C$. They disagree most where rows are scarce, since a single drawn
row can decide a whole corner. The table has G-mean as the screen shows it, and in brackets the mean
over 20 draws of the data.

| $\sigma$ | One bag | Ten, soft vote | Ten, majority vote |
|---|---|---|---|
| smallest | 0.80 (0.82) | 0.74 (0.71) | 0.81 (0.84) |
| starting | 0.86 (0.85) | 0.87 (0.87) | 0.86 (0.87) |
| largest | 0.66 (0.66) | 0.66 (0.67) | 0.67 (0.67) |

At the starting width, a vote gains a little, and its kind hardly matters. Thirty bags score 0.88,
hardly more than ten.

At the largest $\sigma$, every member draws much the same straight line. A vote removes errors that
differ between members, and keeps those that they share.

At the smallest $\sigma$, the soft vote is *worse* than one bag. A member's output fades so fast with
distance that the member with the nearest row drowns out all the others. So the soft vote follows
the nearest row of *all* the bags together. Most of those are majority rows, and the imbalance is
back: with thirty bags, G-mean falls to 0.68. A majority vote ignores the outputs' sizes, and so
keeps the balance.

</details>
"""

# %% tags=["claims"]
from elmlab.teaching import GRID
from tools.claims import claim, over_draws


def on_screen(sigma, bags, voting):
    return bagging_lab(problem, C, sigma, bags, voting, 1).panels[1].scores.gmean


def by_vote(p, seed):
    """Each width's G-mean for one bag, ten by soft vote, and ten by majority."""
    bags, rows = UBKELM(random_state=seed).fit(p.X, p.y).bags_, []
    for width in widths:
        outputs = kernel_outputs(p.X_test, p.X, heights(p.X, p.y, bags, C, width), width)
        soft, margin = outputs.mean(axis=1), np.sign(outputs).sum(axis=1)
        votes = outputs[:, 0], soft, np.where(margin == 0, soft, margin)
        rows.append([p.scores_of(vote).gmean for vote in votes])
    return rows


widths, votes = [2**-6, 0.5, 2**5], [(1, "soft"), (10, "soft"), (10, "majority")]
screen = [[on_screen(width, *vote) for vote in votes] for width in widths]
table = np.stack([screen, over_draws(by_vote).mean(axis=0)], axis=-1).reshape(3, -1)
claim("| smallest | 0.80 (0.82) | 0.74 (0.71) | 0.81 (0.84) |", *table[0])
claim("| starting | 0.86 (0.85) | 0.87 (0.87) | 0.86 (0.87) |", *table[1])
claim("| largest | 0.66 (0.66) | 0.66 (0.67) | 0.67 (0.67) |", *table[2])
library = UBKELM(sigma=0.5, voting="majority", random_state=0).fit(X, y)
claim("as the screen shows it", np.isclose(screen[1][2], problem.scores(library).gmean))
thirty = on_screen(0.5, 30, "soft")
claim("Thirty bags score 0.88, hardly more than ten", thirty, thirty - screen[1][1] < 0.01)
claim("G-mean falls to 0.68", on_screen(2**-6, 30, "soft"))


def members_at(width):
    return kernel_outputs(GRID, X, thirty_members(problem, C, width)[1], width)


bagged = np.unique(model.bags_)
nearest = y[bagged][cdist(GRID, X[bagged]).argmin(axis=1)]
soft = kernel_outputs(GRID, X, heights(X, y, model.bags_, C, 2**-6).mean(1, keepdims=True), 2**-6)
claim("the soft vote follows the nearest row", np.mean((soft[:, 0] > 0) == nearest) > 0.98)
claim("Most of those are majority rows", y[bagged].mean() < 0.2)
wide = members_at(2**5) > 0
claim("much the same straight line", np.mean(wide == (wide.mean(axis=1) > 0.5)[:, None]) > 0.85)
scatter, crowded = members_at(0.5).var(axis=1), (cdist(GRID, X) < 0.2).sum(axis=1) > 20
claim(
    "They disagree most where rows are scarce", scatter[~crowded].mean() > scatter[crowded].mean()
)
claim("finds the minority", min(problem.scores(m).minority_recall for m in three.estimators_) > 0.7)

# %% [markdown]
r"""
## Why a vote helps

Hold the training rows fixed, and draw the bags again. The output at a point changes, and its
**variance** is the mean squared size of that change about its average. If one member's variance is
$v$, that of the soft vote of $M$ members is

$$\rho\, v + (1 - \rho)\, \frac{v}{M} .$$

Here $\rho$, read "rho", is the **correlation** of two members: 0 if their luck is independent, and
1 if they always stray together. Bags are drawn independently, so $\rho = 0$, which leaves $v / M$.

<details><summary><b>Derivation</b>: the variance of a vote (take a pencil)</summary>

Fix a point $x$, and write $\mathbb{E}$ for the average over all the ways that the luck could fall.
Every member is made in the same way, so they all have the same average output $\mu$.

**Step 1. Name the strays.** Let $e_j = f_j(x) - \mu$. By definition, $\mathbb{E}[e_j^2] = v$, and
$\mathbb{E}[e_j e_l] = \rho v$ for two different members.

**Step 2. The vote's stray.** The vote's average is $\mu$ too, so more members do not move it. The
vote strays from it by $\frac{1}{M}(e_1 + \dots + e_M)$.

**Step 3. Square it.** Multiplying out gives $M^2$ products. Try it with three members:

$$\Big(\frac{1}{M} \sum_j e_j\Big)^2
= \frac{1}{M^2} \Big( \underbrace{\sum_j e_j^2}_{M \text{ terms}}
+ \underbrace{\sum_{j \ne l} e_j e_l}_{M(M - 1) \text{ terms}} \Big).$$

**Step 4. Average it,** one term at a time:

$$\frac{M v + M (M - 1)\, \rho v}{M^2} = \rho\, v + (1 - \rho)\, \frac{v}{M} .$$

**Step 5. Independent members.** The average of a product of independent numbers is the product of
their averages, and each $e_j$ averages zero. So $\rho = 0$.

</details>

We can check this. Fit 20 ensembles that differ only in their bags. Measure $v$ and $\rho$ on their
members, and set the formula beside the variance of their votes, all averaged over test rows.
"""

# %%
points, strays = problem.X_test[::10], []
for seed in range(20):
    bags = UBKELM(n_bags=30, random_state=seed).fit(X, y).bags_
    strays.append(kernel(points, X, sigma) @ heights(X, y, bags, C, sigma))
strays = strays - np.mean(strays, axis=(0, 2), keepdims=True)  # by ensemble, point and member

v = np.mean(strays**2)
rho = np.mean(strays[:, :, 1:] * strays[:, :, :-1]) / v  # each member with the next
sizes = np.array([1, 3, 10, 30])
variances = [np.mean(strays[:, :, :M].mean(axis=2) ** 2) for M in sizes]

print(f"v = {v:.3f}, and ρ is within 0.02 of zero: {abs(rho) < 0.02}")
Picture(
    lesson.draw_variance,
    sizes=sizes,
    measured=variances,
    formula=v / sizes,
    size=(8.4, 2.8),
    caption="Ten times the bags leave about a tenth of the variance.",
)

# %% [markdown]
"""
That is only the luck of the bags. The training rows were luck too, and the last exercise asks what
a vote can do about that.

## Small matrices

A bag has $2N_+$ rows. So UBKELM solves $M$ small systems in place of one large one, and the rarer
the minority, the more it saves. On `yeast4`, KELM's matrix has about 2.2 million entries. All of
UBKELM's together have about 0.3 million.

## Real data
"""

# %%
yeast = held_out_scores(
    "yeast4",
    {
        "WELM": WELM(random_state=0),
        "KELM": KELM(C=2**4, sigma=1),
        "WKELM": WKELM(C=2**4, sigma=1),
        "UBKELM, one bag": UBKELM(C=2**4, sigma=1, n_bags=1, random_state=0),
        "UBKELM, soft vote": UBKELM(C=2**4, sigma=1, random_state=0),
        "UBKELM, majority vote": UBKELM(C=2**4, sigma=1, voting="majority", random_state=0),
    },
)
yeast

# %% [markdown]
"""
Sampling and weighting are two roads to the same place: UBKELM is far ahead of KELM, and close to
WKELM.

## Exercises

**1.** Write Choudhary's number of bags, for any number of classes: the largest class's size over
the smallest's, rounded up.
"""


# %%
def number_of_bags(y):
    return ...


lesson.number_of_bags.check(number_of_bags)

# %% [markdown]
"""
**2.** Draw one bag, and return its row positions in any order. It holds all of the smallest class,
and as many different rows from each other class. `rng` is a NumPy random generator.
"""


# %%
def draw_bag(y, rng):
    return ...


lesson.draw_bag.check(draw_bag)

# %% [markdown]
"""
**3.** Write the majority vote. `outputs` has a row for each member, and a column for each point.
Return 1 or 0 for each point, and let the soft vote break a tie. If that is zero too, return 0.
"""


# %%
def majority_vote(outputs):
    return ...


lesson.majority_vote.check(majority_vote)

# %% [markdown]
r"""
**4. Run an experiment.** On fixed rows, ten bags left a tenth of one bag's variance. Now give each
fit new training rows as well as new bags: complete `variance`, and find the share that ten bags
leave. Can enough bags remove `"all"` of this variance, `"some"` of it, or `"none"`?
"""


# %%
def variance(n_bags):
    outputs = []
    for seed in range(20):
        rows = draw_problem(seed=seed)
        vote = UBKELM(C=2**4, sigma=0.5, n_bags=n_bags, random_state=seed).fit(rows.X, rows.y)
        outputs.append(vote.decision_function(problem.X_test[::10]))
    return ...


share_left = ...
conclusion = ...

lesson.share_left.check(share_left, conclusion)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- A bag holds all of the minority, and as many rows of the majority.
- Averaging $M$ members divides the variance from sampling by $M$. It keeps the errors they share.
- With a very narrow kernel, a soft vote brings the imbalance back, and a majority vote does not.
- Under-bagging does about as well as weighting, with far smaller matrices.

## Sources

- Raghuwanshi and Shukla, "Class Imbalance Learning Using UnderBagging Based Kernelized Extreme
  Learning Machine", *Neurocomputing*, 2019.
- Breiman, "Bagging Predictors", *Machine Learning*, 1996.
- Choudhary does not say how the bags are drawn, or how a tied vote ends. Those are our choices.

Next: [09 · Dropping a feature](09_feature_dropping.ipynb)
"""

# %% tags=["claims"]
claim(
    "Ten times the bags leave about a tenth of the variance",
    *(7 < variances[i] / variances[i + 2] < 14 for i in (0, 1)),
)
claim("Bags are drawn independently", abs(rho) < 0.02)
claim("set the formula beside the variance", np.allclose(variances, v / sizes, rtol=0.3))
claim("about 2.2 million entries", 1484**2 / 1e6)
claim("about 0.3 million", np.ceil(1433 / 51) * 102**2 / 1e6)
G = yeast["G-mean"]
claim(
    "UBKELM is far ahead of KELM, and close to WKELM",
    G["UBKELM, soft vote"] > G["KELM"] + 0.2,
    abs(G["UBKELM, soft vote"] - G["WKELM"]) < 0.04,
)
