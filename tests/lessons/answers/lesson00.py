"""Lesson 00: answers found in another way, and answers that must be refused."""

import numpy as np

RIGHT = {
    "imbalance_ratio": lambda counts: np.max(np.divide.outer(counts, counts)),
    "twenty_to_one": {"minority_rows": 300 // 20},
    "share_right": np.mean(np.repeat([0, 1], [300, 15]) == 0),
}

WRONG = {
    "imbalance_ratio": [
        (lambda counts: min(counts) / max(counts), "the reciprocal"),
        (lambda counts: sorted(counts)[-1] / sorted(counts)[-2], "right on"),
        (lambda counts: round(max(counts) / min(counts)), "right on"),
    ],
    "twenty_to_one": [
        ({"minority_rows": 20}, "for each of them"),
        ({"minority_rows": 10}, "too high"),
        ({"minority_rows": 300}, "too low"),
    ],
    "share_right": [(0.95, "every 20 others"), (95.2, "percentage"), (0.048, "gets wrong")],
}


def add_rows_in_the_gap(learner):
    lab = learner.run_to("def drawing_lab")
    before = lab.scene.panels[0].scores
    learner.add_rows(lab, [-0.1, -0.7, 1], [0, -0.7, 1], [0.1, -0.7, 1])
    assert lab.scene.panels[0].scores.majority_recall < before.majority_recall
    learner.edit("return ...", "return min(counts) / max(counts)")
    assert "the reciprocal" in learner.run_to("def imbalance_ratio").message
    learner.move(learner.names["rows"], minority_rows=15)
    assert "1 of 3 exercises. Still to do: 1 (" in learner.run_to("tally(lesson)").message


def edit_the_first_lab(learner):
    learner.edit("make_imbalanced(300,", "make_imbalanced(600,")
    lab = learner.run_to("def first_lab")
    learner.move(lab, minority_rows=15)
    assert "too high" in learner.run_to("twenty_to_one.check").message
    learner.move(lab, minority_rows=30)
    assert learner.run_again("twenty_to_one.check").status == "Correct"
    learner.edit("make_imbalanced(600,", "make_imbalanced(300,")
    learner.run_again("def first_lab")


INVITATIONS = {
    ("Add three minority rows", "Try a wrong answer first"): add_rows_in_the_gap,
    "where you can edit it": edit_the_first_lab,
}
