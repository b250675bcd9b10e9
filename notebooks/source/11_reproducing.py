# %% [markdown]
"""
# 11 · Reproducing the papers: a claim can be checked

**The question.** Each paper reports that its new method beats the older ones. You have now built
them all. Do you get the same result?

In this lesson you run a paper's experiment on one dataset, read our stored run of the whole of it,
and learn two tests of whether a difference is more than chance. You judge each claim, and then see
how far the way of scoring can move a result.

Here is the headline. A **baseline** is an older method that a paper compares itself with.
"""

# %%
import numpy as np
import pandas as pd

import elmlab
from elmlab.teaching import Lab, LiveLab, Picture, controls
from support import lesson11 as lesson

li = elmlab.load_results("li", "table-2")
choudhary = elmlab.load_results("choudhary", "table-1")
papers = pd.concat([li.assign(paper="Li"), choudhary.assign(paper="Choudhary")])
papers["method of paper"] = papers["paper"] + ": " + papers["method"]
published = papers.dropna(subset="published")  # our own controls have no published score

Picture(
    lesson.draw_beside,
    rows=published.query("dataset == 'mean'"),
    names="method of paper",
    caption="The baselines come within 0.03 of their published means. Of the two proposed methods, ParameterFreeELM falls 0.08 short, and FS-UBKELM 0.06.",
)

# %% [markdown]
"""
SV and MV are UBKELM's soft vote and majority vote.

## The paper protocol

A **protocol** is the recipe that turns a method and a dataset into one score. Neither paper gives
its own in full, so this is our reading, which we call the **paper protocol**.

1. List the settings to try. The list is a **grid**, and each entry is a **point**.
2. Deal the rows into five folds. At each point, fit on four folds and score the fifth, in turn.
3. Repeat with new folds and new random draws. Each repeat is a **run**.
4. Average the scores at each point, and report the best point's average.

Li's grid has 11 values of $C$ and 20 of $L$. Here is one run of it, live, for WELM on the small
dataset `glass6`. `grid_scores` shares its work between the points, so the 1,100 fits take a moment.
"""

# %%
X, y = elmlab.load_dataset("glass6")
grid = {"C": 2.0 ** np.arange(-10, 11, 2), "n_hidden": range(10, 201, 10)}
scores = elmlab.grid_scores(elmlab.WELM(random_state=0), grid, X, y, cv=5)
live = scores.groupby("point")["gmean"].mean().max()

stored = li.set_index(["dataset", "method"]).loc["glass6", "WELM"]
print(f"this run:  {live:.2f}")
print(
    f"our stored runs: mean {stored.measured:.2f}, from {stored.lowest:.2f} to {stored.highest:.2f}"
)
print(f"published: {stored.published:.2f}")

# %% [markdown]
"""
A single run's best point is chosen for that run's own luck, so it tends to score above the mean of
many. We come back to that at the end.

The stored results come from doing this for every method and dataset, with 30 runs for Li and 10 for
Choudhary. To redo them, type `elmlab reproduce li` or `elmlab reproduce choudhary` in a terminal,
such as JupyterLab's. Each makes three runs, in minutes.

## Lab: dataset by dataset

**Predict.** Each green line spans our runs. Will the published scores fall inside those lines? On
which datasets will the lines be longest?
"""


# %%
def table_lab(figure, table, method):
    rows = table[(table["method of paper"] == method) & (table["dataset"] != "mean")]
    lesson.draw_beside(figure, rows, names="dataset")
    above, below = rows["published"] > rows["highest"], rows["published"] < rows["lowest"]
    return (
        f"The published score is above all our runs on {above.sum()} of the {len(rows)} datasets, "
        f"below them all on {below.sum()}, and among them on {sum(~above & ~below)}."
    )


