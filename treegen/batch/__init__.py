"""The reference for what a brain decides. It works on numpy columns and shares no code with the targets.

Columns map the names of inputs and params to numeric arrays of one length. NaN is unknown, a bool is 0 or 1,
and an enum value is its member's number. A param that has no column has its default, and an input that the
rules never read needs no column.
"""

from treegen.batch.decisions import Decisions, decide
from treegen.batch.memory import Memory
from treegen.batch.timelines import memory_after, replay
from treegen.batch.values import Columns, Frame
from treegen.batch.walker import Visitor

__all__ = ["Columns", "Decisions", "Frame", "Memory", "Visitor", "decide", "memory_after", "replay"]
