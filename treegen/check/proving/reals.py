"""Arithmetic as real numbers, loose enough to allow every result that floats can give.

A term is unknown, plus or minus infinity, or a finite number. A finite result lies within one rounding of the
exact one. Dividing by a zero that may be -0 may give either infinity.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import z3

from treegen.batch.floats import LARGEST_FLOAT32
from treegen.check.proving.circuit import AtMost, Atom, Less
from treegen.check.proving.smt import Box, Model, Script, name
from treegen.check.proving.terms import INF, ONLY_UNKNOWN, Bounds, Term
from treegen.ir.numbers import to_float32

# A model tends to sit on a boundary, where rounding decides, so its surroundings are tried too.
_NEARBY = (2.0**-21, 2.0**-15, 2.0**-9)


class _Number(NamedTuple):
    value: str  # meaningful where the three flags are false
    unknown: str
    top: str
    bottom: str

    @property
    def finite(self) -> str:
        return f"(not (or {self.unknown} {self.top} {self.bottom}))"

    @property
    def infinite(self) -> str:
        return f"(or {self.top} {self.bottom})"

    @property
    def zero(self) -> str:
        return f"(and {self.finite} (= {self.value} 0.0))"

    @property
    def positive(self) -> str:
        return f"(or {self.top} (and {self.finite} (> {self.value} 0.0)))"

    def negated(self) -> "_Number":
        return _Number(f"(- {self.value})", self.unknown, self.bottom, self.top)

    def same(self, other: "_Number") -> str:
        return f"(and {' '.join(f'(= {a} {b})' for a, b in zip(self, other, strict=True))})"

    def less(self, other: "_Number") -> str:
        return (
            f"(or (and {self.finite} {other.finite} (< {self.value} {other.value}))"
            f" (and {self.bottom} (or {other.finite} {other.top})) (and {self.finite} {other.top}))"
        )


class Reals(Script):
    logic = "ALL"

    def define_atom(self, literal: int, atom: Atom) -> None:
        if isinstance(atom, Less):
            self.require(f"(= g{literal} {_number(atom.left).less(_number(atom.right))})")
            if atom.left.whole and atom.right.whole:
                a, b = map(_number, atom)
                self.require(f"(=> (and g{literal} {a.finite} {b.finite}) (<= (+ {a.value} 1.0) {b.value}))")
            return
        it = _number(atom.term)
        if not isinstance(atom, AtMost):
            self.require(f"(= g{literal} {it.unknown})")
        elif atom.limit == -INF:
            self.require(f"(= g{literal} {it.bottom})")
        else:
            under = f"(<= {it.value} {_real(atom.limit)})"
            self.require(f"(= g{literal} (or {it.bottom} (and {it.finite} {under})))")
            if (atom.term.single or atom.term.whole) and (above := atom.term.above(atom.limit)) < INF:
                self.require(f"(=> {it.finite} (or {under} (>= {it.value} {_real(above)})))")
            if atom.term.op == "/" and (above := atom.term.above(atom.limit)) < INF:
                # Multiplied out it is linear, which z3 settles at once.
                a, b = map(_number, atom.term.operands)
                for sign, top, bottom in ((">", a, b), ("<", a.negated(), b.negated())):
                    under, over = (
                        f"{top.value} (* {_real(end)} {bottom.value})" for end in (above, atom.limit)
                    )
                    self.require(
                        f"(=> (and {a.finite} {b.finite} ({sign} {b.value} 0.0))"
                        f" (ite g{literal} (< {under}) (> {over})))"
                    )

    def define_term(self, term: Term) -> None:
        if term.op == "constant":
            return
        it = _number(term)
        self._declare(term, it)
        operands = [_number(operand) for operand in term.operands]
        match term.op, operands:
            case "select", _:
                self.require(*map("(=> {} {})".format, map(name, term.guards), map(it.same, operands)))
            case "negate", [a]:
                self.require(it.same(a.negated()))
            case "abs", [a]:
                self.require(f"(ite (or {a.positive} {a.unknown}) {it.same(a)} {it.same(a.negated())})")
            case "min" | "max", [a, b]:
                second = b.less(a) if term.op == "min" else a.less(b)
                self.require(f"(ite (or {second} {b.unknown}) {it.same(b)} {it.same(a)})")
            case "round", [a]:
                self.require(f"(ite {a.finite} {_near(term, a.value)} {it.same(a)})")
            case "+", [a, b]:
                self._sum(term, it, a, b)
            case "*" | "/", [a, b]:
                self._product(term, it, a, b)
            case "floor", [a]:
                below = f"(and {it.finite} (<= {it.value} {a.value}) (< {a.value} (+ {it.value} 1.0)))"
                self.require(f"(ite {a.finite} {below} {it.same(a)})")
            case "sqrt", [a]:
                self.lines.append(f"(declare-const {(root := f'q{term.index}')} Real)")
                near = f"(and (>= {root} 0.0) (= (* {root} {root}) {a.value}) {_near(term, root)})"
                self.require(f"(ite {a.top} {it.top} (ite (or {a.zero} {a.positive}) {near} {it.unknown}))")
            case "floor_divide" | "modulo", [a, b]:
                self.lines.append(f"(declare-const q{term.index} Int)")
                quotient = f"(to_real q{term.index})"
                rest = f"(- {a.value} (* {quotient} {b.value}))"
                self.require(
                    f"(= {it.unknown} (or {a.unknown} {b.unknown} {b.zero}))",
                    f"(let ((r {rest})) (or {it.unknown} (and"
                    f" (= {it.value} {'r' if term.op == 'modulo' else quotient})"
                    f" (or (<= 0.0 r (- {b.value} 1.0)) (>= 0.0 r (+ {b.value} 1.0))))))",
                )

    def _declare(self, term: Term, it: _Number) -> None:
        flags = [flag for flag in it[1:] if flag != "false"]
        self.lines += [f"(declare-const {flag} Bool)" for flag in flags]
        self.lines.append(f"(declare-const v{term.index} {'Int' if _is_int(term) else 'Real'})")
        self.require(*(f"(not (and {a} {b}))" for a in flags for b in flags if a < b))
        largest = LARGEST_FLOAT32 if term.single else INF
        for sign, end in ((">=", max(term.bounds.low, -largest)), ("<=", min(term.bounds.high, largest))):
            if math.isfinite(end):
                self.require(f"(=> {it.finite} ({sign} {it.value} {_real(end)}))")

    def _sum(self, term: Term, it: _Number, a: _Number, b: _Number) -> None:
        clash = f"(and {a.top} {b.bottom}) (and {a.bottom} {b.top})"
        self.require(
            f"(= {it.unknown} (or {a.unknown} {b.unknown} {clash}))",
            f"(=> (or {a.top} {b.top}) (or {it.unknown} {it.top}))",
            f"(=> (or {a.bottom} {b.bottom}) (or {it.unknown} {it.bottom}))",
            f"(=> (and {a.finite} {b.finite}) {_near(term, f'(+ {a.value} {b.value})')})",
        )
        # Rounding never carries a sum back past one of its operands. Timers depend on that.
        for (one, other), added in zip(((a, b), (b, a)), reversed(term.operands), strict=True):
            if added.bounds.low >= 0 and not _is_exact(term):
                self.require(f"(=> (and {it.finite} {other.finite}) (>= {it.value} {one.value}))")

    def _product(self, term: Term, it: _Number, a: _Number, b: _Number) -> None:
        signed = f"(ite (= {a.positive} {b.positive}) {it.top} {it.bottom})"
        if term.op == "*":
            clash = f"(and {a.infinite} {b.zero}) (and {a.zero} {b.infinite})"
            special, ordinary = f"(=> (or {a.infinite} {b.infinite}) {signed})", b.finite
        else:
            clash = f"(and {a.infinite} {b.infinite}) (and {a.zero} {b.zero})"
            is_signed = term.operands[1].plus_zero
            by_zero = f"(ite {a.positive} {it.top} {it.bottom})" if is_signed else it.infinite
            special = f"(ite {b.zero} {by_zero} (ite {b.infinite} {it.zero} (=> {a.infinite} {signed})))"
            ordinary = f"(and {b.finite} (not {b.zero}))"
        self.require(
            f"(= {it.unknown} (or {a.unknown} {b.unknown} {clash}))",
            f"(or {it.unknown} {special})",
            f"(=> (and {a.finite} {ordinary}) {_near(term, f'({term.op} {a.value} {b.value})')})",
        )

    def boxes(self, model: Model, holds: Callable[[int], bool]) -> list[Box]:
        point = {term: _bounds_in(model, term) for term in self.variables}
        return [point, *({term: _widened(term, at, by) for term, at in point.items()} for by in _NEARBY)]


def _number(term: Term) -> _Number:
    low, high, unknown = term.bounds
    flags = {"n": unknown, "t": high == INF, "b": low == -INF}
    if term.op == "constant":
        value = _real(low) if math.isfinite(low) else "0.0"
        return _Number(value, *(str(flag).lower() for flag in flags.values()))
    value = f"(to_real v{term.index})" if _is_int(term) else f"v{term.index}"
    return _Number(value, *(f"{letter}{term.index}" if may else "false" for letter, may in flags.items()))


def _is_int(term: Term) -> bool:
    return term.whole and term.op in ("variable", "floor")


def _is_exact(term: Term) -> bool:
    return term.is_exact_int and term.op != "round"


def _near(term: Term, exact: str) -> str:
    """That a term is what rounding makes of an exact, finite result."""
    it = _number(term)
    if _is_exact(term):
        return f"(= {it.value} {exact})"
    # Relative error, absolute error among the smallest numbers, and a size under which nothing overflows.
    step, tiny, safe = (
        (2.0**-24, 2.0**-150, LARGEST_FLOAT32) if term.op == "round" else (2.0**-52, 2.0**-200, 2.0**200)
    )
    slack = _real(0.0 if term.op == "+" or term.whole else tiny)
    inner, outer = f"(* {_real(1 - step)} e)", f"(* {_real(1 + step)} e)"
    above = f"(and (<= 0.0 {it.value}) (<= (- {inner} {slack}) {it.value} (+ {outer} {slack})))"
    below = f"(and (>= 0.0 {it.value}) (<= (- {outer} {slack}) {it.value} (+ {inner} {slack})))"
    return (
        f"(let ((e {exact})) (or (and {it.finite} (=> (>= e 0.0) {above}) (=> (<= e 0.0) {below}))"
        f" (and {it.top} (> e {_real(safe)})) (and {it.bottom} (< e {_real(-safe)}))))"
    )


def _real(value: float) -> str:
    above, below = abs(value).as_integer_ratio()
    text = f"{above}.0" if below == 1 else f"(/ {above}.0 {below}.0)"
    return f"(- {text})" if value < 0 else text


def _bounds_in(model: Model, term: Term) -> Bounds:
    for flag, bounds in zip(
        _number(term)[1:], (ONLY_UNKNOWN, Bounds(INF, INF), Bounds(-INF, -INF)), strict=True
    ):
        if flag != "false" and z3.is_true(model.eval(z3.Bool(flag, model.ctx))):
            return bounds
    found = model.eval((z3.Int if _is_int(term) else z3.Real)(f"v{term.index}", model.ctx), True)
    exact = Fraction((found.approx(50) if z3.is_algebraic_value(found) else found).as_string())
    value = float(min(max(exact, Fraction(-1e300)), Fraction(1e300)))
    value = to_float32(value) if term.single else value
    return Bounds(value, value)


def _widened(term: Term, point: Bounds, fraction: float) -> Bounds:
    if term.whole or not math.isfinite(point.low):
        return point
    room = max(abs(point.low), 1.0) * fraction
    low, high = to_float32(point.low - room), to_float32(point.low + room)
    return Bounds(max(low, term.bounds.low), min(high, term.bounds.high))
