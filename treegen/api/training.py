"""Learns a brain from a table, and writes it and its targets."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from treegen import ir
from treegen.api import training_files as files
from treegen.api.brain import Brain
from treegen.api.prediction import action_labels, warn
from treegen.api.recording import bind_recording, recorded_memories
from treegen.api.training_files import Destination
from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, Span, error
from treegen.learn.options import Binning, Options, Task, UsageError
from treegen.learn.policies import ActionForm, callers_labels
from treegen.learn.preparation import Setup
from treegen.learn.report import Report
from treegen.learn.report_text import report_text
from treegen.learn.schemas import as_feature
from treegen.learn.score_text import report_json
from treegen.learn.training import learn_brain, read_play
from treegen.learn.trees import Algorithm, Criterion, Progress
from treegen.learn.workers import Workers
from treegen.project import building
from treegen.project.loading import PathLike, load_ir
from treegen.tables import ReadOptions, Table
from treegen.targets import GENERATED_MARK

_SECONDS_FOR_A_CLAIM = 5.0


class TrainedBrain(Brain):
    """`report` is what `train --format json` gives, and `summary` its text, where a report was asked for."""

    def __init__(
        self, brain: ir.Brain, labels: Array | None, report: Report | None, form: ActionForm | None
    ) -> None:
        super().__init__(brain, labels, form=form)
        self.report = report and asdict(report)
        self.summary = report and report_text(report)


@dataclass(frozen=True)
class Training:
    brain: ir.Brain
    rules: Callable[[], str]  # the text of the rule file, printed only if it is wanted
    setup: Setup
    report: Report | None
    notices: list[Diagnostic]
    written: list[Path]


def train(
    table: Any,
    target: str | Sequence[str],
    *,
    drop: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    categorical: str | Iterable[str] = (),
    derive: str | Iterable[str] | Mapping[str, str] = (),
    task: Task | None = None,
    algorithm: Algorithm = "auto",
    criterion: Criterion | None = None,
    max_leaves: int | None = None,
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    label_bins: Sequence[float] | None = None,
    bins: int | None = None,
    binning: Binning = "quantile",
    group: str | None = None,
    weight: str | None = None,
    balanced: bool = False,
    choose: bool = False,
    pairs: bool = True,
    memory: bool = False,
    schema: PathLike | None = None,
    tree: str | None = None,
    name: str | None = None,
    seed: int = 0,
    report: bool | PathLike = False,
    folds: int | None = None,
    compare: bool = False,
    trace: bool = False,
    output: PathLike | None = None,
    to: str | Iterable[str] = (),
    namespace: str = "Treegen",
    force: bool = False,
    progress: Progress | None = None,
    **read_options: Any,
) -> TrainedBrain:
    """Learns a brain from a path or several, a dict of arrays, or a data frame.

    The keywords are the flags of `treegen train`. The held-out estimate takes further fits, so it is made
    only with `report`, `folds`, `compare` or `trace`. Notices come as warnings.
    """
    given = dict(locals())
    if isinstance(derive, Mapping):
        given["derive"] = [f"`{each}` = {expression}" for each, expression in derive.items()]
    for repeated in ("drop", "keep", "categorical", "derive"):
        some = given[repeated]
        given[repeated] = tuple(map(str, [some] if isinstance(some, str | int) else some))
    targets = [str(each) for each in target] if isinstance(target, list | tuple) else [str(target)]
    if not targets:
        raise UsageError("target must name at least one column")
    given["target"], given["arguments"] = targets[0], tuple(targets[1:])
    for column in ("group", "weight"):  # a frame's columns may be numbered
        given[column] = None if given[column] is None else str(given[column])
    options = Options(**{field.name: given[field.name] for field in fields(Options) if field.name in given})
    destination = Destination(
        None if output is None else Path(output),
        building.target_names(to) if to else (),
        namespace,
        None if isinstance(report, bool) else Path(report),
        force,
    )
    reporting = bool(report or folds or compare or trace)
    done = run(table, options, ReadOptions(**read_options), schema, destination, reporting, progress)
    warn(done.notices, stacklevel=2)
    labels, form = callers_labels(table, done.setup), None
    learned = tuple(each.name for each in done.setup.problem.arguments)
    if done.setup.is_arguments_only:
        form = ActionForm(None, learned[: len(targets)])
    elif options.arguments:
        form = ActionForm(
            (action_labels(done.brain) if labels is None else labels).tolist(), learned[: len(targets) - 1]
        )
    return TrainedBrain(done.brain, labels, done.report, form)


def run(
    source: Any,
    options: Options,
    read_options: ReadOptions,
    schema_path: PathLike | None,
    destination: Destination,
    reporting: bool,
    progress: Progress | None = None,
    workers: Workers | None = None,
) -> Training:
    """Nothing is written unless all of it can be."""
    if options.tree and schema_path is None:
        raise UsageError("--tree needs --schema, the hand-written brain that calls the tree")
    output = destination.output
    schema = None if schema_path is None else files.load_schema(schema_path, options.tree, output)
    inputs = [*_paths(source), *(schema.files if schema else ())]
    files.check_destination(destination, inputs)
    earlier = files.earlier_brain(output)
    declared = schema and schema.brain
    table = _with_params(read_play(source, options, read_options, declared), declared)
    learned = learn_brain(
        table,
        options,
        schema=declared,
        earlier=earlier,
        memories=recorded_memories(table) if options.memory or options.tree else None,
        file_stem=output.stem if output else None,
        reporting=reporting,
        progress=progress,
        workers=workers,
    )
    brain, report = learned.brain, learned.report
    rules = cache(lambda: files.sealed(learned.rules()))
    notices = [*learned.notices, *_broken_promises(brain)]
    if schema and options.tree and output and not schema.includes_output:
        notices.append(_not_included(schema.files[0], options.tree, output, destination))
    elif output and (destination.targets or options.tree):
        # Generated code cites lines, so it is built from the very text that `build` will read.
        brain = load_ir(schema.files[0] if schema and options.tree else output, {output: rules()})
    report_file = json_text(report) if report and destination.report else None
    written, overwritten = files.write_all(brain, rules() if output else "", report_file, destination, inputs)
    return Training(brain, rules, learned.setup, report, notices + overwritten, written)


def json_text(report: Report, **more: Any) -> str:
    return report_json({"generator": GENERATED_MARK, **asdict(report), **more})


def _paths(source: Any) -> list[Path]:
    sources = source if isinstance(source, list | tuple) else [source]
    return [Path(each) for each in sources if isinstance(each, str | os.PathLike)]


def _with_params(table: Table, schema: ir.Brain | None) -> Table:
    """With a column for each of the schema's params that the recording changed."""
    if schema is None or not table.extras:
        return table
    changed = bind_recording(table, replace(schema, trees=(), states=(), claims=()))[0]
    columns = {
        name: as_feature(name, schema.values[name].type, each, schema) for name, each in changed.items()
    }
    return replace(table, columns=columns | table.columns)


def _broken_promises(brain: ir.Brain) -> list[Diagnostic]:
    """The schema's tests and claims that the learned brain fails."""
    if not (brain.tests or brain.claims):
        return []
    from treegen.check.check import check
    from treegen.check.testing import run_tests

    claims = check(brain, _SECONDS_FOR_A_CLAIM).claims if brain.claims else []
    found = [each.finding.diagnostic for each in claims if each.finding]
    found += [failure.diagnostic for failure in run_tests(brain).failures]
    return [each._replace(severity="warning") for each in found]


def _not_included(schema: Path, tree: str, output: Path, destination: Destination) -> Diagnostic:
    message = f"this brain does not include {output.name}, so it goes on using its own tree '{tree}'"
    hint = f'replace that tree by: include "{Path(os.path.relpath(output, schema.parent)).as_posix()}"'
    if destination.targets:
        raise error(message, Span(str(schema)), hint)
    return Diagnostic(message, Span(str(schema)), hint, "warning")
