"""Builds again whenever a file that the last build read is saved, or a rule file comes or goes."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from treegen.diagnostics import TreegenError

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 0.5
_IDLE_SHARE = 10  # waiting lasts this many times as long as the looking or the failed build before it

Stamp = tuple[int, int] | None


def watch(
    build: Callable[[Callable[[Path], None]], None],
    listed: Callable[[], list[Path]],
    tell: Callable[[str], None],
) -> NoReturn:
    """`build` names each file before it reads it. `tell` gets the text of a failure, or "" after a success.

    A failed build is tried again, since on Windows a game or an editor may hold a file for a moment.
    """
    stamps: dict[Path, Stamp] = {}

    def note(path: Path) -> None:
        stamps.setdefault(path, _stamp(path))

    def listing() -> list[Path]:
        try:
            return listed()
        except (TreegenError, OSError):
            return []

    told = None
    while True:
        stamps.clear()
        files, started, failure = listing(), time.monotonic(), ""
        try:
            build(note)
        except (TreegenError, OSError) as problem:
            failure = str(problem)
        if failure != told:
            tell(failure)
        told = failure
        retry_at = time.monotonic() + max(_RETRY_SECONDS, _IDLE_SHARE * (time.monotonic() - started))
        while not failure or time.monotonic() < retry_at:
            started = time.monotonic()
            if any(_stamp(path) != stamp for path, stamp in stamps.items()) or listing() != files:
                told = None
                time.sleep(_POLL_SECONDS)  # an editor may still be writing
                break
            time.sleep(max(_POLL_SECONDS, _IDLE_SHARE * (time.monotonic() - started)))


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
