"""`treegen eval`: how well a brain agrees with recorded decisions."""

from typing import TYPE_CHECKING

import click

from treegen.cli.table_options import table_options

if TYPE_CHECKING:
    from treegen.tables import ReadOptions


@click.command("eval")
@click.argument("rules")
@click.argument("data", nargs=-1, required=True)
@click.option("--target", required=True, metavar="COL", help="The column of recorded actions or numbers.")
@click.option("--weight", metavar="COL", help="A column of row weights.")
@click.option(
    "--group", metavar="COL", help="Rows of a group are related, which widens the interval.  [default: _run]"
)
@click.option("--seed", type=int, default=0, help="Seeds `choose`, as for predict.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@table_options
def command(
    rules: str,
    data: tuple[str, ...],
    target: str,
    weight: str | None,
    group: str | None,
    seed: int,
    form: str,
    read_options: "ReadOptions",
) -> None:
    """Score rules, learned or written, against recorded decisions."""
    from treegen.api import evaluation
    from treegen.learn.score_text import report_json
    from treegen.project.loading import load_ir

    result, notices = evaluation.run(load_ir(rules), list(data), target, read_options, weight, group, seed)
    for notice in notices:
        click.echo(str(notice), err=True)
    click.echo(
        report_json(evaluation.as_data(result)) if form == "json" else evaluation.as_text(result) + "\n",
        nl=False,
    )
