# %% [markdown]
"""
# 15 · Costs and probabilities

*This lesson is optional. It builds on lessons 01, 03 and 07.*

**The question.** G-mean treats the two recalls alike. A hospital or a bank does not: it knows
roughly what a miss costs, and what a false alarm costs. How does a model's output become the
cheapest decision?

In this lesson you judge a model at every threshold at once, derive the cheapest threshold, and
turn outputs into the probabilities that it needs.
"""

# %%
import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

import elmlab
from elmlab import KELM, WELM
from elmlab.teaching import (
    LiveLab,
    Picture,
    Scene,
    boundary_panel,
    controls,
    draw_problem,
    outputs_of,
)
from support import lesson15 as lesson

problem = draw_problem(seed=0)

# %% [markdown]
"""
## The bill

Let a false alarm cost 1, and a miss cost $k$. We price three rules on the arch, where one row in
eleven is minority. Two are kernel ELMs: one with equal costs, and one whose minority rows weigh
ten times as much. The third knows the true densities, and the value of $k$. Every figure about the
arch in this lesson comes from one draw, the one in the pictures.
"""


# %%
def bill(flagged, y, k, weights=None):
    """The cost of 1,000 rows."""
    return 1000 * np.average(np.where(y == 1, k * ~flagged, flagged), weights=weights)


def fit(problem, weight):
    costs = np.where(problem.y == 1, weight, 1)
    return KELM(C=1, sigma=0.5).fit(problem.X, problem.y, sample_weight=costs)


y_test = problem.y_test
mix = lesson.mix(y_test)  # each majority test row counts ten times
plain, weighted = (fit(problem, weight).decision_function(problem.X_test) for weight in (1, 10))
truth = lesson.true_probability(problem.X_test)

bills = {
    k: {
        "equal costs": bill(plain > 0, y_test, k, mix),
        "class weights": bill(weighted > 0, y_test, k, mix),
        "best possible": bill(truth > 1 / (1 + k), y_test, k, mix),
    }
    for k in (1, 10, 100)
}
Picture(
    lesson.draw_bills,
    bills=bills,
    size=(8.4, 2.2),
    caption="Each model suits one price. When a miss costs 100, even class weights pay four times the best.",
)

# %% [markdown]
r"""
## Every threshold at once

A model gives an order to the rows, and the threshold only decides where to cut it. So judge the
order first. At each threshold, measure the minority's recall $R$, and the **false-alarm rate**
$A$, the share of majority rows that are flagged. The plot of $R$ against $A$ is called the
**ROC curve**. Guessing lies on the diagonal.

Whoever answers the alarms cares about something else: how many are true. That depends on the
minority's share of all rows, which is called the **prevalence**, $\pi$. A share $\pi R$ of all
rows are true alarms, and $(1 - \pi) A$ are false ones, so

$$\text{precision} = \frac{\pi R}{\pi R + (1 - \pi) A} .$$

Its plot against $R$ is called the **precision-recall curve**. Guessing has precision $\pi$.
"""


# %%
def rates(outputs, y, thresholds, prevalence):
    """Recall, false-alarm rate and precision, when rows above each threshold are flagged."""
    recall, false_rate = (
        1 - np.searchsorted(np.sort(outputs[y == label]), thresholds, "right") / np.sum(y == label)
        for label in (1, 0)
    )
    found = prevalence * recall
    return np.array([recall, false_rate, found / (found + (1 - prevalence) * false_rate)])


every_cut = np.r_[-np.inf, np.unique(weighted)[:-1]]
recall, false_rate, _ = rates(weighted, y_test, every_cut, prevalence=0.1)
area = -np.trapezoid(np.r_[recall, 0], np.r_[false_rate, 0])
print(f"The area under the ROC curve is {area:.2f}")
print("The same as scikit-learn's:", np.isclose(area, roc_auc_score(y_test, weighted)))

