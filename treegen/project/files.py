"""Writes files so that a failure, a full disk or Ctrl-C leaves the earlier ones whole."""

import errno
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from treegen.diagnostics import Span, error

_MOST_LOCKS = 16


def is_current(path: Path, text: str) -> bool:
    """Whether a file already holds this text. Git on Windows may have changed its line ends."""
    return path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == _bytes(text.replace("\r\n", "\n"))


def changed_files(files: Mapping[Path, str], stale: Sequence[Path] = ()) -> list[Path]:
    leaving = {str(path).casefold() for path in stale}  # on macOS, `Boss.cs` goes when `BOSS.cs` does
    return [path for path in files if str(path).casefold() in leaving or not is_current(path, files[path])]


def write_files(files: Mapping[Path, str], stale: Sequence[Path] = ()) -> list[Path]:
    """Writes those that changed, and returns them. Nothing is touched until all are safely on the disk.

    `stale` lists files to delete, and after them the folders that this empties.
    """
    changed = changed_files(files, stale)
    for path in changed:
        _check_place(path)
    staged: dict[Path, Path] = {}
    try:
        for path in changed:
            place = real(path)  # write through a link, and leave it a link
            place.parent.mkdir(parents=True, exist_ok=True)
            # Unity ignores a file whose name starts with a dot.
            staged[path] = place.with_name(f".treegen-{os.getpid()}-{len(staged)}.tmp")
            with staged[path].open("wb") as file:
                file.write(_bytes(files[path]))
                file.flush()
                os.fsync(file.fileno())
            if place.exists():
                shutil.copymode(place, staged[path])
        for path in stale:
            if not path.is_dir():
                path.unlink(missing_ok=True)
            elif not os.listdir(path):
                path.rmdir()
        for path, temporary in staged.items():
            temporary.replace(real(path) if path.is_symlink() else path)
    except OSError as failure:
        raise error(f"cannot write this file: {failure.strerror}", Span(str(path))) from failure
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
    return changed


@contextmanager
def exclusively(folders: Iterable[Path]) -> Iterator[None]:
    """Builds into one folder take turns, as under `make -j`, since each reads what the last one recorded."""
    # The locks are kept out of the folders, which a refusal must leave as they were.
    user = zlib.crc32(os.fsencode(os.path.expanduser("~")))
    keys = {zlib.crc32(os.fsencode(str(real(each)).casefold())) % _MOST_LOCKS for each in folders}
    with ExitStack() as locks:
        for key in sorted(keys):
            from filelock import FileLock  # slow to load, and `train` often has no folder

            locks.enter_context(FileLock(Path(tempfile.gettempdir(), f"treegen-{user:x}-{key}.lock")))
        yield


def real(path: str | Path) -> Path:
    """`Path.resolve`, which would raise at a loop of links."""
    return Path(os.path.realpath(path))


def _check_place(path: Path) -> None:
    try:
        path.stat()
    except OSError as failure:
        if failure.errno == errno.ELOOP:
            raise error(
                "cannot write this file, since its path is a loop of links", Span(str(path))
            ) from None
    if path.exists() and not path.is_file():  # renaming over a device or a pipe would destroy it
        raise error("cannot write here, since this is not an ordinary file", Span(str(path)))
    if (folder := next(each for each in path.absolute().parents if each.exists())).is_file():
        raise error(f"cannot write this file, since '{folder.name}' is not a folder", Span(str(path)))


def _bytes(text: str) -> bytes:
    """A file name that the locale could not decode may stand in the text."""
    return text.encode("utf-8", "backslashreplace")
