# %% [markdown]
"""
# 10 · The rest of the family: the same three choices again

*This lesson is optional. Lesson 11 needs only the names in its table.*

**The question.** The two papers name still more methods. Must you learn each one afresh?

No. Every method in this course is one weighted ridge regression, and three choices tell them apart:
the **features**, the **cost** of a row, and what is *wrapped* around the solve.

| Method | Features | Cost of a row | Wrapper | Lesson |
|---|---|---|---|---|
| ELM | units | equal | | 02 |
| WELM, CS-ELM | units | by class size | | 03, 05 |
| CCR-ELM | units | chosen for each class | | 04 |
| parameter-free | units | lower for a high loss | an iteration | 06 |
| KELM | kernel | equal | | 07 |
| WKELM | kernel | by class size | | 07 |
| UBKELM, FS-UBKELM | kernel | equal | bags | 08, 09 |
| **CSKELM** | kernel | by class size, as in CS-ELM | | here |
| **CCRKELM** | kernel | chosen for each class | | here |
| **UBRKWELM** | similarity to a bag's rows | by class size | bags | here |
| **BWELM** | units | higher after a mistake | boosting | here |

Two of the new ones just combine choices that you know. The other two each add one idea.
"""

# %%
import numpy as np

from elmlab import BWELM, CCRKELM, CSKELM, ELM, KELM, UBKELM, UBRKWELM, WELM, WKELM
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
from support import lesson10 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y
T, sizes = np.where(y == 1, 1.0, -1.0), np.bincount(y)

# %% [markdown]
"""
## Old costs with a kernel

`KELM` takes a weight for each row, and multiplies it by $C$. So with $C = 1$, it can imitate any of
its relatives.
"""

# %%
C, sigma = 2**4, 0.5
relatives = {
    "WKELM": (WKELM(C=C, sigma=sigma), C / sizes),
    "CSKELM": (CSKELM(C=C, sigma=sigma), C * (1 - sizes / len(y))),
    "CCRKELM": (CCRKELM(class_C={0: 1, 1: 10}, sigma=sigma), np.array([1, 10])),
}
for name, (model, class_costs) in relatives.items():
    imitation = KELM(C=1, sigma=sigma).fit(X, y, sample_weight=class_costs[y])
    same = np.allclose(imitation.decision_function(X), model.fit(X, y).decision_function(X))
    print(f"{name} is KELM with other costs: {same}")

# %%
show_source(CSKELM, CCRKELM)

# %% [markdown]
"""
## A reduced kernel

UBKELM's members never see the rows outside their bag. In the **under-bagging reduced-kernel
weighted ELM**, or UBRKWELM, a bag has another job. Its rows become **centres**, and a row's
features are its similarities to those centres. So $H$ has all $N$ rows, and only a bag's worth of
columns. Each member then learns from every row, with WELM's costs, and its system is still small.
"""

# %%
from scipy.spatial.distance import cdist


def ridge(H, T, costs):  # from lesson 03
    roots = np.sqrt(costs)
    A, B = roots[:, None] * H, roots * T
    return np.linalg.solve(np.eye(H.shape[1]) + A.T @ A, A.T @ B)


reduced = UBRKWELM(C=C, sigma=sigma, random_state=0).fit(X, y)
layers = [np.exp(-cdist(X, X[bag], "sqeuclidean") / sigma**2) for bag in reduced.bags_]
by_hand = np.mean([H @ ridge(H, T, C / sizes[y]) for H in layers], axis=0)
print("The same as the library's:", np.allclose(by_hand, reduced.decision_function(X)))

# %%
show_source(UBRKWELM)

# %% [markdown]
r"""
## Boosting

Bags are fitted independently. In **boosting**, members are fitted in turn, and each attends to the
last one's mistakes. The **boosted weighted ELM**, or BWELM, gives row $i$ a share $D_i$ of the cost,
so that $c_i = C D_i$. At first, each class splits a half evenly among its rows. Then, in each round:

1. Fit an ELM, with new random units.
2. Its error $\varepsilon$ is the total share of the rows that it gets wrong. Its vote has the weight
   $v = \ln\big((1 - \varepsilon) / \varepsilon\big)$, which is larger for a better member.
3. Multiply the shares of the rows that it gets right by $e^{-v}$.
4. Rescale each class's shares to add up to a half again.

Boosting can end early. A member with $\varepsilon \ge 1/2$ is no better than a coin, and its vote
would count for nothing, or count against it. So it is thrown away, and the rounds stop. They also
stop after a member that makes no mistake.

To answer, each member says $+1$ or $-1$, and these are added up with the weights $v$.

This is lesson 06 turned upside down. There, a badly fitted row lost weight. Here it gains.
"""

