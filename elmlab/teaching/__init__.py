"""What every lesson shares. Unlike `elmlab` itself, this loads matplotlib and ipywidgets."""

from elmlab.teaching import controls
from elmlab.teaching.boundary import GRID, boundary_panel, kernel_outputs, outline, outputs_of
from elmlab.teaching.exercise import ByHand, Dice, Exercise, Experiment, FindTheBug, Goal, tally
from elmlab.teaching.lab import Lab, LiveLab, Picture, use_stock_widgets
from elmlab.teaching.painting import draw_scene
from elmlab.teaching.plots import draw_flow, legend_below, panels, plot_boundary, title
from elmlab.teaching.problem import Problem, Scores, best_rule, draw_problem, held_out_scores
from elmlab.teaching.quiz import Quiz
from elmlab.teaching.scene import (
    CLASSES,
    GREEN,
    GREY,
    MAJORITY,
    MINORITY,
    PURPLE,
    Axis,
    Panel,
    Scene,
)
from elmlab.teaching.source import show_source

__all__ = [
    "Axis",
    "ByHand",
    "CLASSES",
    "Dice",
    "Exercise",
    "Experiment",
    "FindTheBug",
    "GREEN",
    "GREY",
    "GRID",
    "Goal",
    "Lab",
    "LiveLab",
    "MAJORITY",
    "MINORITY",
    "PURPLE",
    "Panel",
    "Picture",
    "Problem",
    "Quiz",
    "Scene",
    "Scores",
    "best_rule",
    "boundary_panel",
    "controls",
    "draw_flow",
    "draw_problem",
    "draw_scene",
    "held_out_scores",
    "kernel_outputs",
    "legend_below",
    "outline",
    "outputs_of",
    "panels",
    "plot_boundary",
    "show_source",
    "tally",
    "title",
    "use_stock_widgets",
]
