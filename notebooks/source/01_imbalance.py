# %% [markdown]
"""
# 01 · Imbalance: accuracy hides failure

**The question.** A classifier is right nine times in ten. Is it any good?

In this lesson you learn to read a confusion matrix, to compute the scores that the rest of
the course uses, and to see what the best possible classifier does when one class is rare.
"""

# %%
import numpy as np

import elmlab
from elmlab.teaching import LiveLab, Picture, controls
from support import lesson01 as lesson

# %% [markdown]
"""
## A classifier that never looks

Here are 3,000 majority rows, labelled 0, and 300 minority rows, labelled 1. Our first classifier
ignores the features, and always answers 0. Its **accuracy** is the share of rows that it gets
right.
"""

# %%
X, y = elmlab.make_imbalanced(3000, 300, random_state=0)
always_majority = np.zeros_like(y)

print(f"accuracy: {np.mean(always_majority == y):.2f}")
Picture(
    lesson.draw_mistakes,
    X=X,
    y=y,
    predicted=always_majority,
    caption="Always answering 'majority' is right on most rows, and wrong on every row that matters.",
)

# %% [markdown]
r"""
It scores 0.91, and it would send every sick patient home. Accuracy counts rows, so the class with
the most rows decides it. We need scores that count the classes apart.

## Four counts, and the scores they give

Call the minority **positive**, as doctors do. Every answer is one of four kinds, and the table of
their counts is the **confusion matrix**.

| | answered majority | answered minority |
|---|---|---|
| **truly majority** | true negatives, TN | false positives, FP: false alarms |
| **truly minority** | false negatives, FN: misses | true positives, TP |

A class's **recall** is the share of its rows that the classifier gets right. **Precision** is the
share of the alarms that are real.

$$\text{minority recall} = \frac{TP}{TP + FN} \qquad
\text{majority recall} = \frac{TN}{TN + FP} \qquad
\text{precision} = \frac{TP}{TP + FP}$$

Any one of these is easy to cheat: always answer "minority", and minority recall is perfect. So we
combine two of them, in a way that collapses if either does.

$$\text{F-measure} = \frac{2 \cdot \text{precision} \cdot \text{minority recall}}
{\text{precision} + \text{minority recall}} \qquad
\text{G-mean} = \sqrt{\text{minority recall} \cdot \text{majority recall}}$$

The G stands for *geometric* mean. Here are the scores by hand, for a slightly better classifier,
which answers "minority" far from the middle of the majority.
"""


# %%
def scores(y, predicted):
    TP = np.sum((y == 1) & (predicted == 1))
    FN = np.sum((y == 1) & (predicted == 0))
    TN = np.sum((y == 0) & (predicted == 0))
    FP = np.sum((y == 0) & (predicted == 1))
    minority_recall, majority_recall = TP / (TP + FN), TN / (TN + FP)
    return {
        "accuracy": (TP + TN) / len(y),
        "minority recall": minority_recall,
        "majority recall": majority_recall,
        "precision": TP / max(TP + FP, 1),  # 0 when there is no alarm at all
        "F-measure": 2 * TP / (2 * TP + FP + FN),  # the formula above, multiplied out
        "G-mean": np.sqrt(minority_recall * majority_recall),
    }


far_from_the_middle = (np.hypot(X[:, 0], X[:, 1] + 0.1) > 0.55).astype(int)
lesson.side_by_side(
    {"always majority": scores(y, always_majority), "far away": scores(y, far_from_the_middle)}
)

# %% [markdown]
"""
The second classifier has the lower accuracy, and is plainly the more useful. G-mean agrees with
common sense, and gives the first one nothing. The library computes the same number:
"""

# %%
by_hand = scores(y, far_from_the_middle)["G-mean"]
print("The same G-mean:", np.isclose(by_hand, elmlab.gmean_score(y, far_from_the_middle)))

# %% tags=["claims"]
from elmlab.teaching import best_rule
from tools.claims import claim, over_draws

