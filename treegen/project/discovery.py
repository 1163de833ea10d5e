"""Finds the brains among files and folders. A rule file with no `brain` line is a part, for including."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError, error, listing
from treegen.project.files import real
from treegen.project.loading import load_ir, read_text
from treegen.project.settings import PROJECT_FILE, nearest_project, required_project

_BRAIN_LINE = re.compile(r"(?:^|\r)brain\b", re.MULTILINE)
_DECIDE_LINE = re.compile(r"(?:^|\r)decide\b", re.MULTILINE)


@dataclass
class Found:
    brains: dict[Path, ir.Brain] = field(default_factory=dict)
    problems: list[Diagnostic] = field(default_factory=list)
    loose_parts: list[Path] = field(default_factory=list)  # which none of these brains includes
    read: dict[Path, set[Path]] = field(default_factory=dict)  # the real paths of each brain's files

    def load(self, file: Path, before_reading: Callable[[Path], None]) -> None:
        read = self.read[file] = set()

        def note(each: Path) -> None:
            before_reading(each)
            read.add(real(each))

        try:
            self.brains[file] = load_ir(file, before_reading=note)
        except TreegenError as failure:
            self.problems += [each for each in failure.diagnostics if each not in self.problems]


def named_or_project(rules: Sequence[str]) -> list[Path]:
    """What a command works on."""
    return [Path(each) for each in rules or required_project().rules]


def rule_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A folder stands for its .tgen files, but for hidden ones and other projects'."""
    files: list[Path] = []
    for path in paths:
        if not os.path.isdir(path):
            files.append(path)
            continue
        inside = []
        for folder, folders, names in os.walk(path, onerror=_raise):
            folders[:] = [
                name
                for name in folders
                if not name.startswith(".") and not os.path.isfile(Path(folder, name, PROJECT_FILE))
            ]
            inside += [Path(folder, name) for name in names if is_rule_file(name) and name[0] != "."]
        files += sorted(inside, key=lambda file: file.parts)  # Windows would sort paths without case
    return list({real(file): file for file in files}.values())


def find_brains(
    paths: Sequence[Path],
    before_reading: Callable[[Path], None] = lambda file: None,
) -> Found:
    """Loads each brain. A mistake in a file that several include is among the problems once."""
    files = rule_files(paths)
    if not files:
        raise error(f"there is no .tgen file in {listing(paths) or 'this project'}")
    found = _loaded(files, before_reading)
    for part in list(found.loose_parts):
        # It is more likely a brain that has lost its first line, and loading it says so.
        if _DECIDE_LINE.search(read_text(str(part))) and not includers(part).read:
            found.loose_parts.remove(part)
            found.load(part, before_reading)
    return found


def whole_brains(
    paths: Sequence[Path],
    before_reading: Callable[[Path], None] = lambda file: None,
) -> dict[Path, ir.Brain]:
    """For commands that need every brain. Raises unless there is one, and all are free of mistakes."""
    from treegen.language.formatter import format_rules

    found = find_brains(paths, before_reading)
    for part in found.loose_parts:
        try:
            format_rules(read_text(str(part)), str(part))  # a misspelt `brain` line must not pass for a part
            if not found.read:
                load_ir(part)
        except TreegenError as failure:
            found.problems += failure.diagnostics
    if found.problems:
        raise TreegenError(*found.problems)
    return found.brains


def includers(part: Path) -> Found:
    """The brains that include a part, among those of its project or else of its folder."""
    project = nearest_project(part)
    nearby = _loaded(rule_files(project.rules if project else sorted(part.parent.glob("*.tgen"))))
    return _loaded([file for file, read in nearby.read.items() if real(part) in read])


def _loaded(
    files: Iterable[Path],
    before_reading: Callable[[Path], None] = lambda file: None,
) -> Found:
    found, parts = Found(), []
    for file in files:
        before_reading(file)
        if is_part(file):
            parts.append(file)
        else:
            found.load(file, before_reading)
    included = set().union(*found.read.values())
    found.loose_parts = [part for part in parts if real(part) not in included]
    return found


def is_in(span: Span | None, file: Path) -> bool:
    return span is not None and real(span.file) == real(file)


def is_rule_file(path: str | Path) -> bool:
    return os.fspath(path).lower().endswith(".tgen")


def is_part(file: Path) -> bool:
    with suppress(OSError, TreegenError):  # loading it will say what is wrong
        return is_rule_file(file) and not _BRAIN_LINE.search(read_text(str(file)))
    return False


def _raise(failure: OSError) -> None:
    raise failure
