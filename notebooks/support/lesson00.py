"""Lesson 00: how the workbook works."""

from typing import Any

import numpy as np

from elmlab.teaching import ByHand, Exercise, Goal, Problem, Quiz, Scene, boundary_panel

MINORITY_ROWS = [3, 4, 5, 7, 10, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200, 300]


def rows_scene(X: np.ndarray, y: np.ndarray) -> Scene:
    name = f"{np.sum(y == 0)} majority rows and {np.sum(y == 1)} minority rows"
    return Scene(boundary_panel(Problem(X, y, X, y), name=name, best=None))


def _imbalance_ratio(counts: list[int]) -> float:
    return max(counts) / min(counts)


imbalance_ratio = Exercise(
    _imbalance_ratio,
    cases=[([300, 30],), ([7, 274],), ([35, 150, 30],)],
    random=lambda dice: (np.bincount(dice.labels(40)).tolist(),),
    hint="Python's `max` and `min` each take a list.",
    mistakes={
        "That is the reciprocal: a smaller minority should give a larger ratio.": lambda counts: (
            min(counts) / max(counts)
        ),
        "The classes may come in any order.": lambda counts: counts[0] / counts[1],
        "Use the size of the largest class, and not the number of all rows.": (
            lambda counts: sum(counts) / min(counts)
        ),
        "`//` rounds the ratio down. Divide with `/`.": lambda counts: max(counts) // min(counts),
    },
)


def _ratio_on_screen(lab: Any) -> dict[str, float]:
    classes = list(lab.scene.panels[0].facts["class"])
    return {"imbalance_ratio": classes.count("majority") / classes.count("minority")}


twenty_to_one = Goal(
    "rows",
    measure=_ratio_on_screen,
    reached=lambda lab: lab.imbalance_ratio == 20,
    start={"minority_rows": 3},
    answer={"minority_rows": 15},
    why="Many real datasets are as imbalanced as this, and some much more.",
    hint="There are 300 majority rows. By what must you divide 300, to get 20?",
    mistakes={
        "That is 20 minority rows. The goal is 20 majority rows for each of them.": (
            lambda lab: lab.minority_rows == 20
        ),
        "The ratio is too high, so add minority rows.": lambda lab: lab.imbalance_ratio > 20,
        "The ratio is too low, so remove minority rows.": lambda lab: lab.imbalance_ratio < 20,
    },
)

share_right = ByHand(
    "share_right",
    20 / 21,
    tolerance=0.001,
    working="Of every 21 rows, 20 are majority, and 20 / 21 = 0.952. Lesson 01 starts from here.",
    hint="For one minority row, how many rows are there in all?",
    mistakes={
        "That would be one minority row in every 20. It is one for every 20 others.": 19 / 20,
        "That is the fraction that it gets wrong.": 1 / 21,
        "That is a percentage. Give a number between 0 and 1.": 95.2,
    },
)

quiz = Quiz()
quiz.ask(
    "You reopen a lesson, and a lab shows a picture but no sliders. What do you do?",
    right=("Run the cells again", "Sliders work only while the notebook's code is running."),
    wrong={
        "Install the workbook again": "Nothing is broken: a saved notebook keeps only a picture.",
        "Click the picture": "It is an ordinary image, so a click does nothing.",
    },
)
quiz.ask(
    "You cannot solve an exercise. Will the rest of the lesson run?",
    right=("Yes, as it is", "No later cell uses your answer, so you can come back to it."),
    wrong={
        "Only if I paste in the solution": "Later cells use the library, and never your function.",
        "Only if I delete the cell": "An unsolved exercise shows a message, and no error.",
    },
)
quiz.ask(
    "You have added rows to a lab, and its scores no longer match the text. Why?",
    right=("The model has been fitted again", "Reset the rows to get the original scores back."),
    wrong={
        "The new rows are being scored too": "Scores come from other rows, which never change.",
        "A lab gives new scores at each run": "The same rows and settings give the same model.",
    },
)
