"""treegen test"""

import click

from treegen import ir
from treegen.check.testing import run_tests
from treegen.diagnostics import TreegenError, counted, error
from treegen.ir.notation import statement_text
from treegen.project.discovery import find_brains, includers, named_or_project
from treegen.reference.paths import MOST_PATH_LINES, place_text

_MOST_PATHS, _MOST_RULES_LISTED = 20, 50


@click.command()
@click.argument("rules", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Show every path and unreached rule, however many.")
def command(rules: tuple[str, ...], everything: bool) -> None:
    """Run the test blocks of RULES.

    A failure shows the path of its decision. The rules that no test reaches are listed, and fail nothing.
    Finding no test at all is a failure.
    """
    paths = named_or_project(rules)
    found = find_brains(paths)
    for part in found.loose_parts:
        if part in paths:  # its tests run in the brains that include it
            users = includers(part)
            found.brains |= users.brains
            found.problems += users.problems
    failed = 0
    for file, brain in found.brains.items():
        if len(found.brains) > 1:
            click.echo(f"{file}:" if brain.tests else f"{file}: no tests")
        if brain.tests:
            failed += _run(brain, everything)
    count = sum(len(brain.tests) for brain in found.brains.values())
    if count and len(found.brains) > 1:
        click.echo(f"In all, {count - failed:,} of {counted(count, 'test')} passed.")
    if found.problems:
        raise TreegenError(*found.problems)
    if not count:
        raise error("there are no test blocks", hint='start one with a line such as: test "flees when hurt":')
    if failed:
        raise SystemExit(1)


def _run(brain: ir.Brain, everything: bool) -> int:
    """Returns how many tests failed."""
    failures, unreached = run_tests(brain)
    for position, failure in enumerate(failures):
        click.echo(failure.diagnostic)
        if everything or position < _MOST_PATHS:
            lines = failure.path.lines(None if everything else MOST_PATH_LINES)
            click.echo("\n    ".join(["  the path of that decision:", *lines]) + "\n")
    if unreached:
        click.echo(f"No test reaches {len(unreached):,} of {counted(len(brain.rules), 'rule')}:")
        listed = unreached if everything else unreached[:_MOST_RULES_LISTED]
        for rule in listed:
            place = place_text(brain, rule.span)
            click.echo(f"  {place and place + ': '}rule {rule.number} ({statement_text(rule, brain)})")
        if len(listed) < len(unreached):
            click.echo(f"  and {len(unreached) - len(listed):,} more, which --all lists")
    if failures:
        click.echo(f"{len(failures):,} of {counted(len(brain.tests), 'test')} failed.")
    else:
        click.echo(
            f"{counted(len(brain.tests), 'test')} passed" + ("." if unreached else ", reaching every rule.")
        )
    return len(failures)
