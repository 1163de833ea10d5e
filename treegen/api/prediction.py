"""Decides each row of a table."""

import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from treegen import ir
from treegen.api.recording import bind_recording, recorded_memories
from treegen.batch import Decisions, Visitor, replay
from treegen.diagnostics import Diagnostic, Span
from treegen.tables import ReadOptions, Table, read_table

_CANONICAL_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class TableNotice(UserWarning):
    """Something about a table that its reader should know, such as rows that were skipped."""


def warn(notices: Iterable[Diagnostic], stacklevel: int = 3) -> None:
    """Notices as Python warnings. `stacklevel` counts from the caller of this function."""
    for notice in notices:
        warnings.warn(str(notice), TableNotice, stacklevel=stacklevel + 1)


def decide_rows(
    brain: ir.Brain, table: Table, seed: int = 0, visit: Visitor | None = None
) -> tuple[Decisions, list[Diagnostic]]:
    """Each row's decision, with timelines replayed, and the notices that are not in `table.notices`."""
    columns, notices = bind_recording(table, brain)
    if brain.has_memory and table.runs is None:
        notices.append(
            Diagnostic(
                "this brain has memory and the table has no timelines, so each row starts with fresh memory",
                Span(table.name),
                "add the columns _run (which NPC or match) and _dt (seconds since its last row)",
                "notice",
            )
        )
    elif brain.has_memory and table.dt is None:
        message = "the table has _run but no _dt column, so no time passes between rows"
        notices.append(Diagnostic(message, Span(table.name), severity="notice"))
    memories = recorded_memories(table) if brain.has_memory else {}
    return replay(brain, columns, table.size, table.runs, table.dt, seed, visit, memories), notices


def predict(
    brain: ir.Brain,
    source: Any,
    labels: ArrayLike | None = None,
    seed: int = 0,
    arguments: Sequence[str] = (),
    **options: Any,
) -> NDArray[Any]:
    """Each row's label or number. `labels` has a value for each action, and `options` are `ReadOptions`."""
    if isinstance(source, np.ndarray) and source.shape[1:] == (len(brain.inputs),):
        source = {value.name: column for value, column in zip(brain.inputs, source.T, strict=True)}
    table = read_table(
        source if options else _without_unread(source, brain), ReadOptions(**options), brain=brain
    )
    decisions, notices = decide_rows(brain, table, seed)
    warn([*table.notices, *notices])
    if brain.returns_float:
        return decisions.value
    if arguments:
        return np.column_stack([decisions.arguments[name] for name in arguments])
    by_action = action_labels(brain) if labels is None else np.asarray(labels)
    if brain.keeps:
        return by_action.take(decisions.action)
    every_rule = Decisions(brain, np.arange(len(brain.rules) + 1), {})
    return by_action.take(every_rule.action).take(decisions.rule)


def _without_unread(source: Any, brain: ir.Brain) -> Any:
    """A learned tree reads few of its inputs, and looking over the others' columns takes time."""
    if hasattr(source, "iloc") and source.ndim == 2:
        names = source.columns.tolist() if source.columns.is_unique else []
    elif type(source) is dict and all(type(each) is np.ndarray for each in source.values()):
        names = list(source) if len({each.shape for each in source.values()}) == 1 else []
    else:
        return source
    unread = {each.name for each in brain.inputs if not brain.uses(each)}
    return {name: source[name] for name in names if name not in unread} or source


def action_labels(brain: ir.Brain) -> NDArray[Any]:
    """The actions as the values that they were most likely trained from."""
    names = list(brain.action_named)
    if all(_CANONICAL_INTEGER.fullmatch(name) for name in names):
        return np.array([int(name) for name in names])
    if set(names) <= {"true", "false"}:
        return np.array([name == "true" for name in names])
    return np.array(names)