# %%
boosted = BWELM(n_hidden=50, C=2**8, n_rounds=5, weight_range=4, random_state=0).fit(X, y)

D, shares, errors, votes = 1 / (2 * sizes[y]), [], [], []
for units in boosted.layers_:  # the random units of each member that was kept
    H = 1 / (1 + np.exp(-(X @ units[:, :2].T + units[:, 2])))
    wrong = np.sign(H @ ridge(H, T, 2**8 * D)) != T
    shares.append(D)
    errors.append(D[wrong].sum())
    votes.append(np.log((1 - errors[-1]) / errors[-1]))
    D = np.where(wrong, D, D * np.exp(-votes[-1]))
    D = D / (2 * np.bincount(y, weights=D)[y])

print("The same votes as the library's:", np.allclose(votes, boosted.alphas_))
print(f"Members kept: {len(votes)}, of at most {boosted.n_rounds}")
Picture(
    draw_scene,
    scene=lesson.rounds_scene(problem, shares, errors),
    size=(8.4, 3.4),
    caption="A marker's area is its row's share of the cost. Boosting piles the cost on the rows where the classes overlap.",
)

# %% [markdown]
"""
We asked for five rounds, and the picture has three. As the cost gathers on rows that no smooth
boundary can get right, the error climbs from 0.155 to 0.449. The fourth member's is 0.523, which is
worse than a coin's, so boosting stopped there.
"""

# %%
show_source(BWELM)

# %% [markdown]
r"""
## Lab: meet the family

BWELM has no $\sigma$, so that slider changes only KELM's panel when BWELM is chosen.

**Predict.** At the starting settings, how far apart will the five methods' scores be?
"""


# %%
def family(C, sigma, seed=0):
    return {
        "WKELM": WKELM(C=C, sigma=sigma),
        "CSKELM": CSKELM(C=C, sigma=sigma),
        "CCRKELM": CCRKELM(class_C={0: C / 10, 1: C}, sigma=sigma),
        "UBRKWELM": UBRKWELM(C=C, sigma=sigma, n_bags=10, random_state=seed),
        "BWELM": BWELM(C=C, n_hidden=50, weight_range=4, random_state=seed),
    }


def family_lab(problem, method, C, sigma):
    models = {method: family(C, sigma)[method], "KELM": KELM(C=C, sigma=sigma)}
    fits = {name: model.fit(problem.X, problem.y) for name, model in models.items()}
    return Scene(*(lesson.method_panel(problem, fit, name) for name, fit in fits.items()))


family_view = LiveLab(
    family_lab,
    problem=controls.editable(problem),
    method=controls.menu("method", family(1, 1), start="CSKELM"),
    C=controls.C_slider(4),
    sigma=controls.sigma_slider(),
    caption="The chosen method sets a row's cost by its class. Plain KELM gives every row the same cost.",
)
family_view

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

Not far. On the screen the five G-means run from 0.82 to 0.88, and KELM's is 0.66. Their means over
20 draws run from 0.83 to 0.87, against 0.63. What matters here is *that* the classes are balanced,
and much less *how*. That does not hold at every setting, as the first exercise shows.

</details>
"""

# %% tags=["claims"]
from elmlab.teaching import best_rule
from tools.claims import claim, over_draws


def gmeans(p, seed):
    models = [*family(16, 0.5, seed).values(), KELM(sigma=0.5)]
    return [p.scores(m.fit(p.X, p.y)).gmean for m in models]


by_draw = over_draws(gmeans)
*means, plain = by_draw.mean(axis=0)
claim("run from 0.83 to 0.87, against 0.63", min(means), max(means), plain)
scenes = [family_lab(problem, method, 16, 0.5) for method in family(1, 1)]
shown = [scene.panels[0].scores.gmean for scene in scenes]
claim(
    "run from 0.82 to 0.88, and KELM's is 0.66",
    min(shown),
    max(shown),
    scenes[0].panels[1].scores.gmean,
    np.allclose(shown, by_draw[0, :5]),
)
overlapping = abs(best_rule(X)) < 2
claim(
    "piles the cost on the rows where the classes overlap",
    shares[-1][overlapping].sum() > shares[0][overlapping].sum() + 0.1,
)
claim("the picture has three", len(shares) == 3)
claim("the error climbs from 0.155 to 0.449", errors[0], errors[-1])
# A round's units depend on the seed alone, and at this C boosting keeps the fourth.
units = BWELM(**boosted.get_params() | {"C": 2**12}).fit(X, y).layers_[3]
H = 1 / (1 + np.exp(-(X @ units[:, :2].T + units[:, 2])))
claim("The fourth member's is 0.523", D[np.sign(H @ ridge(H, T, 2**8 * D)) != T].sum())

# %% [markdown]
"""
## Real data, with and without a dropped feature

