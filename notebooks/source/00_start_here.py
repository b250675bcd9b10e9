# %% [markdown]
"""
# 00 · Start here

One patient in fifty has the disease. One payment in a thousand is fraud. When the class you care
about is rare, an ordinary classifier learns to ignore it, and the ordinary score applauds.

This workbook is about that problem, which is called **class imbalance**, and about one family of
classifiers that is simple enough to show every cure in a few lines: **extreme learning machines**,
or ELMs. By the end you can derive and code each method, say when it fails, and check a research
paper's claim for yourself.

You need NumPy and least squares, and nothing else. This first lesson takes about fifteen minutes.

## Run a cell

Click the cell below and press **Shift + Enter**. Do that for each cell in turn, from the top. The
folder `support`, beside this notebook, holds the plotting code, so that the lessons can keep to
the ideas.
"""

# %%
import elmlab
from elmlab.teaching import LiveLab, Scene, boundary_panel, controls, draw_problem, tally
from support import lesson00 as lesson

print("Everything is in place.")

# %% [markdown]
"""
## Try a lab

A **lab** is a picture that follows its controls. The function behind it is in the cell, where you
can change it. Before each lab you are asked for a prediction. Commit to one: you learn most when
you are wrong.

Each point below is one **row** of a dataset. Its two coordinates are its **features**, and its
marker is its **class**, or label. The common class is the **majority**, and the rare one is the
**minority**.

**Predict.** The minority lies along a simple shape. How many minority rows do you need before you
can tell what it is? The slider starts at three. Drag it slowly to the right, or click it and use
the arrow keys.
"""


# %%
def first_lab(minority_rows):
    X, y = elmlab.make_imbalanced(300, minority_rows, random_state=0)
    return lesson.rows_scene(X, y)


rows = LiveLab(
    first_lab,
    minority_rows=controls.slider("minority rows", lesson.MINORITY_ROWS, start=3),
    caption="The fewer the minority's rows, the harder it is to see its shape.",
)
rows

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

It is an arch over the majority. With three rows it could be anything, and with a few dozen it
begins to show. A classifier has no more to go on than you do. Lessons 01 to 09 use this problem,
mostly with ten majority rows for each minority row.

</details>

**A lab lives only while its notebook is running.** When you reopen a notebook, you see a still
picture in its place. Choose *Run → Run All Cells*, and the controls come back.

## Draw your own rows

The next lab fits a classifier, which you will build in lesson 03. It answers "minority" in the
orange region, and its slider sets how hard it tries to get every row right. Wherever a lab fits a
model to points, the points are yours to change, and it fits the model again as you go.

| To | With the pointer | With the keyboard, once Tab has reached the picture |
|---|---|---|
| see a row's class, and the model's output for it | point at it | N and P go to the next and previous row |
| add a row | choose its class below the picture, and click | the arrow keys, then Enter |
| move a row | drag it | Space, the arrow keys, then Space |
| remove a row | choose *remove* and click it, or right-click it | Delete |
| start again | press *reset rows* | Tab to *reset rows*, then Enter |

**Predict.** Add three minority rows in the gap below the majority, near $x_1 = 0$ and $x_2 = -0.7$.
Are three rows enough to change the classifier's mind there?
"""


# %%
def drawing_lab(problem, C):
    model = elmlab.WELM(C=C, n_hidden=50, weight_range=4, random_state=0).fit(problem.X, problem.y)
    return Scene(boundary_panel(problem, model, "a classifier", best=None))


LiveLab(
    drawing_lab,
    problem=controls.editable(draw_problem()),
    C=controls.C_slider(),
    caption="The classifier knows only the rows that you see. Change them, and it is fitted again.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

Yes, with the slider where it starts: the orange region spreads to take them in. When a class is
rare, each of its rows is a large part of what is known about it.

The scores above the picture come from other rows, which stay as they were. Lesson 01 explains them.
The figures in a lesson's text are for the rows as they first appear, so press *reset rows* before
you compare.

</details>
"""

# %% tags=["claims"]
from tools.claims import claim

start, gap = draw_problem(), [[-0.1, -0.7], [0, -0.7], [0.1, -0.7]]
welm = elmlab.WELM(n_hidden=50, weight_range=4, random_state=0)
claim("The slider starts at three", rows.controls["minority_rows"].value == 3)
claim(
    "the orange region spreads to take them in",
    not welm.fit(start.X, start.y).predict(gap).any(),
    welm.fit([*start.X, *gap], [*start.y, 1, 1, 1]).predict(gap).all(),
)
claim("ten majority rows for each minority row", (start.y == 0).sum() == 10 * (start.y == 1).sum())

