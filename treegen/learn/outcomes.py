"""Reads what is to be learned: the task, and the classes or numbers."""

from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import Span, error, listing
from treegen.learn.arguments import SOLE_ACTION
from treegen.learn.options import Options, Task
from treegen.tables.table import MAX_CATEGORIES, Column, Table

_MOST_INTEGER_CLASSES = 20
_GLANCE_ROWS = 1000


class ChosenTask(NamedTuple):
    task: Task
    reason: str


def choose_task(
    table: Table, options: Options, schema: ir.Brain | None, earlier: ir.Brain | None, no_actions: bool
) -> ChosenTask:
    """`earlier` is a brain that was learned for the same target, and that a game may be calling."""
    if no_actions:
        if flag := options.asking_for("classify"):
            raise error(
                f"{flag} is for a column of actions, and '{options.target}' is an argument", Span(table.name)
            )
        return ChosenTask("regress", "the targets are the arguments of one action")
    if options.arguments:
        if flag := options.asking_for("regress"):
            raise error(f"{flag} was given, but column '{options.target}' holds text", Span(table.name))
        return ChosenTask("classify", "the first target holds the actions")
    target = table.column(options.target)
    chosen = _asked_task(options) or _earlier_task(earlier, target) or _natural_task(target)
    if schema is not None and (schema.actions or schema.trees):
        needed: Task = "classify" if schema.actions else "regress"
        reason = "the schema has actions" if schema.actions else "the schema returns float"
        if _asked_task(options) and chosen.task != needed:
            raise error(f"{chosen.reason}, but {reason}", schema.span)
        chosen = ChosenTask(needed, reason)
    if chosen.task == "regress" and target.kind == "category":
        message = f"{chosen.reason}, but column '{target.name}' holds text: {listing(target.categories, 5)}"
        raise error(message, Span(table.name))
    if chosen.task == "regress" and options.criterion not in (None, "mse") and options.label_bins is None:
        raise error(
            f"--criterion {options.criterion} scores classes, but '{target.name}' is taken as numbers",
            Span(table.name),
            "use --criterion mse, cut the numbers into buckets with --label-bins, or pass --task classify",
        )
    return chosen


def _asked_task(options: Options) -> ChosenTask | None:
    tasks: tuple[Task, ...] = ("classify", "regress")
    asked = [ChosenTask(task, f"{flag} was given") for task in tasks if (flag := options.asking_for(task))]
    return asked[0] if asked else None


def _earlier_task(earlier: ir.Brain | None, target: Column) -> ChosenTask | None:
    if earlier is None or list(earlier.action_named) == [SOLE_ACTION]:
        return None
    if earlier.returns_float:
        return ChosenTask("regress", "the rule file returns float (--task changes that)")
    kept = ChosenTask("classify", "the rule file has actions (--task changes that)")
    return None if _natural_task(target).task == "classify" else kept


def _natural_task(target: Column) -> ChosenTask:
    if target.kind in ("category", "bool"):
        return ChosenTask("classify", "it holds " + ("true and false" if target.kind == "bool" else "text"))
    few = ChosenTask("classify", f"it holds at most {_MOST_INTEGER_CLASSES} distinct integers")
    if target.kind == "int" and int(target.values.max()) - int(target.values.min()) < _MOST_INTEGER_CLASSES:
        return few
    # A glance at the first rows spares a long column of measurements from being sorted.
    for values in (target.values[:_GLANCE_ROWS], target.values):
        distinct = np.unique(values).astype(np.float64)
        distinct = distinct[~np.isnan(distinct)]
        if (distinct != np.floor(distinct)).any() or np.isinf(distinct).any():
            return ChosenTask("regress", "it holds fractional numbers")
        if len(distinct) > _MOST_INTEGER_CLASSES:
            return ChosenTask("regress", f"it holds more than {_MOST_INTEGER_CLASSES} distinct integers")
    return few


def class_column(table: Table, target: str) -> Column:
    labels = table.column(target).as_category()
    if len(labels.categories) > MAX_CATEGORIES:
        raise error(
            f"'{labels.name}' has {len(labels.categories):,} classes, and the limit is {MAX_CATEGORIES:,}",
            Span(table.name),
            "check --target; numbers can be learned with --task regress",
        )
    return labels


def target_numbers(table: Table, target: str) -> Array:
    column = table.column(target)
    too_large = np.abs(column.values) > np.finfo(np.float32).max
    if too_large.any():
        message = f"this '{column.name}' does not fit in a 32-bit float"
        raise error(message, table.place(int(too_large.argmax())))
    return column.values if column.values.dtype.kind == "f" else column.values.astype(np.float64)
