"""Changes a row so that one comparison decides a condition, and finds where that comparison turns.

For `ammo > 0 and health / max_health < 0.3`, the row first gets some ammo. Then `health` or `max_health` is
narrowed down to the two adjacent floats between which the second comparison changes. Expressions are only
ever evaluated, never rearranged, so lets, rounding and timers need no algebra of their own.
"""

from collections.abc import Iterator

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch.floats import LARGEST_FLOAT32
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.verify.probes.numbers import beside, between
from treegen.verify.probes.space import DT, PAST, Space, Sweep

_DEEPEST = 40  # levels of `and`, `or`, `not` and lets that are looked into
_MOST_COLUMNS_SWEPT = 3
_MOST_OPTIONS_SWEPT = 300
_SAMPLES = 6
_NARROWING = 256


class Steering:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.brain = space.brain
        self._columns_read: dict[ir.Expr, list[int]] = {}

    def decisive(self, expr: ir.Expr, row: Array, *, steer: bool = True) -> Iterator[tuple[ir.Expr, Array]]:
        """Each part of an expression that has no logic in it, with a row in which it settles the whole."""
        pending, seen = [(expr, row, 0)], set[ir.Expr]()
        while pending:
            expr, row, depth = pending.pop()
            if isinstance(expr, ir.Ref):
                if expr in seen:
                    continue
                seen.add(expr)
            if steer and isinstance(expr, ir.Logic):
                row = row.copy()
                self._make(expr.operands, expr.op == "and", row, depth, set())
            inner = self._inside(expr) if depth < _DEEPEST else ()
            pending += ((each, row, depth + 1) for each in inner)
            if not inner:
                yield expr, row

    def sweeps(self, atom: ir.Expr, row: Array) -> list[Sweep]:
        """Changes to one column at a time that may change the atom's value."""
        columns = self._read_by(atom)
        if len(columns) > _MOST_COLUMNS_SWEPT:
            columns = self.space.random.permutation(columns)[:_MOST_COLUMNS_SWEPT].tolist()
        if DT in columns:
            row = self._with_running_timer(atom, row)
        starts = [(row, column) for column in columns]
        params = range(len(self.brain.inputs), len(self.space.declared))
        if any(column in params for column in columns):
            # Generated code has its own copy of each default, which is a threshold like any other.
            starts += [(self.space.untuned(row), column) for column in columns if column not in params]
        return [Sweep(*start, np.array(self._values(atom, *start), float)) for start in starts]

    def is_direct(self, atom: ir.Expr) -> bool:
        """Whether it involves no arithmetic, let or timer."""
        return all(
            each.name in self.space.position
            if isinstance(each, ir.Ref)
            else isinstance(each, ir.Literal | ir.Current)
            for each in ir.operands(atom) or (atom,)
        )

    def where(self, condition: ir.Expr, wanted: bool, sweep: Sweep) -> Sweep:
        """The part of a sweep in which a condition is as wanted."""
        return sweep._replace(values=sweep.values[self._holds(condition, sweep) == wanted])

    def meeting(self, condition: ir.Expr, row: Array) -> Array:
        """A row like this one in which the condition is likely to hold."""
        row = row.copy()
        self._make((condition,), True, row, 0, set())
        return row

    def _inside(self, expr: ir.Expr) -> tuple[ir.Expr, ...]:
        match expr:
            case ir.Logic() | ir.Not():
                return ir.operands(expr)
            case ir.Ref(name, ir.BOOL) if isinstance(let := self.brain.values[name], ir.Let):
                return (let.value,)
        return ()

    def _make(self, exprs: tuple[ir.Expr, ...], wanted: bool, row: Array, depth: int, seen: set[int]) -> None:
        """Tries to change the row so that each of the conditions is as wanted."""
        for at in self.space.random.permutation(len(exprs)):
            expr = exprs[at]
            if id(expr) in seen or self._holds(expr, Sweep(row, DT, row[DT, None]))[0] == wanted:
                continue
            seen.add(id(expr))  # lets that share lets could otherwise take exponential time
            inner = self._inside(expr) if depth < _DEEPEST else ()
            if isinstance(expr, ir.Logic) and (expr.op == "and") != wanted and inner:
                inner = (inner[self.space.random.integers(len(inner))],)
            if inner:
                self._make(inner, wanted != isinstance(expr, ir.Not), row, depth + 1, seen)
            elif changes := [
                (sweep, value)
                for sweep in self.sweeps(expr, row)
                for value in self.where(expr, wanted, sweep).values
            ]:
                sweep, value = changes[self.space.random.integers(len(changes))]
                row[:] = sweep.row
                row[sweep.column] = value

    def _holds(self, condition: ir.Expr, sweep: Sweep) -> Array:
        return self.space.holds(condition, sweep, PAST in self._read_by(condition))

    def _read_by(self, expr: ir.Expr) -> list[int]:
        if expr not in self._columns_read:
            found: set[int] = set()
            for read in self.brain.read_by([expr]):
                if not isinstance(read, ir.Ref):
                    found |= {PAST, DT} if isinstance(read, ir.Timer) else {PAST}
                elif read.name in self.space.position:
                    found.add(self.space.position[read.name])
            self._columns_read[expr] = sorted(found)
        return self._columns_read[expr]

    def _with_running_timer(self, atom: ir.Expr, row: Array) -> Array:
        """The row, with another past if no `dt` could change the atom after its own."""
        pasts = np.append(row[PAST], self.space.sample(PAST, 8 * _SAMPLES))
        early, late, row = row.copy(), row.copy(), row.copy()
        early[DT], late[DT] = 0, LARGEST_FLOAT32
        turns = self._holds(atom, Sweep(early, PAST, pasts)) != self._holds(atom, Sweep(late, PAST, pasts))
        row[PAST] = pasts[np.argmax(turns)]
        return row

    def _values(self, atom: ir.Expr, row: Array, column: int) -> list[float]:
        if column == PAST:
            return list(self.space.sample(PAST, 3 * _SAMPLES))
        type = self.space.type(column)
        unknowns = self.space.unknowns(column)
        if type is ir.BOOL:
            return [0, 1, *unknowns]
        if type not in ir.NUMERIC:
            literals = (each for each in ir.operands(atom) if isinstance(each, ir.Literal))
            listed = [self.brain.number_of(each) for each in literals if each.type == type]
            return [*listed, row[column], *self.space.sample(column, _SAMPLES), *unknowns]
        turns = self._turns(atom, row, column)
        others = self.space.sample(column, 1 if turns else _SAMPLES)
        return [*(near for turn in turns for near in beside(turn, type)), *others, *unknowns]

    def _turns(self, atom: ir.Expr, row: Array, column: int) -> list[float]:
        """Values of a column at which a comparison of numbers changes."""
        if not isinstance(atom, ir.Compare | ir.In) or ir.operands(atom)[0].type not in ir.NUMERIC:
            return []
        left, *rights = ir.operands(atom)[: _MOST_OPTIONS_SWEPT + 1]
        if isinstance(left, ir.Ref) and left.name in self.space.position:
            constants = [self.brain.number_of(each) for each in rights if isinstance(each, ir.Literal)]
            if constants:
                return constants
        # Two sides are equal, if anywhere, where one stops being the smaller.
        op = atom.op if isinstance(atom, ir.Compare) and atom.op not in ("==", "!=") else "<"
        return [turn for right in rights for turn in self._narrowed(ir.Compare(op, left, right), row, column)]

    def _narrowed(self, comparison: ir.Compare, row: Array, column: int) -> list[float]:
        type = self.space.type(column)
        ends = (-LARGEST_FLOAT32, LARGEST_FLOAT32) if type is ir.FLOAT else (INT_MIN, INT_MAX)
        tried = np.clip([*self.space.sample(column, 4 * _SAMPLES), row[column], 0, *ends], *ends)
        tried = np.unique(tried[~np.isnan(tried)].astype(np.float32 if type is ir.FLOAT else float))
        reads_memory = PAST in self._read_by(comparison)
        while True:
            holds = self.space.holds(comparison, Sweep(row, column, tried), reads_memory)
            if not len(changes := np.flatnonzero(holds[1:] != holds[:-1])):
                return []
            at = changes[self.space.random.integers(len(changes))]
            tried = between(tried[at], tried[at + 1], type, _NARROWING)
            if len(tried) <= 2:
                return [float(tried[-1])]
