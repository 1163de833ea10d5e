"""What resolving names has found so far: the declarations, the mistakes, and where each name stands."""

from itertools import count
from typing import Literal, NamedTuple, Self

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError
from treegen.language.syntax import MOST_ERRORS
from treegen.language.tokens import Token

# The kinds of name. A type is an enum or a record, a value is an input, param, state or let, and a
# statement is an action or a tree.
Kind = Literal["type", "value", "statement", "member", "field", "argument", "parameter", "item"]


class Symbol(NamedTuple):
    """Something that the rules name."""

    kind: Kind
    name: str
    owner: str | Span = ""  # a member's enum, a field's record, or where a parameter or an item is declared


class Mention(NamedTuple):
    symbol: Symbol
    span: Span
    declares: bool = False


class Scope:
    def __init__(self) -> None:
        self.values: dict[str, ir.Type] = {}  # all but the lists and the functions
        self.lets: set[str] = set()  # with those that are not resolved yet
        self.functions: dict[str, ir.Let] = {}
        self.members: dict[ir.Type, dict[str, int]] = {ir.ACTION: {}}
        self.member_names: set[str] = set()  # those of all the enums, and the actions
        self.records: dict[str, ir.Record] = {}
        self.lists: dict[str, ir.Record] = {}
        self.unusable: set[str] = set()  # declared values, to be passed over in silence if they failed
        self.problems: list[Diagnostic] = []
        self.has_skipped = False
        self.rule_numbers = count(1)
        # Each name with its kind, its owner, and whether it is declared there.
        self.names: list[tuple[Token, Kind, str | Span, bool]] = []

    def noting_mistakes(self) -> Self:
        """Leaves the `with` block at a mistake, and carries on after it."""
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, failure: BaseException | None, traceback: object) -> bool:
        if isinstance(failure, TreegenError):
            self.problems += failure.diagnostics
            self.has_skipped = True
        return isinstance(failure, TreegenError)

    @property
    def gives_hints(self) -> bool:
        """Looking for the nearest spelling is slow, and only the first mistakes are shown."""
        return len(self.problems) < 2 * MOST_ERRORS

    def owners(self, member: str) -> list[ir.Type]:
        return [type for type, members in self.members.items() if member in members]

    @property
    def enums(self) -> list[str]:
        return [each.name for each in self.members if isinstance(each, ir.EnumType)]
