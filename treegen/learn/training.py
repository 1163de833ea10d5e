"""The steps of training, from a table to a brain and its report. No file is written here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from treegen import ir
from treegen.diagnostics import Diagnostic, TreegenError, counted
from treegen.ir.validation import problems
from treegen.language import print_brain, print_fragment
from treegen.learn import roles
from treegen.learn.estimates import learn
from treegen.learn.findings import findings
from treegen.learn.names import type_name
from treegen.learn.options import Options
from treegen.learn.preparation import Setup, prepare, purpose
from treegen.learn.report import Report, make_report
from treegen.learn.schemas import with_tree
from treegen.learn.trees import Progress, SplitTrace, to_block
from treegen.tables import ReadOptions, Table, read_table


@dataclass(frozen=True)
class Learned:
    brain: ir.Brain
    rules: Callable[[], str]  # the text of the rule file, printed only if it is wanted
    setup: Setup
    report: Report | None
    notices: list[Diagnostic]


def read_recording(
    source: Any, options: Options, read_options: ReadOptions, schema: ir.Brain | None
) -> Table:
    inputs = schema.inputs if schema else ()
    return read_table(
        source,
        read_options,
        target=options.target,
        categorical=[*options.categorical, *([options.target] if schema and schema.actions else [])],
        drop=roles.unread(options),
        enums=[each.name for each in inputs if isinstance(each.type, ir.EnumType)],
    )


def learn_brain(
    table: Table,
    options: Options,
    *,
    schema: ir.Brain | None = None,
    earlier: ir.Brain | None = None,
    file_stem: str | None = None,
    reporting: bool = False,
    progress: Progress | None = None,
) -> Learned:
    """`earlier` is the brain that the output file holds now, and `file_stem` that file's name."""
    setup = prepare(table, options, schema, earlier)
    steps: list[SplitTrace] = []
    tree = learn(setup.problem, options, progress, steps.append if options.trace else None)
    block = to_block(tree, setup.brain, setup.refs, setup.acts)
    name = options.name or (earlier and earlier.name) or type_name(file_stem or setup.target, "Npc")
    brain, rules = _written_out(setup, options, block, name)
    report = None
    if reporting:
        leaves = sum(isinstance(each, ir.Rule) for each in ir.walk(block))
        report = make_report(setup, options, tree, leaves, steps, progress or (lambda stage, share: None))
    return Learned(brain, rules, setup, report, [*setup.notices, *findings(setup, options, tree, block)])


def _written_out(
    setup: Setup, options: Options, block: ir.Block, name: str
) -> tuple[ir.Brain, Callable[[], str]]:
    doc = f"{purpose(setup.target)}as learned from {counted(setup.problem.size, 'row')}."
    brain = replace(setup.brain, span=None)
    if options.tree:
        brain = with_tree(brain, options.tree, block)
        text = partial(
            print_fragment, brain, [replace(brain.tree_named[options.tree], doc=doc)], setup.derived
        )
    else:
        brain = ir.numbered(replace(brain, name=name, doc=doc, trees=(ir.Tree(ir.DECIDE, block),)))
        text = partial(print_brain, brain)
    if found := problems(brain):
        raise TreegenError(*found)
    return brain, text
