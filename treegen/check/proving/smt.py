"""Writes circuits as SMT-LIB text, which z3 reads far faster than it builds terms from Python."""

from abc import ABC, abstractmethod
from bisect import bisect_left, insort
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from treegen.check.proving.circuit import AtMost, Atom, Circuit, Less, Unknown
from treegen.check.proving.terms import ONLY_UNKNOWN, Bounds, Term

Box = dict[Term, Bounds]  # where some variables lie
Model = Any  # z3's


def name(literal: int) -> str:
    return f"g{literal}" if literal > 0 else f"(not g{-literal})"


class Script(ABC):
    """Defines the gates under some literals, each once. A subclass says what the comparisons mean."""

    logic: ClassVar[str]

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.lines = ["(declare-const g1 Bool)(assert g1)"]
        self._defined: set[int | Term] = {1}

    def defining(self, literals: Iterable[int]) -> str:
        """The text that is still needed before these literals can be asked about."""
        pending: list[tuple[int | Term, bool]] = [(abs(literal), False) for literal in literals]
        while pending:
            item, ready = pending.pop()
            if item in self._defined:
                continue
            if not ready:
                pending.append((item, True))
                pending += [(needed, False) for needed in self._needs(item)]
                continue
            self._defined.add(item)
            if isinstance(item, Term):
                self.define_term(item)
                continue
            self.lines.append(f"(declare-const g{item} Bool)")
            if isinstance(node := self.circuit.nodes[item], frozenset):
                self.require(f"(= g{item} (and {' '.join(map(name, node))}))")
            else:
                self.define_atom(item, node)
        text, self.lines = "\n".join(self.lines), []
        return text

    def require(self, *facts: str) -> None:
        self.lines += [f"(assert {fact})" for fact in facts]

    @property
    def variables(self) -> list[Term]:
        return [each for each in self._defined if isinstance(each, Term) and each.op == "variable"]

    def _needs(self, item: int | Term) -> Iterable[int | Term]:
        if isinstance(item, Term):
            return self.term_needs(item)
        node = self.circuit.nodes[item]
        return map(abs, node) if isinstance(node, frozenset) else self.atom_needs(node)

    def term_needs(self, term: Term) -> Iterable[int | Term]:
        return (*term.operands, *map(abs, term.guards))

    def atom_needs(self, atom: Atom) -> Iterable[int | Term]:
        return atom if isinstance(atom, Less) else (atom.term,)

    @abstractmethod
    def define_term(self, term: Term) -> None: ...

    @abstractmethod
    def define_atom(self, literal: int, atom: Atom) -> None: ...

    @abstractmethod
    def boxes(self, model: Model, holds: Callable[[int], bool]) -> list[Box]:
        """Where to look for the inputs that a model stands for."""


class Order(Script):
    """Knows only that a term under one limit is under every higher one, and is not unknown."""

    logic = "QF_FD"

    def __init__(self, circuit: Circuit) -> None:
        super().__init__(circuit)
        self._ladders: dict[Term, list[tuple[float, int]]] = {}

    def term_needs(self, term: Term) -> Iterable[int | Term]:
        return ()

    def atom_needs(self, atom: Atom) -> Iterable[int | Term]:
        if isinstance(atom, AtMost):
            return (atom.term, abs(self.circuit.unknown(atom.term)))
        return (atom.term,) if isinstance(atom, Unknown) else ()

    def define_term(self, term: Term) -> None:
        self._ladders[term] = []

    def define_atom(self, literal: int, atom: Atom) -> None:
        if not isinstance(atom, AtMost):
            return
        ladder = self._ladders[atom.term]
        insort(ladder, (atom.limit, literal))
        at = bisect_left(ladder, (atom.limit, literal))
        higher = ladder[at + 1][1] if at + 1 < len(ladder) else -self.circuit.unknown(atom.term)
        self.require(f"(=> g{literal} {name(higher)})")
        if at:
            self.require(f"(=> g{ladder[at - 1][1]} g{literal})")

    def boxes(self, model: Model, holds: Callable[[int], bool]) -> list[Box]:
        box: Box = {}
        for term, ladder in self._ladders.items():
            if term.op != "variable":
                continue
            if term.bounds.unknown and holds(self.circuit.unknown(term)):
                box[term] = ONLY_UNKNOWN
                continue
            at = bisect_left(ladder, True, key=lambda rung: holds(rung[1]))
            low = term.above(ladder[at - 1][0]) if at else term.bounds.low
            box[term] = Bounds(low, ladder[at][0] if at < len(ladder) else term.bounds.high)
        return [box]
