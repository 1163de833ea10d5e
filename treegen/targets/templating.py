"""The one Jinja environment. Targets resolve names and expressions first, and templates arrange them."""

import zlib
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

import jinja2
from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket

from treegen.resources import resource_folder
from treegen.targets import GENERATED_MARK


def render_template(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values, generated_mark=GENERATED_MARK)


def static_file(name: str) -> str:
    """A file of `templates/` that has nothing to fill in."""
    return (resource_folder("templates") / name).read_text(encoding="utf-8")


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling them is a fifth of a small build, so they are kept beside this module's bytecode."""

    def __init__(self) -> None:
        # Jinja notices a changed template, but not its own upgrade or a change to the settings below.
        key = zlib.crc32(jinja2.__version__.encode() + Path(__file__).read_bytes())
        bytecode = Path(cache_from_source(__file__))
        super().__init__(str(bytecode.parent), f"{bytecode.stem}.{key:08x}.%s.template")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged pickle may raise anything
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # the installation may be read-only
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(resource_folder("templates")),
        bytecode_cache=_CompiledTemplates(),
        undefined=StrictUndefined,
        autoescape=lambda name: bool(name and name.endswith((".html.jinja", ".svg.jinja"))),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters["apply"] = lambda value, function: function(value)
    return environment
