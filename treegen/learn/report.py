"""What training found, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegen.ir.notation import expression_text
from treegen.learn import roles
from treegen.learn.estimates import Estimate, HeldOut, Trial, compare, memory_would_give, training_scores
from treegen.learn.options import Options
from treegen.learn.preparation import Setup
from treegen.learn.scores import ActionScores, Scores
from treegen.learn.trees import FittedTree, Progress, SplitTrace, condition
from treegen.learn.trees.questions import Question, Switch
from treegen.tables import Column, Table


@dataclass(frozen=True)
class Reading:
    """How one column was read."""

    name: str
    type: str  # float, int, bool or category; empty for a column that was dropped unread
    range: tuple[float, float] | None
    categories: list[str]
    unknown: int
    role: str  # "input", "derived", or why the rules do not use it


@dataclass(frozen=True)
class TracedCandidate:
    test: str
    impurity: float  # what is left after the split
    score: float


@dataclass(frozen=True)
class TracedSplit:
    """How each candidate scored at one node."""

    path: list[str]
    rows: int
    impurity: float
    candidates: list[TracedCandidate]
    chosen: str  # `auto` may have refined it into a test that is not among the candidates


@dataclass(frozen=True)
class Report:
    target: str
    task: str
    task_reason: str
    algorithm: str
    criterion: str
    rows: int
    leaves: int
    never_decided: list[str]  # recorded actions that no rule gives
    columns: list[Reading]
    held_out: HeldOut | None
    replayed: bool  # whether the scores come from replays in which the brain had its own memory
    with_memory: tuple[float, float] | None  # a trial's accuracy without and with --memory, where that helps
    training: Scores  # on the rows that the tree was fitted to, which flatters it
    importance: dict[str, float]
    comparison: list[Trial]
    trace: list[TracedSplit]


def make_report(
    table: Table,
    setup: Setup,
    options: Options,
    tree: FittedTree,
    estimate: Estimate | None,
    steps: Sequence[SplitTrace],
    progress: Progress,
) -> Report:
    problem, leaves = setup.problem, sum(len(tree.choices(leaf)) for leaf in tree.leaves)
    shares = zip((column.name for column in problem.features), tree.importances().tolist(), strict=True)
    training = training_scores(setup, tree)
    held_out = estimate.finish(leaves, progress) if estimate else None
    has_room = held_out and isinstance(held_out.scores, ActionScores) and held_out.scores.accuracy < 1
    return Report(
        target=setup.target,
        task=setup.task.task,
        task_reason=setup.task.reason,
        algorithm=options.algorithm,
        criterion="mse" if setup.is_arguments_only else options.settings.criterion_for(problem),
        rows=problem.size,
        leaves=leaves,
        never_decided=tree.never_decided,
        columns=_readings(setup, options),
        held_out=held_out,
        replayed=options.memory,
        with_memory=memory_would_give(table, setup, options) if has_room else None,
        training=training,
        importance=dict(sorted(shares, key=lambda named: -named[1])),
        comparison=compare(setup, options, progress) if options.compare else [],
        trace=[_split(step, setup, tree) for step in steps],
    )


def _readings(setup: Setup, options: Options) -> list[Reading]:
    table = setup.table
    derived = {let.name for let in setup.derived}
    as_learned = {
        setup.column_of[column.name]: column
        for column in setup.problem.features
        if column.name in setup.column_of
    }
    return [
        *(
            _reading(as_learned.get(name, column), setup.left_out.get(name, "input"))
            for name, column in table.columns.items()
        ),
        *(_reading(column, "derived") for column in setup.problem.features if column.name in derived),
        *(Reading(name, "", None, [], 0, roles.DROPPED) for name in roles.unread(options)),
    ]


def _reading(column: Column, role: str) -> Reading:
    unknown = column.unknown
    known = column.values[~unknown] if unknown.any() else column.values
    categories, extent = [], None
    if column.kind == "category":
        categories = [column.categories[at] for at in np.flatnonzero(np.bincount(known))]
    elif column.kind != "bool" and len(known):
        # By way of its text, so that a 32-bit 0.1 is not shown as 0.10000000149.
        extent = float(str(known.min())), float(str(known.max()))
    return Reading(column.name, column.kind, extent, categories, len(unknown) - len(known), role)


def _split(step: SplitTrace, setup: Setup, tree: FittedTree) -> TracedSplit:
    def text(question: Question, branch: int | None = None) -> str:
        if branch is None and isinstance(question, Switch):
            return expression_text(setup.refs[question.term.feature], setup.brain)
        return expression_text(condition(question, tree.features, setup.refs, branch or 0), setup.brain)

    path = [text(question, branch) for question, branch in step.path]
    candidates = [
        TracedCandidate(text(asked), float(left), float(score)) for asked, left, score in step.candidates
    ]
    return TracedSplit(path, int(step.rows), float(step.impurity), candidates, text(step.chosen))