# %% [markdown]
"""
## Lab: two curves

The lab shows the model with class weights.

**Predict.** The same model moves to a place where the minority is ten times rarer. Which of the two
curves changes?
"""


# %%
def curves_lab(outputs, y, threshold, prevalence):
    cuts = np.r_[-np.inf, np.sort(outputs)[:-40:10]]  # above these, too few alarms are left
    curve, chosen = rates(outputs, y, cuts, prevalence), rates(outputs, y, threshold, prevalence)
    return Scene(*lesson.curve_panels(curve, chosen, prevalence))


shares = [(f"{share:.0%}", share) for share in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)]
curves = LiveLab(
    curves_lab,
    outputs=weighted,
    y=y_test,
    threshold=controls.slider("threshold", [step / 10 for step in range(-10, 12)], 0.0),
    prevalence=controls.slider("prevalence", shares, 0.1),
    caption="The threshold moves the dot along both curves. Prevalence moves only the precision-recall curve.",
)
curves

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

Only the precision-recall curve. Each axis of the ROC curve is a rate within one class, so the
classes' sizes cancel. With the threshold at zero, recall is 0.86 wherever the model goes. But
precision is 0.42 at a prevalence of 10%, and 0.06 at 1%: the ROC curve looks just as good, while
nearly every alarm is false.

Use the ROC curve to compare orders across places, and precision to see what using the model will
be like in yours. The left end of the precision-recall curve is ragged because it rests on few
false alarms.

</details>
"""

# %% [markdown]
r"""
## The cheapest threshold

Suppose that you knew $p$, the probability that a row is minority. If you stay silent, you pay $k$
with probability $p$. If you raise the alarm, you pay 1 with probability $1 - p$. The alarm is
cheaper when $1 - p < kp$, that is, when

$$p > \frac{1}{1 + k} .$$

Each row's choice affects only its own cost, so the rule that is cheapest for every row is cheapest
in total. The prevalence does not appear, because $p$ already holds it.

<details><summary>Why G-mean's boundary is one of these</summary>

Let $f_+$ and $f_-$ be the classes' densities. By Bayes' rule, the odds of the minority are
$p / (1 - p) = \pi f_+ / \big((1 - \pi) f_-\big)$. The rule above says that the odds exceed $1/k$.
With $k = (1 - \pi) / \pi$, the imbalance ratio, that becomes $f_+ > f_-$: the dashed boundary of
lesson 01. So balancing the classes has been a statement about costs all along. It prices a miss at
the imbalance ratio.

</details>

## Lab: the price of a miss

On the arch we do know $p$, so no model stands between us and the formula.

**Predict.** As a miss gets dearer, which way does the lowest point of the cost curve move? At what
price does the cheapest boundary lie on the dashed one?
"""


# %%
def cost_lab(problem, k, threshold):
    p, y = lesson.true_probability(problem.X_test), problem.y_test
    weights = lesson.mix(y)
    costs = lesson.cost_panel(lambda t: bill(p > t, y, k, weights), threshold, 1 / (1 + k))
    plane = boundary_panel(problem, lambda points: lesson.true_probability(points) - threshold)
    plane["best boundary"].label = "best boundary for G-mean"
    return Scene(costs, plane)


prices = LiveLab(
    cost_lab,
    problem=problem,
    k=controls.slider("k", [1, 2, 5, 10, 20, 50, 100], 10),
    threshold=controls.slider("threshold", lesson.THRESHOLDS, 0.5),
    caption="At every price, the cost at the dotted line is within 3% of the curve's lowest.",
)
prices

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

It moves left: the dearer a miss, the less evidence an alarm needs. When a miss costs 10, the
habitual threshold of one half costs 511, and the derived one costs 197. That price is the imbalance
ratio, so the cheapest boundary is then the dashed one. Set the threshold to $0.1$ to see it.

The lowest point is not exactly on the dotted line, because the test rows are a sample. The valley is
also wide, so a rough idea of $k$ is enough.

</details>
"""