Lab(
    table_lab,
    table=published,
    method=controls.menu("method", published["method of paper"].unique()),
    caption="Each dataset's published score, beside the range of our runs.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

It depends on the method. Add up the captions: for the baselines, the published score is above our best
run in 39% of the cases. For the two proposed methods, it is above in 96%.

In Choudhary's table, the lines tend to be longer where the minority is smaller. `ecoli-0-1-3-7_vs_2-6` has 7 minority rows, so a
test fold holds one or two, and a single miss can take that fold's G-mean to zero.

</details>
"""

# %% tags=["claims"]
from tools.claims import claim

cases = published.query("dataset != 'mean'")
proposed = cases["method"].isin(["ParameterFreeELM", "FS-UBKELM"])
above = cases["published"] > cases["highest"]
claim("above our best run in 39% of the cases", above[~proposed].mean())
claim("it is above in 96%", above[proposed].mean())
gaps = (
    published.query("dataset == 'mean'").set_index("method of paper").eval("published - measured")
)
new = ["Li: ParameterFreeELM", "Choudhary: FS-UBKELM"]
largest = gaps.drop(new).abs().max()
claim("The baselines come within 0.03 of their published means", largest, largest < 0.03)
claim("ParameterFreeELM falls 0.08 short, and FS-UBKELM 0.06", *gaps[new])
claim("Li's grid has 11 values of $C$ and 20 of $L$", *map(len, grid.values()))
claim("the 1,100 fits", len(scores))
claim("tends to score above the mean of many", live > stored.measured)
claim(
    "30 runs for Li and 10 for Choudhary",
    *(elmlab.load_results(name)["run"].nunique() for name in ("li", "choudhary")),
)
sizes = elmlab.list_datasets().set_index("name")["minority"]
claim("has 7 minority rows", sizes["ecoli-0-1-3-7_vs_2-6"])
spread = (
    cases[cases["paper"] == "Choudhary"]
    .eval("length = highest - lowest")
    .groupby("dataset")["length"]
    .mean()
)
claim(
    "In Choudhary's table, the lines tend to be longer where the minority is smaller",
    spread.corr(sizes, method="spearman") < -0.5,
)

# %% [markdown]
"""
## Lab: which setting matters

Li plots G-mean over the whole grid, and concludes that $L$ matters more than $C$, and that the best
$C$ is below one.

**Predict.** If that is so, will the bands of colour run across the picture, or up and down?
"""


# %%
def surface_lab(figure, surfaces, dataset, method):
    chosen = (surfaces["dataset"] == dataset) & (surfaces["method"] == method)
    return lesson.draw_surface(figure, surfaces[chosen])


surfaces = elmlab.load_results("li", "surfaces")
Lab(
    surface_lab,
    surfaces=surfaces,
    dataset=controls.menu("dataset", surfaces["dataset"].unique()),
    method=controls.menu("method", surfaces["method"].unique()),
    size=(8.4, 3.3),
    caption="Mean test G-mean at each point of Li's grid.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

If $L$ mattered more, the bands would run up and down. Mostly they run across: $C$ matters more in 57 of the
60 pictures. For the parameter-free ELM, the best $C$ is above one on 12 of the 12 datasets. Averaged over
those, moving $C$ over its range changes its G-mean by 0.76, and moving $L$ changes it by 0.26.

</details>
"""

# %% tags=["claims"]
ours = surfaces.query("method == 'ParameterFreeELM'")
along_C, along_L = (
    ours.groupby(["dataset", held])["gmean"].agg(np.ptp).mean() for held in ("n_hidden", "log2_C")
)
swings = pd.DataFrame(
    [lesson.swings(surface) for _, surface in surfaces.groupby(["dataset", "method"])]
)
claim("matters more in 57 of the 60 pictures", sum(swings[0] > swings[1]), len(swings))
claim("changes its G-mean by 0.76", along_C)
claim("changes it by 0.26", along_L, along_C > 2 * along_L)
best_C = ours.loc[ours.groupby("dataset")["gmean"].idxmax(), "log2_C"]
claim("above one on 12 of the 12 datasets", (best_C > 0).sum(), len(best_C))


# %% [markdown]
r"""
## Is a difference more than chance?

Take two methods' scores on $n$ datasets, and let $d$ hold the $n$ differences. Suppose that the
methods were really equally good. The **p-value** is the probability of then seeing a difference at
least as large as ours. By custom, a difference is called **significant** if $p < 0.05$.

The **paired t-test** compares the mean difference $\bar d$ with how much it would vary by chance:

$$t = \frac{\bar d}{s / \sqrt{n}},$$

where $s$ is the standard deviation of $d$, computed with $n - 1$. A $t$ far from zero gives a small
$p$. One odd dataset can sway a mean, so **Wilcoxon's signed-rank test** uses ranks. Rank the
differences by size, from 1 for the smallest. Add up the ranks of the wins, and those of the losses.
$W$ is the smaller sum, and a small $W$ gives a small $p$.

We start by checking Choudhary's arithmetic, from the paper's own table.
"""

# %%
from scipy import stats

printed = elmlab.load_published("choudhary-2022-table-1")
a, b = printed["FS-UBKELM"], printed["UBKELM-SV"]
d = (a - b).to_numpy()

t = d.mean() / (d.std(ddof=1) / np.sqrt(len(d)))
p = 2 * stats.t.sf(abs(t), len(d) - 1)  # the chance of a t this far from zero, either way
ranks = stats.rankdata(abs(d))
W = min(ranks[d > 0].sum(), ranks[d < 0].sum())

print(f"t = {t:.2f}, p = {p:.3f}, W = {W:.0f}")
print(
    "The same as the library's:",
    np.allclose([p, W], [elmlab.paired_t_test(a, b).p, elmlab.signed_rank_test(a, b).W]),
)

# %% [markdown]
"""
To three decimals, the paper's p-value is 0.005 too, and its $W$ is 3. So its tests follow from its table. Now put our
measured scores through the same tests. Each line compares one method with FS-UBKELM, and
`difference` is that method's lead, in hundredths of G-mean. The `drop-` methods are the
controls of lesson 09, and dropping by the other two measures.
"""

# %%
t_tests = elmlab.load_results("choudhary", "table-2").set_index(["method", "source"])
wilcoxon = elmlab.load_results("choudhary", "table-3").set_index(["method", "source"])
tests = t_tests[["difference"]].assign(
    **{"p by t-test": t_tests["p"], "p by Wilcoxon": wilcoxon["p"]}
)
tests.round(1).assign(**tests.filter(like="p by").map(lesson.as_p_value))

# %% [markdown]
"""
As published, FS-UBKELM leads all four baselines significantly. As measured, it leads none of them
significantly, and it cannot be told from dropping a feature at random.

## The claims, one by one

The next cell gathers the evidence on Li's claims.
"""

# %%
measured = li.query("dataset != 'mean'").pivot(index="dataset", columns="method", values="measured")
winners = measured[["ParameterFreeELM", "WELM", "CCRELM", "CSELM"]].idxmax(axis=1)
iterations = elmlab.load_results("li", "iterations")["n_iter"]

print(
    f"ParameterFreeELM is the best of the four on {sum(winners == 'ParameterFreeELM')} of 12 datasets."
)
print(f"{np.mean(iterations <= 20):.0%} of its fits stop within 20 iterations.")
measured.mean().sort_values(ascending=False).round(3).to_frame("mean G-mean")

# %% [markdown]
"""
| Claim | Verdict | Evidence |
|---|---|---|
| Li: the parameter-free ELM beats plain ELM | **holds** | 0.791 against 0.736 |
| Li: it has the best mean G-mean | **does not hold** | CS-ELM has 0.828, and WELM 0.824 |
| Li: it is the best on 9 of 12 datasets | **does not hold** | it is the best on none |
| Li: $L$ matters more than $C$ | **does not hold** | the second lab |
| Li: the best $C$ is below one | **does not hold** | the second lab |
| Li: it converges within 20 iterations | **holds**, mostly | 97% of the fits do, by our objective $F$ |
| Li: it is robust to outliers | **cannot be told** | these datasets do not say which rows are outliers. In lesson 06, `"l21"` resisted false rows, and the paper's algorithm did not |
| Choudhary: the tests follow from the table | **holds** | recomputed above |
| Choudhary: FS-UBKELM beats every baseline significantly | **does not hold** | it has 0.797, and UBKELM 0.806 |
| Choudhary: least F2 is the right feature to drop | **cannot be told** | a random drop has 0.806, and no test separates the two |

"Does not hold" means *in our run of the method as we read it*. We found no code by either paper's
authors. Both papers copy their baselines from earlier papers, and both leave out details that could
matter, such as the folds and the scaling. So could the protocol alone make a gap this large?
"""

# %% tags=["claims"]
row = (
    elmlab.load_published("choudhary-2022-tables-2-3")
    .set_index("against_FS-UBKELM")
    .loc["UBKELM-SV"]
)
claim("the paper's p-value is 0.005 too", row["t_p"], abs(p / row["t_p"] - 1) < 0.005)
claim("is 3. So its tests follow from its table", row["wilcoxon_W"], row["wilcoxon_W"] == W)
baselines = ["WELM", "BWELM", "UBKELM-SV", "UBKELM-MV"]
as_printed, as_run = (tests.xs(source, level="source") for source in ("published", "measured"))
lowest_p = as_run.filter(like="p by").min(axis=1)
claim(
    "FS-UBKELM leads all four baselines significantly",
    (as_printed.filter(like="p by") < 0.05).all(axis=None),
)
claim(
    "it leads none of them significantly",
    ((lowest_p > 0.05) | (as_run["difference"] > 0))[baselines].all(),
)
claim("cannot be told from dropping a feature at random", lowest_p["drop-random"] > 0.05)
mean = measured.mean()
claim("| 0.791 against 0.736 |", mean["ParameterFreeELM"], mean["ELM"])
claim("CS-ELM has 0.828, and WELM 0.824", mean["CSELM"], mean["WELM"])
li_printed = elmlab.load_published("li-2020-table-2")[
    ["ParameterFreeELM", "WELM", "CCRELM", "CSELM"]
]
claim(
    "it is the best on 9 of 12 datasets",
    sum(li_printed.idxmax(axis=1) == "ParameterFreeELM"),
    len(li_printed),
)
claim("it is the best on none", not any(winners == "ParameterFreeELM"))
claim("97% of the fits do", np.mean(iterations <= 20))
mean = choudhary.query("dataset == 'mean'").set_index("method")["measured"]
claim("it has 0.797, and UBKELM 0.806", mean["FS-UBKELM"], mean["UBKELM-SV"])
claim("a random drop has 0.806", mean["drop-random"])

# %% [markdown]
"""
## The protocol ladder

"We report the best result over the grid" can mean several things. Keep every test score, by run,
point and fold. Each step below then lets the test rows make more of the choices, with no new fit.
We call the list the **protocol ladder**, and each way of reporting a **rung**.

| Rung | Name | The test rows choose |
|---|---|---|
| 1 | nested | nothing. The training rows choose the point, as lesson 12 shows |
| 2 | one point | the point that is best on average. This is our paper protocol |
| 3 | a point for each run | each run's own best point |
| 4 | the best run | that, and which run to report |
| 5 | a point for each fold | each fold's own best point |
| 6 | each fold, best run | that, and which run to report |

In code, rungs 2 to 6 differ only in where the `max` stands. Here they are for three runs of WELM on `glass6`.
"""

# %%
from sklearn.model_selection import StratifiedKFold


def one_run(seed):
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    scores = elmlab.grid_scores(elmlab.WELM(random_state=seed), grid, X, y, cv=folds)
    return scores.pivot(index="point", columns="fold", values="gmean")


G = np.array([one_run(seed) for seed in range(3)])  # axis 0 is the run, 1 the point, 2 the fold
reports = {
    "one point": G.mean(axis=(0, 2)).max(),
    "a point for each run": G.mean(axis=2).max(axis=1).mean(),
    "the best run": G.mean(axis=2).max(),
    "a point for each fold": G.max(axis=1).mean(),
    "each fold, best run": G.max(axis=1).mean(axis=1).max(),
}
pd.Series(reports).round(2).to_frame("reported G-mean")

# %% [markdown]
"""
The models are the same in every line. None of them has become better at new rows.

## Lab: climb the ladder

We fixed those rungs, and then measured them for every method and dataset of both papers.
`elmlab reproduce ladder` does it again. The picture shows means over a paper's datasets. It has fewer runs than
the tables above, so rung 2 differs a little from them. You choose one rung for the proposed method and another for the baselines, as can happen when baselines
are copied from a paper with another protocol.

**Predict.** How high must the proposed method climb to reach its published score? Does it lead
when the baselines climb with it?
"""


# %%
def ladder_lab(ladder, paper, new_rung, old_rung):
    rows = ladder[ladder["paper"] == paper].dropna(subset="published")
    scores = rows.pivot_table("gmean", "rung", "method", sort=False)
    printed = rows.groupby("method", sort=False)["published"].first()
    return lesson.ladder_scene(scores, printed, lesson.PROPOSED[paper], new_rung, old_rung)


ladder = elmlab.load_results("ladder", "means")
climb = LiveLab(
    ladder_lab,
    ladder=ladder,
    paper=controls.menu("paper", [("Li", "li"), ("Choudhary", "choudhary")]),
    new_rung=controls.slider("proposed: rung", range(1, 7), start=2),
    old_rung=controls.slider("baselines: rung", range(1, 7), start=2),
    caption="Each method's score on each rung, and the leads that your choice would report.",
)
climb

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

To rung 5, or thereabouts. Below it, both fall short. There, FS-UBKELM is close to its published mean, and
the parameter-free ELM has made up most of its gap. But the baselines rise too: from rung 1 to rung 5, every
method gains more than its paper's published lead. On no shared rung does either proposed method have even
half of that lead.

Now put the proposed method on rung 5, and the baselines on rung 2. In both papers it leads them all.

</details>

Here is the whole ladder. It includes plain ELM, and WKELM, which may be what Choudhary calls WELM.
"""

# %%
by_rung = ladder.pivot_table("gmean", ["paper", "method"], "rung", sort=False)
by_rung["published"] = ladder.groupby(["paper", "method"])["published"].first()
by_rung.map("{:.3f}".format, na_action="ignore").fillna("")

# %% [markdown]
"""
This shows what a protocol *can* do. It is no evidence of what either paper's authors did. We do not
know their rung, and a detail of the method that we have misread could account for the gap just as
well. Even on rung 5, a single dataset's score is typically a few hundredths from the published one.
What the ladder does show is that scores from two protocols cannot be compared.
"""

# %% tags=["claims"]
from elmlab.experiments.ladder import FLATTERING_RUNGS

as_stored = {name: report(G.swapaxes(1, 2)) for name, report in FLATTERING_RUNGS.items()}
claim(
    "We fixed those rungs",
    list(reports) == list(as_stored),
    np.allclose(list(reports.values()), list(as_stored.values())),
)
for paper, new in lesson.PROPOSED.items():
    rows = ladder[ladder["paper"] == paper].dropna(subset="published")
    table = rows.pivot_table("gmean", "rung", "method", sort=False).set_axis(range(1, 7))
    in_print = rows.groupby("method")["published"].first()
    short, best_old = in_print[new] - table[new], table.drop(columns=new).max(axis=1)
    published_lead = in_print[new] - in_print.drop(new).max()
    claim("Below it, both fall short", all(short.loc[:4] > 0.01))
    if paper == "li":
        claim("has made up most of its gap", 0 < short[5] < short[2] / 2)
    else:
        claim("is close to its published mean", abs(short[5]) < 0.02)
    gains = table.loc[5] - table.loc[1]
    claim("every method gains more than its paper's published lead", all(gains > published_lead))
    claim("have even half of that lead", all(table[new] - best_old < published_lead / 2))
    claim("In both papers it leads them all", table[new][5] > best_old[2])
    distance = rows.set_index(["method", "rung"])["distance"][new, "a point for each fold"]
    claim("typically a few hundredths from the published one", 0.015 < distance < 0.05)
    stored_means = published.query("dataset == 'mean' and paper == @paper.capitalize()")
    drift = table.loc[2] - stored_means.set_index("method")["measured"]
    claim("differs a little from them", 0 < drift.abs().max() < 0.03)

# %% [markdown]
"""
## Exercises

**1.** Write the paper protocol's last step. `scores` has a row for each point of the grid, and a
column for each fold.
"""


# %%
def paper_score(scores):
    return ...


lesson.paper_score.check(paper_score)

# %% [markdown]
"""
**2.** Write the paired $t$ for the scores `a` and `b`. It is positive when `a` is ahead.
"""


# %%
def t_statistic(a, b):
    return ...


lesson.t_statistic.check(t_statistic)

# %% [markdown]
"""
**3.** Write Wilcoxon's $W$ with NumPy alone. Leave out any difference that is zero.
Differences of the same size share the mean of their ranks.
"""


# %%
def wilcoxon_W(a, b):
    return ...


lesson.wilcoxon_W.check(wilcoxon_W)

# %% [markdown]
r"""
**4.** With a pencil: one run of a grid of three points gives these test scores. What does rung 2 report,
and what does rung 5? Give the two as a list.

| | fold 1 | fold 2 | fold 3 |
|---|---|---|---|
| point A | $0.9$ | $0.5$ | $0.7$ |
| point B | $0.6$ | $0.9$ | $0.6$ |
| point C | $0.8$ | $0.7$ | $0.75$ |
"""

# %%
two_rungs = ...

lesson.two_rungs.check(two_rungs)

# %% [markdown]
"""
**5.** In the ladder lab, choose Choudhary. Make FS-UBKELM seem to lead every baseline by at least its
published lead over the best of them, with no method above rung 5. Then run this cell.
"""

# %%
lesson.false_lead.check(climb)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- Reproduce the baselines first. They show whether your protocol is near the paper's.
- Give the spread over runs, and test a difference before you believe it.
- The way a best score is picked can move it further than a new method does. Compare on one rung.
- A correct test of a table is only as good as the table.
- Report what you find, and never adjust a method or a seed to approach a published figure.

## Sources

- The published figures are Li's Table 2, and Choudhary's Tables 1 to 3.
- Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets", *Journal of Machine
  Learning Research*, 2006.

Next: [12 · A fair comparison](12_fair_comparison.ipynb)
"""
