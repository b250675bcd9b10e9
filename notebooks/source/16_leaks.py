# %% [markdown]
"""
# 16 · Leaks

*This lesson is optional. It builds on lessons 07 and 12.*

**The question.** You held the test rows out, and tuned nothing on them. Can the estimate still be
far too high?

It can, whenever the model knows something about the test rows that it will not know about the rows
to come. That is called a **leak**. In this lesson you make four leaks on purpose, on data where we can
also measure the truth, and close each one.
"""

# %%
import numpy as np
import pandas as pd
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_predict
from sklearn.preprocessing import MinMaxScaler

import elmlab
from elmlab import KELM, WELM, WKELM
from elmlab.teaching import LiveLab, Picture, Scene, boundary_panel, controls
from support import lesson16 as lesson

# %% [markdown]
"""
## A score that is too good

A clinic has 80 patients, of whom 20 are ill. Each came three times, and each visit made a row. A
patient's rows are much alike. We cross-validate as always, and then try the model on 1,000 new
patients.
"""


# %%
def estimate(model, X, y, fold):
    """Predict each fold from the others, and score all the answers together."""
    said = np.empty_like(y)
    for k in np.unique(fold):
        said[fold == k] = clone(model).fit(X[fold != k], y[fold != k]).predict(X[fold == k])
    return elmlab.gmean_score(y, said)


def shuffled(y):
    """Deal the rows at random into five folds."""
    return np.random.default_rng(0).permutation(len(y)) % 5


clinic, patient = lesson.clinic(rows_each=3, seed=0)
model = WKELM(C=2**10, sigma=2**-3)
first = {
    "shuffled folds": estimate(model, clinic.X, clinic.y, shuffled(clinic.y)),
    "new patients": clinic.scores(model.fit(clinic.X, clinic.y)).gmean,
}
Picture(
    lesson.draw_bars,
    scores=first,
    size=(8.4, 1.6),
    caption="Cross-validation promises a good model. On new patients it is little better than a coin.",
)

# %% [markdown]
"""
## Three ways to split

No row was in training and test at once, but nearly every test *patient* was. The model had only to
recognise them. Rows that share a source are called a **group**: a patient, a machine, a customer.

One rule covers every leak: *the test rows must be as new to the model as the future's will be.* If
the future brings new patients, keep each patient's rows in one fold. That is called a
**grouped split**. If it brings later days, train only on rows from before the test rows. That is called
a **forward split**.
"""

# %%
letters = list("ABCADBECFDAEGFBHCGDHEFGH")
splits = {
    "shuffled: any row may be a test row": list(
        KFold(3, shuffle=True, random_state=0).split(letters)
    ),
    "grouped: no patient is on both sides": list(GroupKFold(3).split(letters, groups=letters)),
    "forward: the test rows come later": list(TimeSeriesSplit(3).split(letters)),
}
Picture(
    lesson.draw_splits,
    splits=splits,
    patients=letters,
    size=(8.4, 4.4),
    caption="Each split closes its own leak. The forward one still has patients on both sides.",
)

# %% [markdown]
"""
To group our folds, we deal out patients in place of rows.
"""

# %%
by_patient = patient % 5
grouped = estimate(model, clinic.X, clinic.y, by_patient)
said = cross_val_predict(model, clinic.X, clinic.y, groups=by_patient, cv=GroupKFold(5))
print(f"The grouped estimate is {grouped:.2f}")
print("The same as scikit-learn's:", np.isclose(grouped, elmlab.gmean_score(clinic.y, said)))

# %% [markdown]
r"""
## Lab: rows that come in groups

**Predict.** What happens to each bar as patients come more often? Which $\sigma$ would the shuffled
estimate have you choose, and is it a good one?
"""