# %% [markdown]
r"""
## From outputs to probabilities

The formula needs a probability that means what it says: of the rows given $0.3$, three in ten should
be minority. Such a model is called **calibrated**. To check one, sort held-out rows into bins by
their stated probability, and plot each bin's true share against it. That is called a
**reliability plot**. The mean of $(p - y)^2$, called the **Brier score**, is one number that rewards
both calibration and telling the classes apart.

Lesson 03 showed that least squares estimates $2p - 1$. So try $q = (f + 1)/2$, where $f$ is the
output, clipped to $[-1, 1]$. But a weight $w$ makes each minority row count as $w$ rows, which
multiplies the odds by $w$. There are two repairs.

1. *Undo the weights.* Divide the odds by $w$ again:

$$\frac{q}{1 - q} = w \, \frac{p}{1 - p} \quad\Longrightarrow\quad p = \frac{q}{q + w (1 - q)} .$$

2. *Fit a sigmoid.* Find the $a$ and $b$ for which $\operatorname{sigmoid}(af + b)$ best predicts the
   labels of validation rows that have the true prevalence. This is called **Platt scaling**. It needs
   no theory of what went wrong.

<details><summary>Why the odds are multiplied by the weight</summary>

At one place, the output $f$ minimises $w p (f - 1)^2 + (1 - p)(f + 1)^2$. Set the slope to zero:
$w p (f - 1) + (1 - p)(f + 1) = 0$. Since $f + 1 = 2q$ and $1 - f = 2(1 - q)$, that is
$(1 - p)\, q = w p\, (1 - q)$. Divide both sides by $(1 - p)(1 - q)$.

</details>
"""


# %%
def as_probability(outputs):
    return (np.clip(outputs, -1, 1) + 1) / 2


def undo_weights(q, w):
    return q / (q + w * (1 - q))


# A hundred rows at one place, of which twenty are minority. Each minority row weighs 10.
T = np.repeat([1.0, -1.0], [20, 80])
q = as_probability(np.average(T, weights=np.where(T > 0, 10, 1)))
print(f"Least squares says {q:.2f}. With the weights undone, it says {undo_weights(q, 10):.2f}.")

# %% [markdown]
"""
## Lab: what weights do to probabilities

A bin is drawn if it holds at least 20 test rows.

**Predict.** With class weights, will the curve lie above the diagonal or below it? Will undoing the
weights be enough?
"""


# %%
def calibration_lab(problem, validation, weight, repair):
    model, (X_valid, y_valid) = fit(problem, weight), validation
    outputs = outputs_of(model, problem.X_test)
    before = as_probability(outputs)
    if repair == "undo the weights":
        after = undo_weights(before, weight)
    else:
        sigmoid = LogisticRegression(C=1e6).fit(outputs_of(model, X_valid)[:, None], y_valid)
        after = sigmoid.predict_proba(outputs[:, None])[:, 1]
    return Scene(*lesson.reliability_panels(before, after, problem.y_test))


calibration = LiveLab(
    calibration_lab,
    problem=problem,
    validation=elmlab.make_imbalanced(1000, 100, random_state=500),
    weight=controls.slider("weight", [1, 2, 5, 10, 20, 50, 100], 10),
    repair=controls.menu("repair", ["undo the weights", "fit a sigmoid"]),
    caption="From a weight of 2 upwards, the model overstates the minority, and either repair lowers its Brier score.",
)
calibration

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

Below: the model cries wolf. At a weight of 10, its mean probability is 0.24, where the true share is
0.09. Its Brier score of 0.096 is worse than the 0.083 of a constant that ignores the row.

Undoing the weights brings that to 0.059, but the last bin stays far below the diagonal. Least
squares overshoots, clipping turns each overshoot into certainty, and no division of the odds can
undo certainty. The sigmoid has no such trouble, and reaches 0.054. It had help, though: 1,100 more
labelled rows. At a weight of 1 there is nothing to undo, and the sigmoid makes the score a little
worse.

