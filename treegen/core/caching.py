"""Remembers what was worked out from the last few brains."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, TypeVar

from treegen import ir

_Made = TypeVar("_Made")
_BRAINS_REMEMBERED = 16


class _Same(Generic[_Made]):
    """A key that goes by identity, since hashing a brain would walk all of it."""

    def __init__(self, held: _Made) -> None:
        self.held = held

    def __hash__(self) -> int:
        return id(self.held)

    def __eq__(self, other: Any) -> bool:
        return self.held is other.held


def once_for_each_brain(make: Callable[[ir.Brain], _Made]) -> Callable[[ir.Brain], _Made]:
    cached = lru_cache(_BRAINS_REMEMBERED)(lambda same: make(same.held))
    return lambda brain: cached(_Same(brain))
