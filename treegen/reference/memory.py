"""What one NPC remembers between decisions."""

from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from treegen import ir

_WRAP = 2**32


class Held(NamedTuple):
    """The arm of a `choose` or the step of a `sequence` that the last decision entered."""

    part: int
    age: float


@dataclass
class Memory:
    """What is not listed is as in a fresh NPC."""

    seed: int = 0
    current: str | None = None  # `ir.RESULT` once a brain that returns a float has decided
    arguments: dict[str, float] = field(default_factory=dict)
    elapsed: float = 0.0
    streak: int = 0
    since: dict[ir.Timer | ir.Since, float] = field(default_factory=dict)
    held: dict[int, Held] = field(default_factory=dict)  # by the statement's id
    states: dict[str, float] = field(default_factory=dict)

    def copy(self) -> Self:
        return type(self)(**{name: copy(value) for name, value in vars(self).items()})

    def pass_time(self, seconds: float) -> None:
        if self.current is not None:
            self.elapsed += seconds
        self.since = {timer: age + seconds for timer, age in self.since.items()}
        self.held = {statement: Held(part, age + seconds) for statement, (part, age) in self.held.items()}

    def draw(self) -> float:
        """The next number in [0, 1): a Weyl sequence, mixed by MurmurHash3's finaliser."""
        bits = self.seed = (self.seed + 0x9E3779B9) % _WRAP
        bits = (bits ^ bits >> 16) * 0x85EBCA6B % _WRAP
        bits = (bits ^ bits >> 13) * 0xC2B2AE35 % _WRAP
        return (bits ^ bits >> 16) / _WRAP
