# %% [markdown]
"""
# 13 · AutoELM: nothing to tune

*This lesson is optional.*

**The question.** Every model so far has had at least two settings, even the "parameter-free" one.
Set them badly and the model fails. Tune them fairly and you pay for inner folds. Can a model find
its own settings, for about the price of a few fits?

AutoELM is this project's answer. It is in neither paper, and is put together from well-known parts.
"""

# %%
import numpy as np
from sklearn.linear_model import LogisticRegression

import elmlab
from elmlab import WKELM, AutoELM, make_preprocessor
from elmlab.teaching import (
    Lab,
    LiveLab,
    Picture,
    Scene,
    boundary_panel,
    controls,
    draw_problem,
    draw_scene,
    show_source,
)
from support import lesson13 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y

auto = boundary_panel(problem, AutoELM(random_state=0).fit(X, y), "AutoELM")
narrow = boundary_panel(problem, WKELM(C=2**4, sigma=2**-5).fit(X, y), "narrow σ")
wide = boundary_panel(problem, WKELM(C=2**4, sigma=2**3).fit(X, y), "wide σ")
Picture(
    draw_scene,
    scene=Scene(auto, [narrow, wide]),
    size=(8.4, 5.4),
    caption="WKELM is only as good as its settings: it scores 0.70 with σ too narrow, and 0.67 with "
    "σ too wide. AutoELM was given no settings, and scores 0.88.",
)

# %% tags=["claims"]
from tools.claims import claim, mean_gmean

claim(
    "0.70 with σ too narrow, and 0.67 with σ too wide. AutoELM was given no settings, and scores 0.88",
    *(panel.scores.gmean for panel in (narrow, wide, auto)),
)
badly_set = [mean_gmean(WKELM, C=2**4, sigma=sigma) for sigma in (2**-5, 2**3)]
claim("only as good as its settings", mean_gmean(AutoELM) > max(badly_set) + 0.05)

# %% [markdown]
r"""
## Leave one out, without refitting

With few minority rows, we would like to train on as many as we can. The extreme is **leave-one-out**
validation: $N$ folds of one row each. That sounds like $N$ fits, but ridge regression needs only one.

Take lesson 03's solution, with $A = SH$. The outputs $f = H\beta$ are linear in the targets, so each
row's output is a weighted sum of all the targets. The weight on its *own* target is the row's
**leverage**:

$$p_i = \left[ A\,(I + A^\top A)^{-1} A^\top \right]_{ii}, \qquad 0 \le p_i < 1.$$

Write $f_{-i}$ for the output at row $i$ of a model that never saw that row. Now put the row back,
but with $f_{-i}$ for its target. The model already fits that target perfectly, so it does not
move. We have changed one target from $t_i$ to $f_{-i}$, and the output went from $f_i$ to $f_{-i}$:

$$f_{-i} = f_i + p_i\,(f_{-i} - t_i), \qquad\text{so}\qquad f_{-i} = \frac{f_i - p_i\,t_i}{1 - p_i}.$$

Nothing here is approximate. Let us check it against the slow way, on a weighted ELM.
"""

# %%
H = elmlab.ELM(n_hidden=50, weight_range=4, random_state=0).fit(X, y).hidden(X)
T = np.where(y == 1, 1.0, -1.0)
roots = np.sqrt(2**8 / np.bincount(y)[y])  # the square roots of WELM's costs
A, ST = roots[:, None] * H, roots * T


def solve(A, right_side):
    return np.linalg.solve(np.eye(A.shape[1]) + A.T @ A, A.T @ right_side)


# One fit.
outputs = H @ solve(A, ST)
p = np.diag(A @ solve(A, np.eye(len(A))))
quick = (outputs - p * T) / (1 - p)

# A fit without each row in turn.
slow = [H[i] @ solve(np.delete(A, i, axis=0), np.delete(ST, i)) for i in range(len(A))]

print(f"One fit gives the same outputs as {len(A)} fits: {np.allclose(quick, slow)}")
print(f"Mean leverage: minority {p[y == 1].mean():.2f}, majority {p[y == 0].mean():.2f}")

