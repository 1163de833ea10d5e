"""Fits a table to hand-written declarations, and finds the rows that reach one of their trees."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import replay
from treegen.diagnostics import Diagnostic, Span, did_you_mean, error, listing
from treegen.learn.evaluation import Recorded, recorded_outcomes
from treegen.learn.names import unused_name
from treegen.learn.timelines import Memories
from treegen.tables import Column, Table, bind
from treegen.tables.table import Kind

_KINDS: dict[ir.Type, Kind] = {ir.FLOAT: "float", ir.INT: "int", ir.BOOL: "bool"}


def as_feature(name: str, type: ir.Type, values: Array, brain: ir.Brain) -> Column:
    """A column as the interpreter takes it, for the learner."""
    if type in _KINDS:
        return Column(name, _KINDS[type], values)
    positions = np.full(len(values), -1, np.int32)
    for position, number in enumerate(brain.numbers[type].values()):
        positions[values == number] = position
    return Column(name, "category", positions, tuple(brain.numbers[type]))


def bind_values(
    table: Table, brain: ir.Brain, values: Sequence[ir.Input | ir.Let]
) -> tuple[dict[str, Array], list[Diagnostic]]:
    """The columns behind some values. Binding serves only what rules read, so these rules read just those."""
    body = tuple(ir.If((ir.Branch(ir.IsUnknown(ir.Ref(each.name, each.type)), ()),)) for each in values)
    return bind(table, replace(brain, trees=(ir.Tree(ir.DECIDE, body),)))


def recorded_actions(schema: ir.Brain, table: Table, target: str) -> Column:
    """The target as positions among the schema's actions."""
    column = table.column(target)
    recorded = recorded_outcomes(schema, table, column)
    if strangers := recorded.labels[len(schema.actions) :]:
        first = int((recorded.values == len(schema.actions)).argmax())
        hint = did_you_mean(strangers[0], schema.action_named) or f"it has {listing(schema.action_named)}"
        raise error(f"the schema has no action for {listing(strangers)}", table.place(first), hint)
    return Column(column.name, "category", recorded.values, tuple(recorded.labels))


def with_tree(brain: ir.Brain, name: str, body: ir.Block) -> ir.Brain:
    trees = tuple(replace(tree, body=body) if tree.name == name else tree for tree in brain.trees)
    return ir.numbered(replace(brain, trees=trees))


def rows_reaching(
    schema: ir.Brain, tree: str, table: Table, memories: Memories, target: str | None, seed: int
) -> Array:
    """Which rows come to a tree when the hand-written rules around it are replayed.

    The tree is not learned yet, so a stand-in gives each row's recorded result. That keeps `current` and the
    timers as they were in the recorded play.
    """
    if tree not in schema.tree_named:
        trees = [name for name in schema.tree_named if name != ir.DECIDE]
        raise error(f"the schema has no tree '{tree}'", schema.span, did_you_mean(tree, trees))
    recorded = Recorded([], np.zeros(table.size), np.ones(table.size, np.bool_), ())
    if target is not None:
        recorded = recorded_outcomes(schema, table, table.column(target))
    told = ir.Ref(unused_name("recorded", set(schema.values)), ir.FLOAT)
    arms = [
        ir.Branch(ir.Compare("==", told, ir.Literal(position, ir.INT)), (blank_act(action, schema),))
        for position, action in enumerate(schema.actions)
    ]
    stand_in = ir.If(tuple(arms) or (ir.Branch(ir.Not(ir.IsUnknown(told)), (ir.Return(told),)),))
    columns = bind(table, with_tree(schema, tree, ()))[0]
    columns[told.name] = np.where(recorded.known, recorded.values, np.nan)
    brain = with_tree(
        replace(schema, inputs=(*schema.inputs, ir.Input(told.name, ir.FLOAT))), tree, (stand_in,)
    )
    reached = np.zeros(table.size, np.bool_)

    def visit(statement: ir.Statement, part: int, rows: Array) -> None:
        if statement is brain.tree_named[tree].body[0]:
            reached[rows] = True

    replay(brain, columns, table.size, table.runs, table.dt, seed, visit, memories)
    if not (reached & recorded.known).any():
        hint = "the rules before it decide every row, or nothing calls it"
        raise error(f"no row reaches tree '{tree}'", Span(table.name), hint)
    return reached


def usable_lets(brain: ir.Brain, inputs: Sequence[str], lists: Collection[str]) -> list[ir.Let]:
    """The lets that follow from these inputs and lists and from the params alone, with no memory."""
    known, usable = {*inputs, *(param.name for param in brain.params)}, []
    for let in brain.lets:
        parts = list(ir.subexpressions(let.value))
        has_values = all(each.name in known for each in parts if isinstance(each, ir.Ref | ir.LetCall))
        has_lists = all(each.list in lists for each in parts if isinstance(each, ir.Fold))
        if has_values and has_lists and not any(isinstance(each, ir.Remembered) for each in parts):
            known.add(let.name)
            usable += [] if let.parameters else [let]
    return usable


def blank_act(action: ir.Action, brain: ir.Brain) -> ir.Act:
    return ir.Act(action.name, tuple(brain.blank(argument.type) for argument in action.arguments))
