"""One row of a table as a situation to explain."""

import math
from typing import Any

import numpy as np

from treegen import ir
from treegen.api.recording import Results, bind_recording, read_recording, recorded_memories, recorded_results
from treegen.batch import Columns, Player
from treegen.diagnostics import Span, counted, error
from treegen.ir.notation import name_text
from treegen.reference import Decision, Memory
from treegen.reference.paths import shown
from treegen.tables import ReadOptions
from treegen.views.explain import Situation


def recorded_row(
    brain: ir.Brain, source: Any, options: ReadOptions, row: int, seed: int = 0, target: str | None = None
) -> tuple[Situation, str]:
    """The NPC that `predict` has at a row, and a heading that says whether it decides as was recorded."""
    table = read_recording(source, options, brain, target)
    if row >= table.size:
        raise error(
            f"there is no row {row + 1:,}: the table has {counted(table.size, 'row')}", Span(table.name)
        )
    columns, notices = bind_recording(table, brain)
    memories, memory = recorded_memories(table), Memory()
    if brain.has_memory:
        runs = np.arange(table.size) if table.runs is None else table.runs
        memory = Player(brain, columns, runs, table.dt, seed, memories).memory_before(row)
    dt = 0.0 if table.dt is None else float(table.dt[row])
    situation = Situation(brain, memory, _values(brain, columns, row), dt if dt > 0 else 0.0)
    situation.notices += [*table.notices, *notices]
    declared = {name_text(name) for name, each in brain.values.items() if not isinstance(each, ir.State)}
    situation.given = set(map(name_text, columns))
    if table.runs is not None:
        situation.given |= {setting.name for setting in situation.settings()} - declared
    lines = [f"Row {row + 1:,}: {table.place(row)}"]
    results, path = recorded_results(table, brain, target), situation.trace()
    if results and (recorded := _other_decision(brain, results, row, path.decision)):
        is_blind = brain.has_memory and not memories
        cause = "The recording holds no seed or memory, which may be why." if is_blind else ""
        lines.append(
            f"The recording has {recorded} here, but these rules decide {path.result}. {cause}".rstrip()
        )
    return situation, "\n".join(lines) + "\n\n"


def _values(brain: ir.Brain, columns: Columns, row: int) -> dict[str, Any]:
    values: dict[str, Any] = {name: float(columns[name][row]) for name in brain.values if name in columns}
    for name, record in brain.record_of.items():
        fields = {
            each.name: columns[key] for each in record.fields if (key := f"{name}.{each.name}") in columns
        }
        items = range(int(columns[name][row]) if name in columns else 0)
        values[name] = [{field: float(column[row, at]) for field, column in fields.items()} for at in items]
    return values


def _other_decision(brain: ir.Brain, results: Results, row: int, decision: Decision) -> str:
    """What a row records, unless it is this decision. An empty cell is not compared."""
    if math.isnan(result := float(results.values[row])):
        return ""
    if brain.returns_float:
        return "" if result == decision.arguments[ir.RESULT] else shown(brain, ir.FLOAT, result)
    label = results.labels[int(result)]
    arguments = {
        each: value
        for each in brain.action_named.get(label, ir.Action(label, 0)).arguments
        if each.name in results.arguments
        and not math.isnan(value := float(results.arguments[each.name][row]))
    }
    if label == decision.action and all(
        decision.arguments[each.name] == arguments[each] for each in arguments
    ):
        return ""
    listed = ", ".join(
        f"{name_text(each.name)}: {shown(brain, each.type, arguments[each])}" for each in arguments
    )
    return name_text(label) + (f"({listed})" if listed else "")
