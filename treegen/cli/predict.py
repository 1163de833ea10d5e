"""`treegen predict`: a brain's decision for each row of a table."""

import sys

import click

from treegen.api.prediction import decide_rows
from treegen.cli.table_options import table_options
from treegen.project.loading import load_ir
from treegen.tables import ReadOptions, read_table
from treegen.tables.writing import decisions_csv


@click.command("predict")
@click.argument("rules")
@click.argument("data")
@click.option("--seed", type=int, default=0, help="Seeds `choose`. Run number n, from 0, gets this plus n.")
@table_options
def command(rules: str, data: str, seed: int, read_options: ReadOptions) -> None:
    """Decide each row of a table, and print the decisions as CSV.

    The columns are the action (or the value), its arguments, and the number of the rule that decided.
    DATA is a CSV, TSV, xlsx, Parquet or JSON Lines file, or - for standard input.
    """
    brain = load_ir(rules)
    table = read_table(data, read_options, brain=brain)
    decisions, notices = decide_rows(brain, table, seed)
    for notice in (*table.notices, *notices):
        click.echo(str(notice), err=True)
    sys.stdout.write(decisions_csv(decisions))
    sys.stdout.flush()  # a closed pipe fails here, where click ends quietly, and not at exit
