"""Decides which columns to learn from, and why each of the others is left out."""

import re
from collections.abc import Iterable

from treegen import ir
from treegen.diagnostics import Span, error
from treegen.learn.identifiers import why_identifier
from treegen.learn.options import Options
from treegen.tables import Column, Table
from treegen.tables.names import matched
from treegen.tables.table import DT_COLUMN, MAX_CATEGORIES, RUN_COLUMN, find_column

TARGET, WEIGHT, GROUP, DROPPED = "the target", "the row weights", "the groups", "dropped"
EMPTY, UNDECLARED, IDENTIFIER = "it has no values", "the schema has no such input", "an identifier"

_GLANCE_ROWS = 1000


def unread(options: Options) -> list[str]:
    """The dropped columns that nothing else needs. They are not parsed, so their faults do not matter."""
    if options.tree:  # the hand-written rules around it may read any
        return []
    needed = {options.target, *options.arguments, *options.keep, *options.categorical}
    needed.update(filter(None, (options.group, options.weight)))
    dropped = dict.fromkeys(options.drop)
    return [name for name in dropped if not (find_column(name, needed) or is_mentioned(name, options.derive))]


def left_out(
    table: Table, options: Options, schema: ir.Brain | None, arguments: Iterable[str]
) -> dict[str, str]:
    """The columns not to learn from, each with its reason."""
    reasons = dict.fromkeys([table.column(options.target).name, *arguments], TARGET)
    gone = unread(options)
    dropped = [(name, DROPPED) for name in options.drop if name not in gone]
    for name, reason in ((options.weight, WEIGHT), (options.group, GROUP), *dropped):
        if name is None or _is_timeline(name):
            continue
        column = table.column(name)
        if reasons.setdefault(column.name, reason) == TARGET:
            raise error(f"'{column.name}' is the target, so it cannot also be {reason}", Span(table.name))
    kept = vouched_for(table, options)
    inputs = [] if schema is None else [each.name for each in schema.inputs]
    declared = set(matched(inputs, table.columns).values())
    for name, column in table.columns.items():
        if name in reasons:
            continue
        if schema is not None and name not in declared:
            reasons[name] = UNDECLARED
        elif _is_empty(column):
            reasons[name] = EMPTY
        elif schema is None and name not in kept and (why := why_identifier(column)):
            reasons[name] = f"{IDENTIFIER}, as {why}"
    return reasons


def vouched_for(table: Table, options: Options) -> set[str]:
    """The columns that the user has called real inputs."""
    return {table.column(name).name for name in (*options.keep, *options.categorical)}


def check_categories(column: Column, table: Table) -> None:
    if len(column.categories) > MAX_CATEGORIES:
        raise error(
            f"'{column.name}' has {len(column.categories):,} categories, and the limit is {MAX_CATEGORIES:,}",
            Span(table.name),
            "leave it out with --drop, or name it with --group if it tells matches or players apart",
        )


def _is_timeline(name: str) -> bool:
    return find_column(name, (RUN_COLUMN, DT_COLUMN)) is not None


def is_mentioned(name: str, derives: Iterable[str]) -> bool:
    """Whether a `--derive` may read this column, which must then be read and declared even if dropped."""
    pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    return any(pattern.search(re.split("[=＝]", derive, maxsplit=1)[-1]) for derive in derives)


def _is_empty(column: Column) -> bool:
    glance = Column(column.name, column.kind, column.values[:_GLANCE_ROWS])
    return bool(glance.unknown.all() and column.unknown.all())
