"""Decides many rows quickly: the core runs on numpy columns, and timelines run on the generated Python.

Columns map the names of inputs and params to numeric arrays of one length. NaN is unknown, a bool is 0 or 1,
and an enum value is its member's number. A param that has no column has its default, and an input that the
rules never read needs no column. A list's column holds each row's count, and `list.field` has a value for
each row and item.
"""

from treegen.batch.decisions import Decisions, decide
from treegen.batch.frames import Frame
from treegen.batch.generated import load_python
from treegen.batch.machine import Visitor
from treegen.batch.memory import Memory
from treegen.batch.narrowing import thresholds
from treegen.batch.timelines import Player, replay
from treegen.batch.values import Columns

__all__ = [
    "Columns",
    "Decisions",
    "Frame",
    "Memory",
    "Player",
    "Visitor",
    "decide",
    "load_python",
    "replay",
    "thresholds",
]
