"""Turns typed columns into a fitted tree, and a fitted tree into IR statements. docs/learning.md says how."""

from treegen.learn.trees.conditions import condition
from treegen.learn.trees.fitting import fit, tuning_for
from treegen.learn.trees.folds import make_folds
from treegen.learn.trees.problem import Algorithm, Criterion, Problem, Progress, Settings, Tuning
from treegen.learn.trees.statements import to_block
from treegen.learn.trees.tree import Candidate, FittedTree, SplitTrace, Trace

__all__ = [
    "Algorithm",
    "Candidate",
    "Criterion",
    "FittedTree",
    "Problem",
    "Progress",
    "Settings",
    "SplitTrace",
    "Trace",
    "Tuning",
    "condition",
    "fit",
    "make_folds",
    "to_block",
    "tuning_for",
]
