"""What a user should know about a learned tree before trusting it."""

from collections.abc import Iterator

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, listing
from treegen.learn import roles
from treegen.learn.identifiers import why_doubtful, why_identifier
from treegen.learn.options import Options
from treegen.learn.preparation import Setup
from treegen.learn.schemas import with_tree
from treegen.learn.trees import FittedTree
from treegen.tables import Column


def findings(setup: Setup, options: Options, tree: FittedTree) -> Iterator[Diagnostic]:
    place = Span(setup.table.name)
    if ids := [f"'{name}'" for name, why in setup.left_out.items() if why.startswith(roles.IDENTIFIER)]:
        message = f"left out what looks like an identifier: {listing(ids)}"
        yield Diagnostic(message, place, "--keep COL learns from such a column anyway", "notice")
    if not tree.features_used and (cause := _why_one_leaf(setup, options)):
        yield Diagnostic(f"{cause}, so the brain always gives the same result", place, severity="warning")
    if tree.never_decided and not options.balanced and options.max_leaves != 1:
        message = f"no rule decides {listing(tree.never_decided)}"
        yield Diagnostic(
            message, place, "if a rare action matters, --balanced weighs it like the others", "notice"
        )
    if options.tree and ir.DECIDE in with_tree(setup.brain, options.tree, ()).total_trees:
        message = (
            f"the learned '{options.tree}' always decides, so it never falls through to the rules after it"
        )
        yield Diagnostic(message, setup.brain.span, "put rules that should win before its call", "notice")
    vouched = roles.vouched_for(setup.table, options)
    reads = setup.brain.read_by(setup.refs[at] for at in tree.features_used)
    for each in setup.brain.inputs:
        name = setup.column_of.get(each.name)
        if name and name not in vouched and ir.Ref(each.name, each.type) in reads:
            column = setup.table.columns[name]
            if doubt := why_doubtful(column) or (why_identifier(column) and "looks like an identifier"):
                hint = (
                    "use --drop if it identifies rows, --group if matches, and --keep if it is a real input"
                )
                yield Diagnostic(f"the rules use '{name}', which {doubt}", place, hint, "warning")


def _why_one_leaf(setup: Setup, options: Options) -> str:
    problem, target = setup.problem, setup.table.column(options.target)
    if problem.size == 1:
        return "there is only one row to learn from"
    if problem.target.min() == problem.target.max() and not setup.is_arguments_only:
        value = problem.classes[0] if problem.classes else f"{problem.target[0]:g}"
        return f"the target '{target.name}' is constant: every row has the one value {value}"
    if not any(map(_varies, problem.features)):
        reasons = {**setup.left_out, **{column.name: "constant" for column in problem.features}}
        causes = [f"{name}: {why}" for name, why in reasons.items() if why != roles.TARGET]
        return f"there is no usable column to learn from ({listing(causes, 6) or 'only the target is left'})"
    if options.max_leaves == 1 or options.max_depth == 0:
        return ""
    return f"no split of these {problem.size:,} rows was found to predict '{target.name}' better than none"


def _varies(column: Column) -> bool:
    unknown = column.unknown
    return not unknown.all() and bool(unknown.any() or column.values.min() < column.values.max())
