# %% [markdown]
"""
# 09 · Dropping a feature: measure overlap, and test a rule against chance

**The question.** A kernel counts every feature in its distances, useful or not. Can a simple
measure tell us which feature to leave out?

In this lesson you measure how much the classes overlap, build the method that Choudhary proposes,
and test its rule the way that any rule should be tested: against chance.

We give the arch a third feature, $x_3$, which is pure noise. It comes in two kinds. **Even noise**
is spread evenly between $-1$ and $1$. **Wild noise** is mostly small, with a few huge outliers: it
follows a Cauchy distribution. The labs also offer wild noise after scaling to $[-1, 1]$.
"""

# %%
from functools import lru_cache

import numpy as np

import elmlab
from elmlab import FSUBKELM, UBKELM
from elmlab.teaching import (
    LiveLab,
    Picture,
    controls,
    draw_problem,
    draw_scene,
    held_out_scores,
    show_source,
)
from support import lesson09 as lesson

arch = draw_problem(seed=0)
problems = {kind: lesson.with_third_feature(arch, kind) for kind in lesson.THIRD_FEATURES}


def ubkelm_gmean(problem):
    model = UBKELM(C=2**4, sigma=0.5, random_state=0).fit(problem.X, problem.y)
    return problem.scores(model).gmean


Picture(
    lesson.draw_scores,
    scores={
        "x₁ and x₂": ubkelm_gmean(arch),
        "with even noise": ubkelm_gmean(problems["even noise"]),
        "with wild noise": ubkelm_gmean(problems["wild noise"]),
    },
    size=(8.4, 1.9),
    caption="A feature of pure noise makes UBKELM worse.",
)

# %% [markdown]
r"""
## Three measures of overlap

Each measure looks at one feature at a time. Their names are F1, F2 and F3, and they have nothing to
do with the F-measure of lesson 01, which is often called F1 too.

A class's **range** runs from its lowest value to its highest. The **shared range** is the part that
lies in both classes' ranges, and the **whole range** covers all the rows.

| | In the library | Definition | Little overlap makes it |
|---|---|---|---|
| F1 | `fisher_ratio` | $(\mu_+ - \mu_-)^2 / (s_+^2 + s_-^2)$, for the classes' means $\mu$ and variances $s^2$ | large |
| F2 | `overlap_ratio` | the shared range's length, over the whole range's | small |
| F3 | `feature_efficiency` | the share of the rows that lie outside the shared range | large |

The lab shows the rows of one balanced bag, with the ends of each class's range. Use those to check
one F2 with a pencil. The rows are spread upwards only to keep them apart.

**Predict.** Noise says nothing about the class, so its classes should overlap completely. Will
$x_3$ then have the largest F2? Try several bags, and each kind of noise.
"""


# %%
def ranges_lab(problems, bags, third_feature, bag):
    problem, rows = problems[third_feature], bags[bag - 1]
    return lesson.ranges_scene(problem.X[rows], problem.y[rows])


