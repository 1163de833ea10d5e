"""Reads a tree's rows as nested statements. Rows are in source order, and `depth` is their indentation."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from treegen import ir
from treegen.behaviour.postfix import Scope
from treegen.behaviour.records import Record, keys
from treegen.diagnostics import Span
from treegen.ir import limits

ROW = {
    op: keys(f"depth op text {own}")
    for op, own in {
        "if": "code doc",
        "elif": "code",
        "else": "",
        "match": "code doc",
        "case": "code otherwise",
        "choose": "code doc",
        "option": "code",
        "call": "index doc",
        "action": "index code note doc",
        "return": "code note doc",
        "keep": "note doc",
    }.items()
}


class Row(NamedTuple):
    record: Record
    span: Span | None


class RowReader:
    """One serves all of a brain's trees, since rules and `choose` slots are numbered across them."""

    def __init__(self, scope: Scope, declared: ir.Brain, tree_names: list[str]) -> None:
        self.scope = scope
        self.declared = declared
        self.tree_names = tree_names
        self.rule_numbers, self.slots, self.statement_counts = count(1), count(), count(1)
        self.pending: list[tuple[int, str, Row]] = []  # depth, op and row, with the next one last

    def body(self, tree: Record, rows: list[Row]) -> ir.Block:
        self.pending = [
            (row.record.get("depth", int), row.record.get("op", str), row) for row in reversed(rows)
        ]
        body = self._block(0, tree)
        if self.pending:
            raise self.pending[-1][2].record.error(
                "this row's depth does not follow from the rows before it", "depth"
            )
        return body

    def _block(self, depth: int, owner: Record) -> ir.Block:
        if depth >= limits.MAX_BLOCK_DEPTH:
            raise owner.error(f"blocks may nest at most {limits.MAX_BLOCK_DEPTH} deep: that is the limit")
        block = []
        while self.pending and self.pending[-1][0] == depth:
            block.append(self._statement(*self.pending.pop()))
        if not block:
            raise owner.error(f"this needs a body: a row of depth {depth} must come next")
        return tuple(block)

    def _statement(self, depth: int, op: str, row: Row) -> ir.Statement:
        record, span = row
        if next(self.statement_counts) > limits.MAX_STATEMENTS:
            raise record.error(
                f"a brain may have at most {limits.MAX_STATEMENTS:,} statements: that is the limit"
            )
        doc = record.get("doc", str)
        match op:
            case "if":
                branches = [
                    ir.Branch(self.scope.expression(record), self._block(depth + 1, record), span=span)
                ]
                for part, body in self._parts(depth, "elif"):
                    branches.append(ir.Branch(self.scope.expression(part.record), body, span=part.span))
                for part, body in self._parts(depth, "else"):
                    branches.append(ir.Branch(None, body, span=part.span))
                    break
                return ir.If(tuple(branches), doc=doc, span=span)
            case "match":
                return self._match(row, list(self._parts(depth, "case")))
            case "choose":
                slot = next(self.slots)
                return self._choose(row, slot, list(self._parts(depth, "option")))
            case "call" if name := record.pick(self.tree_names, "tree"):
                return ir.Call(name, doc=doc, span=span)
        number, note = next(self.rule_numbers), record.get("note", str)
        match op:
            case "action":
                action = record.pick(self.scope.actions, "action")
                arguments = tuple(self.scope.expressions(record, len(action.arguments)))
                return ir.Act(action.name, arguments, number=number, note=note, doc=doc, span=span)
            case "return":
                return ir.Return(self.scope.expression(record), number=number, note=note, doc=doc, span=span)
            case "keep":
                return ir.Keep(number=number, note=note, doc=doc, span=span)
            case "call":
                raise record.error(
                    "a decision starts in this tree, so calling it would make a cycle", "index"
                )
        raise record.error(f"'{op}' cannot start a statement", "op")

    def _parts(self, depth: int, op: str) -> Iterator[tuple[Row, ir.Block]]:
        while self.pending and self.pending[-1][:2] == (depth, op):
            row = self.pending.pop()[2]
            yield row, self._block(depth + 1, row.record)

    def _match(self, row: Row, parts: list[tuple[Row, ir.Block]]) -> ir.Match:
        subject = self.scope.expression(row.record)
        arms = tuple(ir.Arm(self.scope.literals(part.record), body, span=part.span) for part, body in parts)
        if not arms:
            raise row.record.error("a 'match' needs a 'case'")
        exhaustive = self.declared.is_exhaustive(subject, arms)
        for (part, _), arm in zip(parts, arms, strict=True):
            takes_the_rest = arm is arms[-1] and (exhaustive or not arm.values)
            if part.record.get("otherwise", bool) != takes_the_rest or not (arm.values or takes_the_rest):
                raise part.record.error(
                    "'otherwise' marks a last case, where it lists no values or completes the list"
                )
        return ir.Match(subject, arms, exhaustive, doc=row.record.get("doc", str), span=row.span)

    def _choose(self, row: Row, slot: int, parts: list[tuple[Row, ir.Block]]) -> ir.Choose:
        record, span = row
        options = tuple(ir.Option(self._number(part.record), body, span=part.span) for part, body in parts)
        if not options:
            raise record.error("a 'choose' needs an 'option'")
        period = self._number(record) if record.get("code", list) else None
        return ir.Choose(options, period, doc=record.get("doc", str), span=span)

    def _number(self, record: Record) -> ir.Literal:
        [literal] = self.scope.literals(record, 1)
        if literal.type not in ir.NUMERIC:
            raise record.error("expected a number", "code")
        return literal
