"""`treegen verify`: runs the generated code of each target against the reference."""

import os
from pathlib import Path

import click
import numpy as np

from treegen import ir
from treegen.api.recording import bind_recording, recorded_memories
from treegen.arrays import Array
from treegen.cli.table_options import table_options
from treegen.cli.target_options import checked_targets
from treegen.core.lowering import lower
from treegen.diagnostics import Diagnostic, Span, counted, error
from treegen.project.discovery import is_rule_file, named_or_project, whole_brains
from treegen.project.marks import generated_from
from treegen.project.settings import nearest_project
from treegen.tables import ReadOptions, Table, read_table
from treegen.verify import toolchain
from treegen.verify.comparison import compare
from treegen.verify.probes import Probes, make_probes
from treegen.verify.report import report
from treegen.verify.runners import RUNNERS

_MOST_RECORDED_VALUES = 100_000_000  # a harness reads its probes at once, and .NET stops at 2 GB


@click.command("verify")
@click.argument("files", nargs=-1, metavar="[RULES]... [DATA]")
@click.option(
    "--to",
    "targets",
    multiple=True,
    callback=checked_targets,
    metavar="TARGETS",
    help="Only these targets, and fail if one cannot be run here.",
)
@click.option("--install", is_flag=True, help="Download a .NET SDK, Mono and Node where they are missing.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Another seed tries other inputs."
)
@table_options
def command(
    files: tuple[str, ...],
    targets: tuple[str, ...],
    install: bool,
    seed: int,
    read_options: ReadOptions,
) -> None:
    """Run each target's generated code against the reference.

    The inputs reach each rule, sit on and beside each threshold, and include unknowns, changed params,
    lists, states and timelines. The rows of DATA are added to them. In a project, each target that it builds
    must run.
    """
    *rules, data = files if len(files) > 1 and _is_table(files[-1]) else (*files, None)
    paths = named_or_project([each for each in rules if each])
    project = nearest_project(paths[0] if rules else Path())
    brains = whole_brains(paths)
    targets = targets or (tuple(project.folders) if project else ())
    passed = True
    for file, brain in brains.items():
        if len(brains) > 1:
            click.echo(f"{file}:")
        passed &= _verify(brain, data, targets, install, seed, read_options)
    if not passed:
        click.get_current_context().exit(1)


def _is_table(file: str) -> bool:
    if file.lower().endswith(".json") and os.path.isfile(file):
        return generated_from(Path(file)) is None
    return not (is_rule_file(file) or os.path.isdir(file))


def _verify(
    brain: ir.Brain,
    data: str | None,
    targets: tuple[str, ...],
    install: bool,
    seed: int,
    read_options: ReadOptions,
) -> bool:
    table = None if data is None else read_table(data, read_options, brain=brain)
    recorded, table_rows = _recorded(brain, table) if table else (None, np.empty(0))
    # The Unity kit decides with the generated C#.
    wanted = {"csharp" if target == "unity" else target for target in targets}
    runners = [runner for runner in RUNNERS if runner.target in wanted or not wanted]
    if missing := wanted - {runner.target for runner in runners}:
        raise error(f"verify cannot run the {min(missing)} target", hint="name the others with --to")
    needed = dict.fromkeys(tool for runner in runners for tool in runner.tools)
    tools = toolchain.ensure(needed, _tell) if install else toolchain.find()

    probes = make_probes(brain, seed)
    (comparison,) = compare([probes if recorded is None else recorded + probes], tools, runners)

    def origin(row: int) -> str:
        return str(table.place(int(table_rows[row]))) if table and row < len(table_rows) else ""

    click.echo(report(comparison, origin))
    ran = [outcome for outcome in comparison.outcomes if outcome.was_run]
    if len(ran) < len(comparison.outcomes) and not install:
        _tell("hint: --install downloads what is missing from conda-forge into treegen's cache folder")
    is_complete = not targets or {outcome.runner for outcome in ran} == set(runners)
    return is_complete and all(outcome.agrees for outcome in ran)


def _recorded(brain: ir.Brain, table: Table) -> tuple[Probes, Array]:
    columns, notices = bind_recording(table, brain)
    width = len(brain.inputs) + len(brain.params) + len(brain.states) + len(brain.arguments) + 3
    if saved := recorded_memories(table):
        width += len(lower(brain).memory)
    for name, record in brain.record_of.items():
        width += 1 + len(record.fields) * int(columns[name].max(initial=0) if name in columns else 0)
    most_rows = _MOST_RECORDED_VALUES // width
    if table.size > most_rows:
        message = f"verify takes at most {most_rows:,} rows for this brain, and the table has {table.size:,}"
        raise error(message, Span(table.name), "split the table, and verify each part")
    probes, rows = Probes.from_columns(brain, columns, table.size, table.runs, table.dt, saved)
    if left_out := table.size - len(rows):
        message = f"left out {counted(left_out, 'row')} with a value that its int or bool input cannot hold"
        hint = "an input that may be unknown is declared with '?'"
        notices.append(Diagnostic(message, Span(table.name), hint, "notice"))
    for notice in (*table.notices, *notices):
        _tell(str(notice))
    return probes, rows


def _tell(text: str) -> None:
    click.echo(text, err=True)
