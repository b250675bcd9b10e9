# %% [markdown]
"""
# 17 · A method of your own: from an idea to evidence

*This lesson is optional. It builds on lessons 03, 11 and 12.*

**The question.** You have an idea for a better method. How do you find out whether it is better?

In this lesson you turn an idea into an estimator, give it a control, and test it on twelve
datasets. We wrote the plan before we had seen any score, and we tell the story as it came out.

Here is the idea. WELM gives all the rows of a class the same cost. Yet a row deep inside its class
is easy, and the mistakes are made where the classes meet. Look at the five rows nearest to a row,
and call those of another class its **strangers**. *Should a row with strangers cost more?*
"""

# %%
import numpy as np
from scipy.spatial import KDTree

import elmlab
from elmlab import ELM, WELM
from elmlab.teaching import LiveLab, Picture, controls, draw_problem, draw_scene
from support import lesson17 as lesson


def strangers(X, y):
    _, nearest = KDTree(X).query(X, k=min(6, len(X)))  # each row itself, and five more
    return (y[nearest] != y[:, None]).sum(axis=1)


problem = draw_problem(seed=0)
X, y = problem.X, problem.y
shared = dict(C=2**8, n_hidden=50, weight_range=4, random_state=0)
welm = WELM(**shared).fit(X, y)

Picture(
    draw_scene,
    scene=lesson.border_scene(problem, welm, strangers(X, y)),
    size=(8.4, 4.4),
    caption="WELM is wrong far more often on the training rows that have a stranger.",
)

# %% [markdown]
r"""
## From the idea to an estimator

Every method in this course chooses features, row costs, and what to wrap around the solve. Change
one of those and nothing else, so that you know what any gain is due to. We change the costs. If row
$i$ has $s_i$ strangers, it costs

$$c_i = C\,\frac{(1 + s_i)^q}{\sum_j (1 + s_j)^q},$$

where the sum is over the rows of its own class. So each class still costs $C$ in all, as in WELM,
and only the shares within a class change. The power $q$ sets the strength. Our idea is $q = 1$: a
row among five strangers costs six times as much as a row among none.

`ELM.fit` takes a weight for each row, so a subclass has little left to do. It inherits its
arguments, `predict`, and all that scikit-learn's tools need.
"""


# %%
def border_weights(X, y, power=1):
    weights = (1.0 + strangers(X, y)) ** power
    for label in np.unique(y):
        weights[y == label] /= weights[y == label].sum()
    return weights


class BorderELM(ELM):
    def fit(self, X, y):
        weights = border_weights(np.asarray(X), np.asarray(y))
        return super().fit(X, y, sample_weight=weights)


# %% [markdown]
"""
The weights are found inside `fit`, from the rows that it is given. Found beforehand on the whole
dataset, they would let the test rows' labels leak in.

Test new code on a case whose answer you know. With $q = 0$, this must be WELM.
"""

# %%
flat = ELM(**shared).fit(X, y, sample_weight=border_weights(X, y, power=0))
print("With q = 0, the same as WELM:", np.allclose(flat.beta_, welm.beta_))

# %% [markdown]
"""
## Lab: watch it work

The area of a ring shows how many times its WELM cost a row now has. A negative power is the
opposite idea: distrust a row with strangers.

**Predict.** Will G-mean keep rising with the power? Click to put a minority row among the majority's
lowest rows. Which powers let that one row pull the boundary?
"""


# %%
def border_lab(problem, power):
    X, y = problem.X, problem.y
    settings = dict(C=2**8, n_hidden=50, weight_range=4, random_state=0)
    weights = border_weights(X, y, power)
    model = ELM(**settings).fit(X, y, sample_weight=weights)
    return lesson.weights_scene(problem, model, weights, WELM(**settings).fit(X, y))


