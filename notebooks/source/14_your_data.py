# %% [markdown]
"""
# 14 · Your own data: from a file to predictions

*This lesson is optional.*

**The question.** You have a spreadsheet with a rare class in it. What do you do, from start to end?

There are six steps: read, inspect, compare, choose, save and predict. The lesson runs on an example
until you give it a file of your own. The example describes abalone, a sea snail, and the task is to
pick out the few old ones.

Your file needs a row for each case and a column for each feature, and one column of class labels,
called the **target** column. It can be CSV or other delimited text, an Excel workbook, or a KEEL,
ARFF or LIBSVM file. It goes no further than the computer that runs this notebook.
"""

# %%
from pathlib import Path

import elmlab
from elmlab.teaching import Lab, Picture
from support import lesson14 as lesson

lesson.write_examples()  # into the folder my-files, beside this notebook

# %% [markdown]
"""
## Read and inspect

Type a path and press Enter, or press **Upload**, which copies your file into `my-files`. Then pick
the target. The lesson remembers both, even after a restart.

If nothing happens when you upload, the file is too large for the button: it takes 200 MB under
`elmlab start`, but only 10 MB in most other Jupyters. Drag the file into `my-files` in the file
browser instead, and type its path.

The picture shows the imbalance, and lesson 09's F1 for the best numeric features. With more than two
classes, F1 is averaged over the pairs.

**Predict.** Will it be easier to tell an abalone's age from its measurements, or its sex? Change
the target to see, and then change it back.
"""

# %%
FILE = None  # a path to start from; None is the file that you chose last
reading = dict(
    sep=None,  # such as ";", if the columns come out wrong
    encoding=None,  # such as "cp1250", if the accents do
    sheet=None,  # of a workbook
    nominal=None,  # columns that hold names though they look like numbers, such as ["post code"]
    drop=None,  # columns to leave out
)


def inspection_lab(figure, reading, path, target, upload):
    try:
        report = elmlab.describe_file(path, target, **reading)
    except (OSError, ValueError) as error:
        return lesson.draw_refusal(figure, error, path, reading)
    lesson.draw_inspection(figure, report.X, report.y)


