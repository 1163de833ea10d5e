"""The one Jinja environment. Targets resolve names and expressions first, and templates arrange them."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from treegen.resources import resource_folder
from treegen.targets import GENERATED_MARK


def render_template(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values, generated_mark=GENERATED_MARK)


def static_file(name: str) -> str:
    """A file of `templates/` that has nothing to fill in."""
    return (resource_folder("templates") / name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(resource_folder("templates")),
        undefined=StrictUndefined,
        autoescape=lambda name: bool(name and name.endswith((".html.jinja", ".svg.jinja"))),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters["apply"] = lambda value, function: function(value)
    return environment
