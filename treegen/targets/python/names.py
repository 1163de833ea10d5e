"""What a brain's names are called in its generated Python module."""

from treegen import core, ir
from treegen.targets.identifiers import Scope, as_written, brain_stem, pascal, snake, upper_snake
from treegen.targets.python.reserved import KEYWORDS, MODULE_NAMES

_EXCEPTIONS = ("AttributeError", "FileExistsError", "KeyError", "OverflowError", "TypeError", "ValueError")
_MODULE_LEVEL = ("Action", "Decision", "Memory", "Params", "Recorder", *_EXCEPTIONS)
_USED_IN_RULES = ("Decision", "TypeError", "abs", "bool", "decide", "float")
# What the templates declare or import.
_PRIVATE_NAMES = """
    _DEFAULT_PARAMS _KINDS _LAST_DECISION _Labelled _Now _by _RULE_FILES _RULE_LINES _dataclasses _decision
    _enum _math _now _pack _remember _restore _saved_as _scaled _take_over _struct _typing _unpack
"""
PRIVATE_NAMES = _PRIVATE_NAMES.split()


class PythonNames:
    """Each mapping goes from the name in the rules to the identifier, in declared order."""

    def __init__(self, brain: ir.Brain) -> None:
        stem = brain_stem(brain.name)
        self.module = f"{stem}_brain" if stem in MODULE_NAMES else stem
        self.file = f"{self.module}.py"

        classes = Scope([*KEYWORDS, *_MODULE_LEVEL])
        self.enums = classes.name_all(brain.enum_named, pascal)
        self.records = classes.name_all((each.name for each in brain.records), pascal)
        self.members = {type: Scope().name_all(names, upper_snake) for type, names in brain.numbers.items()}
        self.actions = self.members[ir.ACTION]

        keywords = [*(["params"] if brain.params else []), *(["memory", "dt"] if brain.has_memory else [])]
        self.used_in_rules = [
            *KEYWORDS,
            *_USED_IN_RULES,
            *keywords,
            *(["enumerate", "len"] if brain.lists else []),
        ]
        self.inputs = Scope(self.used_in_rules).name_all((each.name for each in brain.all_inputs), as_written)

        # In a class body, a field would hide a type of its name from the fields below it.
        types = [*KEYWORDS, "Action", "bool", "float", "int", *self.enums.values()]
        self.params = Scope([*types, "mro"]).name_all((each.name for each in brain.params), as_written)
        self.arguments = Scope([*types, "action", "rule"]).name_all(brain.arguments, as_written)
        self.fields = {
            record.name: Scope([*types, "mro", "self"]).name_all(
                (each.name for each in record.fields), as_written
            )
            for record in brain.records
        }
        in_memory = [
            *types,
            "str",
            "dict",
            "property",
            "mro",
            "self",
            "save",
            "labels",
            "seed",
            "current",
            "elapsed",
            "has_decided",
        ]
        self.states = Scope(in_memory).name_all((each.name for each in brain.states), as_written)

    def memory_fields(self, program: core.Program) -> dict[core.Slot, str]:
        """A state has its own name, and the other slots give way to it."""
        scope = Scope(self.states.values())
        return {
            slot: self.states[slot.owner] if slot.role == "state" else scope.claim(self._memory_field(slot))
            for slot in program.memory
        }

    def _memory_field(self, slot: core.MemorySlot) -> str:
        return snake(
            f"last {self.arguments[slot.owner]}"
            if slot.owner in self.arguments and slot.role == "argument"
            else slot.name
        )

    def type(self, type: ir.Type) -> str:
        if isinstance(type, ir.EnumType):
            return self.enums[type.name]
        return "Action" if type is ir.ACTION else type.value

    def member(self, type: ir.Type, name: str) -> str:
        """`Noise.QUIET` or `Action.FLEE`."""
        return f"{self.type(type)}.{self.members[type][name]}"
