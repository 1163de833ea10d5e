"""The core as the flat instructions that the runtimes run. docs/json.md lists them.

    if health < 25: flee   =>   < input.health 25 0 1
                                decide 0 2

Slots go by name, and jumps and statements by distance, so an edit changes few instructions but its own.
"""

import math
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import assert_never, cast

from treegen import core, ir
from treegen.core import building as make
from treegen.ir.numbers import LARGEST_EXACT_INT, float32_text, last_rounding_to, to_float32


def number_word(number: float) -> str:
    """Only ints and 32-bit floats are decimals, since some platforms misread the last digit of a double."""
    if not math.isfinite(number):
        return str(number)
    if abs(number) <= LARGEST_EXACT_INT and number == int(number):
        return f"{number:.0f}"
    if to_float32(number) == number:
        return float32_text(number)
    return "0x" + struct.pack(">d", number).hex()


def _escaped(name: str) -> str:
    return name.replace("%", "%25").replace(" ", "%20")


class _Label:
    position = 0


class Assembler:
    def __init__(self, program: core.Program) -> None:
        self.program = program
        self.brain = program.brain
        self.words: dict[core.Slot, str] = {}
        self.local_names: Counter[str] = Counter()
        self.lets: dict[int, str] = {}  # the slot of each let, by the identity of its expression
        self.code: list[str] = []
        self.jumps: list[tuple[int, tuple[_Label, ...]]] = []
        self.is_reached = True  # whether anything leads to the next instruction
        self.statement_id = 0
        self.loop_ends: list[_Label] = []
        self.owner, self.temporaries = "", 0

    def routines(self) -> Iterator[tuple[str, list[str]]]:
        """Each comes after those that it calls."""
        for name, function in self.program.functions.items():
            with self._routine(_escaped(name)) as code:
                self._block(function.body)
                self._store(f"%{self.owner}.value", function.value)
            yield f"let.{_escaped(name)}", code
        for name, routine in self.program.routines.items():
            with self._routine() as code:
                if name == ir.DECIDE and not self.brain.returns_float:
                    for argument, slot in self.program.results.items():
                        blank = make.constant(self.brain.blank(self.brain.arguments[argument]))
                        self._store(self._word(slot), blank)
                self._block(routine.body)
            yield f"tree.{_escaped(name)}" if name else "decide", code
        with self._routine() as code:
            self._block(self.program.finish)
        yield "finish", code

    def constant(self, constant: core.Constant) -> str:
        value = constant.value
        if isinstance(value, str):
            return str(self.program.enums[constant.type][value])
        return "nan" if value is None else number_word(value)

    @contextmanager
    def _routine(self, owner: str = "") -> Iterator[list[str]]:
        """A function runs while its caller's temporaries are in use, so it owns others."""
        self.code, self.jumps, self.owner, self.statement_id = [], [], owner, 0
        yield self.code
        for position, labels in self.jumps:
            for label in labels:
                self.code[position] += f" {label.position - position - 1}"

    def _add(self, instruction: str, *labels: _Label) -> None:
        if labels:
            self.jumps.append((len(self.code), labels))
        self.code.append(instruction)
        self.is_reached = True

    def _place(self, label: _Label) -> None:
        label.position, self.is_reached = len(self.code), True

    def _word(self, slot: core.Slot) -> str:
        if slot not in self.words:
            name = _escaped(slot.name)
            if slot.home == "local":
                self.local_names[name] += 1
                self.words[slot] = f"${name}" + (f"%-{uses}" if (uses := self.local_names[name]) > 1 else "")
            elif slot.home == "dt" or slot is self.program.action:
                self.words[slot] = name
            else:
                self.words[slot] = f"{slot.home}.{name}"
        return self.words[slot]

    def _temporary(self) -> str:
        self.temporaries += 1
        return f"%{self.owner}.{self.temporaries}" if self.owner else f"%{self.temporaries}"

    def _step_to(self, statement: ir.Statement) -> int:
        before, self.statement_id = self.statement_id, self.brain.id_of(statement)
        return self.statement_id - before

    def _block(self, block: core.Block) -> None:
        for statement in block:
            self.temporaries = 0
            match statement:
                case core.Visit():
                    self._visit(statement)
                case core.If():
                    self._branch(statement)
                case core.Decide():
                    for slot, value in statement.results:
                        self._store(self._word(slot), value)
                    chosen = self._operand(statement.action) if statement.action else 0
                    self._add(f"decide {self._step_to(cast(ir.Statement, statement.rule))} {chosen}")
                    self.is_reached = False
                case core.Declare(slot, value) | core.Assign(slot, value):
                    self._store(self._word(slot), value)
                    if isinstance(statement, core.Declare) and statement.source:
                        self.lets[id(statement.source)] = self._word(slot)
                case core.Draw(slot):
                    self._add(f"draw {self._word(slot)}")
                case core.Loop():
                    self._loop(statement)
                case core.Break():
                    self._add("skip", self.loop_ends[-1])
                case core.Invoke(routine):
                    self._add(f"invoke tree.{_escaped(routine)}")
                case core.Score(scored, position, value):
                    operands = f"{self._operand(position)} {self._operand(value)}"
                    is_drawn = isinstance(scored, ir.Choose) or getattr(scored, "order", "") == "weighted"
                    self._add(f"{'weight' if is_drawn else 'score'} {operands}")
                case core.Comment():
                    pass
                case _:
                    assert_never(statement)

    def _visit(self, visit: core.Visit) -> None:
        visited, step = visit.statement, self._step_to(visit.statement)
        if visit.part >= 0:
            self._add(f"enter {step} {self._word(visit.item) if visit.item else visit.part}")
            return
        self._add(f"visit {step}")
        if isinstance(visited, ir.Pick):
            self._add(f"scores {self._word(self.program.inputs[visited.list])}")
        elif isinstance(visited, (ir.Best, ir.Choose)):
            self._add(f"scores {len(visited.options)}")

    def _branch(self, statement: core.If) -> None:
        end = _Label()
        for case in statement.cases:
            following = _Label()
            if case.condition:
                self._go_on_if(case.condition, following)
            self._block(case.body)
            if self.is_reached and case is not statement.cases[-1]:
                self._add("skip", end)
            self._place(following)
        self._place(end)

    def _loop(self, loop: core.Loop) -> None:
        assert loop.item.list
        if loop.position:
            self.words[loop.position] = self._word(loop.item)
        self._add(f"loop {self._word(loop.item)} {self._word(loop.item.list)}")
        self.loop_ends.append(_Label())
        self._block(loop.body)
        self._add("next")
        self._place(self.loop_ends.pop())

    def _go_on_if(self, condition: core.Expr, otherwise: _Label) -> None:
        here = _Label()
        self._test(condition, here, otherwise)
        self._place(here)

    def _test(self, condition: core.Expr, yes: _Label, no: _Label) -> None:
        match condition:
            case core.Compare() if not isinstance(condition.left, core.Round):
                self._compare(condition, yes, no)
            case core.Compare(
                op,
                core.Round(core.Select(core.IsUnknown(timer), make.INFINITY, same)),
                core.Constant(float() | int() as limit) as right,
            ) if timer == same and op != "==" and math.isfinite(limit):
                # An unknown stands for infinity here, and it fails `<` and `<=` just as infinity does.
                if op in ("<", "<="):
                    self._test(core.Compare(op, core.Round(timer), right), yes, no)
                else:
                    self._test(core.Compare("<=" if op == ">" else "<", core.Round(timer), right), no, yes)
            case core.Compare(op, core.Round(exact), core.Constant(float() | int() as limit)) if (
                op != "==" and math.isfinite(limit) and to_float32(limit) == limit
            ):
                edge = last_rounding_to(limit, 1 if op in ("<=", ">") else -1)
                self._add(f"{op} {self._operand(exact)} {number_word(edge)}", yes, no)
            case core.Compare():
                self._compare(condition, yes, no)
            case core.Not(operand):
                self._test(operand, no, yes)
            case core.IsUnknown(operand):
                self._add(f">= {self._operand(operand)} -inf", no, yes)
            case core.Logic(joiner, operands):
                for operand in operands[:-1]:
                    following = _Label()
                    self._test(operand, *((following, no) if joiner == "and" else (yes, following)))
                    self._place(following)
                self._test(operands[-1], yes, no)
            case core.Among(operand, options):
                self._test(make.any_of(*[core.Compare("==", operand, each) for each in options]), yes, no)
            case _:
                self._add(f"== {self._operand(condition)} 1", yes, no)

    def _compare(self, compare: core.Compare, yes: _Label, no: _Label) -> None:
        self._add(f"{compare.op} {self._operand(compare.left)} {self._operand(compare.right)}", yes, no)

    def _operand(self, expr: core.Expr) -> str:
        if isinstance(expr, core.Load):
            return self._word(expr.slot)
        if isinstance(expr, core.Constant):
            return self.constant(expr)
        self._store(temporary := self._temporary(), expr)
        return temporary

    def _store(self, target: str, expr: core.Expr) -> None:
        """The target changes last, so the expression may read it."""
        in_use = self.temporaries
        match expr:
            case core.Load() | core.Constant():
                self._add(f"set {target} {self._operand(expr)}")
            case core.Field(item, field):
                assert item.list
                self._add(f"field {target} {self._word(item)} {self._word(item.list)} {_escaped(field.name)}")
            case core.Apply("clamp", (value, low, high)):
                self._store(target, make.apply("min", make.apply("max", value, low), high))
            case core.Apply(op, arguments):
                self._add(f"{op} {target} {' '.join(map(self._operand, arguments))}")
            case core.Round(operand):
                self._add(f"round {target} {self._operand(operand)}")
            case core.Saturate(operand):
                self._add(f"saturate {target} {self._operand(operand)}")
            case core.Call(name, arguments):
                values = [*map(self._operand, arguments)]
                for parameter, given in zip(self.program.functions[name].parameters, values, strict=True):
                    self._add(f"set {self._word(parameter)} {given}")
                self._add(f"call let.{_escaped(name)}")
                self._add(f"set {target} %{_escaped(name)}.value")
            case core.Select(condition, then, otherwise):
                self._select(target, condition, then, otherwise)
            case core.Compare() | core.Among() | core.IsUnknown() | core.Not() | core.Logic():
                self._select(target, expr, make.TRUE, make.FALSE)
            case _:
                assert_never(expr)
        self.temporaries = in_use

    def _select(self, target: str, condition: core.Expr, then: core.Expr, otherwise: core.Expr) -> None:
        second, end = _Label(), _Label()
        if isinstance(then, core.Load) and self._word(then.slot) == target:
            self._test(condition, end, second)
        else:
            self._go_on_if(condition, second)
            self._store(target, then)
            self._add("skip", end)
        self._place(second)
        self._store(target, otherwise)
        self._place(end)
