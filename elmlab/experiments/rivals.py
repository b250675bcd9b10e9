"""The path by which pickles of release 0.1.0 name these two models."""

from elmlab.evaluation.rivals import SmoteELM, ThresholdELM

__all__ = ["SmoteELM", "ThresholdELM"]
