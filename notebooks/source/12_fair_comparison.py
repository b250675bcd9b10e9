# %% [markdown]
"""
# 12 · A fair comparison: tuning on test rows flatters

**The question.** The paper protocol tries hundreds of settings, and reports the best test score.
How much of that score is luck?

In this lesson you measure the luck, and build a protocol without it. Then the ELM family meets its
rivals from outside.

Start with a problem that has no answer. We take `glass2`, and shuffle its labels, so that the
features say nothing about them. No classifier can then expect to beat a tossed coin, whose two
recalls are one half.
"""

# %%
import numpy as np
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MinMaxScaler

import elmlab
from elmlab import ELM, WELM
from elmlab.teaching import LiveLab, Picture, controls, draw_problem
from support import lesson12 as lesson

X, labels = elmlab.load_dataset("glass2")
X, y = X.to_numpy(), np.where(labels == "positive", 1, 0)
grid = {"C": 2.0 ** np.arange(-2, 18, 2), "n_hidden": range(5, 55, 5)}  # 100 points


def score_grid(X, y, folds, seed):
    """Return test G-means, with a row for each point and a column for each fold."""
    model, scaler = WELM(random_state=seed), MinMaxScaler((-1, 1))
    scores = elmlab.grid_scores(model, grid, X, y, cv=folds, preprocessor=scaler)
    return scores["gmean"].to_numpy().reshape(scores["point"].nunique(), -1)


def shuffled(seed):
    return np.random.default_rng(seed).permutation(y)


luck = score_grid(X, shuffled(0), 5, seed=0).mean(axis=1)
Picture(
    lesson.draw_luck,
    gmeans=luck,
    size=(8.4, 2.8),
    caption="With nothing to learn, the points' scores still scatter. The paper protocol reports the luckiest.",
)

# %% [markdown]
"""
Two kinds of luck are in this picture. The points scatter, and the best of them has 0.66. But the
whole heap is shifted too: 80 of the 100 points lie above the coin. They are not separate tries.
They share one shuffle and one deal of the folds, so they are lucky or unlucky together. Over the ten
shuffles below, that count runs from 0 to 80, with a mean of 41.

## Nested validation

Lesson 02 gave the rule: rows that choose a setting cannot also test it. The **nested protocol**
keeps that rule without setting any rows aside for good.

1. Deal the rows into five **outer folds**, and lock one away.
2. Deal the rest into three **inner folds**, and cross-validate every point on those.
3. Refit the best point on all the unlocked rows. Score it, once, on the locked fold.
4. Do that for each outer fold, and average the five scores.

Anything else that learns from data, such as scaling, belongs inside too. When test rows influence
a model by any route, we say that they **leak**.
"""

# %%
Picture(
    lesson.draw_nesting,
    size=(8.4, 2.1),
    caption="The rows that give the score take no part in fitting or choosing.",
)

# %% [markdown]
"""
To compare protocols, we record every point's inner and outer scores, for ten runs with the true
labels and ten with shuffled ones. Each of those has a shuffle of its own.
"""


# %%
def one_run(y, seed):
    folds = list(StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y))
    outer = score_grid(X, y, folds, seed)
    inner = [score_grid(X[train], y[train], 3, seed).mean(axis=1) for train, _ in folds]
    return outer, np.column_stack(inner)


runs = {  # each is a pair, outer and inner, of arrays indexed by run, point and fold
    "true": np.stack([one_run(y, seed) for seed in range(10)], axis=1),
    "shuffled": np.stack([one_run(shuffled(seed), seed) for seed in range(10)], axis=1),
}

# %% [markdown]
"""
Now we can build the whole of lesson 11's ladder. The rungs share every fit, and differ only in which
scores choose. The lowest rung is the only one that looks at `inner`.
"""


# %%
def nested(outer, inner):
    chosen = inner.argmax(axis=1, keepdims=True)  # a point for each run and outer fold
    return np.take_along_axis(outer, chosen, axis=1).mean()


rungs = {
    "nested": nested,
    "one point": lambda outer, _: outer.mean(axis=(0, 2)).max(),
    "a point for each run": lambda outer, _: outer.mean(axis=2).max(axis=1).mean(),
    "the best run": lambda outer, _: outer.mean(axis=2).max(),
    "a point for each fold": lambda outer, _: outer.max(axis=1).mean(),
    "each fold, best run": lambda outer, _: outer.max(axis=1).mean(axis=1).max(),
}

