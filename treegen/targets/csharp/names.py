"""What a brain's names and types are called in its generated C#."""

from treegen import ir
from treegen.diagnostics import error
from treegen.targets.identifiers import Scope, camel, file_stem, pascal

_KEYWORDS = """
    abstract as base bool break byte case catch char checked class const continue decimal default delegate do
    double else enum event explicit extern false finally fixed float for foreach goto if implicit in int
    interface internal is lock long namespace new null object operator out override params private protected
    public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw
    true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while
"""
KEYWORDS = _KEYWORDS.split()
_INHERITED = "Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString"
# Names that an enum gives way to. Games spell the result, so this list never changes: what the template
# adds to the class starts with `_`, which no name from the rules does.
_IN_CLASS = """
    Action Decision Inputs Memory Params HeldChoice SinceTimer Scratch RuleLines SortedBatch
    Decide Label RuleCount RuleFile RuleLine Walk Kept PassTime Remember
    Abs Age AsWritten Draw IsKnown Max Min Saturated Since
    ArgumentException MarshalAs MarshalAsAttribute MethodImpl MethodImplAttribute MethodImplOptions
    ReadOnlySpan Serializable SerializableAttribute Span UnmanagedType
"""


class CSharpNames:
    """Each mapping goes from the name in the rules to the identifier, in declared order.

    Every type is nested in the static class `class_name`, so two brains never clash.
    """

    def __init__(self, brain: ir.Brain) -> None:
        self.stem = file_stem(pascal(brain.name))
        self.class_name = f"{self.stem}Brain"
        self.file = f"{self.class_name}.cs"

        self.class_scope = self.scope(*_IN_CLASS.split())
        self.enums = self.class_scope.name_all(brain.enum_named, pascal)
        self.records = self.class_scope.name_all(
            (each.name for each in brain.records),
            lambda name: "DefaultRecord" if pascal(name) == "Default" else pascal(name),  # it has a `Default`
        )
        self.members = {type: Scope().name_all(names, pascal) for type, names in brain.numbers.items()}
        self.actions = self.members[ir.ACTION]

        self.inputs = self.scope("Inputs", "Default").name_all((each.name for each in brain.inputs), pascal)
        self.params = self.scope("Params", "Default").name_all((each.name for each in brain.params), pascal)
        self.arguments = self.scope("Decision", "Action", "Rule").name_all(brain.arguments, pascal)
        self.fields = {
            record.name: self.scope(self.records[record.name], "Default").name_all(
                (each.name for each in record.fields), pascal
            )
            for record in brain.records
        }
        in_memory = self.scope("Memory", "Seed", "HasDecided", "Current", "Elapsed")
        self.states = in_memory.name_all((each.name for each in brain.states), pascal)
        # The arguments and locals that generated methods have of their own.
        self.in_methods = [
            "inputs",
            "parameters",
            "memory",
            "scratch",
            "decision",
            "dt",
            "result",
            "await",
            "nameof",
        ]
        self.lists = self.class_scope.inner([*KEYWORDS, *self.in_methods]).name_all(brain.record_of, camel)

    def scope(self, *reserved: str) -> Scope:
        """For the members of one type."""
        return Scope([*_INHERITED.split(), self.class_name, "UnmanagedType", *reserved])

    def type(self, type: ir.Type, optional: bool = False, *, qualified: bool = False) -> str:
        """`float`, `int?` or `Noise`. Outside the class an enum must be qualified: `GuardBrain.Noise`."""
        if isinstance(type, ir.EnumType) or type is ir.ACTION:
            name = self.enums[type.name] if isinstance(type, ir.EnumType) else "Action"
            name = f"{self.class_name}.{name}" if qualified else name
        else:
            name = type.value
        return f"{name}?" if optional and type is not ir.FLOAT else name

    def member(self, type: ir.Type, name: str, *, qualified: bool = False) -> str:
        """`Noise.Quiet` or `Action.Flee`."""
        return f"{self.type(type, qualified=qualified)}.{self.members[type][name]}"


def namespace_text(namespace: str) -> str:
    """A namespace as C# spells it. Raises if it cannot be one."""
    parts = namespace.split(".")
    if not all(part.isidentifier() and part.isprintable() and max(part) <= "\uffff" for part in parts):
        raise error(f"{namespace!r} is not a C# namespace", hint="write names joined by dots: MyGame.Brains")
    return ".".join(f"@{part}" if part in KEYWORDS else part for part in parts)
