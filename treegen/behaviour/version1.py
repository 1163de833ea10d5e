"""Version 1 of behaviour JSON, which held statements as rows with a depth, and expressions in postfix order.

The brain is not checked here: the caller prints it and parses that, and reports whatever this raises.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from treegen import ir
from treegen.diagnostics import Span
from treegen.ir.numbers import to_float32
from treegen.targets.json.writing import Record

_Item = TypeVar("_Item")
_FIELDS = {
    key: kind
    for kind, keys in {
        (str,): "comment $schema name doc type op text note",
        (int,): "version file line number depth index count",
        (int, float): "value",
        (bool,): "optional otherwise",
        (list,): "files enums members inputs range parameters actions arguments lets code trees statements "
        "lines tests steps values claims",
    }.items()
    for key in keys.split()
}
_UNARY = {"negate": ir.Negate, "not": ir.Not, "unknown": ir.IsUnknown}


def _at(items: Sequence[_Item], record: Record, key: str = "index") -> _Item:
    if record.get(key, 0) not in range(len(items)):
        raise ValueError(f"the {key} {record.get(key, 0)} is out of range")
    return items[int(record.get(key, 0))]


def _type(record: Record) -> ir.Type:
    name = record["type"]
    return ir.Primitive(name) if name in ("float", "int", "bool") else ir.EnumType(name)


def _number(number: float, type: ir.Type) -> float:
    if type is not ir.FLOAT and number != int(number):
        raise ValueError(f"{number} is not a whole number")
    return to_float32(number) if type is ir.FLOAT else int(number)


def _range(record: Record) -> Any:
    if not record.get("range"):
        return None
    if [type(each) in (int, float) for each in record["range"]] != [True, True]:
        raise ValueError("'range' must be two numbers")
    low, high = record["range"]
    return _number(low, _type(record)), _number(high, _type(record))


class Reader:
    position = ""  # of the record that is being read, such as `trees[0].statements[2]`

    def read(self, document: Record) -> ir.Brain:
        pending = [(document, "")]
        for record, self.position in pending:  # a misspelt field would read as left out
            for key, value in record.items():
                if type(value) not in _FIELDS.get(key, ()):
                    raise ValueError(f"'{key}' is no field, or holds the wrong kind of value")
                for at, each in enumerate(value) if isinstance(value, list) else ():
                    if isinstance(each, dict):
                        pending.append((each, f"{self.position}.{key}[{at}]".lstrip(".")))
            record["position"] = self.position
        self.position = ""
        self.declare(document)
        self.position = ""
        return self.brain

    def declare(self, document: Record) -> None:
        self.files = document.get("files", [])
        self.tree_names = [tree.get("name", "") for tree in document["trees"]]
        self.rows: list[Record] = []  # with the next one last

        def each(key: str, owner: Record = document) -> Iterator[tuple[Record, Record]]:
            """Each declaration, with the fields that all nodes share. An inner one has its owner's place."""
            for record in owner.get(key, []):
                yield (
                    record,
                    {
                        "name": record.get("name", ""),
                        **self.place(record, record if owner is document else owner),
                    },
                )

        self.brain = ir.Brain(
            document["name"],
            (),
            tuple(
                ir.Enum(
                    members=tuple(
                        ir.Member(number=m.get("number", 0), **own) for m, own in each("members", r)
                    ),
                    **named,
                )
                for r, named in each("enums")
            ),
            tuple(
                ir.Input(type=_type(r), optional=r.get("optional", False), range=_range(r), **named)
                for r, named in each("inputs")
            ),
            actions=tuple(
                ir.Action(
                    number=r.get("number", 0),
                    arguments=tuple(ir.Argument(type=_type(a), **own) for a, own in each("arguments", r)),
                    **named,
                )
                for r, named in each("actions")
            ),
            **self.place(document, document),
        )
        params = [
            ir.Param(type=_type(r), default=self.default(r), range=_range(r), **named)
            for r, named in each("parameters")
        ]
        self.lets: list[ir.Let] = []
        self.brain = replace(self.brain, params=tuple(params))
        for record, named in each("lets"):
            self.lets.append(ir.Let(value=self.expression(record), **named))
        self.brain = replace(
            self.brain,
            lets=tuple(self.lets),
            trees=tuple(ir.Tree(body=self.body(r), **named) for r, named in each("trees")),
            tests=tuple(
                ir.Test(steps=tuple(map(self.step, self.placed(r, "steps"))), **named)
                for r, named in each("tests")
            ),
            claims=tuple(
                ir.Claim(_at(self.brain.actions, r).name, self.expression(r), **self.place(r, r))
                for r, _ in each("claims")
            ),
        )

    def place(self, record: Record, owner: Record) -> Record:
        self.position = record["position"]
        span = Span(_at(self.files, owner, "file"), owner.get("line", 0)) if self.files else None
        return {"doc": record.get("doc", ""), "span": span}

    def placed(self, owner: Record, key: str) -> list[Record]:
        rows = zip(owner[key], owner["lines"], strict=True)
        return [{"depth": 0, **row, "file": owner.get("file", 0), "line": line} for row, line in rows]

    def default(self, param: Record) -> ir.Literal:
        type = _type(param)
        number = _number(param.get("value", 0), type)
        if type in ir.NUMERIC:
            return ir.Literal(number, type)
        names: dict[Any, int] = {False: 0, True: 1} if type is ir.BOOL else self.brain.numbers[type]
        return ir.Literal({each: name for name, each in names.items()}[int(number)], type)

    def expression(self, record: Record) -> Any:
        [only] = self.code(record)
        return only

    def code(self, record: Record) -> tuple[Any, ...]:
        stack: list[Any] = []
        for token in record.get("code", []):
            self.position = token["position"]
            match op := token["op"]:
                case "input" | "parameter" | "let":
                    declared: dict[str, Any] = {
                        "input": self.brain.inputs,
                        "parameter": self.brain.params,
                        "let": self.lets,
                    }
                    value = _at(declared[op], token)
                    stack.append(ir.Ref(value.name, value.type))
                case "float" | "int":
                    stack.append(
                        ir.Literal(_number(token.get("value", 0), ir.Primitive(op)), ir.Primitive(op))
                    )
                case "true" | "false":
                    stack.append(ir.Literal(op == "true", ir.BOOL))
                case "member" | "action":
                    type = ir.ACTION if op == "action" else _type(token)
                    stack.append(ir.Literal(_at([*self.brain.numbers[type]], token), type))
                case "current":
                    stack.append(ir.Current())
                case "elapsed" | "since":
                    stack.append(ir.Timer(_at(self.brain.actions, token).name if op == "since" else None))
                case "negate" | "not" | "unknown" | "abs":
                    stack[-1] = ir.Apply(op, (stack[-1],)) if op == "abs" else _UNARY[op](stack[-1])
                case "+" | "-" | "*" | "/":
                    stack[-2:] = [ir.Arithmetic(op, stack[-2], stack[-1])]
                case "==" | "!=" | "<" | "<=" | ">" | ">=":
                    stack[-2:] = [ir.Compare(op, stack[-2], stack[-1])]
                case "min" | "max":
                    stack[-2:] = [ir.Apply(op, (stack[-2], stack[-1]))]
                case "and" | "or" | "in" if 2 <= token["count"] <= len(stack):
                    taken = tuple(stack[-token["count"] :])
                    stack[-len(taken) :] = [ir.In(taken[0], taken[1:]) if op == "in" else ir.Logic(op, taken)]
                case _:
                    raise ValueError(f"'{op}' cannot stand in this code")
        self.position = record["position"]
        return tuple(stack)

    def body(self, tree: Record) -> ir.Block:
        self.rows = self.placed(tree, "statements")[::-1]
        body = self.block(0)
        if self.rows:
            self.position = self.rows[-1]["position"]
            raise ValueError("a row's depth does not follow from the rows before it")
        return body

    def block(self, depth: int) -> ir.Block:
        block = []
        while self.rows and self.rows[-1]["depth"] == depth:
            block.append(self.statement(self.rows.pop()))
        return tuple(block)

    def parts(self, head: Record, *ops: str) -> Iterator[tuple[Record, Record]]:
        """Each row that continues a statement, with its body and its place."""
        while self.rows and self.rows[-1]["depth"] == head["depth"] and self.rows[-1]["op"] in ops:
            row = self.rows.pop()
            yield row, {"body": self.block(row["depth"] + 1), "span": self.place(row, row)["span"]}

    def statement(self, row: Record) -> ir.Statement:
        place, note = self.place(row, row), row.get("note", "")
        match row["op"]:
            case "if":
                self.rows.append(row | {"op": "elif"})
                parts = self.parts(row, "elif", "else")
                branches = [
                    ir.Branch(self.expression(r) if r["op"] == "elif" else None, **part) for r, part in parts
                ]
                return ir.If(tuple(branches), **place)
            case "match":
                arms = [ir.Arm(self.code(r), **part) for r, part in self.parts(row, "case")]
                return ir.Match(self.expression(row), tuple(arms), **place)
            case "choose":
                options = [ir.Option(self.expression(r), **part) for r, part in self.parts(row, "option")]
                period = self.expression(row) if row.get("code") else None
                if (
                    period and period.value % 1 == 0 and period.value < 2**24
                ):  # it was always saved as a float
                    period = ir.Literal(int(period.value), ir.INT)
                return ir.Choose(tuple(options), period, **place)
            case "call":
                return ir.Call(_at(self.tree_names, row), **place)
            case "action":
                return ir.Act(_at(self.brain.actions, row).name, self.code(row), note=note, **place)
            case "return":
                return ir.Return(self.expression(row), note=note, **place)
            case "keep":
                return ir.Keep(note=note, **place)
        raise ValueError(f"'{row['op']}' cannot start a statement")

    def step(self, row: Record) -> ir.Given | ir.After | ir.Expect:
        place = self.place(row, row)
        values = tuple(
            (each["name"], self.expression(each) if each.get("code") else None)
            for each in row.get("values", [])
        )
        if row["op"] == "after":
            return ir.After(float(row.get("value", 0)), **place)
        return (
            ir.Given(values, **place)
            if row["op"] == "given"
            else ir.Expect(self.expression(row), values, **place)
        )
