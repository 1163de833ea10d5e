"""`treegen build`"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from treegen import ir
from treegen.cli.target_options import checked_targets, namespace_option, report_written
from treegen.diagnostics import Diagnostic, TreegenError
from treegen.project import building
from treegen.project.files import is_current
from treegen.project.loading import load_ir
from treegen.targets import TARGETS

_POLL_SECONDS = 0.1


@click.command("build")
@click.argument("rules")
@click.option(
    "--to",
    "targets",
    required=True,
    multiple=True,
    callback=checked_targets,
    metavar="TARGETS",
    help=f"Any of {','.join(TARGETS)}.",
)
@click.option("-o", "--output", metavar="DIR", help="The folder to write to.  [default: that of RULES]")
@namespace_option
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file is missing or stale.")
@click.option("--watch", is_flag=True, help="Build again whenever the rules are saved.")
@click.option("--force", is_flag=True, help="Overwrite files that were not built from these rules.")
def command(
    rules: str,
    targets: tuple[str, ...],
    output: str | None,
    namespace: str,
    check: bool,
    watch: bool,
    force: bool,
) -> None:
    """Compile rules or behaviour JSON to game code."""
    if check and watch:
        raise click.UsageError("--check and --watch do not go together")
    folder = Path(output) if output else Path(rules).parent
    build = partial(
        building.build, targets=targets, folder=folder, namespace=namespace, force=force, notify=_notify
    )
    if check:
        _check(building.outputs(load_ir(rules), targets, folder, namespace))
    elif watch:
        with suppress(KeyboardInterrupt):
            _watch(rules, build)
    else:
        report_written(build(load_ir(rules)))


def _notify(notice: Diagnostic) -> None:
    click.echo(str(notice), err=True)


def _check(files: dict[Path, str]) -> None:
    stale = [path for path, text in files.items() if not is_current(path, text)]
    for path in stale:
        click.echo(f"{path}: {'stale' if path.exists() else 'missing'}")
    if stale:
        raise click.exceptions.Exit(1)
    report_written([])


def _watch(rules: str, build: Callable[[ir.Brain], list[Path]]) -> None:
    stamps: dict[Path, tuple[int, int] | None] = {}
    while True:
        stamps.clear()
        try:
            # Each file is stamped before it is read, so that a save during the build is not missed.
            report_written(
                build(load_ir(rules, before_reading=lambda path: stamps.update({path: _stamp(path)})))
            )
        except (TreegenError, OSError) as failure:  # an editor or a game may hold a file for a moment
            click.echo(f"{failure}\nthe last good output is kept", err=True)
        click.echo(f"watching {rules} (Ctrl-C to stop)", err=True)
        while all(_stamp(path) == stamp for path, stamp in stamps.items()):
            time.sleep(_POLL_SECONDS)
        time.sleep(_POLL_SECONDS)  # an editor may still be writing


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
