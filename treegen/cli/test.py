"""treegen test"""

import click

from treegen.check.testing import run_tests
from treegen.diagnostics import Diagnostic, counted
from treegen.ir.notation import quoted, statement_text
from treegen.project.loading import load_ir
from treegen.reference.paths import MOST_PATH_LINES, place_text

_MOST_PATHS, _MOST_RULES_LISTED = 20, 50


@click.command()
@click.argument("rules")
@click.option("--all", "everything", is_flag=True, help="Show every path and unreached rule, however many.")
def command(rules: str, everything: bool) -> None:
    """Run the test blocks of RULES.

    A failure shows the path of its decision. The rules that no test reaches are listed, and fail nothing.
    """
    brain = load_ir(rules)
    failures, unreached = run_tests(brain)
    for position, failure in enumerate(failures):
        name = quoted(failure.test.name, '"')
        message = f"test {name} failed: expected {failure.expected}, but got {failure.got}"
        click.echo(Diagnostic(message, failure.expect.span))
        if everything or position < _MOST_PATHS:
            lines = failure.path().lines(None if everything else MOST_PATH_LINES)
            click.echo("\n    ".join(["  the path of that decision:", *lines]) + "\n")
    if unreached:
        click.echo(f"No test reaches {len(unreached):,} of {counted(len(brain.rules), 'rule')}:")
        listed = unreached if everything else unreached[:_MOST_RULES_LISTED]
        for rule in listed:
            place = place_text(brain, rule.span)
            click.echo(f"  {place and place + ': '}rule {rule.number} ({statement_text(rule, brain)})")
        if len(listed) < len(unreached):
            click.echo(f"  and {len(unreached) - len(listed):,} more, which --all lists")
    if not brain.tests:
        click.echo("There are no test blocks.")
    elif failures:
        click.echo(f"{len(failures):,} of {counted(len(brain.tests), 'test')} failed.")
        raise SystemExit(1)
    else:
        click.echo(
            f"{counted(len(brain.tests), 'test')} passed" + ("." if unreached else ", reaching every rule.")
        )