</details>
"""

# %% [markdown]
"""
## Real data

With no rows to spare, `CalibratedClassifierCV` fits the sigmoid to outputs that it gets by
cross-validation within the training rows. We wrap it round WELM, predict each row of `yeast4` from
the other folds, and price the decisions. One set of probabilities serves every price, with no refit.
"""

# %%
X, labels = elmlab.load_dataset("yeast4")
y = (labels == "positive").to_numpy()
welm = make_pipeline(elmlab.make_preprocessor(), WELM(random_state=0))
folds = StratifiedKFold(5, shuffle=True, random_state=0)

said = cross_val_predict(welm, X, y, cv=folds)
calibrated = CalibratedClassifierCV(welm, cv=3, ensemble=False)
p = cross_val_predict(calibrated, X, y, cv=folds, method="predict_proba")[:, 1]

yeast = pd.DataFrame(
    {
        f"k = {k}": {
            "never flag": bill(np.full(len(y), False), y, k),
            "always flag": bill(np.full(len(y), True), y, k),
            "WELM's own answers": bill(said, y, k),
            "calibrated, above 1 / (1 + k)": bill(p > 1 / (1 + k), y, k),
        }
        for k in (1, 5, 30, 200)
    }
)
yeast.round().astype(int)

# %% [markdown]
"""
WELM's own answers come nearest to the calibrated ones when a miss costs about the imbalance ratio,
which is 28 here. At either extreme, they cost more than a rule that ignores the row. The calibrated
rule beats WELM at every price, and when both errors cost the same, it is no better than never
flagging: it finds hardly any row more likely minority than not.

For your own data, `elmlab.fit_tuned(..., probabilities=True)` returns a calibrated model, and
`elmlab.compare(..., scoring="average_precision")` ranks methods by their precision-recall curves.
Calibration holds only at the prevalence on which it was fitted. If that changes, multiply each
row's odds by the new odds of the minority over the old.

## Exercises

**1. By hand.** A miss costs 20, and a false alarm costs 5. What is the cheapest threshold on the
probability? And what is the precision of a test with recall $0.9$ and false-alarm rate $0.05$, where
2 people in 100 are ill? Give both, to two decimals.
"""

# %%
screening = [..., ...]

lesson.screening.check(screening)

# %% [markdown]
"""
**2. Reach a goal.** Go back to the lab with two curves. At a prevalence of 2 in 100, reach a
precision of $0.15$ or more, while recall is at least $0.6$. Then run this cell.
"""

# %%
lesson.rare_disease.check(curves)

# %% [markdown]
"""
**3.** The area under the ROC curve is also the chance that a random minority row has a higher output
than a random majority row, where a tie counts one half. Compute it that way.
"""


# %%
def roc_area(outputs, y):
    return ...


lesson.roc_area.check(roc_area)

# %% [markdown]
"""
**4. Find the bug.** For a reliability plot, this should count the minority rows in each of some equal
bins from 0 to 1. A row on the edge between two bins belongs to the upper one. Mend it.
"""


# %%
def minority_counts(probabilities, y, bins):
    position = (probabilities * bins).astype(int)
    return np.array([y[position == k].sum() for k in range(bins)])


lesson.minority_counts.check(minority_counts)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
r"""
## What to remember

- A model orders the rows, and a threshold makes the decision. Judge them apart.
- Prevalence moves precision, and leaves the ROC curve alone.
- If a miss costs $k$ false alarms, raise the alarm above a probability of $1 / (1 + k)$.
- Class weights inflate the minority's odds. Calibrate on held-out rows before you read an output
  as a probability.

## Sources

- Elkan, "The Foundations of Cost-Sensitive Learning", 2001: the threshold, and its tie to class
  weights.
- Platt, "Probabilistic Outputs for Support Vector Machines and Comparisons to Regularized
  Likelihood Methods", 1999.
