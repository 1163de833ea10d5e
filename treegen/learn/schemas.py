"""Fits a table to hand-written declarations, and finds the rows that reach one of their trees."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import replay
from treegen.diagnostics import Diagnostic, Span, did_you_mean, error, listing
from treegen.ir.notation import statement_text
from treegen.ir.numbers import to_float32
from treegen.learn.evaluation import recorded_outcomes
from treegen.learn.names import unused_name
from treegen.tables import Column, Table, bind
from treegen.tables.table import Kind, find_column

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


def rows_reaching(schema: ir.Brain, tree: str, table: Table, target: str, seed: int) -> Array:
    """Which rows come to a tree when the hand-written rules around it are replayed.

    The tree is not learned yet, so a stand-in gives each row's recorded result. That keeps `current` and the
    timers as they were in the recorded play.
    """
    if tree not in schema.tree_named:
        trees = [name for name in schema.tree_named if name != ir.DECIDE]
        raise error(f"the schema has no tree '{tree}'", schema.span, did_you_mean(tree, trees))
    recorded = recorded_outcomes(schema, table, table.column(target))
    told = ir.Ref(unused_name("recorded", set(schema.values)), ir.FLOAT)
    arms = [
        ir.Branch(ir.Compare("==", told, ir.Literal(position, ir.INT)), (_blank_act(action, schema),))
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

    replay(brain, columns, table.size, table.runs, table.dt, seed, visit)
    if not (reached & recorded.known).any():
        hint = "the rules before it decide every row, or nothing calls it"
        raise error(f"no row reaches tree '{tree}'", Span(table.name), hint)
    return reached


def usable_lets(brain: ir.Brain, inputs: Sequence[str]) -> list[ir.Let]:
    """The lets that follow from these inputs and the params alone, with no memory."""
    known, usable = {*inputs, *(param.name for param in brain.params)}, []
    for let in brain.lets:
        reads = [
            each for each in ir.subexpressions(let.value) if isinstance(each, ir.Ref | ir.Current | ir.Timer)
        ]
        if all(isinstance(read, ir.Ref) and read.name in known for read in reads):
            known.add(let.name)
            usable.append(let)
    return usable


def acts_for(
    schema: ir.Brain, labels: Column, table: Table, learned_tree: str | None
) -> Iterator[tuple[ir.Act, Diagnostic | None]]:
    """What to write for each class. Arguments are not learned: each action gets its usual ones."""
    written = [tree for tree in schema.trees if tree.name != learned_tree]
    acts = [each for tree in written for each in ir.walk(tree.body) if isinstance(each, ir.Act)]
    first_use = {act.action: act for act in reversed(acts)}
    for position, name in enumerate(labels.categories):
        action = schema.action_named[name]
        if not action.arguments:
            yield ir.Act(name), None
            continue
        usual = first_use.get(name) or _blank_act(action, schema)
        rows = np.flatnonzero(labels.values == position)
        logged = [_commonest(argument, table, rows, schema) for argument in action.arguments]
        act = ir.Act(name, tuple(new or old for new, old in zip(logged, usual.arguments, strict=True)))
        message = f"arguments are not learned, so the rules say {statement_text(act, schema)}"
        hint = "" if all(logged) else "a column named after an argument gives it its commonest value"
        yield act, Diagnostic(message, hint=hint, severity="notice")


def _commonest(argument: ir.Argument, table: Table, rows: Array, schema: ir.Brain) -> ir.Literal | None:
    if argument.name in schema.values or not find_column(argument.name, table.columns):
        return None
    reader = ir.Brain(schema.name, (), schema.enums, (ir.Input(argument.name, argument.type, optional=True),))
    values = bind_values(table, reader, reader.inputs)[0][argument.name][rows].astype(np.float64)
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    return _literal(float(distinct[counts.argmax()]), argument.type, schema) if len(distinct) else None


def _blank_act(action: ir.Action, brain: ir.Brain) -> ir.Act:
    return ir.Act(action.name, tuple(_literal(None, argument.type, brain) for argument in action.arguments))


def _literal(number: float | None, type: ir.Type, brain: ir.Brain) -> ir.Literal:
    """None is 0, false or the first member."""
    if isinstance(type, ir.EnumType):
        return ir.Literal(
            next(name for name, own in brain.numbers[type].items() if number in (own, None)), type
        )
    number = number or 0.0
    return ir.Literal(
        to_float32(number) if type is ir.FLOAT else int(number) if type is ir.INT else bool(number), type
    )