# %% [markdown]
"""
## Try the exercises

There are five kinds. Each ends in a `check`, which names your mistake if it is a usual one. You can
skip any exercise, because no later cell needs its answer.

| Kind | What you do, before you run the cell |
|---|---|
| Write it | replace the `...` in a function, which is then tried on dozens of inputs |
| Find the bug | mend a function that runs, and is wrong |
| By hand | work out a number with a pencil, and put it in place of the `...` |
| Reach a goal | move a lab's controls until something holds |
| Run an experiment | measure something, and choose the conclusion that follows |

If you are stuck, type `hint` or `solution` in place of `check`. A solution can be pasted into the
cell. Try three kinds now.

**1. Write it.** The **imbalance ratio** is the size of the largest class divided by the size of the
smallest. Try a wrong answer first, such as `min(counts) / max(counts)`, to see what `check` says.
"""


# %%
def imbalance_ratio(counts):
    """counts is a list with the number of rows in each class."""
    return ...


lesson.imbalance_ratio.check(imbalance_ratio)

# %% [markdown]
"""
**2. Reach a goal.** Go back to the first lab, and give it an imbalance ratio of 20. Then run the
cell below. Do not run the lab's own cell again, for that puts its slider back.
"""

# %%
lesson.twenty_to_one.check(rows)

# %% [markdown]
"""
**3. By hand.** With that ratio, a lazy classifier always answers "majority". What share of the rows
does it get right? Give three decimals, or a fraction.
"""

# %%
share_right = ...

lesson.share_right.check(share_right)

# %% [markdown]
"""
## Real data

Every lesson also tries its method on real data. The datasets come with the workbook, so nothing
needs a network. Here are four that you will meet. The columns `minority` and `majority` count the
rows of the smallest and largest class, and `imbalance` is their ratio.
"""

# %%
datasets = elmlab.list_datasets().set_index("name")
datasets.loc[["newthyroid", "ecoli3", "abalone9-18", "yeast4"]].round(1)

# %% [markdown]
"""
## The map

| | Lesson | The one idea |
|---|---|---|
| **The problem** | [01 Imbalance](01_imbalance.ipynb) | accuracy hides failure |
| | [02 ELM](02_elm.ipynb) | least squares on random features |
| **Change what errors cost** | [03 Weighted ELM](03_weighted_elm.ipynb) | weight rows by class size |
| | [04 CCR-ELM](04_ccr_elm.ipynb) | choose a cost for each class |
| | [05 CS-ELM](05_cs_elm.ipynb) | a new name for a method you know |
| | [06 Parameter-free ELM](06_parameter_free.ipynb) | let each row's error set its weight |
| **Change the features and rows** | [07 Kernel ELM](07_kernel_elm.ipynb) | similarity replaces random features |
| | [08 Under-bagging](08_under_bagging.ipynb) | many balanced samples, then a vote |
| | [09 Dropping a feature](09_feature_dropping.ipynb) | measure overlap, and test a rule against chance |
| | [10 The rest of the family](10_the_family.ipynb), optional | the same three choices again |
| **Weigh the evidence** | [11 Reproducing the papers](11_reproducing.ipynb) | a claim can be checked |
| | [12 A fair comparison](12_fair_comparison.ipynb) | tuning on test rows flatters |
| **Put it to work** | [13 AutoELM](13_autoelm.ipynb), optional | nothing to tune at all |
| | [14 Your own data](14_your_data.ipynb), optional | from a file to a saved model |
| | [15 Costs and probabilities](15_costs_and_probabilities.ipynb), optional | a score becomes a decision |
| | [16 Leaks](16_leaks.ipynb), optional | test rows must be as new as the future's |
| | [17 A method of your own](17_your_own_method.ipynb), optional | from an idea to evidence |
| **At any time** | [Playground](playground.ipynb) | any two methods, side by side, on data that you shape |

Most lessons take 30 to 45 minutes. Each runs on its own, but they build on one another, so take
them in order. Keep a pencil by you: a derivation comes in folded steps, to try before you look. Each
method's lesson also has the library's own code for it, in a fold. The [glossary](glossary.md) lists
every term and symbol.

## Quiz

Click a choice to see whether it is right, and why.
"""

# %%
lesson.quiz

# %% [markdown]
"""
## Your progress
"""

# %%
tally(lesson)

# %% [markdown]
"""
## What to remember

- Run the cells from the top, and run them again after reopening.
- Predict before you move a slider, or add a row.
- If you break a lesson, rename or delete its file. Starting the workbook again brings a fresh
  copy, and never overwrites a file that is there.

## Sources

The course follows two papers, which it calls Li and Choudhary.

- Li, Zhao, Sun, Gan, Yuan and Liu, "Parameter-Free Extreme Learning Machine for Imbalanced
  Classification", *Neural Processing Letters*, 2020.
- Choudhary, Kashyap, Shukla and Gyanchandani, "Feature Selection in Under bagging Based Kernel ELM
  for Handling Class Imbalance Dataset Classification", WCES 2022, CEUR Workshop Proceedings.
- The datasets are from the KEEL repository, which drew them from the UCI repository and its donors.

Next: [01 · Imbalance](01_imbalance.ipynb)
"""
