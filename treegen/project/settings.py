"""Reads treegen.toml, which says where a project's rules are and what is built from them."""

import os
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from treegen.diagnostics import Span, TreegenError, did_you_mean, error, listing
from treegen.project.loading import read_text
from treegen.targets import TARGETS, Options

PROJECT_FILE = "treegen.toml"


class Project(NamedTuple):
    file: Path
    rules: tuple[Path, ...]
    namespace: str
    folders: dict[str, Path]  # where each target is built


def nearest_project(start: Path = Path()) -> Project | None:
    """The project that a file or folder lies in."""
    start = Path(os.path.abspath(start))
    files = (folder / PROJECT_FILE for folder in (start, *start.parents))
    return next((read_project(shortened(file)) for file in files if os.path.isfile(file)), None)


def required_project() -> Project:
    if project := nearest_project():
        return project
    hint = "name the rule files, or start a project with 'treegen init'"
    raise error(f"there is no {PROJECT_FILE} in this folder or above it", hint=hint)


def shortened(path: Path) -> Path:
    """A path from the current folder, as messages show it."""
    return Path(os.path.relpath(path)) if Path(os.path.abspath(path)).drive == Path.cwd().drive else path


def read_project(file: Path) -> Project:
    text = read_text(str(file))
    try:
        settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError as failure:
        raise _syntax_error(str(failure), text, file) from None

    def mistake(key: str, message: str, hint: str = "") -> TreegenError:
        lines = enumerate(text.splitlines(), 1)
        number, line = next(((n, line) for n, line in lines if key in line.split("=")[0]), (0, ""))
        return error(message, Span(str(file), number, line.find(key) + 1, len(key), line), hint)

    def known(table: dict[str, Any], keys: Collection[str], kind: str) -> None:
        for key in table:
            if key not in keys:
                hint = did_you_mean(key, keys) or f"the {kind}s are {listing(keys)}"
                hint = "move this line above [build]" if key in ("rules", "namespace") else hint
                raise mistake(key, f"there is no {kind} '{key}'", hint)

    def path(key: str, value: object) -> Path:
        # In "Assets\brains", TOML reads \b as a backspace.
        if not isinstance(value, str) or re.search(r"[\x00-\x1f]", value):
            raise mistake(key, f"'{key}' takes a path in quotes", 'write it with /, as in "Assets/Brains"')
        return shortened(file.parent / value.replace("\\", "/"))

    known(settings, ("rules", "namespace", "build"), "setting")
    rules, build = settings.get("rules", "."), settings.get("build", {})
    namespace = settings.get("namespace", Options().namespace)
    if not isinstance(namespace, str):
        raise mistake("namespace", "'namespace' takes a name in quotes", 'write namespace = "Game.AI"')
    if not isinstance(build, dict):
        raise mistake("build", "'build' is a table", 'write [build], and below it unity = "Assets/Brains"')
    known(build, TARGETS, "target")
    paths = tuple(path("rules", each) for each in (rules if isinstance(rules, list) else [rules]))
    for each in paths:
        if not os.path.exists(each):
            raise mistake(
                "rules", f"there is no file or folder '{each}'", "paths start at this file's folder"
            )
    return Project(file, paths, namespace, {target: path(target, folder) for target, folder in build.items()})


def _syntax_error(message: str, text: str, file: Path) -> TreegenError:
    place = re.search(r" \(at line (\d+), column (\d+)\)", message)
    if not place:
        return error(f"this is not TOML: {message}", Span(str(file)))
    line = text.split("\n")[int(place[1]) - 1].rstrip()
    hint = 'write text in plain quotes and paths with /, as in rules = ["game/ai"]'
    span = Span(str(file), int(place[1]), int(place[2]), 1, line)
    return error(f"this is not TOML: {message[: place.start()]}", span, hint)
