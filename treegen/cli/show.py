"""`treegen show`: a picture of a brain."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from treegen.api import showing
from treegen.cli.table_options import table_options
from treegen.diagnostics import listing
from treegen.project.loading import load_ir
from treegen.views.pictures import terminal

if TYPE_CHECKING:
    from treegen.tables import ReadOptions


@click.command("show")
@click.argument("rules")
@click.option(
    "-o",
    "--output",
    "outputs",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    help="Write a page (.html), a drawing (.svg), Graphviz (.dot) or Mermaid (.md). May be repeated.",
)
@click.option("--data", metavar="DATA", help="A table whose rows are counted through the branches.")
@click.option("--target", metavar="COL", help="The column of DATA that holds the recorded decisions.")
@click.option("--seed", type=int, default=0, help="Seeds `choose` for the rows of DATA.")
@click.option("--color/--no-color", default=None, help="Colour the text. By default, only on a terminal.")
@click.option("--force", is_flag=True, help="Overwrite a file that treegen did not generate.")
@table_options
def command(
    rules: str,
    outputs: tuple[Path, ...],
    data: str | None,
    target: str | None,
    seed: int,
    color: bool | None,
    force: bool,
    read_options: ReadOptions,
) -> None:
    """Draw a brain as text, a picture or a page to try it on."""
    if (data is None) != (target is None):
        raise click.UsageError(
            "--data and --target go together: a table, and its column of recorded decisions"
        )
    for path in outputs:
        if path.suffix.lower() not in showing.FORMATS:
            raise click.BadParameter(
                f"'{path}' must end in one of {listing(showing.FORMATS)}", param_hint="-o"
            )
    brain = load_ir(rules)
    if data is None or target is None:
        picture = showing.picture_of(brain)
    else:
        from treegen.tables import read_table

        table = read_table(data, read_options, brain=brain, target=target)
        has_page = any(path.suffix.lower() == ".html" for path in outputs)
        picture = showing.picture_with_rows(brain, table, target, seed, with_report=has_page)
    for notice in picture.notices:
        click.echo(str(notice), err=True)
    if outputs:
        showing.save(picture, list(outputs), force)
        click.echo(f"wrote {listing(outputs)}", err=True)
        return
    if color is None:
        color = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    click.echo(terminal.render(picture.view, color, sys.stdout.encoding), nl=False, color=color)
