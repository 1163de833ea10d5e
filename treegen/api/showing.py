"""Draws a brain, alone or with the rows of a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, error
from treegen.project.files import write_files
from treegen.project.marks import sealed_pictures
from treegen.views.page import rendering
from treegen.views.page.controls import Spread
from treegen.views.page.kinds import Json
from treegen.views.page.report import Report
from treegen.views.pictures import graphs
from treegen.views.pictures import svg as drawing
from treegen.views.pictures.view import View, view_of

if TYPE_CHECKING:
    from treegen.batch import Columns, Decisions, Visitor
    from treegen.tables import ReadOptions, Table


class Picture(NamedTuple):
    view: View
    report: Report | None = None
    notices: tuple[Diagnostic, ...] = ()
    batches: Sequence[Json] = ()  # the rows of a recording


FORMATS: dict[str, Callable[[Picture], str]] = {
    ".html": lambda picture: rendering.render(picture.view, picture.report, picture.batches),
    ".svg": lambda picture: drawing.render(picture.view),
    ".dot": lambda picture: graphs.dot(picture.view),
    ".md": lambda picture: graphs.mermaid(picture.view),
}


class Sources(NamedTuple):
    """What `treegen show` draws from."""

    rules: str
    data: str | None
    replay: str | None
    target: str | None
    seed: int
    options: ReadOptions

    def picture(self, brain: ir.Brain, *, with_report: bool) -> Picture:
        if self.replay:
            from treegen.api.replaying import rows_for_page

            rows, notices = rows_for_page(brain, newest_recording(self.replay), self)
            return Picture(view_of(brain), None, notices, [rows])
        if self.data and self.target:
            from treegen.tables import read_table

            table = read_table(self.data, self.options, brain=brain, target=self.target)
            return picture_with_rows(brain, table, self.target, self.seed, with_report=with_report)
        return picture_of(brain)


def newest_recording(path: str) -> str:
    """The Unity recorder starts a file for each play, so a folder stands for the latest."""
    if not Path(path).is_dir():
        return path
    if not (files := [each for each in Path(path).glob("*.csv") if each.is_file()]):
        raise error("there is no recording in this folder yet", Span(path))
    return str(max(files, key=lambda each: (each.stat().st_mtime_ns, each.name)))


def svg(brain: ir.Brain) -> str:
    return drawing.render(view_of(brain))


def picture_of(brain: ir.Brain) -> Picture:
    return Picture(view_of(brain))


def picture_with_rows(
    brain: ir.Brain, table: Table, target: str, seed: int = 0, *, with_report: bool
) -> Picture:
    """Only the page shows the report."""
    from treegen.api.prediction import decide_rows
    from treegen.api.recording import bind_recording
    from treegen.learn.evaluation import Evaluator, recorded_outcomes
    from treegen.views.pictures.tally import Rows, errors_by_rule, gather

    column = table.column(target)
    recorded = recorded_outcomes(brain, table, column)
    columns, _ = bind_recording(table, brain)
    scorer = Evaluator(brain, table, column) if with_report else None
    notices: list[Diagnostic] = []

    def replay(visit: Visitor) -> Decisions:
        decisions, notices[:] = decide_rows(brain, table, seed, visit)
        return decisions

    rows = Rows(columns, column.name, recorded.labels, recorded.values, recorded.known)
    evidence, decisions = gather(brain, rows, replay, scorer.visit if scorer else None)
    report = None
    if scorer:
        evaluation = scorer.evaluation(decisions)
        report = Report(
            evaluation.scores,
            evaluation.importance,
            _spreads(brain, columns),
            *errors_by_rule(rows, decisions),
        )
    return Picture(view_of(brain, evidence), report, (*table.notices, *notices, *recorded.notices))


def save(picture: Picture, paths: list[Path], force: bool = False) -> None:
    """Each path's suffix is one of FORMATS."""
    files = {path: FORMATS[path.suffix.lower()](picture) for path in paths}
    write_files(sealed_pictures(files, force))


def _spreads(brain: ir.Brain, columns: Columns) -> dict[str, Spread]:
    import numpy as np

    spreads = {}
    for name, column in columns.items():
        if name in brain.values and len(values := column[np.isfinite(column)].astype(np.float64)):
            middle = float(np.quantile(values, 0.5, method="lower"))
            if brain.values[name].type not in ir.NUMERIC:
                distinct, counts = np.unique(values, return_counts=True)
                middle = float(distinct[counts.argmax()])
            spreads[name] = Spread(float(values.min()), middle, float(values.max()))
    return spreads