LiveLab(
    ranges_lab,
    problems=problems,
    bags=UBKELM(random_state=0).fit(arch.X, arch.y).bags_,
    third_feature=controls.menu("third feature", lesson.THIRD_FEATURES),
    bag=controls.slider("bag", range(1, 11), start=2),
    caption="F2 is the grey length over the whole range.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

Not always. Take the wild noise of bag 2. The shared range runs from −2.52 to 1.83, and the whole
range from −13.19 to 5.62. So F2 is 4.35 / 18.81 = 0.23, the smallest of the three. F2 rests on four
extreme values, and one outlier is enough to make the whole range dwarf the shared one.

Over 20 draws of the data, even noise has the largest F2 in 94% of the bags. But wild noise has the
*smallest* F2 in 85% of them. Scaling does not change any of the measures.

F1 has a blind spot too. It is near zero for $x_1$, since both classes are centred on the same
value, and yet $x_1$ is needed to draw the arch.

</details>
"""

# %% tags=["claims"]
from tools.claims import claim, over_draws


def by_bag(p, seed):
    """F2 in each bag for each kind of noise, and F1. A bag depends on the labels alone."""
    bags, _ = lesson.ten_bags(tuple(p.y), seed)
    X = np.hstack([lesson.with_third_feature(p, kind, seed).X for kind in lesson.THIRD_FEATURES])
    return [
        [f(X[bag], p.y[bag]) for f in (elmlab.overlap_ratio, elmlab.fisher_ratio)] for bag in bags
    ]


by_F2, by_F1 = over_draws(by_bag).reshape(-1, 2, 9).swapaxes(0, 1)
wild, scaled, even = np.split(by_F2, 3, axis=1)
strip = ranges_lab(
    problems, UBKELM(random_state=0).fit(arch.X, arch.y).bags_, "wild noise", 2
).panels[2]
shared, ends = strip["shared range"].x[0], np.sort(strip["minority"].x)[[0, -1]]
claim("runs from −2.52 to 1.83, and the whole range from −13.19 to 5.62", *shared, *ends)
lengths = np.ptp(shared.round(2)), np.ptp(ends.round(2))
claim("4.35 / 18.81 = 0.23", *lengths, lengths[0] / lengths[1], "F2 = 0.23" in strip.title)
claim("the smallest of the three", wild[1].argmin() == 2)
claim("the largest F2 in 94% of the bags", np.mean(even.argmax(axis=1) == 2))
claim("F2 in 85% of them", np.mean(wild.argmin(axis=1) == 2))
claim("Scaling does not change any of the measures", np.allclose(wild, scaled))
claim("It is near zero for", by_F1[:, 0].mean() < 0.1)

# %% [markdown]
"""
## FS-UBKELM

Choudhary adds one step to UBKELM. Each bag drops its feature of **least** F2, and its member never
sees that feature, in training or afterwards. The FS stands for *feature selection*.

That direction may surprise you. The feature whose classes overlap least sounds like the one to
keep. We build it as the paper describes it, and then test it.
"""

# %%
Picture(
    lesson.draw_steps,
    size=(8.4, 1.9),
    caption="Each bag makes its own choice, so the members can drop different features.",
)

# %%
from scipy.spatial.distance import cdist


def F2_of_each_feature(rows, labels):
    a, b = rows[labels == 0], rows[labels == 1]
    shared = np.minimum(a.max(axis=0), b.max(axis=0)) - np.maximum(a.min(axis=0), b.min(axis=0))
    return shared.clip(min=0) / np.ptp(rows, axis=0)


def fit_member(X, y, bag, dropped, C, sigma):
    columns = tuple(column for column in range(3) if column != dropped)
    rows, T = X[bag][:, columns], np.where(y[bag] == 1, 1.0, -1.0)
    K = np.exp(-cdist(rows, rows, "sqeuclidean") / sigma**2)
    return lesson.Member(bag, columns, alpha=np.linalg.solve(np.eye(len(bag)) / C + K, T))


problem = problems["wild noise"]
X, y = problem.X, problem.y
model = FSUBKELM(C=2**4, sigma=0.5, random_state=0).fit(X, y)

members = []
for bag in model.bags_:
    least = F2_of_each_feature(X[bag], y[bag]).argmin()
    members.append(fit_member(X, y, bag, least, C=2**4, sigma=0.5))
by_hand = lesson.members_outputs(problem.X_test, X, members, 0.5).mean(axis=1)  # as in lesson 08
print("The same as the library's:", np.allclose(by_hand, model.decision_function(problem.X_test)))
Picture(
    draw_scene,
    scene=lesson.drops_scene(problem, model),
    size=(8.4, 2.6),
    caption="With wild noise, 8 of these 10 bags drop the noise, and the others drop x₁.",
)

# %%
show_source(FSUBKELM)

# %% [markdown]
"""
## Lab: the rule and its controls

Suppose that FS-UBKELM beats UBKELM. The credit might belong to the rule, or merely to giving the
members different features. A **control** is a variant that tells these apart. We use two: drop the
*most* overlapping feature, and drop one *at random*. All of them get the same bags.

A page has no room for $x_3$, so the boundaries are drawn where $x_3$ has its median value. The
scores use each test row's own $x_3$.

**Predict.** What does a member's boundary look like if its bag drops $x_1$? For each kind of third
feature, does Choudhary's rule help or harm?
"""


# %%
def fit_members(noisy, drop, C, sigma, seed=0):
    X, y = noisy.X, noisy.y
    bags, at_random = lesson.ten_bags(tuple(y), seed)
    F2 = np.array([F2_of_each_feature(X[bag], y[bag]) for bag in bags])
    dropped = {
        "none": [None] * len(bags),
        "least_overlap": F2.argmin(axis=1),
        "most_overlap": F2.argmax(axis=1),
        "random": at_random,
    }[drop]
    return [fit_member(X, y, bag, dropped[j], C, sigma) for j, bag in enumerate(bags)]


@lru_cache(maxsize=1)  # showing another bag needs no new fit
def with_and_without(problem, third_feature, drop, C, sigma):
    noisy = lesson.with_third_feature(problem, third_feature)
    return noisy, fit_members(noisy, drop, C, sigma), fit_members(noisy, "none", C, sigma)


def dropping_lab(problem, third_feature, drop, C, sigma, bag):
    noisy, members, undropped = with_and_without(problem, third_feature, drop, C, sigma)
    return lesson.bag_beside_vote(noisy, members, undropped, sigma, bag)


LiveLab(
    dropping_lab,
    problem=controls.editable(arch),
    third_feature=controls.menu("third feature", lesson.THIRD_FEATURES),
    drop=controls.menu("drop rule", lesson.RULES),
    C=controls.C_slider(4),
    sigma=controls.sigma_slider(),
    bag=controls.slider("show bag", range(1, 11), start=1),
    caption="Each bag drops one feature, and the members then vote.",
)

# %% [markdown]
r"""
<details><summary><b>Answer</b> (predict and try first)</summary>

A member without $x_1$ cannot tell left from right, so its boundary is made of level lines. Bag 1
is such a member at the start. It is outvoted: the vote scores 0.87, against 0.77 with no drop. With
even noise the same rule scores 0.74, against 0.81.

So it depends on the noise. Here is the mean G-mean over 20 draws, at the starting $C$ and $\sigma$.

| Third feature | No drop | Least overlap | Most overlap | At random |
|---|---|---|---|---|
| wild noise | 0.78 | 0.87 | 0.72 | 0.82 |
| wild noise, scaled | 0.86 | 0.87 | 0.80 | 0.85 |
| even noise | 0.82 | 0.71 | 0.86 | 0.82 |

With wild noise the rule works, and beats plain UBKELM in all 20 draws. It works as an outlier detector.
Scale the noise, and the gain is all but gone: the outliers squeeze all the other values of $x_3$ close
together, so that it does no harm. With even noise the rule drops a useful feature, and is the worst
of the four.

In this table, a random drop is never the best, and never a disaster.

</details>
"""


# %% tags=["claims"]
def by_rule(kind):
    def measure(p, seed):
        p = lesson.with_third_feature(p, kind, seed)
        fits = [m for rule in ["none", *lesson.RULES] for m in fit_members(p, rule, 16, 0.5, seed)]
        votes = lesson.members_outputs(p.X_test, p.X, fits, 0.5).reshape(-1, 4, 10).mean(axis=2)
        return [p.scores_of(vote).gmean for vote in votes.T]

    return over_draws(measure)


def on_screen(kind):
    scene = dropping_lab(arch, kind, "least_overlap", 2**4, 0.5, 1)
    return scene, scene.panels[1].scores.gmean, ubkelm_gmean(problems[kind])


scene, *gmeans = on_screen("wild noise")
claim("the vote scores 0.87, against 0.77 with no drop", *gmeans, "0.77 with" in scene.caption)
claim("the same rule scores 0.74, against 0.81", *on_screen("even noise")[1:])
claim("Bag 1 is such a member", 1, model.dropped_[0] == 0)
claim("made of level lines", np.ptp(scene.panels[0].marks[0].values, axis=1).max() < 1e-9)
claim(
    "8 of these 10 bags drop the noise, and the others drop x₁",
    model.dropped_.count(2),
    len(model.bags_),
    1 not in model.dropped_,
)
for rule in lesson.RULES:
    fitted = FSUBKELM(drop=rule, sigma=0.5, random_state=0).fit(X, y)
    ours = lesson.members_outputs(X, X, fit_members(problem, rule, 16, 0.5), 0.5).mean(axis=1)
    claim("All of them get the same bags", np.allclose(ours, fitted.decision_function(X)))
table = {kind: by_rule(kind) for kind in lesson.THIRD_FEATURES}
wild, scaled, even = (scores.mean(axis=0) for scores in table.values())
claim("| wild noise | 0.78 | 0.87 | 0.72 | 0.82 |", *wild)
claim("| wild noise, scaled | 0.86 | 0.87 | 0.80 | 0.85 |", *scaled)
claim("| even noise | 0.82 | 0.71 | 0.86 | 0.82 |", *even)
claim(
    "beats plain UBKELM in all 20 draws",
    np.sum(table["wild noise"][:, 1] > table["wild noise"][:, 0]),
)
claim("the gain is all but gone", scaled[1] < scaled[0] + 0.01)
claim("is the worst of the four", even.argmin() == 1)
claim(
    "never the best, and never a disaster",
    *(row[0] - 0.02 < row[3] < row.max() for row in (wild, scaled, even)),
)
claim(
    "A feature of pure noise makes UBKELM worse",
    max(gmeans[1], ubkelm_gmean(problems["even noise"])) < ubkelm_gmean(arch) - 0.05,
)

# %% [markdown]
"""
## Real data

First, the three measures on `yeast4`'s eight features.
"""

# %%
import pandas as pd

features, labels = elmlab.load_dataset("yeast4")
measures = {"F1": elmlab.fisher_ratio, "F2": elmlab.overlap_ratio, "F3": elmlab.feature_efficiency}
overlaps = pd.DataFrame(
    {name: f(features, labels) for name, f in measures.items()}, features.columns
)
overlaps.T.round(2)

# %% [markdown]
"""
`Mcg` has the largest F1, and is a useful feature. `Pox` has an F2 of zero, and yet an F1 of almost
nothing. `Pox` itself is zero for the whole minority, and for nearly all of the majority too. A feature can
have no overlap by F2, and still be of no use.
"""

# %%
shared = dict(C=2**4, sigma=1, random_state=0)
yeast = held_out_scores(
    "yeast4",
    {"no drop": UBKELM(**shared), **{rule: FSUBKELM(drop=rule, **shared) for rule in lesson.RULES}},
)
yeast

# %% [markdown]
"""
The four are within 0.01 of one another. One dataset at one setting cannot settle the
matter. Lesson 11 uses all of Choudhary's datasets, and the paper's whole search.

## Exercises

In the first two, `a` and `b` hold one feature's values in the two classes.

**1.** Write F2. Ranges that do not meet share nothing. A constant feature overlaps completely.
"""


# %%
def F2(a, b):
    return ...


lesson.F2.check(F2)

# %% [markdown]
"""
**2.** Write F3. The ends of the shared range count as inside it.
"""


# %%
def F3(a, b):
    return ...


lesson.F3.check(F3)

# %% [markdown]
"""
**3. By hand.** A feature has the values 1 and 3 in the minority, and 4, 6, 8 and 10 in the majority.
Work out its F1, to two decimals. A variance here divides by the number of values.
"""

# %%
F1 = ...

lesson.F1.check(F1)

# %% [markdown]
"""
**4. Run an experiment.** Fit `FSUBKELM(random_state=0)` to the rows with even noise, and count the
bags whose `dropped_` is the noise, column 2. Then spoil one value in a copy of the rows: set the
noise to 50 in the last row, which is a minority row. Fit and count again. Does the rule answer to
a feature's `"usefulness"`, to its `"range"`, or to `"chance"`?
"""

# %%
even = lesson.with_third_feature(arch, "even noise")  # its rows are even.X, and its labels even.y

noise_dropped = [..., ...]  # before, and after
conclusion = ...

lesson.noise_dropped.check(noise_dropped, conclusion)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- F1 compares means, F2 compares ranges, and F3 counts the rows outside the shared range.
- FS-UBKELM drops each bag's feature of least F2. That may be a feature with outliers, or the best
  one that you have.
- To credit a rule, compare it with the same step taken at random.

## Sources

- Ho and Basu, "Complexity Measures of Supervised Classification Problems", *IEEE Transactions on
  Pattern Analysis and Machine Intelligence*, 2002, define the three measures.
- Choudhary does not say what to do with a constant feature or a tie. We give a constant feature an
  F2 of one, and drop the first of tied features.

Next: [10 · The rest of the family](10_the_family.ipynb), which is optional, or
[11 · Reproducing the papers](11_reproducing.ipynb)
"""

# %% tags=["claims"]
claim("`Mcg` has the largest F1", overlaps["F1"].idxmax() == "Mcg")
claim(
    "`Pox` has an F2 of zero, and yet an F1 of almost nothing",
    overlaps.loc["Pox", "F2"] == 0,
    overlaps.loc["Pox", "F1"] < 0.02,
)
claim(
    "`Pox` itself is zero for the whole minority, and for nearly all of the majority too",
    (features["Pox"][labels == "positive"] == 0).all(),
    (features["Pox"] == 0).mean() > 0.95,
)
claim("within 0.01 of one another", np.ptp(yeast["G-mean"]))
