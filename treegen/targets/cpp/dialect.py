"""The core as C++17. A walk fills in the decision, and returns false if it falls through."""

import math
from collections.abc import Iterable, Sequence

from treegen import core, ir
from treegen.ir.numbers import INT_MIN, float32_text
from treegen.targets.cpp.names import CppNames, identifier
from treegen.targets.emitter import code
from treegen.targets.emitter.code import ATOM, NOT, SIGN, Code
from treegen.targets.emitter.planning import Traits
from treegen.targets.emitter.sharing import DECISION, FRAME, INPUTS, MEMORY, PARAMS
from treegen.targets.emitter.typed import Typed
from treegen.targets.identifiers import Scope, snake
from treegen.targets.layout import listed

_WHOLES = {
    INPUTS: "const Inputs&",
    PARAMS: "const Params&",
    MEMORY: "Memory&",
    FRAME: "Frame&",
    DECISION: "Decision&",
}
_IN_PROCEDURES = "decided decision dt frame inputs is_known memory params walk"


class Cpp(Typed):
    TRAITS = Traits(is_typed=True, fills_decision=True, largest_procedure=800, largest_expression=300)
    LENGTH, WALK = "size", ("bool", "false")

    def __init__(self, program: core.Program, names: CppNames) -> None:
        self.names = names
        helpers = code.Helpers("cpp/helpers.txt", r"inline \w+ (\w+)")
        self.detail = names.outer.inner([*_IN_PROCEDURES.split(), *helpers.names()])
        self.lists = self.detail.name_all(program.brain.record_of, identifier)
        fields = names.outer.inner(names.states.values())
        self.memory: dict[core.Slot, str] = {
            slot: names.states[slot.owner] if slot.role == "state" else fields.claim(snake(slot.name))
            for slot in program.memory
        }
        self.arms = {
            slot.type: {arm: self.detail.claim(snake(arm)) for arm in program.enums[slot.type]}
            for slot in program.memory
            if slot.role == "part"
        }
        super().__init__(program, helpers, self.detail)

    def procedure_name(self, words: str) -> str:
        """No macro ends like this, while `min`, `max` and `check` may be macros."""
        return snake(words) if words.split()[:1] == ["walk"] else f"{snake(words)}_of"

    def local_name(self, slot: core.Slot) -> str:
        return identifier(slot.name)

    def new_scope(self) -> Scope:
        return self.detail.inner()

    def place(self, slot: core.Slot) -> str:
        names = self.names
        if slot.home == "input":
            return self.lists[slot.name] if slot.type is core.LIST else f"inputs.{names.inputs[slot.name]}"
        if slot.home == "param":
            return f"params.{names.params[slot.name]}"
        if slot.home == "result":
            return "decision." + ("action" if slot is self.program.action else names.results[slot.name])
        return "dt" if slot.home == "dt" else f"memory.{self.memory[slot]}"

    def field_name(self, record: str, field: str) -> str:
        return self.names.fields[record][field]

    def type(self, type: core.Type, optional: bool = False) -> str:
        if type is core.ITEM or type in self.arms:
            return "int"
        if isinstance(type, core.Machine) or type is ir.FLOAT:
            return "float" if type is ir.FLOAT else "double"
        if type is ir.ACTION:  # an optional one would slow each decision by a tenth
            return "Action"
        name = self.names.types[type.name] if isinstance(type, ir.EnumType) else type.value
        return f"std::optional<{name}>" if optional else name

    def parameter(self, slot: core.Slot) -> str:
        if slot.type is core.LIST:
            return f"List<{self.names.types[self.brain.record_of[slot.name].name]}> {self.place(slot)}"
        type = _WHOLES.get(slot) or self.type(slot.type, slot.optional)
        return f"{type} {self.own_name(slot) if slot.home == 'local' else self.place(slot)}"

    def constant(self, constant: core.Constant) -> Code:
        value, type = constant.value, constant.type
        if type is core.ITEM:
            return code.atom("-1")
        if type in self.arms:
            return Code(self.arms[type][value] if isinstance(value, str) else "0")
        if isinstance(value, str):
            return Code(f"{self.type(type)}::{self.names.members[type][value]}")
        if value is None and type is ir.ACTION:
            return Code("no_action")
        if value is None:
            return Code("unknown" if type in (ir.FLOAT, core.DOUBLE) else "std::nullopt")
        if type is ir.BOOL or type is ir.INT:
            return Code("(-2147483647 - 1)") if value == INT_MIN else code.atom(str(value).lower())
        if math.isinf(value):
            return code.atom("-" * (value < 0) + "infinity")
        return code.atom(float32_text(value) + "f" if type is ir.FLOAT else repr(float(value)))

    def cast(self, type: str, value: Code) -> Code:
        return code.call(type, value)

    def double(self, expr: core.Expr) -> Code:
        value = super().double(expr)
        return self.cast("double", value) if value.text.lstrip("-") in ("unknown", "infinity") else value

    def or_nan(self, optional: Code) -> Code:
        return self.helpers.call("number_of", optional)

    def unwrapped(self, optional: Code, type: core.Type) -> Code:
        return Code(f"*{optional.at(ATOM)}", SIGN)

    def arithmetic(self, left: core.Expr, sign: str, right: core.Expr) -> Code:
        # The product of two floats is exact, so fusing it with a sum changes nothing.
        if sign == "*" and not (left.type is ir.FLOAT and right.type is ir.FLOAT):
            return self.built_in("product", [self.number(left), self.number(right)])
        if sign == "/" and isinstance(right, core.Constant) and not right.value:
            return self.built_in("quotient", [self.number(left), self.number(right)])
        return super().arithmetic(left, sign, right)

    def negation(self, condition: Code) -> Code:
        return code.composed(NOT, condition.bracketed(ATOM, "!"))

    def is_unknown(self, operand: core.Expr, *, negated: bool) -> Code:
        value, type = self.value(operand), operand.type
        if type is core.ITEM:
            return code.comparison(value, ">=" if negated else "<", Code("0"))
        if type in (ir.FLOAT, core.DOUBLE):
            test = code.call("std::isnan", value)
            return self.negation(test) if negated else test
        if type in self.arms or type is ir.ACTION:
            return self.comparison(value, "==", self.constant(core.Constant(None, type)), negated=negated)
        is_enum = isinstance(type, ir.EnumType)
        known = code.call("is_known", value) if is_enum else Code(f"{value.at(ATOM)}.has_value()")
        return known if negated else self.negation(known)

    def invoke(self, call: Code, *, decides: bool) -> Iterable[str]:
        return [f"return {call.text};"] if decides else [f"if ({call.text}) return true;"]

    def returned(self, action: Code | None, rule: int) -> str:
        return f"decided(decision, {action.text}, {rule})" if action else f"decided(decision, {rule})"

    def procedure(
        self, name: str, parameters: Sequence[core.Slot], source: core.Function | core.Routine
    ) -> tuple[list[str], list[str]]:
        head = listed(
            f"inline {self.returned_type(source)} {name}(", list(map(self.parameter, parameters)), ")"
        )
        return [*self.documentation(source.doc), *head, "{"], self.closing(source)
