"""Declarations that no decision uses."""

from collections.abc import Collection, Iterator

from treegen import ir
from treegen.check.proving.world import changed_states
from treegen.diagnostics import Diagnostic
from treegen.ir.notation import name_text


def unused_declarations(brain: ir.Brain, lists_read: Collection[str]) -> Iterator[Diagnostic]:
    called = brain.trees_called_from(ir.DECIDE)
    reads = brain.reads_with_claims
    chosen = {rule.action for rule in brain.rules if isinstance(rule, ir.Act)}
    types = {each.type for each in brain.values.values()} | set(brain.arguments.values())
    types |= {each.type for let in brain.lets for each in (*let.parameters, *ir.subexpressions(let.value))}
    types |= {field.type for record in brain.records for field in record.fields}
    changed = changed_states([brain])  # the game may read those

    def notice(kind: str, name: str, node: ir.Node, why: str) -> Diagnostic:
        return Diagnostic(f"unused {kind} '{name_text(name)}': {why}", node.span, severity="notice")

    for enum in brain.enums:
        if ir.EnumType(enum.name) not in types:
            yield notice("enum", enum.name, enum, "nothing has this type")
    for value in brain.values.values():
        if ir.Ref(value.name, value.type) not in reads and value.name not in changed:
            yield notice(type(value).__name__.lower(), value.name, value, "no rule reads it")
    for record in brain.records:
        if record not in brain.record_of.values():
            yield notice("record", record.name, record, "no list holds it")
    for each in brain.lists:
        if each.name not in lists_read:
            yield notice("input", each.name, each, "no rule reads it")
    for action in brain.actions:
        if action.name not in chosen:
            yield notice("action", action.name, action, "no rule chooses it")
    for tree in brain.trees:
        if tree.name not in called:
            yield notice("tree", tree.name, tree, "'decide' never leads to it")