chosen = lesson.file_controls(FILE, reading)
Lab(
    inspection_lab,
    reading=reading,
    **chosen,
    size=(8.4, 3),
    caption="Look before you fit: how rare is the smallest class, and does any one feature set the classes apart?",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

They are about as hard as each other, by this measure. In the example's picture,
the best F1 is 0.63 for age, and 0.50 for sex. Both are low. But F1 looks at one feature at a time.
With all of them, the best method below still reaches a mean G-mean of 0.84 for age.

For your own file, a huge F1 is a reason for suspicion. It often marks a column that was filled in
after the outcome was known, and that you will not have when you need a prediction. Put it in `drop`.

</details>
"""

# %% [markdown]
"""
**Whenever you change the file or the target, run the cells from here on again.** This one says what
was read. Check it, and read any warning.
"""


# %%
def read():
    return elmlab.describe_file(chosen["path"].value, chosen["target"].value, **reading)


with lesson.plain_messages():  # a fault in your file gets a sentence, and no traceback
    lesson.show(read())

# %% [markdown]
"""
You need not clean the features. Inside each fold, a missing number is filled with the training
rows' median, a **nominal** feature such as sex becomes a column for each of its values, and
everything is scaled.

## Compare

This is lesson 12's nested protocol, on a short list of methods. Leave out `methods` to try all of
them, which takes minutes.

First ask what the model will be used on. Shuffled folds assume that every row is a stranger to the
others. If one patient has several rows, name the column of patients in `groups`, and each patient
stays on one side of every fold. If you will predict next month from the months before, name the
column of dates in `time`, and each fold is tested on later rows than it learns from. Without them
the scores can be far too high, as lesson 16 shows.
"""

# %% tags=["nbval-ignore-output"]
validation = dict(groups=None, time=None, scoring=None)  # scoring: None is G-mean; or "f1", say

with lesson.plain_messages():
    data = read()
    methods = ["ELM", "WELM", "AutoELM", "logistic", "forest"]
    table = elmlab.compare(data.X, data.y, methods=methods, **validation)

# %%
lesson.show_table(table.drop(columns=["p_value", "seconds", "parameters"]))

# %%
Picture(
    lambda figure, table: elmlab.plot_comparison(table, figure),
    table=table,
    size=(8.4, 2.8),
    caption="Where the leaders cannot be told apart, choose among them by their recalls, their speed or their simplicity.",
)

# %% [markdown]
"""
## Choose, fit and save

Look at the precision as well as the G-mean. In the example, most of the leader's alarms are false.
Whether that is acceptable is a question about your problem, and no score can answer it.

We take the top row. Put another name in `METHOD` if you prefer it. `fit_tuned` does to all the rows
what `compare` did to each training fold. It returns a **pipeline**: the preprocessing and the model
as one object, which takes rows as they come. The pipeline remembers each column's name, its kind
and its categories, so a `2` that was a category in training stays one in every later file.

`save_model` writes it with Python's `pickle`. Two warnings come with that.

- **A pickle is sure to load only under the package versions that wrote it.** They are saved with
  the model, and `load_model` tells you if they have changed. Keep your data, so that you can fit again.
- **Loading a pickle can run any code at all.** Load only your own, or one from someone you trust.

Running this cell again replaces the saved model for the same file.
"""

# %%
METHOD = table["method"].iloc[0]

with lesson.plain_messages():
    data = read()
    model = elmlab.fit_tuned(METHOD, data.X, data.y, probabilities=True, **validation)
    saved = Path("my-files/models", Path(chosen["path"].value).name + ".pkl")
    elmlab.save_model(model, saved)
    lesson.show(f"Fitted {METHOD} to {len(data.y)} rows, and saved it as {saved.as_posix()}")

# %% [markdown]
"""
## Predict

Next month you will come back with new rows. This cell needs nothing from those above but the saved
file, so it runs alone after a restart. For your own data, drag the file of new rows into `my-files`
and put its path in `NEW_ROWS`. It needs the same feature columns, in any order and in any of the
formats. Other columns, such as a name, are carried along. If the file needs `sep`, `encoding` or
`sheet`, give them to `predict_table`.
"""

# %%
from pathlib import Path

import elmlab
from support import lesson14 as lesson

NEW_ROWS = "my-files/new-rows/abalone.csv"
MODEL = None  # a path; None is the model that you saved last

with lesson.plain_messages():
    source = Path(MODEL or lesson.newest_model())
    predictions = elmlab.predict_table(elmlab.load_model(source), NEW_ROWS)
    written = Path("my-files/predictions", f"{Path(NEW_ROWS).stem}-predictions.csv")
    elmlab.write_table(predictions, written)
    lesson.show(f"Predicted with {source.name}, and wrote every row to {written.as_posix()}")
lesson.show_table(predictions.head(10))

# %% [markdown]
"""
That file opens in any spreadsheet. Its probabilities are **calibrated**: held-out rows were used to
turn the model's scores into the share of such rows that belong to each class. The prediction is not
simply the likelier class. To find the rare class, the model must raise the alarm early, so in the
example it calls some rows old that are more likely to be young. Lesson 15 explains both.

The same job, without a notebook, is three lines in a terminal:

```sh
elmlab compare my-files/abalone.csv
elmlab fit my-files/abalone.csv --out abalone.pkl
elmlab predict abalone.pkl my-files/new-rows/abalone.csv --out predictions.csv
```

## Exercises

**1.** Fill each gap in the test rows, marked `np.nan`, with that feature's median over the training
rows. The training rows may have gaps too.
"""


# %%
def fill_test_rows(X_train, X_test):
    return ...


lesson.fill_test_rows.check(fill_test_rows)

# %% [markdown]
"""
**2.** If you know what each kind of mistake costs, choose by that and not by G-mean. Write the
average cost per row. One miss costs `miss`, and one false alarm `false_alarm`.
`rates` holds the minority's recall and the majority's, and `share` is the
minority's share of the rows.
"""


# %%
def expected_cost(rates, share, miss, false_alarm):
    return ...


lesson.expected_cost.check(expected_cost)

# %% [markdown]
"""
**3.** Find the bug. This should give each new row's category a code: its position among the training
rows' categories, sorted, or −1 if training never had it. It raises no error, and it passed a test in
which the new rows were the training rows.
"""


# %%
def category_codes(training, new):
    known = sorted(set(new))
    return [known.index(value) if value in known else -1 for value in new]


lesson.category_codes.check(category_codes)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- Check what was read before you believe any score.
- Compare under the nested protocol, with folds that respect groups and time. Then fit the same
  procedure to all the rows.
- Save the whole pipeline, and let it read the new rows. Load only pickles that you trust.

## Sources

- The example is KEEL's `abalone9-18`, from Nash, Sellers, Talbot, Cawthorn and Ford's abalone data
  in the UCI repository. "Young" is nine growth rings, and "old" is eighteen.

Next: [15 · Costs and probabilities](15_costs_and_probabilities.ipynb)
"""

# %% tags=["claims"]
from tools.claims import claim

best_F1 = []
for column in ("Age", "Sex"):
    rows, labels = elmlab.read_dataset(lesson.EXAMPLE, column)
    best_F1.append(elmlab.fisher_ratio(rows.select_dtypes("number"), labels).max())
claim("the best F1 is 0.63 for age, and 0.50 for sex", *best_F1)
claim("still reaches a mean G-mean of 0.84", table["gmean"].iloc[0])
claim("most of the leader's alarms are false", table["precision_old"].iloc[0] < 0.5)
new_rows = elmlab.read_table(NEW_ROWS)
expected = list(model.predict(new_rows))
claim("That file opens", list(elmlab.read_table(written)["prediction"]) == expected)
alarms = elmlab.predict_table(model, data.X).query("prediction == 'old'")
claim("calls some rows old that are more likely to be young", alarms["probability_old"].min() < 0.5)
