"""Turns typed columns into a fitted tree, and a fitted tree into IR statements. docs/learning.md says how."""

from treegen.learn.trees.conditions import condition
from treegen.learn.trees.fitting import fit
from treegen.learn.trees.folds import make_folds
from treegen.learn.trees.problem import Algorithm, Criterion, Problem, Progress, Settings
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
    "condition",
    "fit",
    "make_folds",
    "to_block",
]
