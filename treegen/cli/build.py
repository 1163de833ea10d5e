"""`treegen build`"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from treegen.cli.target_options import checked_targets, report_written
from treegen.project import building, watching
from treegen.project.discovery import named_or_project, rule_files
from treegen.project.files import changed_files, exclusively
from treegen.project.manifest import MANIFEST
from treegen.project.requests import Arguments, request
from treegen.targets import TARGETS


@click.command("build")
@click.argument("rules", nargs=-1)
@click.option(
    "--to",
    "targets",
    multiple=True,
    callback=checked_targets,
    metavar="TARGETS",
    help=f"Any of {','.join(TARGETS)}.  [default: the project's]",
)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    help="The folder to write to.  [default: the project's, or that of RULES]",
)
@click.option("--namespace", help="The C# namespace.  [default: the project's, or Treegen]")
@click.option(
    "--check", is_flag=True, help="Write nothing, and fail if a file is missing, stale or left over."
)
@click.option("--watch", is_flag=True, help="Build again whenever the rules are saved.")
@click.option("--force", is_flag=True, help="Overwrite files that were not built from these rules.")
@click.option("--renumber", is_flag=True, help="Let actions and enum members change their numbers in C#.")
def command(check: bool, watch: bool, **options: Any) -> None:
    """Compile rules or behaviour JSON to game code.

    RULES are files or folders. With none, it builds the project that the current folder is in.
    """
    given = Arguments(**options)
    if check and watch:
        raise click.UsageError("--check and --watch do not go together")
    if given.rules and not given.targets and not given.project():
        raise click.UsageError("outside a project, name the targets with --to")
    if check:
        _check(building.plan(request(given)))
    elif watch:
        named_or_project(given.rules)  # with no project there is nothing to wait for
        with suppress(KeyboardInterrupt):
            _watch(given)
    else:
        _build(given)


def _build(given: Arguments, before_reading: Callable[[Path], None] = lambda file: None) -> None:
    asked = request(given, before_reading)
    with exclusively(job.folder for job in asked.jobs):
        plan = building.plan(asked)
        removed = _removed(plan)
        written = plan.write()
    report_written(written, removed)
    for notice in plan.notices:
        click.echo(str(notice), err=True)


def _check(plan: building.Plan) -> None:
    lines = [f"{path}: {'stale' if path.exists() else 'missing'}" for path in changed_files(plan.files)]
    lines += [f"{path}: no longer built" for path in _removed(plan)]
    if lines:
        click.echo("\n".join(lines))
        raise click.exceptions.Exit(1)
    report_written([])


def _removed(plan: building.Plan) -> list[Path]:
    return [path for path in plan.stale if path.is_file() and path.name != MANIFEST]


def _watch(given: Arguments) -> None:
    def tell(failure: str) -> None:
        if failure:
            click.echo(f"{failure}\nthe last good output is kept", err=True)
        click.echo(f"watching {', '.join(given.rules) or 'the project'} (Ctrl-C to stop)", err=True)

    watching.watch(lambda note: _build(given, note), lambda: rule_files(named_or_project(given.rules)), tell)