LiveLab(
    border_lab,
    problem=controls.editable(problem),
    power=controls.slider("power q", [half / 2 for half in range(-6, 7)], start=1.0),
    caption="A positive power moves cost to the rows among strangers. A negative one moves it away.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

No. On the rows as given, $q = 1$ scores 0.88, and so does WELM. Either end of the slider does harm:
0.84 on the left, and 0.77 on the right, where a few rows carry much of their class's cost. A lone
row among the other class has five strangers, so a high power pulls the boundary hardest towards
the very rows that are most likely to be mislabelled.

</details>

That is not promising. But WELM is already close to the best possible here, so this problem leaves
little to gain. Real data may leave more.

## A control

Suppose that the method wins. Is that because it found the border, or would any uneven costs do?
Lesson 09's remedy was a **control**: a variant that keeps everything but the idea. Ours deals the
very same weights to the rows of each class at random.
"""

# %% tags=["claims"]
from elmlab.teaching import best_rule
from tools.claims import claim

is_wrong, has_stranger = welm.predict(X) != y, strangers(X, y) > 0
claim(
    "wrong far more often on the training rows that have a stranger",
    is_wrong[has_stranger].mean() > 5 * is_wrong[~has_stranger].mean(),
)
on_screen = {q: border_lab(problem, q).panels[0].scores.gmean for q in (-3, 0, 1, 3)}
claim("scores 0.88, and so does WELM", on_screen[1], f"{on_screen[0]:.2f}" == f"{on_screen[1]:.2f}")
claim("0.84 on the left, and 0.77 on the right", on_screen[-3], on_screen[3])
claim(
    "a few rows carry much of their class's cost",
    np.sort(border_weights(X, y, 3)[y == 0])[-10:].sum() > 0.4,
)
with_outlier = np.vstack([X, [0, -0.6]]), np.append(y, 1)
at_outlier = [
    ELM(**shared)
    .fit(*with_outlier, sample_weight=border_weights(*with_outlier, q))
    .decision_function([[0, -0.6]])[0]
    for q in (-3, 0, 1, 2, 3)
]
claim("a high power pulls the boundary hardest", all(np.diff(at_outlier) > 0), at_outlier[-1] > 0)
best_possible = problem.scores(best_rule).gmean
claim("WELM is already close to the best possible here", best_possible - on_screen[0] < 0.02)
own = BorderELM(**shared).fit(X, y)
claim("Our idea is", np.isclose(problem.scores(own).gmean, on_screen[1]))


# %%
class ShuffledELM(ELM):
    def fit(self, X, y):
        y, rng = np.asarray(y), np.random.default_rng(self.random_state)
        weights = border_weights(np.asarray(X), y)
        for label in np.unique(y):
            weights[y == label] = rng.permutation(weights[y == label])
        return super().fit(X, y, sample_weight=weights)


# %% [markdown]
"""
## Plan, and then run

Any choice that you make after seeing the scores is tuning on test rows. So write down first:

| | Our plan |
|---|---|
| The claim | `border` beats both `WELM`, the baseline, and `shuffled`, the control |
| A check of the study | it should show that plain `ELM` is behind. A study too weak for that shows nothing |
| The datasets | one from each of nine sources, and a second from `ecoli`, `glass` and `yeast` |
| The protocol | nested, with the same folds, the same 50 units and the same three values of $C$ for all |
| The test | Wilcoxon's, on each dataset's mean G-mean, allowing for the number of pairs |

A **study** runs several methods on several datasets. `elmlab.study` does it by lesson 12's nested
protocol, and returns every fold's score. A method is an estimator and its grid. This takes some
seconds.
"""

# %%
datasets = [
    *["abalone9-18", "balance", "ecoli1", "ecoli3", "glass0", "glass2", "haberman", "newthyroid"],
    *["page-blocks-1-3_vs_4", "vehicle1", "yeast-1_vs_7", "yeast-2_vs_8"],
]
grid = {"C": [2.0**6, 2.0**12, 2.0**18]}
methods = {
    "border": (BorderELM(n_hidden=50), grid),
    "shuffled": (ShuffledELM(n_hidden=50), grid),
    "WELM": (WELM(n_hidden=50), grid),
    "ELM": (ELM(n_hidden=50), grid),
}
scores = elmlab.study(datasets, methods, n_repeats=1, n_jobs=1, progress=False)

means = scores.pivot_table("gmean", "dataset", "method", sort=False)
means.round(2)

# %% [markdown]
"""
On `newthyroid`, `border` has 0.95 against WELM's 0.89. It is tempting to stop there. But on `glass0`
it has 0.72 against 0.76.

## What can be told apart

`rank_methods` gives each method's mean rank, and asks two questions.

*Do the methods differ at all?* If they did not, every order on a dataset would be as likely as any
other, and the mean ranks would lie close together. **Friedman's test** gives the p-value of their spread.

*Which pairs differ?* Four methods make six pairs, and so six chances of a false alarm. **Holm's
method** allows for that. Sort the six p-values. Multiply the smallest by 6, the next by 5, and so on.
Raise any result that is below an earlier one to that one's level, and cap them all at 1. The chance
of even one false alarm is then no more than that of a single test.

A **critical-difference diagram** shows both answers. A bar joins methods that cannot be told apart.
"""

# %%
ranking = elmlab.rank_methods(scores)
Picture(
    lambda figure, ranking: elmlab.plot_ranking(ranking, figure),
    ranking=ranking,
    size=(8.4, 2.6),
    caption="The new method comes first, but it cannot be told from WELM, or from its own control.",
)

# %%
elmlab.compare_pairs(scores).round(4)

# %% [markdown]
"""
Friedman's p-value is tiny, and `border` has the best mean rank. A careless report would put those
two facts in one sentence. The pairs show that the only difference found is the one that we knew:
plain ELM is behind the rest. So the study passes its check, and our claim fails.

"No difference" means that none was shown. To say how large a one could be hiding, give a **confidence
interval**: the range of true differences that the t-test would not reject.
"""

# %%
lead = elmlab.paired_t_test(means["border"], means["WELM"])
print(
    f"border − WELM: {lead.difference:.3f}, with an interval of {lead.low:.3f} to {lead.high:.3f}"
)

# %% [markdown]
"""
## Lab: choosing the datasets afterwards

Each bar is a method's lead over WELM on one dataset. The p-value is Wilcoxon's for that one pair,
on the datasets that you keep.

**Predict.** Keep only the datasets that suit `border` best. Can you make it significantly better than
WELM? And how many datasets does it take to show that plain ELM is worse?
"""


# %%
def choosing_lab(means, method, kept, best_first):
    leads = means[method] - means["WELM"]
    if best_first:
        leads = leads.sort_values(ascending=False)
    counts = range(2, len(leads) + 1)
    p = {n: elmlab.signed_rank_test(leads.iloc[:n], np.zeros(n)).p for n in counts}
    return lesson.choosing_scene(method, leads, p, kept)


picking_lab = LiveLab(
    choosing_lab,
    means=means,
    method=controls.menu("method", ["border", "shuffled", "ELM"]),
    kept=controls.slider("datasets kept", range(2, 13), start=12),
    best_first=controls.switch("its best datasets first"),
    caption="The lead over WELM on each dataset, and the p-value of those that are kept.",
)
picking_lab

# %% [markdown]
r"""
<details><summary><b>Answer</b> (predict and try first)</summary>

Yes. On its best 7 datasets, `border` wins every time, and p is 0.0156. On all 12, p is 0.9697. Every
score is honest, and yet the first result is worthless, because the scores chose the datasets.

It takes 6 datasets to show that ELM is worse, although it loses on every one. Between equal
methods, a clean sweep of $n$ datasets by one or the other has the chance $2 / 2^n$, and five are too few
to make that rare. With Holm's method it takes more still. `rank_methods` tells you when you have too few.

</details>

## The report

> We gave rows a higher cost for each near neighbour of another class. Under nested validation on 12
datasets, the mean G-mean was 0.794, against 0.794 for WELM and 0.791 for the same costs shuffled.
Neither difference was significant. A mean gain over WELM of more than 0.02 is unlikely on data like these.

That is a real result, and it took seconds. Give its limits too. We tried one power, one small grid
and one run. The tests take the datasets to be independent, but those from one source share rows.
For a paper, this prints the table:
"""

# %%
print(elmlab.ranking_to_latex(ranking))

# %% [markdown]
"""
You may now want to try another power, or more neighbours. Do: change `border_weights`, and run the
cells again. But these twelve datasets will then have guided your design, so give the final version
one test on others. `elmlab.list_datasets()` names more, and `study` takes your own as `{name: (X, y)}`.

For a larger study, add rivals by name, as in `methods["forest"] = "forest"`. Leave out `n_jobs` to use
every core. With `out="my-study"`, finished work is saved, and a study that was stopped resumes. Take
a new folder whenever you change `border_weights`.

## Exercises

**1.** Three pairs have the p-values $0.04$, $0.01$ and $0.03$. Correct them by Holm's method, with a
pencil. Give a list, in the same order.
"""

# %% tags=["claims"]
G = means.T
claim("has 0.95 against WELM's 0.89", *G["newthyroid"][["border", "WELM"]])
claim("it has 0.72 against 0.76", *G["glass0"][["border", "WELM"]])
sources = {name.split("-")[0].rstrip("0123456789") for name in datasets}
claim("one from each of nine sources", len(sources) == 9, len(datasets) == 12)
first = ranking.iloc[0]
claim(
    "comes first, but it cannot be told from WELM, or from its own control",
    first["method"] == "border",
    set(first["tied_with"]) == {"WELM", "shuffled"},
)
claim("Friedman's p-value is tiny", first["friedman_p"] < 0.001)
pairs = elmlab.compare_pairs(scores)
claim(
    "plain ELM is behind the rest",
    ((pairs["verdict"] == "different") == (pairs["b"] == "ELM")).all(),
)


def p_on_screen(method, best_first):
    line = choosing_lab(means, method, 12, best_first).panels[1]["p-value"]
    return dict(zip(line.x, line.y, strict=True))


picked, wins = p_on_screen("border", True), np.sort(G.loc["border"] - G.loc["WELM"])[::-1] > 0
claim(
    "On its best 7 datasets, `border` wins every time, and p is 0.0156", 7, all(wins[:7]), picked[7]
)
claim("On all 12, p is 0.9697", len(means), picked[12])
for best_first in False, True:
    claim(
        "It takes 6 datasets to show that ELM is worse, although it loses on every one",
        min(n for n, p in p_on_screen("ELM", best_first).items() if p < 0.05),
        all(means["ELM"] < means["WELM"]),
    )
claim(
    "on 12 datasets, the mean G-mean was 0.794, against 0.794 for WELM and 0.791 for",
    len(means),
    *means.mean()[["border", "WELM", "shuffled"]],
)
claim("more than 0.02 is unlikely", lead.high, lead.high < 0.02)

# %%
corrected = ...

lesson.corrected.check(corrected)

# %% [markdown]
"""
**2.** This function should do the same for any array of p-values. It is right when they come
already sorted, and often wrong otherwise. Find the bug, and mend it.
"""


# %%
def holm(p):
    order = np.argsort(p)
    scaled = p[order] * np.arange(len(p), 0, -1)
    rising = np.maximum.accumulate(scaled).clip(max=1)
    return rising[order]


lesson.holm.check(holm)

# %% [markdown]
"""
**3.** The control has no idea in it at all. In the second lab, make it significantly better than
WELM. Then run this cell.
"""

# %%
lesson.false_discovery.check(picking_lab)

# %% [markdown]
"""
**4.** How much of the lead on `newthyroid` could be luck? Run the study again on that one dataset,
with WELM alone, for each `random_state` from 0 to 4. Keep the other arguments, and list the five mean
G-means. Our study was the first of them. For WELM, was it `"lucky"`, `"typical"` or `"unlucky"`?
"""

# %%
reruns = ...
conclusion = ...  # "lucky", "typical" or "unlucky"

lesson.reruns.check(reruns, conclusion)

# %% [markdown]
"""
**5.** Write another idea's weights. A row's weight is $1 / (1 + r)$, where $r$ is its distance from the
mean of its own class. Then scale each class's weights to sum to 1. There may be three classes.
Put it in place of `border_weights` afterwards, but write down your prediction first.
"""


# %%
def centre_weights(X, y):
    return ...


lesson.centre_weights.check(centre_weights)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- Change one thing, and check that switching it off gives the old method back.
- A control keeps everything but the idea. Beat it, as well as the baseline.
- Fix the claim, the datasets and the test before you see a score, and report them all.
- Coming first is not the same as being better. Say what cannot be told apart, and give an interval.

## Sources

- Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets", *Journal of Machine
  Learning Research*, 2006.
- He, Bai, Garcia and Li, "ADASYN: Adaptive Synthetic Sampling Approach for Imbalanced Learning",
  *IJCNN*, 2008. It counts the same neighbours, to decide where to add rows.

That is the end of the course. Back to [the map](00_start_here.ipynb), or on to the
[playground](playground.ipynb).
"""
