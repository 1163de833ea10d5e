"""What the commands that generate code share: their options, and the list of what they wrote."""

from collections.abc import Sequence
from pathlib import Path

import click

from treegen.diagnostics import TreegenError, counted
from treegen.project.building import target_names


def checked_targets(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> tuple[str, ...]:
    """The callback of a `--to` that may be repeated, and may list targets with commas."""
    try:
        return target_names(given) if given else ()
    except TreegenError as failure:
        problem = failure.diagnostics[0]
        raise click.BadParameter(f"{problem.message}: {problem.hint}") from None


namespace_option = click.option("--namespace", default="Treegen", show_default=True, help="The C# namespace.")


def report_written(written: Sequence[Path], removed: Sequence[Path] = ()) -> None:
    """Unity's .meta files are only counted, since they outnumber the files that a user looks for."""
    lines = []
    for verb, paths in (("removed", removed), ("wrote", written)):
        lines += [f"{verb} {path}" for path in paths if path.suffix != ".meta"]
        if metas := sum(path.suffix == ".meta" for path in paths):
            lines.append(f"{verb} {counted(metas, '.meta file')}")
    click.echo("\n".join(lines) or "up to date", err=True)
