"""The path by which pickles of the first release name these two models."""

from elmlab.evaluation.rivals import SmoteELM, ThresholdELM

__all__ = ["SmoteELM", "ThresholdELM"]
