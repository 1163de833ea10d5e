"""What NPCs remember between decisions, one NPC to a row."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from treegen import ir
from treegen.arrays import Array

RESULT = ""  # among the arguments, the name of the number that a `returns float` brain gives


@dataclass
class Memory:
    current: Array  # the last action's position in `Brain.actions` (0 for a float); -1 before the first
    arguments: dict[str, Array]  # those of the last decision, for `keep`
    elapsed: Array
    since: dict[str, Array]
    picks: Array  # slot by row: the position of the option that is held, or -1
    ages: Array  # slot by row
    random_state: Array

    @classmethod
    def fresh(cls, brain: ir.Brain, seeds: ArrayLike) -> Self:
        """One NPC for each seed. It times the actions that claims ask about too."""
        random_state = np.atleast_1d(np.asarray(seeds)).astype(np.uint32)
        rows = len(random_state)
        reads = brain.reads_with_claims
        return cls(
            current=np.full(rows, -1, np.intp),
            arguments=blank_arguments(brain, rows),
            elapsed=np.zeros(rows),
            since={
                each.name: np.full(rows, np.inf) for each in brain.actions if ir.Timer(each.name) in reads
            },
            picks=np.full((len(brain.chooses), rows), -1, np.intp),
            ages=np.zeros((len(brain.chooses), rows)),
            random_state=random_state,
        )

    def take(self, rows: Array) -> Self:
        """A copy of some NPCs' memory."""
        return type(self)(
            self.current[rows],
            {name: values[rows] for name, values in self.arguments.items()},
            self.elapsed[rows],
            {name: values[rows] for name, values in self.since.items()},
            self.picks[:, rows],
            self.ages[:, rows],
            self.random_state[rows],
        )

    def arrays(self) -> list[Array]:
        """Everything that is remembered. The last axis of each runs over the NPCs."""
        by_name = [*self.arguments.values(), *self.since.values()]
        return [self.current, self.elapsed, self.picks, self.ages, self.random_state, *by_name]

    def pass_time(self, dt: ArrayLike) -> None:
        step = seconds(dt)
        self.elapsed += np.where(self.current >= 0, step, 0.0)
        self.ages += step
        for timer in self.since.values():
            timer += step

    def draw(self, rows: Array) -> Array:
        """The next number in [0, 1) for some NPCs: a Weyl sequence, mixed by MurmurHash3's finaliser."""
        bits = self.random_state[rows] + np.uint32(0x9E3779B9)
        self.random_state[rows] = bits
        bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
        bits = (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
        fractions: Array = (bits ^ (bits >> 16)) / 2.0**32
        return fractions


def seconds(dt: ArrayLike) -> Array:
    """`dt` as the timers take it: a 32-bit float, and 0 where it is negative or unknown."""
    with np.errstate(over="ignore"):
        rounded = np.asarray(dt, np.float32).astype(np.float64)
    return np.where(rounded > 0, rounded, 0.0)


def result_types(brain: ir.Brain) -> dict[str, ir.Type]:
    return {RESULT: ir.FLOAT} if brain.returns_float else brain.arguments


def blank_arguments(brain: ir.Brain, rows: int) -> dict[str, Array]:
    return {name: np.full(rows, blank(brain, type)) for name, type in result_types(brain).items()}


def blank(brain: ir.Brain, type: ir.Type) -> float:
    """0, false or the first member."""
    return float(next(iter(brain.numbers[type].values()))) if isinstance(type, ir.EnumType) else 0.0
