"""treegen diff"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from treegen import ir
from treegen.batch import Decisions
from treegen.check.diff import Comparison, compare, compared_states
from treegen.check.examples import Example
from treegen.check.redeclared import decision_changes, declaration_changes
from treegen.cli.solver_options import timeout_option
from treegen.cli.table_options import table_options
from treegen.diagnostics import counted, listing
from treegen.project.loading import load_ir
from treegen.reference import Decision
from treegen.reference.paths import MOST_PATH_LINES, decision_text

if TYPE_CHECKING:
    from treegen.tables import ReadOptions

_MOST_CHANGES_LISTED, _ROWS_SHOWN = 30, 3


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--data", metavar="DATA", help="Also show which of this table's decisions changed.")
@click.option("--seed", type=int, default=0, help="The random seed of the table's first run.")
@click.option("--all", "everything", is_flag=True, help="List every row of the table that changed.")
@timeout_option
@table_options
def command(
    old: str,
    new: str,
    data: str | None,
    seed: int,
    everything: bool,
    timeout: float,
    read_options: ReadOptions,
) -> None:
    """Prove two brains decide alike, or show where they differ."""
    before, after = load_ir(old), load_ir(new)
    recorded = _recorded_changes(before, after, data, read_options, seed, everything) if data else None
    if changes := declaration_changes(before, after):
        _section("Declarations that changed:", changes if everything else _first(changes))
    comparison = compare(before, after, timeout)
    if recorded and recorded[1] and comparison.alike:
        click.echo(
            "They differ on this table, where it leaves what the rules declare or tunes one brain alone."
        )
        click.echo(comparison.assumptions)
    else:
        _print_comparison(comparison)
    if recorded:
        click.echo()
        _section(*recorded)
    if not comparison.alike or (recorded and recorded[1]):
        raise SystemExit(1)


def _print_comparison(comparison: Comparison) -> None:
    if comparison.example:
        click.echo("The brains differ.")
        _print_example(comparison.example, with_paths=True)
    elif not comparison.alike:
        click.echo(f"Not proved to be the same: {comparison.reason}.")
    else:
        unless = f", as long as {listing(comparison.provisos)}" if comparison.provisos else ""
        click.echo(f"The brains always decide alike{unless}.")
        if not comparison.alike_anywhere:
            click.echo(comparison.assumptions)
        if comparison.example_outside:
            click.echo(
                "Generated code does not enforce that, and outside it their decisions are not the same:"
            )
            _print_example(comparison.example_outside, with_paths=False)


def _print_example(example: Example, *, with_paths: bool) -> None:
    for line in example.lines()[:-1]:
        click.echo(f"  {line}")
    paths = example.turns[-1].paths
    outcomes = example.outcomes(compared_states(*(path.brain for path in paths)))
    for side, path, outcome in zip(("old", "new"), paths, outcomes, strict=True):
        click.echo(f"  {side}: {outcome}")
        for line in path.lines(MOST_PATH_LINES) if with_paths else ():
            click.echo(f"    {line}")


def _recorded_changes(
    old: ir.Brain, new: ir.Brain, data: str, options: ReadOptions, seed: int, everything: bool
) -> tuple[str, list[str]]:
    from treegen.api.prediction import decide_rows
    from treegen.tables import read_table

    table = read_table(data, options, brain=[old, new])
    (before, old_notices), (after, new_notices) = (decide_rows(brain, table, seed) for brain in (old, new))
    for notice in dict.fromkeys([*table.notices, *old_notices, *new_notices]):
        click.echo(notice, err=True)
    changes = decision_changes(before, after)
    lines = []
    for change in changes if everything else changes[:_MOST_CHANGES_LISTED]:
        what = (
            f"{change.before} -> {change.after}"
            if change.before != change.after
            else f"{change.before}, with another value"
        )
        lines.append(f"{what}: {counted(len(change.rows), 'row')}")
        for row in change.rows[: None if everything else _ROWS_SHOWN].tolist():
            lines.append(f"  {table.place(row)}: {_row_text(before, row)} -> {_row_text(after, row)}")
    changed = sum(len(change.rows) for change in changes)
    if len(lines) < len(changes) + changed:
        lines.append("--all lists every row")
    share = f" ({changed / table.size:.1%}):" if changed else "."
    return f"{changed:,} of {counted(table.size, 'recorded decision')} changed{share}", lines


def _row_text(decisions: Decisions, row: int) -> str:
    action = [*decisions.brain.action_named, ir.RESULT][decisions.action[row]]
    arguments = {name: float(values[row]) for name, values in decisions.arguments.items()}
    return decision_text(decisions.brain, Decision(int(decisions.rule[row]), action, arguments))


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_CHANGES_LISTED
    return lines if more <= 0 else [*lines[:_MOST_CHANGES_LISTED], f"and {more:,} more, which --all lists"]


def _section(title: str, lines: list[str]) -> None:
    click.echo("\n  ".join([title, *lines]))
