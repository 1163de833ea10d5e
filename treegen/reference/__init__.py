"""What a brain decides: a plain walk of the IR, one decision at a time.

Every other stage is checked against it, so it shares nothing with the lowering and is not tuned for speed.
Every value is a float: NaN is unknown, a bool is 0 or 1, and a member or an action is its number.
"""

from treegen.reference.deciding import Decision, Event, decide
from treegen.reference.evaluating import Item, Moment, Scope, Values
from treegen.reference.memory import Held, Memory

__all__ = ["Decision", "Event", "Held", "Item", "Memory", "Moment", "Scope", "Values", "decide"]
