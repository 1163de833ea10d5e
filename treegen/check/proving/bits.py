"""Arithmetic as IEEE 754 does it, bit for bit."""

import struct
from collections.abc import Callable

import z3

from treegen.check.proving.circuit import AtMost, Atom, Less
from treegen.check.proving.smt import Box, Model, Script, name
from treegen.check.proving.terms import ONLY_UNKNOWN, Bounds, Term
from treegen.ir.numbers import INT_MAX

_WIDENED = "((_ to_fp 11 53) RNE {})"
_FLOOR = "(fp.add RNE (fp.roundToIntegral RTN {}) (_ +zero 11 53))"
_QUOTIENT = f"(ite (fp.isZero {{1}}) (_ NaN 11 53) {_FLOOR.format('(fp.div RNE {0} {1})')})"
_FORMS = {
    "round": _WIDENED.format("((_ to_fp 8 24) RNE {0})"),
    "negate": "(fp.neg {0})",
    "abs": "(fp.abs {0})",
    "+": "(fp.add RNE {0} {1})",
    "*": "(fp.mul RNE {0} {1})",
    "/": "(fp.div RNE {0} {1})",
    "min": "(ite (or (fp.lt {1} {0}) (fp.isNaN {1})) {1} {0})",
    "max": "(ite (or (fp.gt {1} {0}) (fp.isNaN {1})) {1} {0})",
    "sqrt": "(fp.sqrt RNE {0})",
    "floor": _FLOOR,
    "floor_divide": _QUOTIENT,
    "modulo": f"(fp.sub RNE {{0}} (fp.mul RNE {_QUOTIENT} {{1}}))",
}


class Bits(Script):
    logic = "QF_FPBV"

    def define_atom(self, literal: int, atom: Atom) -> None:
        if isinstance(atom, Less):
            meaning = f"(fp.lt v{atom.left.index} v{atom.right.index})"
        elif isinstance(atom, AtMost):
            meaning = f"(fp.leq v{atom.term.index} {_double(atom.limit)})"
        else:
            meaning = f"(fp.isNaN v{atom.term.index})"
        self.require(f"(= g{literal} {meaning})")

    def define_term(self, term: Term) -> None:
        operands = [f"v{operand.index}" for operand in term.operands]
        if term.op == "constant":
            meaning = _double(term.value)
        elif term.op == "select":
            options = map("(ite {} {} ".format, map(name, term.guards), operands[:-1])
            meaning = "".join(options) + operands[-1] + ")" * (len(operands) - 1)
        elif term.op in _FORMS:
            meaning = _FORMS[term.op].format(*operands)
        else:
            meaning = self._variable(term)
        self.lines.append(f"(define-fun v{term.index} () Float64 {meaning})")

    def _variable(self, term: Term) -> str:
        raw, unknown = f"r{term.index}", f"n{term.index}"
        self.lines.append(f"(declare-const {raw} (_ BitVec {_width(term)}))(declare-const {unknown} Bool)")
        if term.whole:
            known = _WIDENED.format(raw)
        else:
            known = _WIDENED.format(f"((_ to_fp 8 24) {raw})") if term.single else f"((_ to_fp 11 53) {raw})"
        self.require(f"(fp.leq {_double(term.bounds.low)} {known} {_double(term.bounds.high)})")
        if not term.bounds.unknown:
            self.require(f"(not {unknown})")
        return f"(ite {unknown} (_ NaN 11 53) {known})"

    def boxes(self, model: Model, holds: Callable[[int], bool]) -> list[Box]:
        return [{term: _bounds_in(model, term) for term in self.variables}]


def _width(variable: Term) -> int:
    return 32 if (variable.bounds.high <= INT_MAX if variable.whole else variable.single) else 64


def _double(value: float) -> str:
    return f"((_ to_fp 11 53) #x{struct.pack('>d', value).hex()})"


def _bounds_in(model: Model, term: Term) -> Bounds:
    if z3.is_true(model.eval(z3.Bool(f"n{term.index}", model.ctx))):
        return ONLY_UNKNOWN
    raw = model.eval(z3.BitVec(f"r{term.index}", _width(term), model.ctx), True).as_long()
    layout = ">" + ("iq" if term.whole else "fd")[_width(term) == 64]
    value = float(struct.unpack(layout, raw.to_bytes(_width(term) // 8))[0])
    return Bounds(value, value)
