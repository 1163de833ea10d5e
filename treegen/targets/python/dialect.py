"""The core as Python. An unknown number is NaN, and any other unknown is None."""

import math
from collections.abc import Iterable, Sequence

from treegen import core, ir
from treegen.core import building as make
from treegen.targets.emitter import code
from treegen.targets.emitter.code import AND, ATOM, COMPARISON, CONDITIONAL, NOT, OR, SUM, Code
from treegen.targets.emitter.planning import Traits
from treegen.targets.emitter.rounding import LateRounding
from treegen.targets.emitter.sharing import FRAME
from treegen.targets.identifiers import Scope, as_written, snake, upper_snake
from treegen.targets.layout import INDENT, WIDTH, listed
from treegen.targets.python.literals import docstring, string_literal
from treegen.targets.python.names import PRIVATE_NAMES, PythonNames

_LONGEST_TUPLE = 4  # past this, a set is faster
_MOST_TESTED_FOR_NONE = 4
_MOST_POSITIONAL_RESULTS = 6
_HELPER_OF = {"round": "_float32", "saturate": "_int32"}


class Python(LateRounding):
    # CPython runs a long function as fast as a short one, and calls are slow.
    TRAITS = Traits(is_typed=False, inlines_trees=True, has_null_timers=True)
    COMMENT, END, AND, OR = "#", "", "and", "or"
    IF, ELSE_IF, ELSE = ("if ", ":"), ("elif ", ":"), "else:"
    OPEN, CLOSE, NOTHING = "", "", "pass"

    def __init__(self, program: core.Program, names: PythonNames) -> None:
        self.names = names
        helpers = code.Helpers("python/helpers.txt", r"(?:def|class) (\w+)")
        self.module = Scope([*PRIVATE_NAMES, *helpers.names()])
        super().__init__(program, helpers, self.module)
        self.memory_fields = names.memory_fields(program)
        self.constants: dict[str, str] = {}  # the name of each, by its value
        self.decisions: dict[str, str] = {}  # likewise, those that are ready-made
        self.edged: dict[core.Slot, None] = {}  # the params whose ends are compared with
        self.plain: set[core.Slot] = set()  # the inputs that must be Python's own floats for that
        numbers = sum(slot.type in ir.NUMERIC for slot in self.sharing.inputs)
        # Testing a dozen numbers for None would slow a learned tree by a sixth. So where the rules can safely
        # run twice, they run on the numbers as they came, and again with NaN if a None made them raise.
        self.retries = numbers > _MOST_TESTED_FOR_NONE and not program.memory and not program.brain.lists

    # Names

    def procedure_name(self, words: str) -> str:
        return "_" + snake(words)

    def local_name(self, slot: core.Slot) -> str:
        return "_now" if slot is FRAME else as_written(slot.name)

    def new_scope(self) -> Scope:
        return Scope([*self.names.used_in_rules, *self.names.inputs.values(), "memory", "params", "dt"])

    def place(self, slot: core.Slot) -> str:
        if slot.home == "input":
            return self.names.inputs[slot.name]
        if slot.home == "param":
            return f"params.{self.names.params[slot.name]}"
        if slot.home == "memory":
            return f"memory.{self.memory_fields[slot]}"
        return "dt" if slot.home == "dt" else f"decision.{self._result_name(slot)}"

    def _result_name(self, slot: core.Slot) -> str:
        return "action" if slot is self.program.action else self.names.arguments.get(slot.name, "value")

    def module_constant(self, words: str, value: str) -> str:
        """A module-level name for a value. It is faster to reach than an attribute of an enum."""
        if value not in self.constants:
            self.constants[value] = self.module.claim(f"_{words}")
        return self.constants[value]

    def lookup(self, type: core.Type) -> str:
        """What finds an enum's member from a member, a number or a label."""
        assert not isinstance(type, core.Machine)
        name = self.names.type(type)
        return self.module_constant(f"AS_{upper_snake(name)}", f"{self.helpers.use('_Lookup')}({name})")

    # Expressions

    def constant(self, constant: core.Constant) -> Code:
        value, type = constant.value, constant.type
        if value is None:
            return Code(self.module_constant("NAN", "_math.nan") if type in core.NUMBERS else "None")
        if not isinstance(value, str):
            if math.isinf(value):
                return code.atom("-" * (value < 0) + self.module_constant("INF", "_math.inf"))
            return code.atom(repr(value if type in (ir.INT, ir.BOOL) else float(value)))
        if isinstance(type, core.Machine) or type not in self.names.members:
            return Code(string_literal(value))
        words = f"{upper_snake(self.names.type(type))}_{self.names.members[type][value]}"
        return Code(self.module_constant(words, self.names.member(type, value)))

    def field(self, field: core.Field) -> Code:
        assert field.item.list
        record = self.brain.record_of[field.item.list.name].name
        return Code(f"{self.variable(field.item)}.{self.names.fields[record][field.field.name]}")

    def load(self, slot: core.Slot) -> Code:
        held = Code(self.variable(slot))
        if isinstance(slot, core.MemorySlot) and slot.role == "state":  # the game may have set it
            is_enum = isinstance(slot.type, ir.EnumType)
            return (
                Code(f"{self.lookup(slot.type)}[{held.text}]")
                if is_enum
                else code.call(self.converter(slot.type), held)
            )
        return super().load(slot)

    def converter(self, type: core.Type) -> str:
        """What a param or a state passes through when the game has set it."""
        if isinstance(type, ir.EnumType):
            return f"{self.lookup(type)}.__getitem__"
        return "bool" if type is ir.BOOL else self.helpers.use("_float32" if type is ir.FLOAT else "_int32")

    def double(self, expr: core.Expr) -> Code:
        """Python's ints have no -0, and numpy's scalars would work in their own widths."""
        if expr.type is not ir.INT:
            return self.value(expr)
        if isinstance(expr, core.Constant):
            return self.constant(core.Constant(expr.value, core.DOUBLE))
        return code.call("float", self.value(expr))

    def built_in(self, name: str, arguments: Sequence[Code]) -> Code:
        if name == "abs":
            return code.call(name, *arguments)
        return self.helpers.call(_HELPER_OF.get(name, f"_{name}"), *arguments)

    def arithmetic(self, left: core.Expr, sign: str, right: core.Expr) -> Code:
        if sign != "/" or (isinstance(right, core.Constant) and right.value):
            return super().arithmetic(left, sign, right)
        top, bottom = self.double(left), self.double(right)
        if not (self.is_repeated and isinstance(left, core.Value)):
            return self.built_in("divide", [top, bottom])
        by = Code("_by")
        by_zero = self.built_in("divide", [top, by])
        return self.select(
            Code(f"(_by := {bottom.text})"), code.arithmetic(top, "/", by), by_zero, core.DOUBLE
        )

    def negation(self, condition: Code) -> Code:
        return code.composed(NOT, condition.bracketed(ATOM, "not "))

    def select(self, condition: Code, then: Code, otherwise: Code, type: core.Type) -> Code:
        return code.composed(
            CONDITIONAL,
            then.bracketed(OR),
            condition.bracketed(OR, "if "),
            otherwise.bracketed(CONDITIONAL, "else "),
        )

    def is_unknown(self, operand: core.Expr, *, negated: bool) -> Code:
        if self.may_be_null(operand):
            return code.comparison(self.value(operand), "is not" if negated else "is", Code("None"))
        value = self.unrounded(operand) or self.value(operand)
        if isinstance(operand, core.Load | core.Field):
            self.is_obscure = True
            test = code.comparison(value, "==" if negated else "!=", value)
            if not (self.retries and isinstance(operand, core.Load) and operand.slot.home == "input"):
                return test
            is_none = code.comparison(value, "is not" if negated else "is", Code("None"))
            return code.joined(*((AND, "and") if negated else (OR, "or")), [is_none, test])
        test = code.call("_math.isnan", value)
        return self.negation(test) if negated else test

    def compare(self, compare: core.Compare, *, negated: bool) -> Code:
        left, op, right = compare.left, compare.op, compare.right
        if left.type in self.names.members or left.type is ir.BOOL:
            return code.comparison(self.value(left), "is not" if negated else "is", self.value(right))
        if self.retries and isinstance(right, core.Load) and left.type is right.type is ir.INT:
            return self.comparison(
                self.double(left), op, self.value(right), negated=negated
            )  # None equals None
        return super().compare(compare, negated=negated)

    def without_rounding(self, value: Code, compare: core.Compare) -> Code | None:
        left, op, right = compare.left, compare.op, compare.right
        if not (isinstance(right, core.Load) and right.type is ir.FLOAT and right.slot.home == "param"):
            return super().without_rounding(value, compare)
        self.is_obscure = True
        self.edged[right.slot] = None
        self.plain |= {left.slot} if isinstance(left, core.Load) else set()
        end = "least" if op in ("<", ">=") else "most"
        return code.comparison(value, op, Code(f"params._{end}_{self.names.params[right.slot.name]}"))

    def among(self, among: core.Among) -> Code:
        options = ", ".join([self.constant(each).text for each in among.options])
        if among.operand.type in core.NUMBERS:
            group = f"{{{options}}}"
        elif len(among.options) <= _LONGEST_TUPLE:
            group = f"({options})"
        else:
            self.is_obscure = True
            group = self.module_constant("GROUP", f"frozenset([{options}])")
        return Code(f"{self.value(among.operand).at(SUM)} in {group}", COMPARISON)

    # Statements

    def declaration(self, slot: core.Slot) -> str:
        return ""

    def loop(self, loop: core.Loop) -> Iterable[str]:
        assert loop.item.list
        item, items = self.own_name(loop.item), self.variable(loop.item.list)
        if loop.position:
            return [f"for {self.own_name(loop.position)}, {item} in enumerate({items}):"]
        return [f"for {item} in {items}:"]

    def invoke(self, call: Code, *, decides: bool) -> Iterable[str]:
        if decides:
            return [self._returning(call.text)]
        return [f"if _decision := {call.text}:", INDENT + self._returning("_decision")]

    def _returning(self, decision: str) -> str:
        return (
            f"return _remember(memory, {decision})"
            if self.is_root and self.program.memory
            else f"return {decision}"
        )

    def decide(self, decide: core.Decide) -> Iterable[str]:
        number = decide.rule.number
        given = dict(decide.results)
        if all(isinstance(each, core.Constant) for each in core.evaluated_by(decide)):
            label = f"_{self.names.actions[decide.rule.action]}" if isinstance(decide.rule, ir.Act) else ""
            self.decisions[name := self.module.claim(f"_RULE_{number}{label}")] = self._constructed(decide)
            return [self._returning(name)]
        if len(self.program.results) > _MOST_POSITIONAL_RESULTS:
            return [self._returning(self._constructed(decide))]
        # This takes half as long as calling the class.
        values = [
            self.value(given.get(slot) or make.constant(self.brain.blank(self.brain.results[name]))).text
            for name, slot in self.program.results.items()
        ]
        fields = (
            [self.value(decide.action).text, str(number), *values]
            if decide.action
            else [*values, str(number)]
        )
        new = self.module_constant("new", "tuple.__new__")
        opening, closing = self._returning(f"{new}(Decision, (...))").split("...")
        return listed(opening, fields, closing, WIDTH - 3 * len(INDENT))

    def _constructed(self, decide: core.Decide) -> str:
        named = [f"{self._result_name(slot)}={self.value(value).text}" for slot, value in decide.results]
        action = [self.value(decide.action).text] if decide.action else []
        return f"Decision({', '.join([*action, f'rule={decide.rule.number}', *named])})"

    def procedure(
        self, name: str, parameters: Sequence[core.Slot], source: core.Function | core.Routine
    ) -> tuple[list[str], list[str]]:
        own = [self.own_name(each) if each.home == "local" else self.place(each) for each in parameters]
        head = [
            *listed(f"def {name}(", own, "):"),
            *(INDENT + line if line else "" for line in docstring(source.doc)),
        ]
        falls_through = isinstance(source, core.Routine) and source.name not in self.plan.deciding
        return head, [f"{INDENT}return None"] if falls_through else []