- Davis and Goadrich, "The Relationship between Precision-Recall and ROC Curves", 2006.

Next: [16 · Leaks](16_leaks.ipynb)
"""

# %% tags=["claims"]
from tools.claims import claim

ratios = {
    k: {name: b / row["best possible"] for name, b in row.items()} for k, row in bills.items()
}
claim(
    "Each model suits one price",
    ratios[1]["equal costs"] < 1.3 < min(ratios[k]["equal costs"] for k in (10, 100)),
    ratios[10]["class weights"] < 1.3 < min(ratios[k]["class weights"] for k in (1, 100)),
)
claim("pay four times the best", round(ratios[100]["class weights"]) == 4)

common, rare = (curves_lab(weighted, y_test, 0.0, share).panels for share in (0.1, 0.01))
claim(
    "Prevalence moves only the precision-recall curve",
    np.array_equal(common[0]["every threshold"].y, rare[0]["every threshold"].y),
    not np.array_equal(common[1].marks[1].y, rare[1].marks[1].y),
)
claim("recall is 0.86 wherever", common[0]["this threshold"].y[0])
precisions = [panels[1].marks[-1].y[0] for panels in (common, rare)]
claim(
    "precision is 0.42 at a prevalence of 10%, and 0.06 at 1%",
    precisions[0],
    0.1,
    precisions[1],
    0.01,
)

lowest, excess = [], []
for k in prices.controls["k"].options:
    curve = cost_lab(problem, k, 0.5).panels[0]["every threshold"]
    lowest.append(curve.x[curve.y.argmin()])
    excess.append(bill(truth > 1 / (1 + k), y_test, k, mix) / curve.y.min() - 1)
claim("within 3% of the curve's lowest", 0.03, max(excess) < 0.03)
claim("It moves left", (np.diff(lowest) < 0).all())
claim(
    "one half costs 511, and the derived one costs 197",
    bill(truth > 0.5, y_test, 10, mix),
    bills[10]["best possible"],
)
majority, minority = elmlab.class_densities(problem.X_test).T
claim("is then the dashed one", np.array_equal(truth > 1 / 11, minority > majority))

validation = calibration.values()["validation"]
shown = {
    (weight, repair[:3]): calibration_lab(problem, validation, weight, repair).panels
    for weight in calibration.controls["weight"].options
    for repair in calibration.controls["repair"].options
}
briers = {
    key: panels[1].marks[0].y[:, 1] for key, panels in shown.items()
}  # before, after, constant
claim(
    "the model overstates the minority, and either repair lowers its Brier score",
    all(after < before for (w, _), (before, after, _) in briers.items() if w > 1),
    all((s[0]["before"].y < s[0]["before"].x).all() for (w, _), s in shown.items() if w > 1),
)
claim(
    "its mean probability is 0.24, where the true share is 0.09",
    np.average(as_probability(weighted), weights=mix),
    np.average(y_test, weights=mix),
)
claim("Brier score of 0.096 is worse than the 0.083", *briers[10, "und"][[0, 2]])
undone = shown[10, "und"][0]["after"]
claim(
    "to 0.059, but the last bin stays far", briers[10, "und"][1], undone.x[-1] - undone.y[-1] > 0.25
)
claim("and reaches 0.054", briers[10, "fit"][1])
claim("makes the score a little worse", 0 < briers[1, "fit"][1] - briers[1, "fit"][0] < 0.005)

never, always, own, derived = yeast.to_numpy()
claim("the imbalance ratio, which is 28 here", np.sum(~y) / y.sum())
claim("come nearest to the calibrated ones", np.argmin(own / derived) == 2)
claim("they cost more than a rule that ignores the row", own[0] > never[0], own[-1] > always[-1])
claim("beats WELM at every price", (derived < own).all())
claim("no better than never flagging", derived[0] > 0.97 * never[0], np.mean(p > 0.5) < 0.01)
