"""`treegen fmt`"""

from pathlib import Path

import click

from treegen.diagnostics import Diagnostic, Span, TreegenError
from treegen.language.formatter import format_rules
from treegen.project.discovery import named_or_project, rule_files
from treegen.project.files import is_current, write_files
from treegen.project.loading import read_text


@click.command("fmt")
@click.argument("rules", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file would change.")
def command(rules: tuple[str, ...], check: bool) -> None:
    """Format rule files in place, keeping their comments. A folder stands for the .tgen files in it."""
    files = rule_files(named_or_project(rules))
    formatted: dict[Path, str] = {}
    problems: list[Diagnostic] = []
    for file in files:
        try:
            if file.suffix.lower() == ".json":
                click.echo(f"{file}: left as it is, since behaviour JSON is generated", err=True)
            elif (text := read_text(str(file))) != (tidy := _formatted(text, file)):
                formatted[file] = tidy
        except TreegenError as failure:
            problems += failure.diagnostics
        except OSError as failure:
            problems.append(Diagnostic(f"cannot read this file: {failure.strerror}", Span(str(file))))
    changed = (
        [file for file, text in formatted.items() if not is_current(file, text)]
        if check
        else write_files(formatted)
    )
    for file in changed:
        click.echo(f"{file}: not formatted" if check else f"formatted {file}", err=not check)
    if problems:
        raise TreegenError(*problems)
    if check and changed:
        raise click.exceptions.Exit(1)


def _formatted(text: str, file: Path) -> str:
    return format_rules(text, str(file)).replace("\n", "\r\n" if "\r\n" in text else "\n")
