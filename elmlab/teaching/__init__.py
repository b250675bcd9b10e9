"""What every lesson shares. Unlike `elmlab` itself, this loads matplotlib and ipywidgets."""

from elmlab.teaching import controls
from elmlab.teaching.exercise import Exercise
from elmlab.teaching.lab import Lab, Picture
from elmlab.teaching.markup import show_source
from elmlab.teaching.plots import (
    CLASSES,
    GREEN,
    GREY,
    MAJORITY,
    MINORITY,
    PURPLE,
    draw_fit,
    draw_flow,
    draw_output_histograms,
    draw_recalls,
    legend_below,
    panels,
    plot_boundary,
    show_fits,
    title,
)
from elmlab.teaching.problem import Problem, Scores, best_rule, draw_problem, held_out_scores
from elmlab.teaching.quiz import Quiz

__all__ = [
    "CLASSES",
    "GREEN",
    "GREY",
    "MAJORITY",
    "MINORITY",
    "PURPLE",
    "Exercise",
    "Lab",
    "Picture",
    "Problem",
    "Quiz",
    "Scores",
    "best_rule",
    "controls",
    "draw_fit",
    "draw_flow",
    "draw_output_histograms",
    "draw_problem",
    "draw_recalls",
    "held_out_scores",
    "legend_below",
    "panels",
    "plot_boundary",
    "show_fits",
    "show_source",
    "title",
]
