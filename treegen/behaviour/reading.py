"""Behaviour JSON as a brain. Whatever the text is, the result is a valid brain or a located error."""

from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import TypedDict

from treegen import ir
from treegen.behaviour.postfix import Scope, numbers_of
from treegen.behaviour.records import Record, keys
from treegen.behaviour.rows import ROW, Row, RowReader
from treegen.diagnostics import Diagnostic, Span, TreegenError
from treegen.ir.notation import type_text
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.ir.validation import fits, not_a_condition, problems
from treegen.targets.json.writing import VERSION

_PLACE = keys("doc file line")
_DECLARED = _PLACE | {"name"}
_DOCUMENT = _DECLARED | keys(
    "comment $schema version files enums inputs parameters actions lets trees tests claims"
)
_STEP = {"given": keys("op values doc"), "after": keys("op value doc"), "expect": keys("op code values doc")}
_MOST_PROBLEMS_SHOWN = 5


class _Place(TypedDict):
    doc: str
    span: Span | None


def load(text: str, file: str) -> ir.Brain:
    """The brain's spans name the rule files that it was built from. Errors point into the JSON."""
    document = Record.parse(text, file)
    if (version := document.get("version", int)) != VERSION:
        message = f"this is version {version} of behaviour JSON, and this treegen reads version {VERSION}"
        raise document.error(message, "version", "build it again from the rules, or upgrade treegen")
    document.only(_DOCUMENT)
    return _Reader(document).brain()