# %%
def groups_lab(rows_each, sigma, seed):
    clinic, patient = lesson.clinic(rows_each, seed)
    X, y, model = clinic.X, clinic.y, WKELM(C=2**10, sigma=sigma)
    plane = boundary_panel(clinic, model.fit(X, y), best=None, facts={"patient": patient})
    scores = {
        "shuffled": estimate(model, X, y, shuffled(y)),
        "grouped": estimate(model, X, y, patient % 5),
        "new patients": plane.scores.gmean,
    }
    return Scene(plane, lesson.estimates_panel(scores))


groups = LiveLab(
    groups_lab,
    rows_each=controls.slider("rows each", [1, 2, 3, 4], 3),
    sigma=controls.log_slider("σ", -4, 1, -3),
    seed=controls.button("fresh draw"),
    caption="Each clump of rows is one patient. Compare each estimate with the score on new patients.",
)
groups

# %% [markdown]
r"""
<details><summary><b>Answer</b> (predict and try first)</summary>

One draw has few ill patients, so these figures are means over 20 draws. With one row each, there
is nothing to leak: shuffled folds give 0.56, and the truth is 0.58. With three rows each, the
shuffled estimate soars to 0.95, while the truth stays at 0.57. The grouped estimate, 0.55, stays
with it.

The harm goes beyond a wrong number. Shuffled folds reward memorising, so they prefer a narrow
kernel. At $\sigma = 2$ they give only 0.72, yet the truth there is 0.69: they would have you reject
the better model.

Press *fresh draw* a few times. At the starting settings, the grouped estimate's error has a
standard deviation of 0.09. It is honest, but it rests on 20 ill patients, however many rows they have.

</details>
"""

# %% [markdown]
"""
## Lab: a world that moves

When the pattern itself changes with time, that is called **drift**. Here the two classes turn about
the centre, by *drift* degrees each month. We have ten months of rows, and the model will serve for the
next two. The forward split rehearses that: it stops training after month eight, and tests on the last
two. The model forgets all but its latest *memory* months. Forgotten rows are faint.

**Predict.** As the drift grows, which estimate gives warning? Can fewer rows make a better model?
"""


# %%
def drift_lab(drift, memory):
    problem, month = lesson.drifting(drift, seed=0)
    X, y, model = problem.X, problem.y, WELM(n_hidden=30, weight_range=4, random_state=0)

    def fitted_at(now):
        rows = (month >= now - memory) & (month < now)
        return clone(model).fit(X[rows], y[rows])

    kept, late = month >= 10 - memory, month >= 8
    plane = boundary_panel(problem, fitted_at(10), best=None, facts={"month": month}, faded=~kept)
    scores = {
        "shuffled": estimate(model, X[kept], y[kept], shuffled(y[kept])),
        "forward": elmlab.gmean_score(y[late], fitted_at(8).predict(X[late])),
        "next months": plane.scores.gmean,
    }
    return Scene(lesson.with_future(plane, problem), lesson.estimates_panel(scores))


drift = LiveLab(
    drift_lab,
    drift=controls.slider("drift", range(0, 19, 2), 12),
    memory=controls.slider("memory", range(2, 11), 10),
    caption="With all ten months remembered and a drift of 6 or more, the forward estimate is the nearer to the truth.",
)
drift

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

With no drift, both estimates are close to the truth. At the starting settings, shuffled folds promise
0.86, the forward split gives 0.79, and the next months bring 0.70. Shuffled folds ask the model to
fill gaps in the past, which is easier than to follow it into the future.

The forward split warns, but here it too is hopeful: its model has eight months of old rows to weigh it
down, and the final one has ten. It also rests on few rows, so gaps of a few hundredths are noise.

Fewer rows can indeed be better. With two months remembered, the next months bring 0.92.

</details>
"""

# %% [markdown]
"""
## Steps taken before the split

