"""Declarations that no decision uses."""

from collections.abc import Iterator

from treegen import ir
from treegen.diagnostics import Diagnostic
from treegen.ir.notation import name_text


def unused_declarations(brain: ir.Brain) -> Iterator[Diagnostic]:
    called = brain.trees_called_from(ir.DECIDE)
    reads = brain.reads_with_claims
    chosen = {rule.action for rule in brain.rules if isinstance(rule, ir.Act)}
    types = {each.type for each in brain.values.values()} | set(brain.arguments.values())
    types |= {each.type for let in brain.lets for each in ir.subexpressions(let.value)}

    def notice(kind: str, name: str, node: ir.Node, why: str) -> Diagnostic:
        return Diagnostic(f"unused {kind} '{name_text(name)}': {why}", node.span, severity="notice")

    for enum in brain.enums:
        if ir.EnumType(enum.name) not in types:
            yield notice("enum", enum.name, enum, "nothing has this type")
    for value in brain.values.values():
        if ir.Ref(value.name, value.type) not in reads:
            yield notice(type(value).__name__.lower(), value.name, value, "no rule reads it")
    for action in brain.actions:
        if action.name not in chosen:
            yield notice("action", action.name, action, "no rule chooses it")
    for tree in brain.trees:
        if tree.name not in called:
            yield notice("tree", tree.name, tree, "'decide' never leads to it")
