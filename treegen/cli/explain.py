"""`treegen explain`: why a brain decides as it does."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from treegen.cli.table_options import table_options
from treegen.project.loading import load_ir

if TYPE_CHECKING:
    from treegen.tables import ReadOptions


@click.command("explain")
@click.argument("rules")
@click.argument("pairs", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--data", metavar="DATA", help="A table to take the values from. NAME=VALUE overrides them.")
@click.option("--row", type=click.IntRange(1), metavar="N", help="The row of DATA, counted under the header.")
@click.option("--target", metavar="COL", help="The column of recorded decisions, if it is not `action`.")
@click.option("--seed", type=int, default=0, help="Seeds the draws, as it does for `predict`.")
@table_options
def command(
    rules: str,
    pairs: tuple[str, ...],
    data: str | None,
    row: int | None,
    target: str | None,
    seed: int,
    read_options: ReadOptions,
) -> None:
    """Say why one decision came out as it did.

    It shows the conditions that led there, and the smallest change that decides otherwise.

    NAME is an input, a param, a state, or memory such as current, elapsed or since.ACTION.
    """
    from treegen.reference import Memory
    from treegen.views.explain import Situation, explanation, set_pairs

    if (data is None) != (row is None):
        raise click.UsageError("--data and --row go together: a table, and the row of it to explain")
    brain = load_ir(rules)
    heading = ""
    if data is None or row is None:
        situation = Situation(brain, Memory(seed % 2**32))
    else:
        from treegen.api.explaining import recorded_row

        situation, heading = recorded_row(brain, data, read_options, row - 1, seed, target)
    set_pairs(situation, pairs)
    for notice in situation.notices:
        click.echo(str(notice), err=True)
    click.echo(heading + explanation(situation), nl=False)
