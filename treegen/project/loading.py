"""Reads a brain from a rule file or from behaviour JSON."""

import gc
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from treegen import ir
from treegen.diagnostics import Span, error
from treegen.ir.limits import MAX_JSON_BYTES, MAX_RULE_FILE_BYTES

PathLike = str | os.PathLike[str]


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large brain is millions of small objects, and looking for cycles among them doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@collector_paused()
def load_ir(
    path: PathLike,
    overrides: Mapping[Path, str] | None = None,
    before_reading: Callable[[Path], None] | None = None,
    *,
    declarations_only: bool = False,
) -> ir.Brain:
    """`overrides` gives texts that stand in for files, such as one that is about to be written."""
    standing_in = {os.path.realpath(file): text for file, text in (overrides or {}).items()}

    def read(file: str) -> str:
        if before_reading:
            before_reading(Path(file))
        text = standing_in.get(os.path.realpath(file)) if standing_in else None
        return read_text(file) if text is None else text

    file = os.fspath(path)
    try:
        text = read(file)
    except OSError as failure:
        raise error(f"cannot read this file: {failure.strerror}", Span(file)) from failure
    if _is_json(file) or text.lstrip().startswith("{"):
        from treegen.behaviour.reading import load

        return load(text, file)
    from treegen.language import parse

    return parse(text, file, read, declarations_only=declarations_only)


def read_text(file: str) -> str:
    """The text of a rule file or of behaviour JSON: UTF-8, or UTF-16 as Windows tools write it."""
    limit = MAX_JSON_BYTES if _is_json(file) else MAX_RULE_FILE_BYTES
    with open(file, "rb") as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise error(f"this file is over {limit // 2**20} MiB: that is the limit", Span(file, 1, 1))
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as failure:
        before = failure.object[: failure.start].decode(failure.encoding, errors="replace").split("\n")
        span = Span(file, len(before), len(before[-1]) + 1)
        hint = "it may be in GBK or another local encoding: save it as UTF-8"
        raise error("this file is not UTF-8 text", span, hint) from failure


def _is_json(file: str) -> bool:
    return file.lower().endswith(".json")
