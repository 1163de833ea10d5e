"""Writes files so that a failure, a full disk or Ctrl-C leaves the earlier ones whole."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from treegen.diagnostics import Span, error
from treegen.targets import GENERATED_MARK

_MARK_WITHIN_BYTES = 2048
_MARK = re.compile(rf"{GENERATED_MARK}(?: from (.+?)\. Edit the rules)?")


def is_current(path: Path, text: str) -> bool:
    """Whether a file already holds this text. Git on Windows may have changed its line ends."""
    if not path.is_file():
        return False
    return path.read_bytes().replace(b"\r\n", b"\n") == text.encode("utf-8").replace(b"\r\n", b"\n")


def write_files(files: Mapping[Path, str]) -> list[Path]:
    """Writes those that changed, and returns them. None is replaced until all are safely on the disk."""
    changed = [path for path, text in files.items() if not is_current(path, text)]
    for path in changed:
        if path.exists() and not path.is_file():  # renaming over a device or a pipe would destroy it
            raise error("cannot write here, since this is not an ordinary file", Span(str(path)))
        if (folder := next(each for each in path.absolute().parents if each.exists())).is_file():
            raise error(f"cannot write this file, since '{folder.name}' is not a folder", Span(str(path)))
    staged: dict[Path, Path] = {}
    try:
        for path in changed:
            real = path.resolve()  # write through a link, and leave it a link
            real.parent.mkdir(parents=True, exist_ok=True)
            # Unity ignores a file whose name starts with a dot.
            staged[real] = real.with_name(f".treegen-{os.getpid()}-{len(staged)}.tmp")
            with staged[real].open("wb") as file:
                file.write(files[path].encode("utf-8"))
                file.flush()
                os.fsync(file.fileno())
            if real.exists():
                shutil.copymode(real, staged[real])
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as failure:
        raise error(f"cannot write this file: {failure.strerror}", Span(str(path))) from failure
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
    return changed


def generated_from(path: Path) -> str | None:
    """The rule file that a generated file names, if any, or None where treegen did not generate it."""
    with path.open("rb") as file:
        mark = _MARK.search(file.read(_MARK_WITHIN_BYTES).decode("utf-8", "replace"))
    return mark and (mark[1] or "")


def refuse_foreign_files(files: Mapping[Path, str]) -> None:
    """Raises if writing these would overwrite a file that treegen did not generate."""
    for path, text in files.items():
        if path.is_file() and not is_current(path, text) and generated_from(path) is None:
            raise error(
                "treegen did not generate this file, so it will not overwrite it",
                Span(str(path)),
                "move it, choose another output, or pass --force",
            )
