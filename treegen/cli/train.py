"""`treegen train`: learns a rule file from a table."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from treegen.cli.progress import ProgressLine
from treegen.cli.table_options import table_options
from treegen.cli.target_options import checked_targets, namespace_option, report_written
from treegen.targets import TARGETS

if TYPE_CHECKING:
    from treegen.tables import ReadOptions


_Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _edges(context: click.Context, option: click.Parameter, given: str | None) -> list[float] | None:
    try:
        return None if given is None else [float(edge) for edge in given.split(",")]
    except ValueError:
        raise click.BadParameter("give numbers with commas between them, such as -1,0,1") from None


def _columns(flag: str, help: str) -> _Decorator:
    return click.option(flag, multiple=True, metavar="COL", help=help + " May be repeated.")


def _number(flag: str, help: str, default: int | None = None) -> _Decorator:
    return click.option(flag, type=int, default=default, show_default=True, metavar="N", help=help)


def _choice(flag: str, choices: str, help: str, default: str | None = None) -> _Decorator:
    return click.option(
        flag, type=click.Choice(choices.split()), default=default, show_default=True, help=help
    )


@click.command("train")
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--target",
    required=True,
    multiple=True,
    metavar="COL",
    help="The column of actions or numbers to learn. Further ones are learned as arguments.",
)
@click.option(
    "-o", "--output", metavar="RULES.tgen", help="The rule file to write.  [default: print the rules]"
)
@click.option(
    "--to",
    multiple=True,
    callback=checked_targets,
    metavar="TARGETS",
    help=f"Also build any of {','.join(TARGETS)}, beside the rule file.",
)
@click.option("--name", metavar="BRAIN", help="The brain's name.  [default: that of the rule file]")
@namespace_option
@click.option("--force", is_flag=True, help="Overwrite files that were written or edited by hand.")
@_columns("--drop", "A column not to learn from.")
@_columns("--keep", "A real input that looks like an identifier.")
@_columns("--categorical", "A column of numbers that are codes.")
@click.option(
    "--derive", multiple=True, metavar="'NAME = EXPR'", help="Add an input computed from others, as a let."
)
@_number("--bins", "Cut each numeric input only at the edges of N bins.")
@_choice("--binning", "quantile width", "Bins of equal rows or of equal width.", "quantile")
@click.option("--group", metavar="COL", help="Hold out whole groups, such as matches.  [default: _run]")
@click.option("--weight", metavar="COL", help="A column of row weights.")
@click.option("--balanced", is_flag=True, help="Weigh every action the same, however rare.")
@click.option("--schema", metavar="RULES", help="Take names, types and numbers from these declarations.")
@click.option(
    "--tree", metavar="NAME", help="Learn only this tree of the schema, into a file that it includes."
)
@_choice("--task", "classify regress", "Learn actions or numbers.  [default: by the target's values]")
@_choice("--algorithm", "auto id3 c45 cart", "auto searches for the few best rules.", "auto")
@_choice(
    "--criterion", "gini entropy gain-ratio mse", "How splits are scored.  [default: the algorithm's own]"
)
@_number("--max-leaves", "The most leaves.")
@_number("--max-depth", "The most questions on the way to a leaf.")
@_number("--min-samples-split", "The fewest rows in a node that is split.", 2)
@_number("--min-samples-leaf", "The fewest rows in a leaf.", 1)
@click.option(
    "--label-bins", callback=_edges, metavar="EDGES", help="Score a numeric target by these buckets."
)
@click.option("--choose", is_flag=True, help="Write mixed leaves as `choose`, to imitate a player's variety.")
@click.option(
    "--pairs/--no-pairs", default=True, help="Whether one test may compare or add up several inputs."
)
@click.option("--memory", is_flag=True, help="Also learn from current, elapsed and since, in a timeline.")
@_number("--seed", "Seeds the held-out folds, and a schema's `choose`.", 0)
@_number(
    "--folds", "Cross-validate on N folds, or 0 for no held-out estimate.  [default: by the table's size]"
)
@click.option(
    "--compare", is_flag=True, help="Add a table of cross-validated accuracy by criterion and depth."
)
@click.option("--trace", is_flag=True, help="Add each candidate's score at each node.")
@click.option("--report", metavar="FILE", help="Also write the report to a file, as JSON.")
@_choice("--format", "text json", "json prints the report and the rules as one object.", "text")
@table_options
def command(
    data: tuple[str, ...],
    target: tuple[str, ...],
    output: str | None,
    to: tuple[str, ...],
    namespace: str,
    force: bool,
    schema: str | None,
    report: str | None,
    format: str,
    read_options: "ReadOptions",
    **flags: Any,
) -> None:
    """Learn a readable rule file from recorded decisions.

    DATA is one or more CSV, TSV, xlsx, Parquet or JSON Lines files, or - for standard input.
    """
    from treegen.api import training
    from treegen.api.training_files import Destination
    from treegen.learn.options import Options, UsageError
    from treegen.learn.report_text import details_text, summary_text
    from treegen.learn.workers import Workers

    rule_file, report_file = (Path(name) if name and name != "-" else None for name in (output, report))
    try:
        with closing(ProgressLine()) as progress, closing(Workers()) as workers:
            destination = Destination(rule_file, to, namespace, report_file, force)
            done = training.run(
                list(data),
                Options(target[0], target[1:], **flags),
                read_options,
                schema,
                destination,
                True,
                progress,
                workers,
            )
    except UsageError as failure:
        raise click.UsageError(failure.diagnostics[0].message) from None
    assert done.report is not None
    # What matters most comes last, where the eye lands: the rules, how good they are, and any warning.
    warnings = [each for each in done.notices if each.severity != "notice"]
    if format == "text":
        _tell(details_text(done.report), "")
    _tell(*(each for each in done.notices if each not in warnings))
    if format == "json" or report == "-":
        click.echo(training.json_text(done.report, rules=done.rules()), nl=False)
    elif rule_file is None:
        click.echo(done.rules(), nl=False)
    if format == "text":
        _tell(
            *([""] if rule_file is None or len(warnings) < len(done.notices) else []),
            summary_text(done.report),
        )
    _tell(*warnings)
    if done.written or rule_file:
        report_written(done.written)


def _tell(*lines: object) -> None:
    for line in lines:
        click.echo(str(line), err=True)
