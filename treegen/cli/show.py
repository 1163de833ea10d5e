"""`treegen show`: a picture of a brain."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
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
@click.option("--target", metavar="COL", help="The column that holds the recorded decisions.")
@click.option(
    "--replay", metavar="RECORDING", help="A recording to step through, or a folder for its newest."
)
@click.option(
    "--serve", is_flag=True, help="Serve the page on this machine, and follow the files as they change."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="For --serve. By default, any free one."
)
@click.option("--seed", type=int, default=0, help="Seeds the draws of rows that record no memory.")
@click.option("--color/--no-color", default=None, help="Colour the text. By default, only on a terminal.")
@click.option("--force", is_flag=True, help="Overwrite a file that treegen did not generate.")
@table_options
def command(
    rules: str,
    outputs: tuple[Path, ...],
    data: str | None,
    target: str | None,
    replay: str | None,
    serve: bool,
    port: int | None,
    seed: int,
    color: bool | None,
    force: bool,
    read_options: ReadOptions,
) -> None:
    """Draw a brain as text, a picture or a page to try it on."""
    has_page = any(path.suffix.lower() == ".html" for path in outputs)
    mistakes = {
        "--data counts rows and --replay steps through them: give one of the two": data and replay,
        "--data and --target go together: a table, and its column of recorded decisions": (
            not replay and (data is None) != (target is None)
        ),
        "--replay needs a page: add --serve, or -o and a name that ends in .html": (
            replay and not (serve or has_page)
        ),
        "--serve writes nothing, so it takes no -o": serve and outputs,
        "--port goes with --serve": port is not None and not serve,
    }
    if mistake := next(filter(mistakes.get, mistakes), None):
        raise click.UsageError(mistake)
    for path in outputs:
        if path.suffix.lower() not in showing.FORMATS:
            raise click.BadParameter(
                f"'{path}' must end in one of {listing(showing.FORMATS)}", param_hint="-o"
            )
    sources = showing.Sources(rules, data, replay, target, seed, read_options)
    if serve:
        _serve(sources, port or 0)
        return
    picture = sources.picture(load_ir(rules), with_report=has_page)
    for notice in picture.notices:
        click.echo(str(notice), err=True)
    if outputs:
        showing.save(picture, list(outputs), force)
        click.echo(f"wrote {listing(outputs)}", err=True)
        return
    if color is None:
        color = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    click.echo(terminal.render(picture.view, color, sys.stdout.encoding), nl=False, color=color)


def _serve(sources: showing.Sources, port: int) -> None:
    from treegen.api.following import Follower
    from treegen.views.page.server import Server

    follower = Follower(sources, report=lambda text: click.echo(text, err=True))
    with Server(follower, port) as server:
        click.echo(server.address)
        click.echo("The page follows the files as they change. Press Ctrl-C to stop.", err=True)
        if sys.stdout.isatty():
            click.launch(server.address)
        with suppress(KeyboardInterrupt):
            server.serve_forever()
