"""A brain as behaviour JSON. docs/json.md describes the format.

Each statement is one row on one line, and no row holds the position of another. Source lines are listed
apart. So a rule that is added or removed changes its own lines of the file, and not all those after it.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from treegen import ir
from treegen.diagnostics import Span, error
from treegen.ir.limits import MAX_JSON_BYTES
from treegen.ir.notation import expression_text, number_text, options_text, statement_text
from treegen.ir.numbers import float32_text
from treegen.targets import GENERATED_MARK
from treegen.targets.comments import Origins

VERSION = 1
SCHEMA_FILE = "treegen.schema.json"

_Record = dict[str, Any]
_Declaration = ir.Enum | ir.Input | ir.Param | ir.Action | ir.Let | ir.Tree | ir.Test
_Row = tuple[_Record, Span | None]
_ONE_ITEM_A_LINE = {"enums", "members", "inputs", "parameters", "actions", "lets", "trees", "statements"}
_ONE_ITEM_A_LINE |= {"tests", "steps", "claims"}
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode


def to_json(brain: ir.Brain) -> str:
    text = _laid_out(_Writer(brain).document(), "") + "\n"
    # Editors and older JavaScript take these for line ends.
    for char in "\x85\u2028\u2029":
        text = text.replace(char, f"\\u{ord(char):04x}")
    if len(text.encode()) > MAX_JSON_BYTES:
        message = f"this brain's JSON would be over {MAX_JSON_BYTES >> 20} MiB: that is the limit"
        raise error(message, brain.span, "make the brain smaller, or build it as C# or Python")
    return text


def declarations_json(brain: ir.Brain) -> str:
    """What a game sees of a brain and no more, on one line. The C# runtime can require a file to match it."""
    document = _Writer(replace(brain, lets=(), trees=(), tests=(), claims=(), span=None)).document()
    return json.dumps({key: document[key] for key in ("version", "enums", "inputs", "parameters", "actions")})


def _laid_out(record: _Record, indent: str) -> str:
    if _ONE_ITEM_A_LINE.isdisjoint(record):
        return _encode(record)
    fields = []
    for key, value in record.items():
        if key in _ONE_ITEM_A_LINE and value:
            inner = indent + "    "
            items = ",\n".join([inner + _laid_out(item, inner) for item in value])
            fields.append(f'{indent}  "{key}": [\n{items}\n{indent}  ]')
        else:
            fields.append(f'{indent}  "{key}": {_encode(value)}')
    return "{\n" + ",\n".join(fields) + f"\n{indent}}}"


def _present(**fields: object) -> _Record:
    """A field that is left out reads as empty, false or 0."""
    return {key: value for key, value in fields.items() if value}


def _type_name(type: ir.Type) -> str:
    return type.name if isinstance(type, ir.EnumType) else type.value


def _short(number: float, type: ir.Type) -> float:
    return float(float32_text(number)) if type is ir.FLOAT else int(number)


def _positions(names: Iterable[str]) -> dict[str, int]:
    return {name: position for position, name in enumerate(names)}


