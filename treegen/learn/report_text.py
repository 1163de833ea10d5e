"""The report of `train`, for a terminal."""

from collections.abc import Iterator

from treegen.diagnostics import counted, listing
from treegen.learn import roles
from treegen.learn.estimates import HeldOut
from treegen.learn.report import Reading, Report, TracedSplit
from treegen.learn.score_text import aligned, details, headline, importance_lines, percent, printable
from treegen.learn.scores import ActionScores

_MOST_COLUMNS_SHOWN = 200
_MEASURES = {"gini": "Gini", "entropy": "entropy", "gain-ratio": "entropy", "mse": "squared error"}


def report_text(report: Report) -> str:
    return f"{details_text(report)}\n\n{summary_text(report)}"


def summary_text(report: Report) -> str:
    return "\n".join(_summary(report))


def details_text(report: Report) -> str:
    sections = [
        _columns(report),
        *(_split(split, report.criterion) for split in report.trace),
        _comparison(report),
        importance_lines(report.importance),
        [*details(report.held_out.scores, "Held-out rows"), *_unwritten(report)] if report.held_out else (),
    ]
    return "\n\n".join(text for section in sections if (text := "\n".join(section)))


def _columns(report: Report) -> Iterator[str]:
    yield f"Read {counted(report.rows, 'row')}:"
    shown = report.columns[:_MOST_COLUMNS_SHOWN]
    yield from aligned([[column.name, column.type, _description(column)] for column in shown], left=3)
    if len(report.columns) > len(shown):
        yield f"  and {len(report.columns) - len(shown):,} more columns, which --format json lists"


def _description(column: Reading) -> str:
    facts = []
    if column.range:
        facts.append(
            " to ".join(f"{end:.0f}" if column.type == "int" else f"{end:.10g}" for end in column.range)
        )
    if column.categories and not column.role.startswith(roles.IDENTIFIER):
        facts.append(listing((printable(name, 24) for name in column.categories), 6))
    if column.unknown:
        facts.append(f"{column.unknown:,} unknown")
    if column.role == "input":
        return "; ".join(facts)
    has_use = column.role in ("derived", roles.TARGET, roles.WEIGHT, roles.GROUP, roles.DROPPED)
    return f"{'; '.join(facts)} ({'' if has_use else 'left out: '}{column.role})".strip()


def _split(split: TracedSplit, criterion: str) -> Iterator[str]:
    place = "Where " + " and ".join(f"({step})" if " or " in step else step for step in split.path)
    measure, rows_here = _MEASURES[criterion], counted(split.rows, "row")
    yield f"{place if split.path else 'At the root'}: {rows_here}, {measure} {_figure(split.impurity)}"
    rows = [[each.test, _figure(each.impurity), _figure(each.score)] for each in split.candidates]
    yield from aligned(
        [["split", f"{measure} after", "gain ratio" if criterion == "gain-ratio" else "gain"], *rows]
    )
    yield f"  chosen: {split.chosen}"


def _figure(value: float) -> str:
    value = round(value, 12) + 0.0  # rounding errors would show as -0.000 or 1e-17
    return f"{value:.3g}" if 0 < value < 0.01 else f"{value:.3f}"


def _comparison(report: Report) -> Iterator[str]:
    if not report.comparison:
        return
    classified = isinstance(report.training, ActionScores)
    cells = {
        (trial.depth, trial.criterion): percent(trial.score) if classified else f"{trial.score:.4g}"
        for trial in report.comparison
    }
    depths, criteria = (list(dict.fromkeys(side)) for side in zip(*cells, strict=True))
    algorithm = "cart" if report.algorithm == "auto" else report.algorithm
    yield f"Cross-validated {'accuracy' if classified else 'RMSE'} of {algorithm} trees:"
    rows = [[str(depth), *(cells[depth, criterion] for criterion in criteria)] for depth in depths]
    yield from aligned([["depth", *criteria], *rows], left=0)


def _summary(report: Report) -> Iterator[str]:
    task = "classification" if report.task == "classify" else "regression"
    yield f"Task: {task} of {printable(report.target)}, since {report.task_reason}."
    if report.held_out:
        if report.task == "classify" or not report.held_out.arguments:
            yield f"Held-out {headline(report.held_out.scores)}."
        for name, scores in report.held_out.arguments.items():
            yield f"Held-out {printable(name)}: {headline(scores)}."
        yield f"  {_method(report.held_out, report.rows)}"
        if report.replayed:
            yield "  The timelines were replayed with the brain's own memory, not with the recorded actions."
        if report.held_out.by_leaves:
            yield f"  {_smaller_trees(report.held_out)}"
    else:
        yield "No held-out estimate was made: that takes two or more rows, and --folds above 0."
    training = report.training
    if isinstance(training, ActionScores):
        fit = f"fit {percent(training.accuracy)} of"
    else:
        fit = f"an RMSE of {training.rmse:.4g} on"
    yield f"The rules have {counted(report.leaves, 'leaf', 'leaves')}, and {fit} the training rows."
    if report.with_memory:
        without, helped = map(percent, report.with_memory)
        yield f"--memory would help: in a quick trial, held-out accuracy rose from {without} to {helped}."


def _method(held_out: HeldOut, rows: int) -> str:
    how = {
        "groups": f"keeping each {printable(held_out.group or '')} whole",
        "stretches": "holding out stretches of rows, since neighbouring rows are alike",
        "stretches of each label": "holding out a stretch of each label's rows, since neighbours are alike",
        "copies": "keeping the copies of a row together",
        "rows": "holding out rows at random",
    }[held_out.method]
    if held_out.folds_run == held_out.folds:
        return f"From {held_out.folds}-fold cross-validation, {how}."
    return f"From {held_out.scores.rows:,} of {rows:,} rows, {how} (--folds {held_out.folds} tests them all)."


def _smaller_trees(held_out: HeldOut) -> str:
    classified = isinstance(held_out.scores, ActionScores)
    figures = [
        f"{percent(score) if classified else f'{score:.4g}'} at {leaves}"
        for leaves, score in held_out.by_leaves.items()
    ]
    return f"Cut back to fewer leaves: {', '.join(figures)}. --max-leaves usually does better."


def _unwritten(report: Report) -> Iterator[str]:
    """Explains columns of the confusion matrix for actions that the written rules lack."""
    if report.held_out and isinstance(scores := report.held_out.scores, ActionScores):
        decided = [name for name in report.never_decided if scores.precision[name] is not None]
        if decided:
            yield f"  The written rules never decide {listing(map(printable, decided))}."
            yield "  The figures above come from other trees, each learned without the rows that test it."
