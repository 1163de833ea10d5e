"""Keeps a served page up with its rules and its recording. The files are looked at when the page asks."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from treegen import ir
from treegen.api.showing import Picture, Sources, newest_recording, picture_of
from treegen.diagnostics import TreegenError
from treegen.project.loading import load_ir
from treegen.views.page import rendering

if TYPE_CHECKING:
    from treegen.api.replaying import GrowingRecording

_Stamp = tuple[str, int, int, int] | None


class Follower:
    """A version names a picture and the start of a recording. Within one, rows are only added."""

    def __init__(self, sources: Sources, report: Callable[[str], None]) -> None:
        self._sources, self._report = sources, report
        self._stamps: dict[Path, _Stamp] = {}  # of the rule files and the table, before they were last read
        self._recording_stamp: _Stamp = None
        self._brain: ir.Brain | None = None  # the last that could be read
        self._picture: Picture | None = None  # the last good one
        self._recording: GrowingRecording | None = None
        self._version = secrets.token_hex(8)
        self._rules_error = self._rows_error = ""
        if not Path(sources.rules).is_file():
            load_ir(sources.rules)  # says why it cannot be read
        self._refresh()

    def page(self) -> str:
        self._refresh()
        if self._picture is None:
            return rendering.waiting_page(self._version)
        batches = self._recording.batches if self._recording else []
        return rendering.render(self._picture.view, self._picture.report, batches, self._version)

    def changes(self, version: str, rows: int) -> str:
        self._refresh()
        batches = self._recording.batches_from(rows) if self._recording and version == self._version else []
        return rendering.as_json({"version": self._version, "error": self._error, "batches": batches})

    @property
    def _error(self) -> str:
        return self._rules_error or self._rows_error

    def _refresh(self) -> None:
        brain, error, stamp = self._brain, self._error, self._recording_stamp
        if not self._stamps or any(_stamp(path) != old for path, old in self._stamps.items()):
            self._rules_error = _failure_of(self._load)
        self._recording_stamp = None
        if self._sources.replay:
            with suppress(TreegenError):
                self._recording_stamp = _stamp(Path(newest_recording(self._sources.replay)))
        if self._brain is not brain or (brain and self._recording_stamp != stamp):
            self._rows_error = _failure_of(self._draw)
        if self._error and self._error != error:
            self._report(self._error)

    def _load(self) -> None:
        self._stamps = {}
        for path in filter(None, [self._sources.rules, self._sources.data]):
            self._watch(Path(path))
        self._brain = load_ir(self._sources.rules, before_reading=self._watch)

    def _watch(self, path: Path) -> None:
        self._stamps.setdefault(path, _stamp(path))

    def _draw(self) -> None:
        brain, sources, recording = self._brain, self._sources, self._recording
        assert brain
        if sources.replay is None:
            picture = sources.picture(brain, with_report=True)
        else:
            from treegen.api.replaying import GrowingRecording

            path = newest_recording(sources.replay)
            if recording and recording.brain is brain and recording.path == path and recording.read_on():
                return
            self._recording = GrowingRecording(brain, path, sources)
            picture = picture_of(brain)._replace(notices=self._recording.notices)
        for notice in picture.notices:
            self._report(str(notice))
        self._picture, self._version = picture, secrets.token_hex(8)


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return str(path), status.st_mtime_ns, status.st_size, status.st_ino


def _failure_of(work: Callable[[], None]) -> str:
    try:
        work()
    except TreegenError as failure:
        return str(failure)
    return ""
