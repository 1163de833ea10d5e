"""Turns a table and the user's options into declarations, and a problem for the learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Frame
from treegen.diagnostics import Diagnostic, Span, error
from treegen.ir.labels import in_order
from treegen.ir.notation import name_text
from treegen.learn import arguments, outcomes, roles, schemas
from treegen.learn.declarations import as_members, declare_actions, declare_inputs, signature_changes
from treegen.learn.deriving import with_derived
from treegen.learn.evaluation import recorded_outcomes
from treegen.learn.options import Options
from treegen.learn.timelines import Memories, Timeline
from treegen.learn.trees import FittedTree, Problem, to_block
from treegen.learn.weights import balanced, row_groups, row_weights
from treegen.tables import Column, Table
from treegen.tables.names import matched

_NOTHING = ir.Brain("", ())


@dataclass(frozen=True)
class Setup:
    table: Table  # the rows that are learned from
    target: str  # as the table spells it
    brain: ir.Brain  # the declarations, and a schema's hand-written trees
    tree_name: str  # of the tree that is learned
    derived: tuple[ir.Let, ...]
    task: outcomes.ChosenTask
    problem: Problem
    refs: tuple[ir.Expr, ...]  # for each feature
    acts: tuple[ir.Act, ...]  # for each class
    weights: Array | None  # the user's own, without the balancing of classes
    group: str | None
    left_out: dict[str, str]
    notices: tuple[Diagnostic, ...]
    timeline: Timeline | None = None  # where the last features are memory

    @cached_property
    def column_of(self) -> dict[str, str]:
        """The table's spelling of each input that it has."""
        return matched([each.name for each in self.brain.inputs], self.table.columns)

    @property
    def is_arguments_only(self) -> bool:
        """Whether there is one action, and the targets are its arguments."""
        return self.task.task == "regress" and bool(self.problem.arguments)

    def brain_with(self, tree: FittedTree) -> ir.Brain:
        block = to_block(
            tree, self.brain, self.refs, self.acts, [each.name for each in self.problem.arguments]
        )
        if self.tree_name != ir.DECIDE:
            return schemas.with_tree(self.brain, self.tree_name, block)
        return ir.numbered(replace(self.brain, trees=(ir.Tree(ir.DECIDE, block),)))


def prepare(
    whole: Table, options: Options, schema: ir.Brain | None, earlier: ir.Brain | None, memories: Memories
) -> Setup:
    """`earlier` is the brain that the output file holds now."""
    target = whole.column(options.target).name
    table, reached = whole, np.ones(whole.size, np.bool_)
    no_actions = arguments.has_no_action_column(whole, options, schema)
    if schema is not None and options.tree is not None:
        reached = schemas.rows_reaching(
            schema, options.tree, whole, memories, None if no_actions else target, options.seed
        )
        table = whole.take(reached)
    table = table.labelled(target)
    same_question = earlier is not None and earlier.doc.startswith(purpose(target))
    task = outcomes.choose_task(table, options, schema, earlier if same_question else None, no_actions)
    earlier = earlier or _NOTHING
    argument_columns = arguments.argument_columns(table, options, schema, task.task == "classify")
    left_out = roles.left_out(table, options, schema, argument_columns.values())
    notices = list(table.notices)
    if schema is None:
        brain, features = _from_table(table, options, left_out, earlier)
    else:
        brain, features = schema, _from_schema(table, schema, left_out, notices)
    lists = matched(brain.record_of, table.lists)
    for name in table.lists:
        if name not in lists.values():
            message = f"left out column '{name}', which holds lists"
            hint = "to learn from it, declare it in a --schema, with lets that count or sum it"
            notices.append(Diagnostic(message, Span(table.name), hint, "notice"))
    written_lets = schemas.usable_lets(brain, [column.name for column in features], lists)
    brain, lets_before = with_derived(options, brain), len(brain.lets)
    derived = brain.lets[lets_before:]
    # Ties go to the leftmost feature, and whoever named a quantity would rather read that name.
    features = [*_let_features([*derived, *written_lets], brain, table), *features]
    refs: list[ir.Expr] = [ir.Ref(column.name, brain.values[column.name].type) for column in features]

    weights = row_weights(table, options.weight)
    group, groups = row_groups(table, options.group)
    acts: list[ir.Act] = []
    if task.task == "regress" and not no_actions:
        problem = Problem(tuple(features), outcomes.target_numbers(table, target), (), weights, groups)
    else:
        brain, labels, passed = _actions(
            table, None if no_actions else target, argument_columns, brain, earlier
        )
        for act, notice in arguments.usual_acts(brain, labels, passed, options.tree):
            acts.append(act)
            notices += [notice] if notice else []
        position = {column.name: at for at, column in enumerate(passed)}
        takes = tuple(
            tuple(position[each.name] for each in brain.action_named[name].arguments if each.name in position)
            for name in labels.categories
        )
        learning_weights = balanced(labels.values, weights) if options.balanced else weights
        problem = Problem(
            tuple(features), labels.values, labels.categories, learning_weights, groups, tuple(passed), takes
        )
    notices += signature_changes(earlier, brain) if schema is None else []
    setup = Setup(
        table,
        target,
        brain,
        options.tree or ir.DECIDE,
        derived,
        task,
        problem,
        tuple(refs),
        tuple(acts),
        weights,
        group,
        left_out,
        tuple(notices),
    )
    if not options.memory:
        return setup
    if task.task == "regress":
        raise error("--memory is for a column of actions", Span(table.name))
    return with_memory(setup, whole, memories, np.flatnonzero(reached & ~whole.column(target).unknown))


