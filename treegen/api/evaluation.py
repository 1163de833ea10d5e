"""Scores a brain, learned or written, against recorded decisions."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from treegen import ir
from treegen.api.prediction import decide_rows, warn
from treegen.diagnostics import Diagnostic, counted
from treegen.learn.evaluation import Evaluation, Evaluator
from treegen.learn.score_text import details, headline, importance_lines
from treegen.learn.weights import row_groups, row_weights
from treegen.tables import ReadOptions, read_table

if TYPE_CHECKING:
    from treegen.api.brain import Brain


def evaluate(
    brain: "Brain",
    table: Any,
    target: str,
    *,
    weight: str | None = None,
    group: str | None = None,
    seed: int = 0,
    **read_options: Any,
) -> dict[str, Any]:
    """What `treegen eval --format json` gives: the scores, and the importance of each input."""
    evaluation, notices = run(brain.ir, table, str(target), ReadOptions(**read_options), weight, group, seed)
    warn(notices, stacklevel=2)
    return as_data(evaluation)


def run(
    brain: ir.Brain,
    source: Any,
    target: str,
    read_options: ReadOptions,
    weight: str | None,
    group: str | None,
    seed: int,
) -> tuple[Evaluation, list[Diagnostic]]:
    also = [name for name in (weight, group) if name]
    table = read_table(source, read_options, target=target, brain=brain, also=also)
    scorer = Evaluator(brain, table, table.column(target), row_weights(table, weight))
    decisions, notices = decide_rows(brain, table, seed, scorer.visit)
    evaluation = scorer.evaluation(decisions, row_groups(table, group)[1])
    return evaluation, [*table.notices, *notices, *evaluation.notices]


def as_data(evaluation: Evaluation) -> dict[str, Any]:
    return {**asdict(evaluation.scores), "importance": evaluation.importance}


def as_text(evaluation: Evaluation) -> str:
    scores = evaluation.scores
    sections: list[Iterator[str] | list[str]] = [
        [f"On {counted(scores.rows, 'row')}: {headline(scores)}."],
        details(scores, "Recall of each action"),
        importance_lines(evaluation.importance),
    ]
    return "\n\n".join(text for section in sections if (text := "\n".join(section)))
