"""Scores for a terminal and as JSON, as `train` and `eval` both give them."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from treegen.diagnostics import counted, display_width
from treegen.learn.scores import ActionScores, Scores

REPORT_VERSION = 1
_WIDEST_MATRIX = 110
_MOST_LABELS_SHOWN = 40
_MOST_INPUTS_SHOWN = 15
_BAR_WIDTH = 20


def headline(scores: Scores) -> str:
    low, high = scores.interval
    if isinstance(scores, ActionScores):
        return (
            f"accuracy {percent(scores.accuracy)} (95% interval {percent(low)} to {percent(high)}); "
            f"baseline {percent(scores.baseline)} (always {printable(scores.baseline_label)})"
        )
    r2 = "" if scores.r2 is None else f", R² {scores.r2:.3f}"
    return (
        f"RMSE {scores.rmse:.4g} (95% interval {low:.4g} to {high:.4g}), MAE {scores.mae:.4g}{r2}; "
        f"baseline RMSE {scores.baseline:.4g} (always the mean)"
    )


def details(scores: Scores, title: str) -> Iterator[str]:
    """The recall of each label, beside the confusion matrix where that fits."""
    if not isinstance(scores, ActionScores):
        if scores.undecided:
            yield f"{counted(scores.undecided, 'row')} got an unknown or infinite result, and no score."
        return
    labels, confusion = scores.labels, scores.confusion
    used = [at for at, name in enumerate(labels) if any(confusion[at]) or scores.precision[name] is not None]
    starts = [[labels[at], f"{sum(confusion[at]):,}", percent(scores.recall[labels[at]])] for at in used]
    header = ["recorded", "rows", "recall"]
    if len(used) <= _MOST_LABELS_SHOWN:
        rows = [
            [*start, "|", *(f"{confusion[at][to]:,}" for to in used)]
            for start, at in zip(starts, used, strict=True)
        ]
        matrix = list(aligned([[*header, "|", *(printable(labels[to], 20) for to in used)], *rows]))
        if max(map(display_width, matrix)) <= _WIDEST_MATRIX:
            yield f"{title}, with the confusion matrix (recorded down, decided across):"
            yield from matrix
            return
    yield f"{title} (--format json has the whole confusion matrix):"
    shown = zip(starts, used[:_MOST_LABELS_SHOWN], strict=False)
    rows = [[*start, _commonest_mistake(scores, at)] for start, at in shown]
    yield from aligned([[*header, "most confused with"], *rows])
    if len(used) > len(rows):
        yield f"  and {len(used) - len(rows):,} more"


def importance_lines(importance: Mapping[str, float]) -> Iterator[str]:
    used = [(name, share) for name, share in importance.items() if share > 0]
    if used:
        yield "Importance of the inputs:"
    rows = [[name, percent(share)] for name, share in used[:_MOST_INPUTS_SHOWN]]
    for line, (_, share) in zip(aligned(rows), used, strict=False):
        yield f"{line}  {'#' * round(share * _BAR_WIDTH)}".rstrip()
    if len(used) > len(rows):
        yield f"  and {len(used) - len(rows):,} more"


def aligned(rows: Sequence[Sequence[str]], left: int = 1) -> Iterator[str]:
    """Indented lines of a table. The first `left` columns are set to the left, and the rest to the right."""
    cells = [[printable(cell, 200) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - display_width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (
            cell + gap if at < left else gap + cell
            for at, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        yield ("  " + "  ".join(padded)).rstrip()


def printable(text: str, longest: int = 60) -> str:
    """Users' text, unable to break a line or to send the terminal a command."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return text if len(text) <= longest else f"{text[: longest // 2 - 1]}...{text[2 - longest // 2 :]}"


def report_json(report: Mapping[str, Any]) -> str:
    return json.dumps(_finite({"version": REPORT_VERSION, **report}), ensure_ascii=False, indent=1) + "\n"


def _finite(value: Any) -> Any:
    """JSON has no infinity, and a column may."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def percent(share: float | None) -> str:
    """100% means every row."""
    return "-" if share is None else f"{share if share > 1 - 1e-12 else min(share, 0.999):.1%}"


def _commonest_mistake(scores: ActionScores, at: int) -> str:
    mistakes = dict(zip(scores.labels, scores.confusion[at], strict=True))
    del mistakes[scores.labels[at]]
    label = max(mistakes, key=mistakes.__getitem__, default="")
    return f"{printable(label, 24)} ({mistakes[label]:,})" if mistakes.get(label) else ""