def with_memory(setup: Setup, whole: Table, memories: Memories, rows: Array) -> Setup:
    """With the memory that the recorded actions left. `rows` are where the setup's own lie in the table."""
    brain = setup.brain
    recorded = recorded_outcomes(brain, whole, whole.column(setup.target))
    timeline = Timeline(whole, rows, tuple(brain.action_named), memories)
    columns = timeline.columns(
        np.where(recorded.known & (recorded.values < len(brain.actions)), recorded.values, -1)
    )
    return replace(
        setup,
        problem=replace(setup.problem, features=(*setup.problem.features, *columns)),
        refs=(*setup.refs, *timeline.refs),
        notices=(*setup.notices, *timeline.notices),
        timeline=timeline,
    )


def _actions(
    table: Table, target: str | None, argument_columns: dict[str, str], brain: ir.Brain, earlier: ir.Brain
) -> tuple[ir.Brain, Column, list[Column]]:
    """The brain with its actions, each row's action, and the columns of the arguments."""
    by_schema = bool(brain.actions)
    if target is not None:
        brain, labels = _classes(table, target, brain, earlier)
    else:
        name = arguments.sole_action(brain, list(argument_columns)) if by_schema else arguments.SOLE_ACTION
        brain = replace(brain, actions=brain.actions or (ir.Action(name, 0),))
        labels = Column("", "category", np.zeros(table.size, np.int16), (name,))
    if not argument_columns:
        return brain, labels, []
    if by_schema:
        return brain, labels, arguments.declared_by_schema(table, argument_columns, brain)
    brain, columns = arguments.declared_by_table(table, argument_columns, labels, brain, earlier)
    return brain, labels, columns


def _from_table(
    table: Table, options: Options, left_out: dict[str, str], earlier: ir.Brain
) -> tuple[ir.Brain, list[Column]]:
    """Every usable column is an input, used or not, so that the signature does not change with the tree."""
    columns = []
    for name, column in table.columns.items():
        reason = left_out.get(name)
        if reason == roles.EMPTY and name in earlier.values:  # the game passes it still
            unknowns = np.full(table.size, np.nan)
            columns.append(schemas.as_feature(name, earlier.values[name].type, unknowns, earlier))
        elif reason is None or (reason != roles.TARGET and roles.is_mentioned(name, options.derive)):
            roles.check_categories(column, table)
            columns.append(column)
    brain, declared = declare_inputs(columns, earlier)
    return brain, [new for old, new in zip(columns, declared, strict=True) if old.name not in left_out]


def _from_schema(
    table: Table, schema: ir.Brain, left_out: dict[str, str], notices: list[Diagnostic]
) -> list[Column]:
    found = matched([each.name for each in schema.inputs], table.columns)
    for name in (each.name for each in schema.inputs if each.name not in found):
        message = f"there is no column for input '{name}', so the learned rules cannot use it"
        notices.append(Diagnostic(message, Span(table.name), severity="notice"))
    inputs = tuple(each for each in schema.inputs if found.get(each.name) not in (None, *left_out))
    columns, more = schemas.bind_values(table, schema, inputs)
    notices += more
    return [schemas.as_feature(each.name, each.type, columns[each.name], schema) for each in inputs]


def _let_features(lets: Sequence[ir.Let], brain: ir.Brain, table: Table) -> list[Column]:
    if not lets:
        return []
    refs = [ir.Ref(let.name, let.type) for let in lets]
    frame = Frame(brain, schemas.bind_values(table, brain, lets)[0], table.size)
    return [schemas.as_feature(ref.name, ref.type, frame.evaluate(ref), brain) for ref in refs]


def _classes(table: Table, target: str, brain: ir.Brain, earlier: ir.Brain) -> tuple[ir.Brain, Column]:
    """The brain with its actions, and the target as positions among those that occur, in sorted order."""
    if brain.actions:
        labels = schemas.recorded_actions(brain, table, target)
    else:
        labels = outcomes.class_column(table, target)
        same_question = earlier.doc.startswith(purpose(labels.name))
        carried_on = same_question or matched(labels.categories, earlier.action_named)
        brain = replace(brain, actions=declare_actions(labels, earlier.actions if carried_on else ()))
        labels = as_members(labels, list(brain.action_named))
    occurring = in_order(labels.categories[at] for at in np.flatnonzero(np.bincount(labels.values)))
    position = {name: at for at, name in enumerate(occurring)}
    moved = np.array([position.get(name, -1) for name in labels.categories], np.int16)
    return brain, Column(labels.name, "category", moved[labels.values], tuple(occurring))


def purpose(target: str) -> str:
    """How a learned brain's documentation starts."""
    return f"Predicts {name_text(target)}, "
