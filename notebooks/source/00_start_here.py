# %% [markdown]
"""
# 00 · Start here

One patient in twenty has the disease. One payment in a thousand is fraud. A **classifier** is a
model that learns to predict such classes from examples. When one class is rare, an ordinary
classifier learns to ignore it, and its accuracy still looks high.

This problem is called **class imbalance**. We study it with **extreme learning machines**, or ELMs.
These neural networks are so simple that each method takes only a few lines of code. By the end you
can derive and code each method, say when it fails, and check a research paper's claim yourself.

You need NumPy, least squares and derivatives. This first lesson takes about fifteen minutes.

## Run a cell

Click the cell below and press **Shift + Enter**. Do that for each cell in turn, from the top. The
code that draws the pictures is in the folder `support`, beside this notebook. You do not need to
read it.
"""

# %%
import elmlab
from elmlab.teaching import LiveLab, Scene, boundary_panel, controls, draw_problem, tally
from support import lesson00 as lesson

print("Everything is installed.")

# %% [markdown]
"""
## Try a lab

A **lab** is a picture that changes when you move its controls. Its Python code is in the cell, where
you can edit it. Before each lab, we ask you to predict the result. Decide on your prediction first:
you learn most when it is wrong.

Each point below is one **row** of a dataset. Other books call a row an instance, a sample or an
example. Its two coordinates are its **features**, and its marker shows its **class**, or label. The
common class is the **majority**, and the rare class is the **minority**.

**Predict.** The minority rows lie along a simple shape. How many do you need to recognise the shape?
The slider starts at three. Drag it slowly to the right, or click it and use the arrow keys.
"""


# %%
def first_lab(minority_rows):
    X, y = elmlab.make_imbalanced(300, minority_rows, random_state=0)
    return lesson.rows_scene(X, y)


rows = LiveLab(
    first_lab,
    minority_rows=controls.slider("minority rows", lesson.MINORITY_ROWS, start=3),
    caption="With few minority rows, it is hard to see the minority's shape.",
)
rows

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

The shape is an arch, like the letter ∩, above the majority. Three rows do not show it, and about
thirty begin to. A classifier has only the same rows to learn from. Lessons 01 to 09 use this
problem, mostly with ten majority rows for each minority row.

</details>

**A lab works only while its notebook is running.** When you reopen a notebook, you see a fixed
picture in its place. Choose *Run → Run All Cells* to get the controls back.

## Edit the rows

The next lab fits a classifier that you will build in lesson 03. For each point, this model computes a
number, called its output. It predicts "minority" where the output is positive, which is the orange
region. It predicts "majority" in the blue region. The larger the slider's value $C$, the more closely
the model fits the rows.

In a lab that has a *reset rows* button, you can change the rows. The model is fitted again after each
change.

| To | With the pointer | With the keyboard, once Tab has reached the picture |
|---|---|---|
| see a row's class, and the model's output for it | point at it | N and P go to the next and previous row |
| add a row | choose its class below the picture, and click | the arrow keys, then Enter |
| move a row | drag it | Space, the arrow keys, then Space |
| remove a row | choose *remove* and click it, or right-click it | Delete |
| start again | press *reset rows* | Tab to *reset rows*, then Enter |

**Predict.** Add three minority rows between the two ends of the arch, near $x_1 = 0$ and $x_2 = -0.7$.
Are three rows enough to make the classifier predict "minority" there?
"""


# %%
def drawing_lab(problem, C):
    model = elmlab.WELM(C=C, n_hidden=50, weight_range=4, random_state=0).fit(problem.X, problem.y)
    return Scene(boundary_panel(problem, model, "a classifier", best=None))


LiveLab(
    drawing_lab,
    problem=controls.editable(draw_problem()),
    C=controls.C_slider(),
    caption="The classifier learns only from the rows that you see. Change them, and it is fitted again.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

Yes. With $C$ at its starting value, the orange region grows to include them. When a class is rare,
each of its rows has a large effect on the model.

The scores above the picture are measured on other rows, which you cannot edit. Lesson 01 explains
these scores. The numbers in a lesson's text are for the original rows, so press *reset rows* before
you compare them with your screen.

</details>
"""

# %% tags=["claims"]
from tools.claims import claim

start, gap = draw_problem(), [[-0.1, -0.7], [0, -0.7], [0.1, -0.7]]
welm = elmlab.WELM(n_hidden=50, weight_range=4, random_state=0)
claim("The slider starts at three", rows.controls["minority_rows"].value == 3)
claim(
    "the orange region grows to include them",
    not welm.fit(start.X, start.y).predict(gap).any(),
    welm.fit([*start.X, *gap], [*start.y, 1, 1, 1]).predict(gap).all(),
)
claim("ten majority rows for each minority row", (start.y == 0).sum() == 10 * (start.y == 1).sum())