The folds can be right, and the leak can come before them. Here are 2,000 features of pure noise, for
100 rows. We keep the 20 that best match the labels: once using all the rows, and once inside a
pipeline, which chooses afresh from each fold's training rows. No model can truly beat a coin here.
"""

# %%
noise = np.random.default_rng(0).uniform(-1, 1, (100, 2000))
labels = np.repeat([0, 1], 50)
select, welm = SelectKBest(k=20), WELM(C=2**4, random_state=0)

selection = {
    "selected before the split": estimate(
        welm, select.fit_transform(noise, labels), labels, shuffled(labels)
    ),
    "selected inside each fold": estimate(
        make_pipeline(select, welm), noise, labels, shuffled(labels)
    ),
    "a coin": 0.5,
}
Picture(
    lesson.draw_bars,
    scores=selection,
    size=(8.4, 1.9),
    caption="Features chosen with the test rows' labels make noise look like a discovery.",
)

# %% [markdown]
"""
Among so many features, some match the labels by luck, and we picked those whose luck extends to the
test rows. The fair estimate misses one half only by chance, as any score on 100 rows will.

Any step that learns from rows belongs inside the fold: selecting, scaling, filling gaps
and resampling.

## Real data

Resampling is the leak that belongs to imbalanced data. Copy minority rows until the classes are equal,
and *then* split, and the copies of a test row are in training. We have made groups where there were
none. imbalanced-learn's pipeline resamples only the rows that it is fitted to.
"""

# %%
copy, kelm = RandomOverSampler(random_state=0), KELM(C=2**6, sigma=2**-2)
fair = make_pipeline(MinMaxScaler((-1, 1)), copy, kelm)
leaky = make_pipeline(MinMaxScaler((-1, 1)), kelm)

real = {}
for name in ["haberman", "glass2", "yeast-1_vs_7"]:
    table, classes = elmlab.load_dataset(name)
    X, y = table.to_numpy(float), (classes == "positive").to_numpy(int)
    X_copied, y_copied = copy.fit_resample(X, y)
    real[name] = {
        "copied before the split": estimate(leaky, X_copied, y_copied, shuffled(y_copied)),
        "copied inside each fold": estimate(fair, X, y, shuffled(y)),
    }
real = pd.DataFrame(real).T
real.round(2)

# %% [markdown]
"""
The leak adds over 0.3 to each G-mean, and makes two hard datasets look solved. This narrow kernel
memorises well, so it gains a great deal.

`elmlab.compare` keeps its own steps inside the folds. It cannot know your groups or times unless you
name them, with `groups=` or `time=`, and it then splits that way for tuning too. On the command line
they are `--group` and `--time`.
"""

# %%
records = pd.DataFrame(clinic.X, columns=["x1", "x2"]).assign(patient=patient)
tuned = {"WKELM": (WKELM(C=2**10), {"sigma": [2**-3, 2**1]})}
report = elmlab.compare(
    records, clinic.y, methods=tuned, groups="patient", n_repeats=1, n_jobs=1, progress=False
)
report[["gmean", "parameters"]].round(2)

# %% [markdown]
"""
With grouped folds, the tuning picks the wide kernel.

One leak survives every split: a feature that is filled in only after the label is known, such as the
treatment that followed the diagnosis. Ask of each column whether you will have it at the moment that
you must predict.

## Exercises