# %% [markdown]
"""
## Lab: climb the ladder with nothing to learn

Someone who makes a single run of the paper protocol stands on rung 3, so the lab starts there. To
imitate a smaller grid, we take some of the points at random, and average over 20 such picks.

**Predict.** With shuffled labels, how high can the ladder take a score? What does a larger grid do
on rung 3, and on rung 1? Does it bring any real gain with the true labels?
"""


# %%
def reported(report, outer, inner, size):
    rng = np.random.default_rng(0)
    picks = [rng.permutation(outer.shape[1])[:size] for _ in range(20)]
    return np.mean([report(outer[:, pick], inner[:, pick]) for pick in picks])


sizes = [1, 2, 3, 5, 10, 20, 30, 50, 100]
results = {
    kind: {
        rung: {size: reported(report, *scores, size) for size in sizes}
        for rung, report in rungs.items()
    }
    for kind, scores in runs.items()
}


def protocol_lab(results, rung, grid_size):
    return lesson.protocol_scene(results, rung, grid_size)


LiveLab(
    protocol_lab,
    results=results,
    rung=controls.slider("rung", range(1, 7), start=3),
    grid_size=controls.slider("grid size", sizes, start=100),
    caption="What each rung reports, with the true labels and with shuffled ones.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

On rung 3, the score on shuffled labels climbs from 0.43 to 0.59 as the grid grows, which beats the coin
with nothing to learn. On the top rung it reaches 0.77. The nested score does not climb: it ends at 0.40.
It is below one half because a fold with no minority row found scores zero. With one point there is
nothing to choose, so only the two rungs that pick a run still flatter.

With the true labels, tuning does help: the nested score rises from 0.69 to 0.78. But rung 3
reports 0.83, which flatters by 0.05. That is more than either paper's lead over its best baseline.

This is a hard case, with only 17 minority rows. More rows leave less luck to find. So does averaging
the runs before choosing, which is rung 2.

</details>
"""

# %% tags=["claims"]
import pandas as pd

from elmlab.experiments.ladder import FLATTERING_RUNGS
from tools.claims import claim

outer = runs["true"][0]
for name, report in FLATTERING_RUNGS.items():
    claim(
        "The rungs share every fit",
        np.isclose(rungs[name](outer, None), report(outer.swapaxes(1, 2))),
    )
claim("the best of them has 0.66", luck.max())
claim("80 of the 100 points lie above the coin", np.sum(luck > 0.5), len(luck))
heaps = runs["shuffled"][0].mean(axis=2)
counts = np.sum(heaps > 0.5, axis=1)
claim("runs from 0 to 80, with a mean of 41", counts.min(), counts.max(), counts.mean())
real, fake = (pd.DataFrame(results[kind]) for kind in ("true", "shuffled"))
third = "a point for each run"
claim("climbs from 0.43 to 0.59", *fake[third][[1, 100]], fake[third].is_monotonic_increasing)
claim("On the top rung it reaches 0.77", fake["each fold, best run"][100])
claim("does not climb: it ends at 0.40", fake["nested"][100], np.ptp(fake["nested"]) < 0.04)
for table in real, fake:
    flatters = table.loc[1] > table["nested"][1] + 1e-9
    claim(
        "only the two rungs that pick a run still flatter",
        list(table.columns[flatters]) == ["the best run", "each fold, best run"],
    )
    claim("So does averaging the runs", all((table["one point"] < table[third]).iloc[1:]))
claim("rises from 0.69 to 0.78", *real["nested"][[1, 100]])
gap = real[third][100] - real["nested"][100]
claim("reports 0.83, which flatters by 0.05", real[third][100], gap)
li_means = elmlab.load_published("li-2020-table-2").mean(numeric_only=True)
choudhary_means = elmlab.load_published("choudhary-2022-table-1").mean(numeric_only=True) / 100
leads = [np.ptp(means.nlargest(2)) for means in (li_means, choudhary_means)]
claim("more than either paper's lead", gap > max(leads))
claim("only 17 minority rows", y.sum())

# %% [markdown]
"""
## Rivals

Both papers compare ELMs only with other ELMs. Someone with a problem to solve would also try these.

| Name | What it is |
|---|---|
| `threshold-ELM` | plain ELM with a tuned threshold, from lesson 03 |
| `SMOTE-ELM` | plain ELM after **SMOTE**, which adds minority rows at random places on the lines between minority neighbours |
| `logistic` | logistic regression: a straight boundary, with class weights |
| `SVC` | a support vector classifier: a Gaussian kernel and class weights, with another loss than the squared error |
| `forest` | a balanced random forest: under-bagging, whose members are decision trees, or chains of yes-or-no questions about single features |
| `boosting` | gradient boosting, with class weights: small trees in turn, each fitted to what the earlier ones left wrong |

`elmlab.compare` runs the nested protocol twice over, with the same outer folds for every method.
Here are six quick ones. Add `"forest"` or `"boosting"` to the list if you can wait a little.
"""

# %%
methods = ["ELM", "WELM", "UBKELM", "threshold-ELM", "SMOTE-ELM", "logistic"]
table, fold_scores = elmlab.compare(
    *elmlab.load_dataset("ecoli3"), methods=methods, return_folds=True, n_jobs=1, progress=False
)

Picture(
    lambda figure, table: elmlab.plot_comparison(table, figure),
    table=table,
    size=(8.4, 3.2),
    caption="On one small dataset, no method can be told from the best. The test is too weak here to separate even plain ELM.",
)

# %% [markdown]
r"""
Here G-mean is found for each fold and then averaged, so it is a little below what the mean recalls
would give.

## Why folds need a corrected test

"Cannot be told from the best" comes from a t-test on the differences $d_1, \dots, d_n$ between two
methods, one for each outer fold. Here $n = 10$, for two runs of $k = 5$ folds. Lesson 11's test would
treat them as ten separate datasets. But they are one dataset, dealt again and again, and they share
its luck. The **corrected t-test** allows for that:

$$t = \frac{\bar d}{s \sqrt{\dfrac{1}{n} + \dfrac{1}{k - 1}}}.$$

<details><summary><b>Derivation</b>: the extra term (take a pencil)</summary>

Write $\mathbb{E}$ for the average over all the datasets that might have been collected. Let $e_i$ be
how far $d_i$ strays from the true difference. Each has the variance $\mathbb{E}[e_i^2] = v$. Two of
them tend to stray together: $\mathbb{E}[e_i e_j] = \rho v$, where $\rho$ is their correlation.

**Step 1. How far the mean strays.** Square $\bar e = (e_1 + \dots + e_n)/n$, as for the vote in lesson
08. There are $n$ squares, and $n(n - 1)$ products of two different strays:

$$\mathbb{E}[\bar e^2] = \frac{n v + n(n - 1)\rho v}{n^2} = \frac{(1 - \rho)\,v}{n} + \rho v .$$

More folds shrink the first term. Nothing but more data shrinks the second.

**Step 2. What the spread can see.** The true difference cancels in $d_i - \bar d = e_i - \bar e$.
Multiply out, and use $\sum_i e_i = n \bar e$:

$$(n - 1)\,s^2 = \sum_i (e_i - \bar e)^2 = \sum_i e_i^2 - n \bar e^2 .$$

**Step 3. Average that,** with step 1. The right side becomes $n v - (1 - \rho) v - n \rho v$, which is
$(n - 1)(1 - \rho) v$. So

$$\mathbb{E}[s^2] = (1 - \rho)\,v .$$

The luck that all the folds share moves them together, and leaves no trace in their spread.

**Step 4. Put step 3 into step 1.** Replace $v$ by $\mathbb{E}[s^2] / (1 - \rho)$:

$$\mathbb{E}[\bar e^2] = \mathbb{E}[s^2] \left( \frac{1}{n} + \frac{\rho}{1 - \rho} \right).$$

With $\rho = 0$, this is lesson 11's $s^2 / n$.

**Step 5. A value for the correlation.** One dataset cannot reveal $\rho$, so we need a model. Let each
row bring its own independent luck, and let $e_i$ be the mean luck of $m$ test rows. Then $v$ is one
row's variance over $m$. If each test set is a random $1/k$ of the rows, two of them have $m/k$ rows in
common, on average. Only those count in $\mathbb{E}[e_i e_j]$, which makes it $v/k$. So

$$\rho = \frac{1}{k}, \qquad \frac{\rho}{1 - \rho} = \frac{1}{k - 1} .$$

Steps 1 to 4 are exact, and step 5 is a rule of thumb. The folds of one run have no test row in common,
but they share most of their training rows, which the model leaves out.

</details>

We can check this in the model's own world. Imagine 4,000 datasets on which two methods are truly
equal. A sound test raises a false alarm on about one in twenty.
"""

# %%
from scipy import stats


def imagined_folds(n, k=5, rows=500):
    """Return differences with a row for each imagined dataset, and a column for each of n folds."""
    rng = np.random.default_rng(0)
    row_luck = rng.normal(size=(4000, rows))
    tests = [rng.permutation(rows)[: rows // k] for _ in range(n)]
    return np.column_stack([row_luck[:, test].mean(axis=1) for test in tests])


n, k = 10, 5
d = imagined_folds(n, k)
mean, spread = d.mean(axis=1), d.var(axis=1, ddof=1)
print(f"The mean's variance is really {mean.var():.4f}.")

alarms = {}
for test, factor in {"plain": 1 / n, "corrected": 1 / n + 1 / (k - 1)}.items():
    p = 2 * stats.t.sf(abs(mean) / np.sqrt(factor * spread), n - 1)
    alarms[test] = np.mean(p < 0.05)
    print(
        f"The {test} test takes it to be {factor * spread.mean():.4f}: {alarms[test]:.0%} false alarms."
    )

# %% [markdown]
"""
The plain test raises one on 26% of them. The correction has a price: on one small dataset, it misses
real differences too, such as plain ELM's. Here are both tests on our ten folds of `ecoli3`.
"""

# %%
by_fold = fold_scores.pivot(index=["run", "fold"], columns="method", values="gmean")
best, worst = by_fold["SMOTE-ELM"], by_fold["ELM"]
plain_p = elmlab.paired_t_test(best, worst).p
corrected_p = elmlab.paired_t_test(best, worst, test_to_train=1 / (k - 1)).p
print(f"SMOTE-ELM against ELM: plain p = {plain_p:.3f}, corrected p = {corrected_p:.3f}")

# %% [markdown]
"""
## All the datasets

The cure is more datasets, so we have stored the same comparison on all 24 of the papers' datasets,
and on 12 further ones. `elmlab reproduce nested` and `elmlab reproduce further` remake them. On each
dataset the best method gets rank 1, the next rank 2, and so on. The **mean rank** over datasets is hard for
one odd dataset to sway.

Read AutoELM's line with care. It is lesson 13's method, and it was developed on the papers' datasets,
so they may flatter it. Only the further ones are a fair test of it.
"""

# %%
ranks, further = (elmlab.load_results(name, "ranks") for name in ("nested", "further"))
Picture(
    lesson.draw_ranks,
    ranks=ranks,
    further=further,
    size=(8.4, 5),
    caption="Most methods that deal with imbalance are bunched together, with most rivals among them. A lower rank is better.",
)

# %% [markdown]
r"""
On the papers' datasets, the large gap is between ignoring the imbalance and dealing with it: ELM averages 0.64,
and WELM 0.79. After that, little separates the methods. Logistic regression, with its straight boundary, has
0.79, and the forest, which is not tuned at all, has 0.80. Boosting trails with 0.76, and the parameter-free ELM with 0.73.
The order within the bunch changes on the further datasets. Lesson 17 tests which such ranks can be told apart.

## A score is not a probability

Lesson 03 said that ELM's output $f$ estimates $2P(\text{minority} \mid x) - 1$. So it is tempting
to read $(f + 1) / 2$ as a probability. We can check that on the arch: group the test rows by that
number, and see how many in each group are minority. Again, each majority test row counts ten times.
"""

# %%
problem = draw_problem(seed=0)
shared = dict(n_hidden=50, weight_range=4, random_state=0)
Picture(
    lesson.draw_calibration,
    problem=problem,
    models={
        "ELM": ELM(**shared).fit(problem.X, problem.y),
        "WELM": WELM(**shared).fit(problem.X, problem.y),
    },
    size=(8.4, 3),
    caption="WELM's outputs greatly overstate the chance of the minority.",
)

# %% [markdown]
"""
WELM was trained as if the classes were equally common, and answers for that imaginary world. The
group just past its threshold claims a chance of over one half, and in this picture 23% of it is minority.
Every method that weights or resamples has this bias. Use their outputs to rank rows, and do not quote
them as risks. Lesson 15 shows how to correct them.

## Exercises

**1.** Make one SMOTE row. `x` is one of the rows of `minority`. Find its nearest other row, and go
the fraction `u` of the way there. If several are equally near, any will do, and a second copy of `x`
counts as another row. The real SMOTE draws `u`, and one of several neighbours, at random.
"""


# %%
def smote_row(x, minority, u):
    return ...


lesson.smote_row.check(smote_row)

# %% [markdown]
"""
**2.** Write the corrected $t$. `d` holds the difference between two methods on each outer fold, so
$n$ is `len(d)`. `k` is the number of folds in one run.
"""


# %%
def corrected_t(d, k):
    return ...


lesson.corrected_t.check(corrected_t)

# %% [markdown]
"""
**3.** Write each method's mean rank. `scores` has a row for each dataset and a column for each
method. Methods that tie share the mean of their places: two in first place both get $1.5$.
"""


# %%
def mean_ranks(scores):
    return ...


lesson.mean_ranks.check(mean_ranks)

# %% [markdown]
"""
**4.** Can more runs cure the plain test? With `imagined_folds`, measure its share of false alarms
for 5, 20 and 100 folds, as a list. Keep `k` at 5. As the folds grow in number, the share `"falls"`,
`"stays"` or `"rises"`.
"""

# %%
false_alarms = ...
conclusion = ...  # "falls", "stays" or "rises"

lesson.false_alarms.check(false_alarms, conclusion)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- The best of many test scores is partly luck, and more so with a large grid and a small minority.
- Make every choice on inner folds. Shuffle the labels to test a protocol for leaks.
- Folds share their dataset's luck, so more of them cannot stand in for more data.
- Compare with simple rivals. Often they cannot be told from the best.
- A balanced classifier's output is not a probability.

## Sources

- Cawley and Talbot, "On Over-fitting in Model Selection and Subsequent Selection Bias in
  Performance Evaluation", *Journal of Machine Learning Research*, 2010.
- Nadeau and Bengio, "Inference for the Generalization Error", *Machine Learning*, 2003.
- Chawla, Bowyer, Hall and Kegelmeyer, "SMOTE: Synthetic Minority Over-sampling Technique",
  *Journal of Artificial Intelligence Research*, 2002.

Next: [13 · AutoELM](13_autoelm.ipynb), which is optional, as are all the lessons after it
"""

# %% tags=["claims"]
verdicts = table.set_index("method")["verdict"]
claim("no method can be told from the best", not (verdicts == "behind").any())
claim("a false alarm on about one in twenty", abs(alarms["corrected"] - 0.05) < 0.01)
claim("raises one on 26% of them", alarms["plain"])
claim("Imagine 4,000 datasets", len(d), abs(spread.mean() * (1 / n + 1 / 4) / mean.var() - 1) < 0.1)
claim(
    "it misses real differences too",
    plain_p < 0.05 < corrected_p,
    np.isclose(corrected_p, table.set_index("method")["p_value"]["ELM"]),
)
G = ranks.set_index("method")["gmean"]
claim("all 24 of the papers' datasets", elmlab.load_results("nested")["dataset"].nunique())
claim("ELM averages 0.64, and WELM 0.79", G["ELM"], G["WELM"])
claim("straight boundary, has 0.79", G["logistic"])
claim("not tuned at all, has 0.80", G["forest"])
claim(
    "Boosting trails with 0.76, and the parameter-free ELM with 0.73",
    G["boosting"],
    G["ParameterFreeELM"],
)
claim("on 12 further ones", elmlab.load_results("further")["dataset"].nunique())
bunch = G.drop(["ELM", "KELM", "ParameterFreeELM", "boosting"]).index
places = [table.set_index("method")["mean_rank"][bunch] for table in (ranks, further)]
claim("The order within the bunch changes", places[0].corr(places[1], method="spearman") < 0.7)
claim(
    "bunched together, with most rivals among them",
    np.ptp(G[bunch]) < 0.04,
)
shares = lesson.minority_shares(WELM(**shared).fit(problem.X, problem.y), problem)
claim("in this picture 23% of it is minority", shares[4.5 / 8])