# %% [markdown]
"""
## Try the exercises

There are five kinds. Each cell ends in a `check`, which recognises the common mistakes and explains
them. You can skip any exercise, because no later cell needs its answer.

| Kind | What you do, before you run the cell |
|---|---|
| Write it | replace the `...` in a function, which is then tested on many inputs |
| Find the bug | fix a function that runs, but gives wrong results |
| By hand | calculate a number on paper, and put it in place of the `...` |
| Reach a goal | move a lab's controls until a condition is met |
| Run an experiment | measure something, and choose the conclusion that follows |

For help, type `hint` or `solution` in place of `check`. You can paste a solution into the cell. Try
three kinds now.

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
cell below. Do not run the lab's own cell again, because that resets its slider.
"""

# %%
lesson.twenty_to_one.check(rows)

# %% [markdown]
"""
**3. By hand.** With that ratio, suppose that a classifier always predicts "majority". What fraction
of the rows does it predict correctly? Give three decimals, or write a division such as `1 / 4`.
"""

# %%
share_right = ...

lesson.share_right.check(share_right)

# %% [markdown]
"""
## Real data

Every lesson also tries its method on real data. The datasets come with the workbook, so you need no
internet connection. Here are four of them. The columns `minority` and `majority` count the rows of
the smallest and the largest class, and `imbalance` is the imbalance ratio.
"""

# %%
datasets = elmlab.list_datasets().set_index("name")
datasets.loc[["hypothyroid", "newthyroid", "abalone9-18", "yeast4"]].round(1)

# %% [markdown]
"""
## The map

| | Lesson | The main idea |
|---|---|---|
| **The problem** | [01 Imbalance](01_imbalance.ipynb) | accuracy hides failure |
| | [02 ELM](02_elm.ipynb) | a neural network with a random hidden layer |
| **Weight the rows** | [03 Weighted ELM](03_weighted_elm.ipynb) | weight rows by class size |
| | [04 CCR-ELM](04_ccr_elm.ipynb) | a regularisation parameter for each class |
| | [05 CS-ELM](05_cs_elm.ipynb) | two published methods can be the same |
| | [06 Parameter-free ELM](06_parameter_free.ipynb) | let each row's error set its weight |
| **Change the features and rows** | [07 Kernel ELM](07_kernel_elm.ipynb) | a kernel replaces the hidden layer |
| | [08 Under-bagging](08_under_bagging.ipynb) | balance the classes by undersampling or oversampling |
| | [09 Dropping a feature](09_feature_dropping.ipynb) | measure overlap, and compare a rule with a random choice |
| | [10 The rest of the family](10_the_family.ipynb), optional | other combinations of the same ideas |
| **Judge the evidence** | [11 Reproducing the papers](11_reproducing.ipynb) | a claim can be checked |
| | [12 A fair comparison](12_fair_comparison.ipynb) | tuning on test rows makes scores too high |
| **Use it in practice** | [13 AutoELM](13_autoelm.ipynb), optional | a model that tunes itself |
| | [14 Your own data](14_your_data.ipynb), optional | from a file to a saved model |
| | [15 Costs and probabilities](15_costs_and_probabilities.ipynb) | ROC curves, and the threshold of lowest cost |
| | [16 Leaks](16_leaks.ipynb), optional | keep information about the test rows out of training |
| | [17 A method of your own](17_your_own_method.ipynb), optional | from an idea to evidence |
| | [18 A real case](18_a_real_case.ipynb) | screening for hypothyroidism, from a table to a decision |
| **At any time** | [Playground](playground.ipynb) | any two methods, side by side, on data that you choose |

Most lessons take 30 to 50 minutes. Each runs on its own, but uses ideas from earlier lessons, so take
them in order. Have paper ready: the steps of each derivation are hidden, so that you can try them
first. The [glossary](glossary.md) lists every term and symbol, with its other names.

## Quiz

Click a choice to see whether it is right, and why.
"""

# %%
lesson.quiz

# %% [markdown]
"""
## Your progress

Each lesson ends with this cell. It counts the exercises whose latest `check` said "Correct".
"""

# %%
tally(lesson)

# %% [markdown]
"""
## What to remember

- Run the cells from the top, and run them again after you reopen a notebook.
- Predict before you move a slider or add a row.
- If you break a lesson, rename or delete its file, and start the workbook again. You get a new copy,
  and your changes to other files are kept.

## Sources

The course follows two papers. We call them Li and Choudhary, after their first authors.

- Li, Zhao, Sun, Gan, Yuan and Liu, "Parameter-Free Extreme Learning Machine for Imbalanced
  Classification", *Neural Processing Letters*, 2020.
- Choudhary, Kashyap, Shukla and Gyanchandani, "Feature Selection in Under bagging Based Kernel ELM
  for Handling Class Imbalance Dataset Classification", WCES 2022, CEUR Workshop Proceedings.
- The datasets come from the UCI repository and its donors, most of them through the KEEL repository.

Next: [01 · Imbalance](01_imbalance.ipynb)
"""
