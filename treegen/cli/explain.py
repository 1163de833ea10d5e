"""`treegen explain`: why a brain decides as it does."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from treegen.cli.table_options import table_options
from treegen.diagnostics import Span, counted, error
from treegen.project.loading import load_ir

if TYPE_CHECKING:
    from treegen import ir
    from treegen.tables import ReadOptions, Table
    from treegen.views.explain import Situation


@click.command("explain")
@click.argument("rules")
@click.argument("pairs", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--data", metavar="DATA", help="A table to take the values from. NAME=VALUE overrides them.")
@click.option("--row", type=click.IntRange(1), metavar="N", help="The row of DATA, counted under the header.")
@click.option("--seed", type=int, default=0, help="Seeds `choose`, as it does for `predict`.")
@table_options
def command(
    rules: str,
    pairs: tuple[str, ...],
    data: str | None,
    row: int | None,
    seed: int,
    read_options: ReadOptions,
) -> None:
    """Say why one decision came out as it did.

    It shows the conditions that led there, and the smallest change that decides otherwise.

    NAME is an input, a param, or memory: current, elapsed or since.ACTION.
    """
    from treegen.views.explain import Situation, explanation

    if (data is None) != (row is None):
        raise click.UsageError("--data and --row go together: a table, and the row of it to explain")
    brain = load_ir(rules)
    heading = ""
    if data is None or row is None:
        situation = Situation(brain, seed)
    else:
        from treegen.tables import read_table

        table = read_table(data, read_options, brain=brain)
        situation = _situation_in_row(brain, table, row - 1, seed)
        heading = f"Row {row:,}: {table.place(row - 1)}\n\n"
    situation.set_all(pairs)
    for notice in situation.notices:
        click.echo(str(notice), err=True)
    click.echo(heading + explanation(situation), nl=False)


def _situation_in_row(brain: ir.Brain, table: Table, row: int, seed: int) -> Situation:
    """The NPC that `predict` has at this row, with its seed and the memory of its run's earlier rows."""
    import numpy as np

    from treegen.tables import bind
    from treegen.views.explain import Situation

    if row >= table.size:
        raise error(
            f"there is no row {row + 1:,}: the table has {counted(table.size, 'row')}", Span(table.name)
        )
    columns, notices = bind(table, brain)
    if table.runs is None:
        run, rows = row, np.array([row])
    else:
        run = int(table.runs[row])
        rows = np.flatnonzero(table.runs[: row + 1] == run)
    situation = Situation(brain, seed + run)
    situation.replay(columns, rows, table.dt)
    situation.notices += [*table.notices, *notices]
    return situation