Choudhary suggests putting lesson 09's rule in front of other methods too. `DropFeature` is that
rule as a step of its own, and scikit-learn's `make_pipeline` chains steps into one model. Here the
rule sees all of the training rows at once, and not one bag.
"""

# %%
import pandas as pd
from sklearn.pipeline import make_pipeline

from elmlab import DropFeature

models = {
    "ELM": ELM(random_state=0),
    "WELM": WELM(random_state=0),
    "BWELM": BWELM(random_state=0),
    "WKELM": WKELM(),
    "CSKELM": CSKELM(),
    "CCRKELM": CCRKELM(class_C={"negative": 1, "positive": 28}),
    "UBKELM": UBKELM(random_state=0),
    "UBRKWELM": UBRKWELM(random_state=0),
}
dropping = {name: make_pipeline(DropFeature(), model) for name, model in models.items()}
yeast = pd.DataFrame(
    {
        "G-mean, all features": held_out_scores("yeast4", models)["G-mean"],
        "G-mean, one dropped": held_out_scores("yeast4", dropping)["G-mean"],
    }
)
yeast

# %% [markdown]
r"""
On `yeast4`, dropping changes no balanced method's score by more than 0.02.

## What they cost

When the scores are this close, choose by time. With units, forming $A^\top A$ takes about $N L^2$
steps. With a kernel, the solve takes about $N^3$. Under-bagging does $M$ solves of about $(2N_+)^3$.
The next cell times some fits on your computer, so your picture will differ a little from ours. On
these logarithmic axes, a power is a straight line, and a higher power is steeper.
"""

# %%
Picture(
    lesson.draw_times,
    size=(8.4, 3.3),
    caption="More rows slow a kernel far more than they slow a layer of units.",
)

# %% [markdown]
"""
## Exercises

**1. Reach a goal.** In the lab, choose CSKELM, and make its class costs useless: find settings at
which its test G-mean is within $0.02$ of plain KELM's. Then run this cell.
"""

# %%
lesson.make_costs_useless.check(family_view)

# %% [markdown]
"""
**2. By hand.** There are ten majority rows and two minority rows. Boosting's first member gets one
row of each class wrong. What is the weight of its vote, to two decimals?
"""

# %%
member_vote = ...

lesson.member_vote.check(member_vote)

# %% [markdown]
"""
**3. Find the bug.** This should give the shares for the next round, where `wrong` is True for the
rows that the member got wrong, and the labels are 0 and 1. Mend it.
"""


# %%
def next_shares(D, wrong, y, vote):
    class_totals = np.bincount(y, weights=D)
    D = np.where(wrong, D, D * np.exp(-vote))
    return D / (2 * class_totals[y])


lesson.next_shares.check(next_shares)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- To read a new method, ask for its features, its row costs and its wrapper.
- A reduced kernel keeps every row, and uses a few of them as centres.
- Boosting raises the cost of badly fitted rows. The parameter-free iteration lowers it.
- Balanced methods score much alike, and differ greatly in time.

## Sources

- Li, Kong, Lu, Wenyin and Yin, "Boosting Weighted ELM for Imbalanced Learning", *Neurocomputing*,
  2014. This is another Li. Choudhary calls the method BELM.
- Choudhary names or cites UBRKWELM, CSKELM and BWELM without defining them. The forms here are our
  readings.

Next: [11 · Reproducing the papers](11_reproducing.ipynb)
"""

# %% tags=["claims"]
claim("by more than 0.02", yeast.drop("ELM").diff(axis=1).abs().max().max())
