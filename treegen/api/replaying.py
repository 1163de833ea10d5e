"""The rows of a recording as the page takes them (templates/page/recording.js)."""

import math
from base64 import b64encode
from codecs import BOM_UTF8

import numpy as np

from treegen import ir
from treegen.api.recording import param_changes, read_recording, recorded_memories, recorded_results
from treegen.api.showing import Sources
from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, Span, TreegenError, error
from treegen.tables import Table, bind
from treegen.tables.sources import FileBytes
from treegen.tables.table import RUN_COLUMN
from treegen.views.page.controls import declared
from treegen.views.page.kinds import Json
from treegen.views.pictures.text import visible

MOST_ROWS = 1_000_000
_RECORDERS_START, _BYTES_COMPARED = b"_run,_dt,", 4096


class GrowingRecording:
    """The rows of a file that a game may still be writing. Of a recorder's file, only new lines are read."""

    def __init__(self, brain: ir.Brain, path: str, sources: Sources) -> None:
        self.brain, self.path, self._sources = brain, path, sources
        self.batches: list[Json] = []
        self._rows = 0
        data, self._header = self._bytes(), b""
        if data.removeprefix(BOM_UTF8).startswith(_RECORDERS_START):
            data = _whole_lines(data)
            self._header = data[: data.find(b"\n") + 1]
        self._start, self._end, self._length = data[:_BYTES_COMPARED], data[-_BYTES_COMPARED:], len(data)
        self.notices = self._add(data)

    def read_on(self) -> bool:
        """Reads the lines that were added. It returns false where the file must be read from its start."""
        data = self._bytes(self._length - len(self._end))
        is_same = data.startswith(self._end) and self._bytes(0, len(self._start)) == self._start
        if not (self._header and is_same):
            return False
        if (new := _whole_lines(data[len(self._end) :])).strip():
            try:
                self._add(self._header + new)
            except TreegenError:
                return False  # so that the error has the right line
        self._end, self._length = (self._end + new)[-_BYTES_COMPARED:], self._length + len(new)
        return True

    def batches_from(self, row: int) -> list[Json]:
        missing, first = self._rows - row, len(self.batches)
        while missing > 0:
            first -= 1
            missing -= self.batches[first]["size"]
        return self.batches[first:]

    def _add(self, data: bytes) -> tuple[Diagnostic, ...]:
        batch, notices = rows_for_page(self.brain, FileBytes(self.path, data), self._sources, self._rows)
        self.batches.append(batch)
        self._rows += batch["size"]
        return notices

    def _bytes(self, start: int = 0, most: int = -1) -> bytes:
        try:
            with open(self.path, "rb") as file:
                file.seek(start)
                return file.read(most)
        except OSError as failure:
            raise error(f"cannot read this file: {failure.strerror}", Span(self.path)) from None


def _whole_lines(data: bytes) -> bytes:
    """The game may be in the middle of writing the last."""
    return data[: data.rfind(b"\n") + 1]


def rows_for_page(
    brain: ir.Brain, source: str | FileBytes, sources: Sources, earlier_rows: int = 0
) -> tuple[Json, tuple[Diagnostic, ...]]:
    table = read_recording(source, sources.options, brain, sources.target)
    if not table.size:
        raise error("this recording has no rows yet", Span(table.name))
    if earlier_rows + table.size > MOST_ROWS:
        raise error(
            f"this recording has over {MOST_ROWS:,} rows: that is the limit for a replay", Span(table.name)
        )
    columns, notices = bind(table, brain)
    results = recorded_results(table, brain, sources.target)
    if results is None:
        message = "no column of recorded decisions was found, so the replay is not compared with them"
        notices.append(Diagnostic(message, Span(table.name), "name it with --target", "notice"))
    positions = {each.name: position for position, each in enumerate(declared(brain))}

    def column(name: str) -> Json | None:
        if name not in columns:
            return None
        if name not in brain.record_of:
            return _packed(columns[name])
        fields = [column(f"{name}.{field.name}") for field in brain.record_of[name].fields]
        return _packed(columns[name]) | {"fields": fields, "width": int(columns[name].max())}

    rows = {
        "size": table.size,
        "seed": sources.seed % 2**32,
        "names": _run_names(table),
        "runs": None if table.runs is None else _packed(table.runs),
        "dt": None if table.dt is None else _packed(table.dt.astype(np.float32)),
        "columns": list(map(column, positions)),
        "memories": recorded_memories(table),
        "params": {
            row: [(positions[name], _in_javascript(number)) for name, number in params.items()]
            for row, params in param_changes(table, brain).items()
        },
        "results": _packed(results.values) if results else None,
        "labels": list(map(visible, results.labels)) if results else [],
        "arguments": [(name, _packed(each)) for name, each in results.arguments.items()] if results else [],
    }
    return rows, (*table.notices, *notices)


def _run_names(table: Table) -> list[str]:
    if table.runs is None or RUN_COLUMN not in table.extras:
        return [""]
    cells = table.extras[RUN_COLUMN].texts()
    codes = cells.codes[np.unique(table.runs, return_index=True)[1]]
    return [cells.texts[code].strip() if code >= 0 else "" for code in codes.tolist()]


def _packed(values: Array) -> Json:
    """The bytes of 32-bit floats, or of 64-bit ones where those would change a number."""
    narrow = values.astype("<f4")
    is_wide = not np.array_equal(narrow, values, equal_nan=True)
    return {
        "isWide": is_wide,
        "bytes": b64encode((values.astype("<f8") if is_wide else narrow).tobytes()).decode(),
    }


def _in_javascript(number: float) -> str:
    return repr(number).replace("inf", "Infinity") if not math.isnan(number) else "NaN"
