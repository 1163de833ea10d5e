"""Runs Lark's tables a line at a time. A line that does not fit changes nothing."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from treegen.language.grammar import parser
from treegen.language.tokens import Token

States = tuple[int, ...]
_Reduction = tuple[int, Callable[[list[Any]], Any]]  # how many values it takes, and what builds their node


class Unexpected(Exception):
    """The token at this position does not fit, with the parser in these states."""

    def __init__(self, at: int, states: States) -> None:
        self.at = at
        self.states = states

    def would_take(self, type: str) -> bool:
        """LALR merges states, so the table alone would allow too much."""
        try:
            _plan(self.states, (type,))
        except Unexpected:
            return False
        return True


class Stack:
    def __init__(self) -> None:
        self._states: States = (_tables().start,)
        self.values: list[Any] = []

    def feed(self, tokens: list[Token]) -> None:
        self._states, plan = _plan(self._states, tuple([token.type for token in tokens]))
        values = self.values
        for token, reductions in zip(tokens, plan, strict=True):
            for size, build in reductions:
                cut = len(values) - size
                values[cut:] = [build(values[cut:])]
            values.append(token)


class _Tables(NamedTuple):
    start: int
    end: int
    # By state and symbol: the next state, or a rule's length, name and reduction (if it builds a node).
    moves: dict[int, dict[str, Any]]


@cache
def _tables() -> _Tables:
    lalr: Any = parser().parse_interactive().parser_state.parse_conf
    reductions = {}
    for rule, build in lalr.callbacks.items():
        size = len(rule.expansion)
        passes_on = size == 1 and rule.options.expand1 and not rule.alias
        reductions[id(rule)] = (size, str(rule.origin.name), None if passes_on else (size, build))
    moves = {
        state: {
            str(symbol): to if isinstance(to, int) else reductions[id(to)] for symbol, (_, to) in row.items()
        }
        for state, row in lalr.states.items()
    }
    return _Tables(lalr.start_state, lalr.end_state, moves)


@lru_cache(maxsize=1024)
def _plan(before: States, types: tuple[str, ...]) -> tuple[States, list[list[_Reduction]]]:
    """The states after a line, and the nodes to build before each token. Many lines share a plan."""
    _, end, moves = _tables()
    states, plan = list(before), []
    for at, type in enumerate(types):
        reductions = []
        while not isinstance(move := moves[states[-1]].get(type), int):
            if move is None:
                if states[-1] == end:
                    break
                raise Unexpected(at, _plan(before, types[:at])[0])
            size, name, reduction = move
            del states[len(states) - size :]
            states.append(moves[states[-1]][name])
            if reduction:
                reductions.append(reduction)
        states.append(end if move is None else move)
        plan.append(reductions)
    return tuple(states), plan
