"""`treegen init`"""

import os
from pathlib import Path

import click

from treegen.cli.target_options import report_written
from treegen.diagnostics import Span, error
from treegen.project.files import write_files
from treegen.project.settings import PROJECT_FILE
from treegen.targets.templating import render_template, static_file


@click.command("init")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Start a project, with one small brain.

    In the root of a Unity project it builds the Unity kit, and anywhere else Python.
    """
    files = {
        folder / PROJECT_FILE: render_template(
            "project/treegen.toml.jinja",
            unity=(folder / "Assets").is_dir() and (folder / "ProjectSettings").is_dir(),
        ),
        folder / "ai/guard.tgen": static_file("project/guard.tgen"),
    }
    for path in files:
        if os.path.lexists(path):
            raise error(
                "this file exists, so init will not write it", Span(str(path)), "choose another folder"
            )
    report_written(write_files(files))
    where = f" in {folder}" if folder != Path() else ""
    click.echo(f"next, run 'treegen test' and 'treegen build'{where}", err=True)