class _Reader:
    def __init__(self, document: Record) -> None:
        self.document = document
        self.scope = Scope()
        self.files = document.items("files", str)
        self.records: dict[int, Record] = {}  # by the identity of the span that each was given
        if any(not file or "\0" in file or PureWindowsPath(file).anchor for file in self.files):
            raise document.error("each of 'files' must be a relative path", "files")

    def brain(self) -> ir.Brain:
        document, scope = self.document, self.scope
        enums = tuple(map(self.enum, self.declarations("enums", "members")))
        scope.enums = {enum.name: enum for enum in enums}
        inputs = tuple(map(self.input, self.declarations("inputs", "type optional range")))
        params = tuple(map(self.param, self.declarations("parameters", "type value range")))
        scope.actions = tuple(map(self.action, self.declarations("actions", "number arguments")))
        scope.values["input"] = [ir.Ref(each.name, each.type) for each in inputs]
        scope.values["parameter"] = [ir.Ref(each.name, each.type) for each in params]
        lets = tuple(map(self.let, self.declarations("lets", "text code")))
        declared = ir.Brain(document.name(), (), enums, inputs, params, scope.actions, lets)
        brain = ir.Brain(
            declared.name,
            self.trees(declared),
            enums,
            inputs,
            params,
            scope.actions,
            lets,
            tuple(self.test(each, declared) for each in self.declarations("tests", "steps lines")),
            tuple(map(self.claim, document.records("claims", _PLACE | keys("index text code")))),
            **self.place(document),
        )
        if found := problems(brain):
            raise TreegenError(*map(self.located, found[:_MOST_PROBLEMS_SHOWN]))
        return brain

    def located(self, problem: Diagnostic) -> Diagnostic:
        return problem._replace(span=self.records.get(id(problem.span), self.document).span())

    def declarations(self, key: str, own_keys: str) -> list[Record]:
        return self.document.records(key, _DECLARED | keys(own_keys))

    def span(self, record: Record, owner: Record, line: int) -> Span | None:
        if not 0 <= line <= INT_MAX:
            raise owner.error("a line number is out of range")
        if not self.files:
            return None
        span = Span(owner.pick(self.files, "file", "file"), line)
        self.records[id(span)] = record
        return span

    def place(self, record: Record, owner: Record | None = None) -> _Place:
        owner = owner or record
        return {"doc": record.get("doc", str), "span": self.span(record, owner, owner.get("line", int))}

    def rows(self, owner: Record, key: str, own_keys: Mapping[str, frozenset[str]]) -> list[Row]:
        records, lines = owner.records(key, own_keys), owner.items("lines", int)
        if len(lines) != len(records):
            raise owner.error(f"'lines' must have one number for each of the {key}", "lines")
        return [Row(each, self.span(each, owner, line)) for each, line in zip(records, lines, strict=True)]

    def enum(self, record: Record) -> ir.Enum:
        members = tuple(
            ir.Member(each.name(), each.get("number", int), **self.place(each, record))
            for each in record.records("members", keys("name number doc"))
        )
        if not members:
            raise record.error("an enum needs a member")
        return ir.Enum(record.name(), members, **self.place(record))

    def input(self, record: Record) -> ir.Input:
        type = self.scope.type_of(record)
        return ir.Input(
            record.name(), type, record.get("optional", bool), _range(record, type), **self.place(record)
        )

    def param(self, record: Record) -> ir.Param:
        type = self.scope.type_of(record)
        [number] = numbers_of(record, "value", type)
        value: float | str | None = number if type is ir.FLOAT or INT_MIN <= number <= INT_MAX else None
        if isinstance(type, ir.EnumType):
            value = next((m.name for m in self.scope.enums[type.name].members if m.number == number), None)
        elif type is ir.BOOL:
            value = bool(number) if number in (0, 1) else None
        if value is None:
            raise record.error(f"{number} is not a value of {type_text(type)}", "value")
        return ir.Param(
            record.name(), type, ir.Literal(value, type), _range(record, type), **self.place(record)
        )

    def action(self, record: Record) -> ir.Action:
        arguments = tuple(
            ir.Argument(each.name(), self.scope.type_of(each), **self.place(each, record))
            for each in record.records("arguments", keys("name type doc"))
        )
        return ir.Action(record.name(), record.get("number", int), arguments, **self.place(record))

    def let(self, record: Record) -> ir.Let:
        let = ir.Let(record.name(), self.scope.expression(record), **self.place(record))
        self.scope.values["let"].append(ir.Ref(let.name, let.type))
        return let

    def trees(self, declared: ir.Brain) -> tuple[ir.Tree, ...]:
        records = self.declarations("trees", "statements lines")
        names = [each.name() if each.get("name", str) else ir.DECIDE for each in records]
        if ir.DECIDE not in names:
            raise self.document.error(
                "there is no tree with an empty name, where a decision would start", "trees"
            )
        reader = RowReader(self.scope, declared, names)
        return tuple(
            ir.Tree(name, reader.body(each, self.rows(each, "statements", ROW)), **self.place(each))
            for name, each in zip(names, records, strict=True)
        )

    def test(self, record: Record, declared: ir.Brain) -> ir.Test:
        rows = self.rows(record, "steps", _STEP)
        if all(row.record.get("op", str) != "expect" for row in rows):
            raise record.error("this test expects nothing")
        return ir.Test(
            record.get("name", str), tuple(self.step(row, declared) for row in rows), **self.place(record)
        )

    def step(self, row: Row, declared: ir.Brain) -> ir.Given | ir.After | ir.Expect:
        record, place = row.record, _Place(doc=row.record.get("doc", str), span=row.span)
        match record.get("op", str):
            case "given" if not record.get("values", list):
                raise record.error("this step gives no values")
            case "given":
                return ir.Given(tuple(self.settings(record, declared.values)), **place)
            case "after" if (seconds := record.get("value", float)) >= 0:
                return ir.After(float(seconds), **place)
            case "expect":
                [result] = self.scope.literals(record, 1)
                if not fits(result.type, ir.FLOAT if declared.returns_float else ir.ACTION):
                    raise record.error(f"this brain does not give {type_text(result.type)}", "code")
                arguments = (
                    declared.action_named[result.value].arguments if isinstance(result.value, str) else ()
                )
                return ir.Expect(
                    result, tuple(self.settings(record, {a.name: a for a in arguments})), **place
                )
        raise record.error("the seconds of 'after' must be 0 or more", "value")

    def settings(
        self, step: Record, allowed: Mapping[str, ir.Input | ir.Param | ir.Let | ir.Argument]
    ) -> Iterator[tuple[str, ir.Literal | None]]:
        named = set()
        for record in step.records("values", keys("name code")):
            target = allowed.get(record.name())
            if target is None or isinstance(target, ir.Let):
                raise record.error(f"'{record.name()}' cannot be named in this step", "name")
            if target.name in named:
                raise record.error(f"'{target.name}' is given twice", "name")
            named.add(target.name)
            value = self.scope.literals(record, 1)[0] if record.get("code", list) else None
            if not (value or target.type is ir.FLOAT or (isinstance(target, ir.Input) and target.optional)):
                raise record.error(f"'{target.name}' cannot be unknown")
            if value and not fits(value.type, target.type):
                raise record.error(
                    f"'{target.name}' is {type_text(target.type)}, not {type_text(value.type)}"
                )
            yield target.name, value

    def claim(self, record: Record) -> ir.Claim:
        condition = self.scope.expression(record)
        if condition.type is not ir.BOOL:
            raise TreegenError(not_a_condition(condition, record.span()))
        return ir.Claim(record.pick(self.scope.actions, "action").name, condition, **self.place(record))


def _range(record: Record, type: ir.Type) -> ir.Range | None:
    ends = numbers_of(record, "range", type)
    if len(ends) not in (0, 2):
        raise record.error("a range has two ends", "range")
    return (ends[0], ends[1]) if ends else None
