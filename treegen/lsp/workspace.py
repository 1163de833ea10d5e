"""The rule files as the editor has them, and the brains that each one is a part of."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from treegen.diagnostics import TreegenError
from treegen.language import Analysis, analyse
from treegen.language.includes import included_path
from treegen.project.discovery import rule_files
from treegen.project.files import real
from treegen.project.loading import read_text
from treegen.project.settings import nearest_project

_BRAIN_LINE = re.compile(r"(?:^\ufeff?|\r)brain\b", re.MULTILINE)
_INCLUDE_LINE = re.compile(r'(?:^\ufeff?|\r)include\s*["“”＂]([^"“”＂\r\n\0]*)', re.MULTILINE)


@lru_cache(maxsize=4096)
def identity(path: str) -> str:
    """The same for every path of one file."""
    return os.path.normcase(real(path))


class Snapshot(NamedTuple):
    """A file that is analysed on its own: a brain, or a part that no brain includes."""

    path: str
    analysis: Analysis
    texts: dict[str, str | None]  # what was read for it, by path; None could not be read

    @property
    def is_brain(self) -> bool:
        return _outline(self.texts[self.path] or "").is_brain

    def has(self, path: str) -> bool:
        return identity(path) in map(identity, self.texts)


class _Outline(NamedTuple):
    is_brain: bool
    includes: list[str]


@lru_cache(maxsize=4096)
def _outline(text: str) -> _Outline:
    includes = [name.replace("\\", "/") for name in _INCLUDE_LINE.findall(text)]
    return _Outline(bool(_BRAIN_LINE.search(text)), includes)


class Workspace:
    def __init__(self) -> None:
        self.folders: list[str] = []
        self.open: dict[str, tuple[str, str]] = {}  # by identity: the editor's path and text
        self._saved: dict[str, tuple[tuple[int, int], str]] = {}  # by path: the time and size, and the text
        self._nearby: dict[str, list[str]] = {}  # by folder
        self._snapshots: dict[str, Snapshot] = {}

    def look_again(self) -> None:
        """Files may have come or gone."""
        self._nearby.clear()
        identity.cache_clear()

    def read(self, path: str) -> str:
        if identity(path) in self.open:
            return self.open[identity(path)][1]
        status = os.stat(path)
        stamp = (status.st_mtime_ns, status.st_size)
        if path not in self._saved or self._saved[path][0] != stamp:
            self._saved[path] = (stamp, read_text(path))
        return self._saved[path][1]

    def text(self, path: str) -> str | None:
        with suppress(OSError, TreegenError):
            return self.read(path)
        return None

    def roots(self, path: str) -> list[str]:
        """The brains that a file is a part of, or else the file itself."""
        if _outline(self.text(path) or "").is_brain:
            return [path]
        candidates = [*(each for each, _ in self.open.values()), *self._files_near(os.path.dirname(path))]
        brains = {identity(each): each for each in candidates if _outline(self.text(each) or "").is_brain}
        return [each for each in brains.values() if identity(path) in self._brought_in(each)] or [path]

    def snapshots(self, path: str) -> Iterable[Snapshot]:
        return map(self.snapshot, self.roots(path))

    def snapshot(self, root: str) -> Snapshot:
        known = self._snapshots.get(identity(root))
        if known is None or not self.is_current(known):
            known = self._snapshots[identity(root)] = self.trial(root, {})
        return known

    def is_current(self, snapshot: Snapshot) -> bool:
        return all(self.text(path) == text for path, text in snapshot.texts.items())

    def trial(self, root: str, changed: Mapping[str, str]) -> Snapshot:
        """A file as it would be analysed with other texts, which are given by identity."""
        texts = {root: changed.get(identity(root)) or self.text(root)}

        def read(path: str) -> str:
            texts[path] = None
            text = texts[path] = changed.get(identity(path)) or self.read(path)
            return text

        text = texts[root] or ""
        # A file that decides is meant as a brain, so it is told that it lacks a `brain` line.
        is_part = not _outline(text).is_brain and not re.search(r"^decide\b", text, re.MULTILINE)
        return Snapshot(root, analyse(text, root, read, declarations_only=is_part), texts)

    def _brought_in(self, root: str) -> set[str]:
        found, pending = set(), [root]
        while pending:
            if identity(path := pending.pop()) not in found:
                found.add(identity(path))
                pending += [included_path(name, path) for name in _outline(self.text(path) or "").includes]
        return found

    def _files_near(self, folder: str) -> list[str]:
        """The rule files of a folder and of its project, or else of the editor's folder around it."""
        if folder not in self._nearby:
            files = list(Path(folder).glob("*.tgen")) if os.path.isabs(folder) else []
            around = [
                Path(each) for each in self.folders if Path(identity(folder)).is_relative_to(identity(each))
            ]
            with suppress(OSError, TreegenError):  # `check` reports a project that cannot be read
                project = nearest_project(Path(folder))
                files += rule_files(project.rules if project else around)
            self._nearby[folder] = [os.path.abspath(each) for each in files]
        return self._nearby[folder]