# %% [markdown]
r"""
Minority rows have far more leverage. They are few and costly, so the model leans towards each one.
That is why training scores flatter the minority most.

## The recipe

Leave-one-out is now so cheap that we can try many models. For two classes, `AutoELM().fit`
takes five steps.

1. **Standardise** each feature, to mean zero and standard deviation one.
2. **Draw 200 centres** from the rows, taking the classes in turn. A row's features are its kernel
   similarities to the centres, mixed so that they imitate lesson 07's full kernel. These **Nyström
   features** avoid the $N \times N$ matrix, so the time grows only in step with the rows.
3. **Fit 88 candidates**, with WELM's costs: two kernels, four widths, and eleven values of $C$. One
   kernel is the Gaussian. The other is the **Laplacian**, which adds up the features' absolute
   differences and does not square them, so that one wild feature counts for less.
4. **Average the ten** with the lowest leave-one-out loss. The single best is partly lucky, as in
   lesson 12, and an average is steadier, as in lesson 08.
5. **Set the threshold** where the average's leave-one-out G-mean, slightly smoothed, is highest.

The loss in step 4 is not G-mean, which jumps whenever one minority row changes sides. It is the
**squared hinge**, $\max(0,\, 1 - t f)^2$, averaged within each class and then over the classes. It
is the squared error, except that an output beyond its target costs nothing.

## Lab: watch it choose

On the left is each candidate's loss, where paler is better. A width is a multiple of the mean distance between centres.

**Predict.** Will the ten chosen candidates sit in the same place for every dataset?
"""


# %%
def choices_lab(dataset):
    features, labels = elmlab.load_dataset(dataset)
    rows, codes = make_preprocessor().fit_transform(features), (labels == "positive").to_numpy(int)
    return lesson.choices_scene(AutoELM(random_state=0).fit(rows, codes), codes)


