"""Where each memory slot is in the generated struct, which must be a fresh memory when it is all zeros.

Unity saves a struct by the names of its fields, and an enum as its number. So an arm or a step is held as the
key of its name, which no edit changes.
"""

from treegen import core, ir
from treegen.core.memory import version_1_bounds
from treegen.targets.csharp.literals import double_literal, field, summary, typed_literal
from treegen.targets.csharp.names import CSharpNames
from treegen.targets.identifiers import pascal
from treegen.targets.layout import INDENT


class MemoryLayout:
    def __init__(self, program: core.Program, names: CSharpNames) -> None:
        self.program = program
        self.names = names
        self.value: dict[core.Slot, str] = {}  # the path from a `Memory` to each slot
        self.flag: dict[core.Slot, str] = {}  # and to the bool that says it is known, where it has one
        self.arms: dict[core.Type, dict[str, str]] = {}  # the constant for each arm or step
        self.arm_tests: dict[core.Type, str] = {}  # the method that tells whether a number is one of them
        self.fields: list[str] = []
        self.old_picks: list[str] = []  # each holds where version 1 saved a pick
        self.upgrades: list[str] = []
        self._scope = names.scope("Memory", *names.states.values())
        for slot in program.memory:
            self._add(slot)

    def _add(self, slot: core.MemorySlot) -> None:
        names = self.names
        if slot.role == "state":
            self._add_state(slot)
            return
        is_argument = slot.role == "argument" and slot.owner
        name = self._scope.claim(pascal(f"last {names.arguments[slot.owner]}" if is_argument else slot.name))
        type = (
            "double"
            if isinstance(slot.type, core.Machine)
            else "int"
            if slot.role == "part"
            else names.type(slot.type)
        )
        self.value[slot] = name
        if slot.role == "seed":
            type = "uint"
        elif slot.role == "current":
            self.flag[slot] = "HasDecided"
            self.fields += field("bool", "HasDecided", "Whether Current holds an action yet.")
        elif slot.role == "since":
            type, self.value[slot], self.flag[slot] = "SinceTimer", f"{name}.Seconds", f"{name}.Started"
        elif slot.role == "part":
            arms = self.program.enums[slot.type]
            self.arms[slot.type] = {arm: names.class_scope.claim(pascal(arm)) for arm in arms}
            self.arm_tests[slot.type] = names.class_scope.claim(f"IsIn{name}")
            self.value[slot] = self._scope.claim(f"{name}Key")
            self._add_version_1(slot, name)
        self.fields += field(type, self.value[slot].removesuffix(".Seconds"), slot.doc)

    def _add_state(self, slot: core.MemorySlot) -> None:
        state = self.program.brain.values[slot.owner]
        assert isinstance(state, ir.State)
        name = self.value[slot] = self.names.states[state.name]
        type, start = self.names.type(state.type), typed_literal(state.default, self.names, qualified=True)
        self.fields += [
            *summary(slot.doc),
            f"public {type} {name}",
            "{",
            f"{INDENT}readonly get => has{name} ? m_{name} : {start};",
            f"{INDENT}set {{ m_{name} = value; has{name} = true; }}",
            "}",
            *field(type, f"m_{name}"),
            *field("bool", f"has{name}"),
        ]

    def _add_version_1(self, slot: core.MemorySlot, name: str) -> None:
        if not (bounds := version_1_bounds(slot)):
            return
        self.fields += field("HeldChoice", name)
        first, *others = self.arms[slot.type].values()
        self.old_picks.append(f"memory.{name}.Reached")
        key = f"memory.{self.value[slot]}"
        self.upgrades += [f"if ({self.old_picks[-1]})", "{", f"{INDENT}{key} = {first};"]
        for bound, arm in zip(bounds, others, strict=False):
            self.upgrades.append(f"{INDENT}if (memory.{name}.Roll >= {double_literal(bound)}) {key} = {arm};")
        if isinstance(slot.statement, ir.Choose) and slot.statement.period:
            self.upgrades.append(f"{INDENT}memory.{name}Age = memory.{name}.Age;")
        self.upgrades += [f"{INDENT}memory.{name} = default;", "}"]