lazy, far = scores(y, always_majority), scores(y, far_from_the_middle)
claim("It scores 0.91", lazy["accuracy"])
claim("The second classifier has the lower accuracy", far["accuracy"] < lazy["accuracy"])
claim("gives the first one nothing", lazy["G-mean"] == 0, far["G-mean"] > 0.8)

# %% [markdown]
r"""
## The best that anyone can do

We made this problem up, so we know each class's **density**: how thickly its rows fall around a
point $x$. Call the densities $p_0(x)$ and $p_1(x)$. If there are $r$ majority rows for each
minority row, the probability that a row at $x$ belongs to the minority is

$$P(\text{minority} \mid x) = \frac{p_1(x)}{p_1(x) + r\,p_0(x)}.$$

No classifier can know more than that. All that is left to choose is the **threshold**: how
probable must the minority be before we say so? The line where the answer changes is the
classifier's **boundary**.

**Predict.** The natural threshold is one half. Is it the best one for accuracy? For G-mean? Then
set the imbalance to 100. Which scores rise, and which fall?
"""


# %%
def threshold_lab(imbalance, overlap, threshold):
    X, y = elmlab.make_imbalanced(6000, 6000 // imbalance, spread=overlap, random_state=0)

    def probability(points):
        p0, p1 = elmlab.class_densities(points, spread=overlap).T
        return p1 / (p1 + imbalance * p0)

    predicted = (probability(X) > threshold).astype(int)
    return lesson.rule_scene(X, y, probability, threshold, overlap, scores(y, predicted))


rule = LiveLab(
    threshold_lab,
    imbalance=controls.slider("imbalance r", [1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100], start=10),
    overlap=controls.slider("overlap", [0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0], start=1.0),
    threshold=controls.slider("threshold", lesson.THRESHOLDS, start=0.5),
    caption="A lower threshold gives up majority rows to find minority rows. "
    "The dashed boundary treats the two recalls alike.",
)
rule

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

With the other sliders where they start, one half is the best threshold for accuracy, which reaches
0.93 while minority recall is only 0.46. Lower the threshold to 0.09, and the boundary lands on the
dashed line: G-mean climbs from 0.67 to 0.88, while accuracy and precision fall.

At an imbalance of 100 and a threshold of one half, accuracy rises to 0.99 and minority recall
falls almost to nothing. This classifier knows the truth. It ignores the minority because that
*is* the way to make the fewest mistakes.

Now drag the overlap. At its least, even this rare class is easy, with a G-mean above 0.9. At any
imbalance, each step up in overlap lowers the best G-mean that a threshold can give. Imbalance hurts
where the classes overlap.

</details>
"""


# %% tags=["claims"]
def by_threshold(imbalance=10, overlap=1.0):
    rows, labels = elmlab.make_imbalanced(6000, 6000 // imbalance, spread=overlap, random_state=0)
    p0, p1 = elmlab.class_densities(rows, spread=overlap).T
    P = p1 / (p1 + imbalance * p0)
    return {t: scores(labels, (t < P).astype(int)) for t in lesson.THRESHOLDS}


at, rare = by_threshold(), by_threshold(100)[0.5]
half, low = at[0.5], at[0.09]
claim(
    "one half is the best threshold for accuracy", max(at, key=lambda t: at[t]["accuracy"]) == 0.5
)
claim("reaches 0.93 while minority recall is only 0.46", half["accuracy"], half["minority recall"])
claim("Lower the threshold to 0.09", 1 / (1 + 10))
claim("G-mean climbs from 0.67 to 0.88", rule.scene.panels[0].scores.gmean, low["G-mean"])
claim("while accuracy and precision fall", *(low[s] < half[s] for s in ("accuracy", "precision")))
claim("accuracy rises to 0.99", rare["accuracy"])
claim("falls almost to nothing", rare["minority recall"] < 0.1)
best = [
    [
        max(s["G-mean"] for s in by_threshold(r, o).values())
        for o in rule.controls["overlap"].options
    ]
    for r in rule.controls["imbalance"].options
]
claim("each step up in overlap lowers the best G-mean", (np.diff(best) < 0).all())
claim("with a G-mean above 0.9", by_threshold(100, 0.5)[0.5]["G-mean"] > 0.9, 0.9)
claim("a G-mean of about 0.89", over_draws(lambda p, _: p.scores(best_rule).gmean).mean())

# %% [markdown]
"""
Why was the dashed line at that threshold? It is the minority's share of the rows, $1/(1+r)$. Put
it into the formula, and $r$ cancels: we answer "minority" wherever $p_1(x) > p_0(x)$, as if the classes were equally
common. That rule has the highest possible sum of the two recalls, and very nearly the highest
G-mean. At an overlap of 1, averaged over many sets of rows, it has a G-mean of about 0.89. Later
labs draw it too, as the mark to aim for.

G-mean is not the last word. It treats a missed *share* of each class as equally bad, and it
forgives a flood of false alarms when the majority is huge. We use it because both papers do, and
we keep an eye on precision.

## Real data

`yeast4` describes yeast proteins by eight measurements. The minority are those of one kind of
membrane protein. KEEL, the source of our datasets, labels the classes "positive" and "negative".
We try both lazy classifiers.
"""

# %%
_, labels = elmlab.load_dataset("yeast4")
truth = (labels == "positive").to_numpy().astype(int)

print(f"{truth.sum()} minority rows of {len(truth)}")
lesson.side_by_side(
    {
        "always majority": scores(truth, np.zeros_like(truth)),
        "always minority": scores(truth, np.ones_like(truth)),
    }
)

# %% [markdown]
"""
An accuracy of 0.97 on this dataset means nothing at all. Remember that in the next lesson.

## Exercises

**1. By hand.** A test is tried on 1,000 people, of whom 40 are sick. It raises the alarm for 30 of
the sick, and for 120 of the healthy. Draw the confusion matrix, and work out the minority recall,
the precision and the G-mean, to two decimals.
"""

# %%
three_scores = [..., ..., ...]  # minority recall, precision, G-mean

lesson.three_scores.check(three_scores)

# %% [markdown]
"""
**2. Reach a goal.** Go back to the lab. With an imbalance of 50 and an overlap of 1, make both
recalls at least $0.8$. Try to work the threshold out before you search for it.
"""

# %%
lesson.both_recalls.check(rule)

# %% [markdown]
"""
**3. Write it.** With $m$ classes, G-mean is the $m$-th root of the product of all $m$ recalls.
`np.unique(y)` lists the classes, whose labels may be text.
"""


# %%
def gmean(y, predicted):
    return ...


lesson.gmean.check(gmean)

# %% [markdown]
"""
**4. Write it.** Recalls do not depend on how common the classes are, but precision does. Find it
for a classifier with these two recalls, when there are `r` majority rows for each minority row.
"""


# %%
def precision(minority_recall, majority_recall, r):
    return ...


lesson.precision.check(precision)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- Accuracy is decided by the majority. Always ask what "always majority" would score.
- Look at each class's recall. G-mean joins them, and is zero if any class is missed entirely.
- Even a classifier that knows the truth ignores a rare class, if it is asked to make few mistakes.
- Finding more of the minority costs false alarms, and so precision.

## Sources

- Kubat and Matwin, "Addressing the Curse of Imbalanced Training Sets", ICML 1997, brought G-mean
  to this problem.
- Choudhary's section 4.1 prints TP in G-mean's second factor, where TN belongs.

Next: [02 · ELM](02_elm.ipynb)
"""

# %% tags=["claims"]
claim("An accuracy of 0.97 on this dataset", 1 - truth.mean())
claim("eight measurements", elmlab.load_dataset("yeast4")[0].shape[1] == 8)
