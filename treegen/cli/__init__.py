"""The command line. Each command is a module here with a `command`, loaded only when it is called."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from treegen.diagnostics import Diagnostic, Span, TreegenError

COMMANDS = (
    "init",
    "train",
    "build",
    "predict",
    "verify",
    "check",
    "test",
    "eval",
    "explain",
    "show",
    "diff",
    "fmt",
    "lsp",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TreegenError as failure:
            click.echo(str(failure), err=True)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as failure:
            place = Span(str(failure.filename)) if failure.filename else None
            click.echo(str(Diagnostic(failure.strerror or str(failure), place)), err=True)
        except UnicodeEncodeError as failure:
            text, encoding = failure.object[failure.start : failure.end], sys.getfilesystemencoding()
            message = f"{text!a} in a name is not text in this system's encoding, {encoding}"
            hint = "use a UTF-8 locale or set PYTHONUTF8=1; or else rename the file"
            click.echo(str(Diagnostic(message, hint=hint)), err=True)
        raise click.exceptions.Exit(1)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="treegen")
def treegen() -> None:
    """Write or learn an NPC's decisions, and compile them to Python, C# and JSON."""


def main() -> None:
    # A large brain is millions of small objects: collecting at the usual pace doubles the time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)  # and collecting them all at the end gains nothing
    # The matrices here are small, and idle BLAS threads spin on the cores that the learner needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Results are files in the making, so they are UTF-8 when redirected. A console keeps its own encoding.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            redirected_result = stream is sys.stdout and not stream.isatty()
            stream.reconfigure(encoding="utf-8" if redirected_result else None, errors="backslashreplace")
    treegen(prog_name="treegen")