class _Writer:
    def __init__(self, brain: ir.Brain) -> None:
        self.brain = brain
        self.files: dict[str, int] = {}
        self.members = {type: _positions(names) for type, names in brain.numbers.items()}
        self.actions = self.members[ir.ACTION]
        self.trees = _positions(brain.tree_named)
        self.values = {
            name: {"op": op, "index": position}
            for op, values in (("input", brain.inputs), ("parameter", brain.params), ("let", brain.lets))
            for name, position in _positions(value.name for value in values).items()
        }

    def document(self) -> _Record:
        brain = self.brain
        place, source = self.place(brain), Origins(brain).of_brain()
        lists = {
            "enums": [self.declared(each, members=self.named(each.members)) for each in brain.enums],
            "inputs": [self.value(each) for each in brain.inputs],
            "parameters": [self.value(each) for each in brain.params],
            "actions": [self.action(each) for each in brain.actions],
            "lets": [self.declared(each, **self.computed(each.value)) for each in brain.lets],
            "trees": [self.listed(each, "statements", self.block(each.body, 0)) for each in brain.trees],
            "tests": [self.listed(each, "steps", map(self.step, each.steps)) for each in brain.tests],
            "claims": [
                {"index": self.actions[each.action], **self.computed(each.condition), **self.place(each)}
                for each in brain.claims
            ],
        }
        return {
            "comment": f"{GENERATED_MARK}{source}. Edit the rules and build again: changes here are lost.",
            "$schema": SCHEMA_FILE,
            "version": VERSION,
            "name": brain.name,
            **place,
            "files": [brain.source_file(Span(file)) for file in self.files],
            **lists,
        }

    def place(self, node: ir.Node | ir.Brain) -> _Record:
        if node.span is None or self.brain.span is None:
            return _present(doc=node.doc)
        file = self.files.setdefault(node.span.file, len(self.files))
        return _present(doc=node.doc, file=file, line=node.span.line)

    def declared(self, node: _Declaration, **fields: object) -> _Record:
        return {"name": node.name, **fields, **self.place(node)}

    def named(self, members: Iterable[ir.Member]) -> list[_Record]:
        return [{"name": each.name, "number": each.number, **_present(doc=each.doc)} for each in members]

    def value(self, value: ir.Input | ir.Param) -> _Record:
        own = (
            {"value": _short(self.brain.number_of(value.default), value.type)}
            if isinstance(value, ir.Param)
            else _present(optional=value.optional)
        )
        ends = [_short(end, value.type) for end in value.range or ()]
        return self.declared(value, type=_type_name(value.type), **own, **_present(range=ends))

    def action(self, action: ir.Action) -> _Record:
        arguments = [
            {"name": each.name, "type": _type_name(each.type), **_present(doc=each.doc)}
            for each in action.arguments
        ]
        return self.declared(action, number=action.number, **_present(arguments=arguments))

    def listed(self, node: ir.Tree | ir.Test, key: str, rows: Iterable[_Row]) -> _Record:
        listed = list(rows)
        lines = [span.line if span else 0 for _, span in listed]
        return {**self.declared(node), key: [row for row, _ in listed], "lines": lines}

    def block(self, block: ir.Block, depth: int) -> list[_Row]:
        rows: list[_Row] = []
        for statement in block:
            doc = _present(doc=statement.doc)
            if head := self.head(statement):
                rows.append(({"depth": depth, **head, **doc}, statement.span))
                doc = {}
            parts: Sequence[ir.Branch | ir.Arm | ir.Option] = ir.parts(statement)
            for part, fields in zip(parts, self.parts(statement), strict=True):
                rows.append(({"depth": depth, **fields, **doc}, part.span or statement.span))
                rows += self.block(part.body, depth + 1)
                doc = {}
        return rows

    def head(self, statement: ir.Statement) -> _Record:
        """A statement's own row. An `if` has none, since its first branch serves."""
        match statement:
            case ir.If():
                return {}
            case ir.Match(subject):
                return {"op": "match", **self.computed(subject)}
            case ir.Choose(_, None):
                return {"op": "choose"}
            case ir.Choose(_, ir.Literal(period)):
                return {"op": "choose", **self.constant(period, "every ")}
        assert not isinstance(statement, ir.Choose)
        text = statement_text(statement, self.brain)
        if isinstance(statement, ir.Call):
            return {"op": "call", "text": text, "index": self.trees[statement.tree]}
        rest = _present(code=self.code(*ir.evaluated_by(statement)), note=statement.note)
        if isinstance(statement, ir.Act):
            return {"op": "action", "text": text, "index": self.actions[statement.action], **rest}
        return {"op": "return" if isinstance(statement, ir.Return) else "keep", "text": text, **rest}

    def parts(self, statement: ir.Statement) -> Iterator[_Record]:
        match statement:
            case ir.If(branches):
                for position, branch in enumerate(branches):
                    if branch.condition is None:
                        yield {"op": "else"}
                    else:
                        yield {"op": "elif" if position else "if", **self.computed(branch.condition)}
            case ir.Match(_, arms, exhaustive):
                for position, arm in enumerate(arms, 1):
                    otherwise = not arm.values or (exhaustive and position == len(arms))
                    text, code = options_text(arm.values), self.code(*arm.values)
                    yield {"op": "case", **_present(text=text, code=code, otherwise=otherwise)}
            case ir.Choose(options):
                for option in options:
                    yield {"op": "option", **self.constant(option.weight.value)}

    def step(self, step: ir.Given | ir.After | ir.Expect) -> _Row:
        if isinstance(step, ir.After):
            return {"op": "after", "value": step.seconds, **_present(doc=step.doc)}, step.span
        op, pairs, code = (
            ("given", step.values, [])
            if isinstance(step, ir.Given)
            else ("expect", step.arguments, self.code(step.result))
        )
        values = [{"name": name, "code": self.code(value) if value else []} for name, value in pairs]
        return {"op": op, **_present(code=code, values=values, doc=step.doc)}, step.span

    def constant(self, number: float, prefix: str = "") -> _Record:
        literal = ir.Literal(number, ir.INT if isinstance(number, int) else ir.FLOAT)
        return {"text": prefix + number_text(number), "code": self.code(literal)}

    def computed(self, expr: ir.Expr) -> _Record:
        return {"text": expression_text(expr, self.brain), "code": self.code(expr)}

    def code(self, *roots: ir.Expr) -> list[_Record]:
        """Postfix: each operator after its operands."""
        tokens, pending = [], list(roots)
        while pending:
            expr = pending.pop()
            tokens.append(self.token(expr))
            pending += ir.operands(expr)
        return tokens[::-1]

    def token(self, expr: ir.Expr) -> _Record:
        match expr:
            case ir.Ref(name):
                return self.values[name]
            case ir.Literal(str() as name, ir.EnumType() as type):
                return {"op": "member", "type": type.name, "index": self.members[type][name]}
            case ir.Literal(str() as name):
                return {"op": "action", "index": self.actions[name]}
            case ir.Literal(value, ir.BOOL):
                return {"op": "true" if value else "false"}
            case ir.Literal():
                return {"op": _type_name(expr.type), "value": _short(self.brain.number_of(expr), expr.type)}
            case ir.Compare(op) | ir.Arithmetic(op) | ir.Apply(op):
                return {"op": op}
            case ir.Negate():
                return {"op": "negate"}
            case ir.Logic(joiner, operands):
                return {"op": joiner, "count": len(operands)}
            case ir.In(_, options):
                return {"op": "in", "count": 1 + len(options)}
            case ir.Timer(action):
                return {"op": "elapsed"} if action is None else {"op": "since", "index": self.actions[action]}
            case ir.Current():
                return {"op": "current"}
        return {"op": "not" if isinstance(expr, ir.Not) else "unknown"}