**1. By hand.** Each patient has three rows. Each row is sent to one of five folds at random,
independently of the others. What is the chance that a test row's patient has a row in training?
"""

# %%
seen_before = ...

lesson.seen_before.check(seen_before)

# %% [markdown]
"""
**2. Find the bug.** This should mark the fewest test rows that number at least `size`, such that each
is strictly later than every training row. It leaks. Mend it.
"""


# %%
def split_by_time(times, size):
    is_test = np.full(len(times), False)
    is_test[np.argsort(times, kind="stable")[-size:]] = True
    return is_test


lesson.split_by_time.check(split_by_time)

# %% [markdown]
"""
**3. Reach a goal.** In the lab with drift, let the world turn by 18 degrees a month. Bring the forward
estimate to $0.75$ or more, and then run this cell.
"""

# %%
lesson.keep_up.check(drift)

# %% [markdown]
r"""
**4. Experiment.** A study has 40 patients with one row each, and can afford 200 rows. Should it pay for
more visits, or for more patients? `lesson.visits(patients, rows_each, seed)` returns `X`, `y` and each
row's patient. Fit `WKELM`, with $C = 16$ and $\sigma = 0.5$, to
40 × 1, 40 × 5 and 200 × 1 rows, and score it on
`lesson.visits(1000, 1, seed=99)`. Give the three G-means, each a mean over seeds 0 to 9.
"""

# %%
gmeans = ...
conclusion = ...  # "visits", "patients" or "either"

lesson.gmeans.check(gmeans, conclusion)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- Test rows must be as new to the model as the future's will be. Decide what will be new, and split
  by that.
- A leak does more than flatter. It makes you choose the model that exploits it best.
- Under drift, test forwards, and try forgetting old rows.
- Whatever learns from rows goes inside the fold, and so does resampling.

## Sources

- Kaufman, Rosset, Perlich and Stitelman, "Leakage in Data Mining: Formulation, Detection, and
  Avoidance", 2012.
- Ambroise and McLachlan, "Selection Bias in Gene Extraction on the Basis of Microarray
  Gene-Expression Data", 2002: selecting features before the split.
- Santos, Soares, Abreu, Araújo and Santos, "Cross-Validation for Imbalanced Datasets: Avoiding
  Overoptimistic and Overfitting Approaches", 2018: resampling before it.

Next: [17 · A method of your own](17_your_own_method.ipynb)
"""

# %% tags=["claims"]
from tools.claims import SEEDS, claim


def bars(scene):
    return scene.panels[1].marks[0].y[:, 1]


def draws_of(rows_each, sigma):
    return np.array([bars(groups_lab(rows_each, sigma, seed)) for seed in SEEDS])


claim("promises a good model", first["shuffled folds"] > 0.9)
claim("little better than a coin", 0.5 < first["new patients"] < 0.62)
fold = shuffled(clinic.y)
seen = [np.isin(patient[fold == k], patient[fold != k]) for k in range(5)]
claim("nearly every test *patient* was", np.concatenate(seen).mean() > 0.9)
shared = [
    any(set(np.take(letters, train)) & set(np.take(letters, test)) for train, test in pairs)
    for pairs in splits.values()
]
claim("The forward one still has patients on both sides", shared == [True, False, True])

single, narrow, wide = (draws_of(*setting) for setting in [(1, 2**-3), (3, 2**-3), (3, 2)])
claim("shuffled folds give 0.56, and the truth is 0.58", *single.mean(axis=0)[[0, 2]])
claim(
    "soars to 0.95, while the truth stays at 0.57. The grouped estimate, 0.55",
    *narrow.mean(axis=0)[[0, 2, 1]],
)
claim("only 0.72, yet the truth there is 0.69", *wide.mean(axis=0)[[0, 2]])
claim("a standard deviation of 0.09", np.std(narrow[:, 1] - narrow[:, 2]))

by_drift = {degrees: bars(drift_lab(degrees, 10)) for degrees in (0, *range(6, 19, 2))}
errors = {degrees: abs(scores[:2] - scores[2]) for degrees, scores in by_drift.items()}
claim("With no drift, both estimates are close", errors.pop(0).max() < 0.02)
claim("the forward estimate is the nearer", all(e[1] < e[0] for e in errors.values()))
claim(
    "promise 0.86, the forward split gives 0.79, and the next months bring 0.70", *bars(drift.scene)
)
claim("remembered, the next months bring 0.92", bars(drift_lab(12, 2))[2])

before, inside, _ = selection.values()
claim("make noise look like a discovery", before > 0.8, abs(inside - 0.5) < 0.12)
gains = real["copied before the split"] - real["copied inside each fold"]
claim("adds over 0.3 to each G-mean", 0.3, gains.min() > 0.3)
claim("two hard datasets look solved", (real["copied before the split"] > 0.95).sum() == 2)
claim("the tuning picks the wide kernel", report["parameters"].iloc[0] == "sigma=2")
