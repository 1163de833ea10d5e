"""The steps of training, from a table to a brain and its report. No file is written here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from treegen import ir
from treegen.diagnostics import Diagnostic, TreegenError, counted
from treegen.ir.notation import name_text
from treegen.ir.validation import problems
from treegen.language import print_brain, print_fragment
from treegen.learn import roles
from treegen.learn.estimates import Estimate
from treegen.learn.findings import findings
from treegen.learn.fitting import fit_rows, tuned
from treegen.learn.names import type_name
from treegen.learn.options import Options
from treegen.learn.preparation import Setup, prepare, purpose
from treegen.learn.report import Report, make_report
from treegen.learn.timelines import Memories
from treegen.learn.trees import FittedTree, Progress, SplitTrace
from treegen.learn.workers import Workers
from treegen.tables import ReadOptions, Table, read_table
from treegen.tables.table import find_column


@dataclass(frozen=True)
class Learned:
    brain: ir.Brain
    rules: Callable[[], str]  # the text of the rule file, printed only if it is wanted
    setup: Setup
    tree: FittedTree
    report: Report | None
    notices: list[Diagnostic]


def read_play(source: Any, options: Options, read_options: ReadOptions, schema: ir.Brain | None) -> Table:
    types = {**{each.name: each.type for each in schema.inputs}, **schema.arguments} if schema else {}
    has_actions = schema and schema.actions and not find_column(options.target, schema.arguments)
    return read_table(
        source,
        read_options,
        target=options.target,
        categorical=[*options.categorical, *([options.target] if has_actions else [])],
        drop=roles.unread(options),
        labels=[name for name, type in types.items() if isinstance(type, ir.EnumType)],
    )


def learn_brain(
    table: Table,
    options: Options,
    *,
    schema: ir.Brain | None = None,
    earlier: ir.Brain | None = None,
    memories: Memories | None = None,
    file_stem: str | None = None,
    reporting: bool = False,
    progress: Progress | None = None,
    workers: Workers | None = None,
) -> Learned:
    """`earlier` is the brain that the output file holds now, and `file_stem` that file's name."""
    setup = prepare(table, options, schema, earlier, memories or {})
    options = tuned(setup, options, progress)
    steps: list[SplitTrace] = []
    estimate = Estimate(setup, options, workers) if reporting and options.folds != 0 else None
    tree = fit_rows(setup, options, None, progress, steps.append if options.trace else None)
    name = options.name or (earlier and earlier.name) or type_name(file_stem or setup.target, "Npc")
    brain, rules = _written_out(setup, options, tree, name)
    told = progress or (lambda stage, share: None)
    report = make_report(table, setup, options, tree, estimate, steps, told) if reporting else None
    return Learned(brain, rules, setup, tree, report, [*setup.notices, *findings(setup, options, tree)])


def _written_out(
    setup: Setup, options: Options, tree: FittedTree, name: str
) -> tuple[ir.Brain, Callable[[], str]]:
    more = "".join(f"with {name_text(each)}, " for each in options.arguments)
    doc = f"{purpose(setup.target)}{more}as learned from {counted(setup.problem.size, 'row')}."
    brain = replace(setup.brain_with(tree), span=None)
    if options.tree:
        learned = replace(brain.tree_named[options.tree], doc=doc)
        text = partial(print_fragment, brain, [learned], setup.derived)
    else:
        brain = replace(brain, name=name, doc=doc)
        text = partial(print_brain, brain)
    if found := problems(brain):
        raise TreegenError(*found)
    return brain, text
