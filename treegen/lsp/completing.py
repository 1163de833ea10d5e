"""What may be typed at a place. It goes by tokens, since the line being typed seldom parses."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from treegen import ir
from treegen.diagnostics import Span
from treegen.ir.notation import name_text, type_text
from treegen.language.declarations import PRIMITIVES
from treegen.language.expressions import BUILT_IN_FUNCTIONS
from treegen.language.keywords import DECLARATION_WORDS, ENDS_A_VALUE, STEP_WORDS, TEST_WORDS
from treegen.language.printer import declaration_text, field_text
from treegen.language.syntax import ParsedFile
from treegen.language.tokens import Token
from treegen.lsp.describing import WORD_DOCS
from treegen.lsp.symbols import Place

_SIMPLE_WORDS = ("keep", "pass")
_BLOCK_WORDS = ("if", "elif", "else", "match", "choose", "best", "pick", "sequence")
_VALUE_WORDS = ("not", "true", "false", "current", "elapsed", "dt", "streak")
_OPERATOR_WORDS = ("and", "or", "in", "not", "is", "if", "else")
# By the word that starts the line, or else by the one that starts the line above its block.
_CLAUSES = {
    "PICK": ("where", "lowest", "highest", "weighted"),
    "STATE": ("next",),
    "UNTIL": ("for",),
    **dict.fromkeys(("NEVER", "CHOOSE", "BEST"), ("when",)),
}


class Choice(NamedTuple):
    text: str
    kind: str  # the word that declares it, "member", "field", "argument", "function" or "keyword"
    detail: str = ""
    doc: str = ""


def completions(brain: ir.Brain, parsed: ParsedFile, place: Place) -> tuple[Span, list[Choice]]:
    """The part of a word that is typed so far, and what may replace it, with the likeliest first."""
    typed = Span(parsed.source.file, place.line, place.column, 0, parsed.source.lines[place.line - 1])
    comment = parsed.comments.get(place.line)
    above = [line.tokens for line in parsed.lines if line.tokens[0].span[1:3] < place[1:]]
    whole = above.pop() if above and above[-1][-1].span.line >= place.line else []
    before = [token for token in whole if token.span[1:3] < place[1:]]
    indent = (whole[0].span if whole else typed).column
    if before and _is_being_typed(last := before[-1], place):
        if last.type in ("STRING", "NUMBER") or last[0] == '"':
            return typed, []
        typed = before.pop().span._replace(length=place.column - last.span.column)
    if comment and comment.span.column < place.column:
        return typed, []
    headers = []
    for tokens in reversed(above):
        if tokens[0].span.column < indent:
            headers.append(tokens)
            indent = tokens[0].span.column
    choices = _Context(brain, before, whole, headers).choices()
    return typed, list(_first_of_each(choices))


def _first_of_each(choices: Iterable[Choice]) -> Iterable[Choice]:
    found: dict[str, Choice] = {}
    for choice in choices:
        found.setdefault(choice.text, choice)
    return found.values()


def _is_being_typed(token: Token, place: Place) -> bool:
    is_word = token[0] in '`"' or ("_" + token).isidentifier()
    return is_word and token.span.line == place.line and place.column <= token.span.column + token.span.length


def _words(words: Iterable[str], kind: str = "keyword") -> list[Choice]:
    return [Choice(word, kind, doc=WORD_DOCS.get(word, "")) for word in words]


class _Context:
    def __init__(self, brain: ir.Brain, before: list[Token], whole: list[Token], headers: list[list[Token]]):
        self.brain = brain
        self.before = before  # the line's tokens before the word being typed
        self.whole = whole
        self.headers = headers  # the lines that it is below, innermost first
        self.types = [token.type for token in before]
        self.header = headers[0][0].type if headers else ""
        self.brackets: list[int] = []  # where each bracket that is still open stands
        self.body = 0  # where the statement after the line's colon starts
        for at, type in enumerate(self.types):
            if type in ("LPAR", "LSQB"):
                self.brackets.append(at)
            elif type in ("RPAR", "RSQB"):
                del self.brackets[-1:]
            elif type == "COLON" and not self.brackets:
                self.body = at + 1

    def choices(self) -> Iterable[Choice]:
        if not self.before:
            return self._line_starts()
        first, last = self.types[0], self.types[-1]
        if last == "DOT":
            return self._parts_of(self.before[-2].value) if len(self.before) > 1 else []
        if first in ("BRAIN", "INCLUDE", "ENUM", "RECORD") or self.header == "ENUM":
            return []
        is_declaring = first in ("INPUT", "PARAM", "STATE", "ACTION", "LET") or self.header == "RECORD"
        if is_declaring and "EQUAL" not in self.types:
            if self.types == ["PARAM"]:
                return self._declared(self.brain.params, "param")
            return self._types(with_records=first == "INPUT") if last == "COLON" else []
        if self.body == len(self.before):
            return _words(TEST_WORDS) if first == "TEST" else self._simple_statements()
        if last in ENDS_A_VALUE:
            return self._continuations()
        return self._names_in_place() or self._values()

    def _line_starts(self) -> Iterable[Choice]:
        match self.header:
            case "":
                return _words(DECLARATION_WORDS)
            case "ENUM" | "RECORD":
                return []
            case "TEST" | "SEQUENCE":
                return _words(TEST_WORDS if self.header == "TEST" else STEP_WORDS)
            case "MATCH":
                return [*self._members(self._type_of(self.headers[0][:-1])), *_words(["else"])]
            case "CHOOSE" | "BEST":
                return self._values()
        return [*self._simple_statements(), *_words(_BLOCK_WORDS)]

    def _simple_statements(self) -> list[Choice]:
        brain = self.brain
        trees = [Choice(name_text(tree.name), "tree", "tree", tree.doc) for tree in brain.trees if tree.name]
        words = (*_SIMPLE_WORDS, "return") if brain.returns_float else _SIMPLE_WORDS
        return [*self._members(ir.ACTION), *trees, *_words(words)]

    def _continuations(self) -> list[Choice]:
        if self.brackets:
            return _words([*_OPERATOR_WORDS, "for", "where"])
        if self._is_in_result() or "EXPECT" in self.types:
            return _words(["then", *(_OPERATOR_WORDS if {"THEN", "RETURN"} & set(self.types) else ())])
        return _words([*(_CLAUSES.get(self.types[0]) or _CLAUSES.get(self.header, ())), *_OPERATOR_WORDS])

    def _is_in_result(self) -> bool:
        starts_with_one = self.types[0] in ("NAME", "KEEP", "RETURN") and self.header not in (
            "CHOOSE",
            "BEST",
        )
        return starts_with_one or (self.body > 0 and self.types[0] != "STATE")

    def _names_in_place(self) -> list[Choice]:
        """Where only names of one kind can stand."""
        brain, last = self.brain, self.types[-1]
        starts_a_name = last in ("COMMA", "LPAR", "THEN", "GIVEN")
        if last in ("EXPECT", "NEVER"):
            return self._members(ir.ACTION)
        if last == "IS" or self.types[-2:] == ["IS", "NOT"]:
            return _words(["known", "unknown"])
        if last in ("IN", "_IN_LIST"):
            return self._declared(brain.lists, "input")
        if self.types == ["CHOOSE"]:
            return _words(["every"])
        if starts_a_name and not self.brackets and "THEN" in self.types:
            return self._declared(brain.states, "state")
        if starts_a_name and not self.brackets and "GIVEN" in self.types:
            inputs = self._declared(brain.all_inputs, "input")
            return inputs + self._declared(brain.params, "param") + self._declared(brain.states, "state")
        if starts_a_name and len(self.brackets) == 2 and "GIVEN" in self.types:
            return self._fields(self.before[self.brackets[0] - 2].value)
        if (
            starts_a_name
            and self.brackets == [self.body + 1 + ("EXPECT" in self.types)]
            and (action := brain.action_named.get(self.before[self.brackets[0] - 1].value))
        ):
            return [
                Choice(name_text(a.name) + ": ", "argument", type_text(a.type), a.doc)
                for a in action.arguments
            ]
        return []

    def _values(self) -> Iterator[Choice]:
        brain, last = self.brain, self.types[-1] if self.types else ""
        opening = self.brackets[-1] if self.brackets else 0
        if last in ("COMPARISON", "EQUAL", "COLON"):
            yield from self._members(self._type_of(self.before[:-1]))
        elif opening and self.types[opening - 1] == "IN":
            yield from self._members(self._type_of(self.before[: opening - 1]))
        elif opening and self.before[opening - 1] == "since":
            yield from self._members(ir.ACTION)
        if self.header == "TEST" or self.types[:1] == ["PARAM"]:
            yield from _words(["true", "false", "unknown"])
            return
        if self.types[:1] == ["LET"]:
            heading = self.before[: self.types.index("EQUAL")]
            for name, colon, type in zip(heading, heading[1:], heading[2:], strict=False):
                if colon == ":":
                    yield Choice(name_text(name.value), "argument", str(type))
        yield from (
            Choice(name_text(item), "argument", f"an item of {of}") for item, of in self._items().items()
        )
        for kind, group in (("input", brain.inputs), ("param", brain.params), ("state", brain.states)):
            yield from self._declared(group, kind)
        yield from self._declared(brain.lets, "let")
        yield from _words(BUILT_IN_FUNCTIONS, "function")
        yield from _words(_VALUE_WORDS)

    def _items(self) -> dict[str, str]:
        """The list of each item that has a name here. A fold names its item after the place that uses it."""
        lines = [*(tokens for tokens in reversed(self.headers) if tokens[0].type == "PICK"), self.whole]
        return {
            item.value: of.value
            for tokens in lines
            for item, word, of in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if word == "in" and of.type == "NAME"
        }

    def _parts_of(self, owner: str) -> list[Choice]:
        if owner in (items := self._items()):
            return self._fields(items[owner])
        return self._members(ir.ACTION if owner == "action" else ir.EnumType(owner))

    def _fields(self, of: str) -> list[Choice]:
        fields = self.brain.record_of[of].fields if of in self.brain.record_of else ()
        return [Choice(name_text(each.name), "field", field_text(each), each.doc) for each in fields]

    def _type_of(self, tokens: list[Token]) -> ir.Type | None:
        """The type of the value that these tokens end with, if it is a plain one."""
        brain, name = self.brain, tokens[-1].value if tokens else ""
        if tokens[-2:-1] == ["."] and len(tokens) > 2:
            record = brain.record_of.get(self._items().get(tokens[-3].value, ""))
            return next((each.type for each in record.fields if each.name == name), None) if record else None
        if name == "current":
            return ir.ACTION
        if self.types[-1:] == ["COLON"]:
            return brain.arguments.get(name)
        return brain.values[name].type if name in brain.values else ir.EnumType(name)

    def _members(self, type: ir.Type | None) -> list[Choice]:
        if type is ir.ACTION:
            return self._declared(self.brain.actions, "action")
        enum = self.brain.enum_named.get(type.name) if isinstance(type, ir.EnumType) else None
        return (
            [Choice(name_text(each.name), "member", enum.name, each.doc) for each in enum.members]
            if enum
            else []
        )

    def _types(self, with_records: bool) -> list[Choice]:
        enums = [Choice(name_text(each.name), "enum", "enum", each.doc) for each in self.brain.enums]
        records = [Choice(name_text(each.name), "record", "record", each.doc) for each in self.brain.records]
        return [*_words(PRIMITIVES), *enums, *(records if with_records else ())]

    def _declared(
        self, group: Iterable[ir.Input | ir.ListInput | ir.Param | ir.State | ir.Let | ir.Action], kind: str
    ) -> list[Choice]:
        return [
            Choice(name_text(each.name), kind, declaration_text(each, self.brain), each.doc) for each in group
        ]
