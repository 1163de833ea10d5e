"""Finds the columns that hold actions' arguments, and what to write for an argument that has none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, did_you_mean, error, listing
from treegen.ir.notation import statement_text
from treegen.learn import schemas
from treegen.learn.declarations import declare_inputs
from treegen.learn.options import Options
from treegen.learn.roles import check_categories
from treegen.tables import Column, Table
from treegen.tables.table import find_column

SOLE_ACTION = "act"


def has_no_action_column(table: Table, options: Options, schema: ir.Brain | None) -> bool:
    """Whether every target is an argument of one action, as with `--target steer --target throttle`."""
    if schema is not None and schema.actions:
        return find_column(options.target, schema.arguments) is not None
    is_text = table.column(options.target).kind == "category"
    return bool(options.arguments) and not is_text and not options.asking_for("classify")


def argument_columns(
    table: Table, options: Options, schema: ir.Brain | None, has_actions: bool
) -> dict[str, str]:
    """The column of each argument that is to be learned."""
    first = [options.target] if has_no_action_column(table, options, schema) else []
    named = [table.column(name).name for name in (*first, *options.arguments)]
    if schema is None or not (schema.actions or schema.trees):
        # A recorder heads an argument `action.speed`. As an input it would give the action away.
        start = table.column(options.target).name + "."
        dotted = [name for name in table.columns if name.startswith(start) and name != start and has_actions]
        kept = [name for name in dotted if not find_column(name, options.drop)]
        recorded = [name for name in kept if not table.columns[name].unknown.all()]
        return {name.removeprefix(start): name for name in (*named, *recorded)}
    found = {}
    for column in named:
        if (name := find_column(column.removeprefix(f"{options.target}."), schema.arguments)) is None:
            hint = did_you_mean(column, schema.arguments)
            raise error(f"no action of the schema has an argument '{column}'", schema.span, hint)
        found[name] = column
    for name in schema.arguments:
        # A column that has the name of an input holds that input.
        spellings = [f"{options.target}.{name}", *([] if name in schema.values else [name])]
        heading = next(filter(None, (find_column(each, table.columns) for each in spellings)), None)
        if heading and not find_column(heading, options.drop):
            found.setdefault(name, heading)
    return found


def sole_action(schema: ir.Brain, arguments: Sequence[str]) -> str:
    fitting = [each.name for each in schema.actions if set(arguments) <= {one.name for one in each.arguments}]
    if len(fitting) != 1:
        message = f"{len(fitting)} of the schema's actions take {listing(arguments)}, and there must be one"
        raise error(message, schema.span, "give the column of actions as the first --target")
    return fitting[0]


def declared_by_schema(table: Table, columns: dict[str, str], schema: ir.Brain) -> list[Column]:
    """The arguments' columns in the schema's types."""
    inputs = tuple(
        ir.Input(column, schema.arguments[name], optional=True) for name, column in columns.items()
    )
    values = schemas.bind_values(table, ir.Brain(schema.name, (), schema.enums, inputs), inputs)[0]
    return [
        schemas.as_feature(name, schema.arguments[name], values[each], schema)
        for name, each in columns.items()
    ]


def declared_by_table(
    table: Table, headings: dict[str, str], labels: Column, brain: ir.Brain, earlier: ir.Brain
) -> tuple[ir.Brain, list[Column]]:
    """An action takes each argument that one of its rows has, or that it took before."""
    for name in headings.values():
        check_categories(table.columns[name], table)
        if table.columns[name].unknown.all():
            raise error(f"no row has a value in the target column '{name}'", Span(table.name))
    # Declared as if they were inputs, they keep their types and share enums as inputs do.
    enums = {**earlier.enum_named, **brain.enum_named}
    before = [ir.Input(name, type) for name, type in earlier.arguments.items()]
    known = ir.Brain("", (), tuple(enums.values()), tuple(before))
    declared, columns = declare_inputs(
        [replace(table.columns[each], name=name) for name, each in headings.items()], known
    )
    by_name = {column.name: column for column in columns}

    def arguments_of(action: str) -> Iterator[ir.Argument]:
        took = [each.name for each in earlier.action_named.get(action, ir.Action(action, 0)).arguments]
        rows = labels.values == (labels.categories.index(action) if action in labels.categories else -1)
        for each in declared.inputs:
            if each.name in took or not by_name[each.name].unknown[rows].all():
                yield ir.Argument(each.name, each.type)

    actions = tuple(replace(action, arguments=tuple(arguments_of(action.name))) for action in brain.actions)
    enums = {**brain.enum_named, **declared.enum_named}
    return replace(brain, actions=actions, enums=tuple(enums.values())), columns


def usual_acts(
    brain: ir.Brain, labels: Column, columns: Sequence[Column], learned_tree: str | None
) -> Iterator[tuple[ir.Act, Diagnostic | None]]:
    """For each class, its action with what a hand-written rule passes, or else with blanks."""
    written = [each for tree in brain.trees if tree.name != learned_tree for each in ir.walk(tree.body)]
    # A rule inside a `pick` may pass its item, which a learned rule cannot see.
    first_use = {
        each.action: ir.Act(each.action, each.arguments)
        for each in reversed(written)
        if isinstance(each, ir.Act) and not any(map(ir.free_variables, each.arguments))
    }
    for position, name in enumerate(labels.categories):
        action = brain.action_named[name]
        act = first_use.get(name) or schemas.blank_act(action, brain)
        recorded = [each.name for each in columns if not np.all(each.unknown[labels.values == position])]
        notice = None
        if missing := [each.name for each in action.arguments if each.name not in recorded]:
            message = (
                f"no {listing(missing)} is recorded for {name}, so it is as in {statement_text(act, brain)}"
            )
            notice = Diagnostic(message, None, "an argument is learned from a column of its name", "notice")
        yield act, notice