datasets = ["glass1", "haberman", "ecoli3", "new-thyroid1", "glass2"]
LiveLab(
    choices_lab,
    dataset=controls.menu("dataset", datasets),
    caption="The ten sit where the loss is lowest, and that place moves from one dataset to the next.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

No. `haberman`'s classes overlap heavily, and it gets a small C. `new-thyroid1`'s are nearly
separate, and it gets a far larger one. No candidate is chosen for all five datasets, so no fixed
default would do.

Within each kernel, look at the widest. It is the smoothest, so it tends to need a larger C to bend
as much. On these five datasets, its best C is never below a narrower one's.

</details>
"""


# %% tags=["claims"]
def fitted(dataset, seed):
    features, labels = elmlab.load_dataset(dataset)
    return AutoELM(random_state=seed).fit(make_preprocessor().fit_transform(features), labels)


def typical_C(model):
    return np.median(model.Cs_[np.nonzero(model.chosen_)[2]])


for seed in 2, 1, 0:  # the lab's own seed is the last
    models = {name: fitted(name, seed) for name in datasets}
    claim(
        "it gets a far larger one",
        typical_C(models["new-thyroid1"]) >= 16 * typical_C(models["haberman"]),
    )
    claim(
        "No candidate is chosen for all five",
        not np.all([m.chosen_ for m in models.values()], axis=0).any(),
    )
    best_C = np.array([m.losses_.argmin(axis=2) for m in models.values()])
    usual = best_C.mean(axis=0)
    claim("tends to need a larger C", (usual[:, -1] > usual[:, :-1].max(axis=1)).all())
claim("never below a narrower one's", (best_C[..., -1] == best_C.max(axis=2)).all())
claim("Draw 200 centres", len(models["ecoli3"].centre_rows_))
claim("Fit 88 candidates", models["ecoli3"].losses_.size)
claim("Average the ten", models["ecoli3"].chosen_.sum() == 10)
claim("Nothing here is approximate", np.allclose(quick, slow))
claim("Minority rows have far more leverage", p[y == 1].mean() > 3 * p[y == 0].mean())

# %% [markdown]
r"""
## More than two classes

With $m$ classes there are $m$ outputs. Each is fitted to $+1$ on its own class and $-1$ on all the
others, and so far the largest has given the answer. That rule has a weakness, which is easiest to
see when the features are only $x_1$, $x_2$ and a constant, so that each output is a plane.

The lab tries another rule beside it. A **combiner** is a logistic regression, with balanced
weights, that reads all $m$ outputs and picks the class. It learns from the leave-one-out outputs,
because those are what a new row's will look like.

## Lab: the class in the middle

**Predict.** Three classes lie in a row, well apart, and the costs are balanced. How much of the
middle class will the largest output find? What if you lift that class out of the row?
"""


# %%
def masking_lab(lift, rule):
    X, y = lesson.three_classes(lift, sizes=(100, 30, 100), seed=0)
    T = 2 * np.eye(3)[y] - 1
    roots = np.sqrt(2**8 / np.bincount(y)[y])[:, None]
    A = roots * np.c_[X, np.ones(len(X))]
    solver = np.linalg.solve(np.eye(3) + A.T @ A, A.T)
    beta, p = solver @ (roots * T), np.diag(A @ solver)[:, None]

    def outputs(points):
        return np.c_[points, np.ones(len(points))] @ beta

    left_out = (outputs(X) - p * T) / (1 - p)
    combiner = LogisticRegression(class_weight="balanced").fit(left_out, y)
    rules = {
        "largest output": lambda points: outputs(points).argmax(axis=1),
        "combiner": lambda points: combiner.predict(outputs(points)),
    }
    return lesson.masking_scene(X, y, lift, outputs, rules, rule)


middle_lab = LiveLab(
    masking_lab,
    lift=controls.slider("lift", [step / 20 for step in range(13)], 0.0),
    rule=controls.menu("shade by", ["largest output", "combiner"]),
    caption="The largest output misses most of the middle class until it is lifted out of the row. "
    "The combiner finds nearly all of it at every lift.",
)
middle_lab

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

With no lift, it finds only 0.08 of that class. The class's output would have to be high in the
middle and low on both sides, and a plane cannot be. So it lies flat, and the other two cross just
where it should win. This is **masking**, and balanced costs do not cure it.

Yet the outputs know where the class is: it is where the other two are about equal. The combiner
learns that, and finds 0.99 of it. Lift the class by 0.3, and a plane can tilt towards it, so the
largest output finds 0.93.

</details>

A kernel's outputs can bend, so it suffers less. But a thin class between two others still needs
a sharp ridge, which a smooth model does not give. In `balance`, a pair of scales tips left, tips
right or, rarely, stays level. The level class is just such a sliver.

So with more than two classes, AutoELM changes three steps of its recipe.

- In step 1, it divides each feature by its spread *within* the classes. A feature that parts many
  classes has a wide overall spread. Dividing by that would shrink its gaps below the noise in the
  other features.
- In step 2, it draws 400 centres, since more classes must share them.
- In step 5, a combiner takes the threshold's place.

Here is all of it, as the library has it. Start from `fit`.
"""

# %%
show_source(AutoELM)


# %% tags=["claims"]
def middle_recalls(lift):
    return masking_lab(lift, "combiner").panels[2].marks[0].y[:, 1]


by_lift = np.array([middle_recalls(lift) for lift in middle_lab.controls["lift"].options])
claim("it finds only 0.08 of that class", by_lift[0, 0])
claim("and finds 0.99 of it", by_lift[0, 1])
claim("Lift the class by 0.3", middle_lab.controls["lift"].options[6])
claim("largest output finds 0.93", by_lift[6, 0])
claim(
    "misses most of the middle class until it is lifted", by_lift[0, 0] < 0.5 < by_lift[2:, 0].min()
)
claim("nearly all of it at every lift", by_lift[:, 1].min() > 0.97)
features, labels = elmlab.load_dataset("balance")
model = AutoELM(random_state=0).fit(features, labels)
level = model.loo_outputs_[labels == "B"]
claim("it draws 400 centres", len(model.centre_rows_))
claim(
    "The level class is just such a sliver",
    np.mean(level.argmax(axis=1) == 0) < np.mean(model.combiner_.predict(level) == 0),
)

# %% [markdown]
"""
## Does it work?

AutoELM was designed by trying ideas on some datasets, and keeping those that helped. That is tuning
too, so its scores there are **development scores**, and may flatter. Other datasets, from other
sources, were named beforehand, and kept aside until the design was final. Every score here is a
mean over datasets and folds, under lesson 12's nested protocol.

With two classes, it was developed on the papers' 24 datasets. Another 12 datasets were kept aside.
"""


# %%
def stored(table, development, kept_aside):
    experiments = {"development": development, "kept aside": kept_aside}
    return {name: elmlab.load_results(each, table) for name, each in experiments.items()}


methods = ["AutoELM", "forest", "boosting", "SVC", "logistic", "UBKELM", "WELM"]
ranks = stored("ranks", "nested", "further")
lesson.side_by_side(ranks, [*methods, "FSUBKELM"])

# %% [markdown]
"""
Of all the methods that were run, AutoELM has the best mean and the best mean rank in both. But look
at the size of its lead over the next method: 0.008 in development, and 0.003 on the sets kept aside.
Drawing new folds can move a method's mean by more than that. The fair summary is that it does as
well as the best tuned methods, with no tuning, and in less than half the forest's time.

With more classes, about 50 designs were tried on 17 datasets and some made-up ones. Six of those
datasets are stored here: `balance`, `contraceptive`, `hayes-roth`, `movement_libras`, `newthyroid`
and `tae`. Another seven were kept aside, and scored once.
"""

# %%
many_ranks = stored("ranks", "multiclass", "multiclass-further")
lesson.side_by_side(many_ranks, methods)

# %% [markdown]
"""
AutoELM has the best mean in both. A harder test is to give the rivals hindsight: on each dataset,
take the best of the forest, boosting and logistic regression. AutoELM is 0.023 ahead of that in
development, but only 0.004 on the sets kept aside. Even that much is owed to `cleveland`, where every
method scores under 0.15, because a single class with no recall makes a fold's G-mean zero. On the other
six it is 0.006 behind. Trust the sets kept aside: AutoELM is level with that best, and not ahead.

## Lab: where it loses

**Predict.** With two classes, AutoELM leads the forest on average. On how many of the 36 datasets is
it behind? With more classes, where might logistic regression beat it?
"""


# %%
def leads_lab(figure, tables, classes, rival):
    lesson.draw_leads(figure, tables[classes], rival)


tables = {
    "two": stored("by-dataset", "nested", "further"),
    "more": stored("by-dataset", "multiclass", "multiclass-further"),
}
Lab(
    leads_lab,
    tables=tables,
    classes=controls.menu("classes", tables),
    rival=controls.menu("against", methods[1:]),
    size=(8.4, 4.2),
    caption="Each of these methods beats AutoELM somewhere. A bar to the left is a loss.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

It is behind on 9 of them. Its worst defeat is on `glass4`, by 0.09, and next comes
`ecoli-0-1-3-7_vs_2-6`. Those have 13 and 7 minority rows. A likely cause is that AutoELM picks its
candidates and its threshold from so few rows, while the forest picks nothing.

With more classes, logistic regression is clearly ahead only on `flare`, by 0.03. Its straight
boundaries leave it far behind AutoELM on `vowel`.

Each of the other methods wins somewhere too. So start with AutoELM, and then run `compare`.

</details>
"""

# %% [markdown]
"""
AutoELM has three more limits. A problem that needs fine detail in many places may need more centres
than it takes. Its memory grows with the rows times the classes. And like every balanced method, its
outputs are not probabilities.

## Exercises

**1.** By hand: a minority row has an output of $0.6$, safely on its own side, and a leverage of
$0.75$. What would its output be, had the model never seen it?
"""

# %% tags=["claims"]
import pandas as pd

everywhere, many = (pd.concat(each.values()).set_index("dataset") for each in tables.values())
claim("the papers' 24 datasets", len(tables["two"]["development"]))
claim("Another 12 datasets", len(tables["two"]["kept aside"]))
claim("of the 36 datasets", len(everywhere))
claim(
    "`balance`, `contraceptive`, `hayes-roth`, `movement_libras`, `newthyroid` and `tae`",
    " ".join(sorted(tables["more"]["development"]["dataset"]))
    == "balance contraceptive hayes-roth movement_libras newthyroid tae",
)
claim("Another seven were kept aside", len(tables["more"]["kept aside"]) == 7)
for table in many_ranks.values():
    claim(
        "AutoELM has the best mean in both", table["method"][table["gmean"].idxmax()] == "AutoELM"
    )
lead = many["AutoELM"] - many[["forest", "boosting", "logistic"]].max(axis=1)
developed, aside = (lead[table["dataset"]] for table in tables["more"].values())
claim("0.023 ahead of that in development, but only 0.004", developed.mean(), aside.mean())
claim("every method scores under 0.15", 0.15, many.loc["cleveland"].max() < 0.15)
claim("it is 0.006 behind", -aside.drop("cleveland").mean())
first, second = (many["logistic"] - many["AutoELM"]).nlargest(2).items()
claim("clearly ahead only on `flare`, by 0.03", first[1], first[0] == "flare", second[1] < 0.01)
claim("far behind AutoELM on `vowel`", (many["AutoELM"] - many["logistic"])["vowel"] > 0.2)
by_method = [table.set_index("method") for table in ranks.values()]
for table in by_method:
    claim(
        "the best mean and the best mean rank",
        table["gmean"].idxmax() == table["mean_rank"].idxmin() == "AutoELM",
    )
    claim(
        "less than half the forest's time",
        table["seconds"]["AutoELM"] < table["seconds"]["forest"] / 2,
    )
leads = [np.ptp(table["gmean"].nlargest(2)) for table in by_method]
claim("0.008 in development, and 0.003 on the sets kept aside", *leads)
claim("can move a method's mean by more than that", by_method[0]["std"].median() > max(leads))
behind = (everywhere["forest"] - everywhere["AutoELM"]).sort_values(ascending=False)
claim("behind on 9 of them", (behind > 0).sum())
claim(
    "worst defeat is on `glass4`, by 0.09",
    behind.iloc[0],
    list(behind.index[:2]) == ["glass4", "ecoli-0-1-3-7_vs_2-6"],
)
claim(
    "have 13 and 7 minority rows",
    *(elmlab.load_dataset(name)[1].value_counts().min() for name in behind.index[:2]),
)
claim(
    "Each of these methods beats AutoELM somewhere",
    *((each[m] > each["AutoELM"]).any() for m in methods[1:] for each in (everywhere, many)),
)


# %%
unseen = ...
lesson.unseen.check(unseen)

# %% [markdown]
"""
**2.** Write the leverages of all the rows, from the hidden outputs and each row's cost.
"""


# %%
def leverages(H, costs):
    return ...


lesson.leverages.check(leverages)

# %% [markdown]
"""
**3.** Turn a fit's outputs into leave-one-out outputs. Try it without looking back.
"""


# %%
def leave_one_out(outputs, T, leverages):
    return ...


lesson.leave_one_out.check(leave_one_out)

# %% [markdown]
"""
**4.** Write the loss by which AutoELM ranks its candidates. The targets are ±1, and both
classes have rows.
"""


# %%
def balanced_hinge(outputs, T):
    return ...


lesson.balanced_hinge.check(balanced_hinge)

# %% [markdown]
"""
**5.** Find the bug. This should give each feature's spread within the classes: the root mean
square, over all the rows, of the distance from the mean of the row's class. The labels count from
zero. With a single feature it is right.
"""


# %%
def spread_within(X, y):
    centres = np.zeros(X.shape)
    for label in np.unique(y):
        centres[y == label] = X[y == label].mean()
    return np.sqrt(np.mean((X - centres) ** 2, axis=0))


lesson.spread_within.check(spread_within)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- Ridge regression gives its exact leave-one-out outputs from one fit.
- AutoELM uses them to pick and average candidates, and to set its threshold.
- The largest of several outputs can mask a class. A combiner reads them all together.
- It is a good first model, and not the best on every dataset.
- A designer's choices need rows kept aside, just as a grid's do.

## Sources

- Allen, "The Relationship Between Variable Selection and Data Augmentation and a Method for
  Prediction", *Technometrics*, 1974, for leave-one-out from one fit.
- Hastie, Tibshirani and Friedman, *The Elements of Statistical Learning*, section 4.2, for masking.
- Wolpert, "Stacked Generalization", *Neural Networks*, 1992, for learning from left-out outputs.
- Williams and Seeger, "Using the Nyström Method to Speed Up Kernel Machines", *Advances in Neural
  Information Processing Systems*, 2001.

Next: [14 · Your own data](14_your_data.ipynb)
"""
