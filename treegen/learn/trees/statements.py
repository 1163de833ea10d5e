"""Writes a fitted tree as IR statements that decide exactly as it predicts."""

import math
from collections.abc import Sequence

from treegen import ir
from treegen.ir.numbers import to_float32
from treegen.learn.trees.conditions import condition, formula_expression, members
from treegen.learn.trees.questions import All, Among, Formula, Question, Switch, YesOrNo
from treegen.learn.trees.tree import FittedTree, TreeNode

_DEEPEST_MATCH = 24  # below this, the largest arm follows the others and so adds no depth


def to_block(
    tree: FittedTree,
    brain: ir.Brain,
    refs: Sequence[ir.Expr],
    acts: Sequence[ir.Act] | None = None,
    arguments: Sequence[str] = (),
) -> ir.Block:
    """`brain` has the declarations, and `refs` each feature.

    `acts` has each class, with what to pass for arguments other than the learned `arguments`.
    """
    acts = acts or [ir.Act(name) for name in tree.classes]
    return _Writer(tree, brain, refs, acts, arguments).block(tree.root, 0)


class _Writer:
    def __init__(
        self,
        tree: FittedTree,
        brain: ir.Brain,
        refs: Sequence[ir.Expr],
        acts: Sequence[ir.Act],
        arguments: Sequence[str],
    ) -> None:
        self.tree, self.brain, self.refs, self.acts = tree, brain, refs, acts
        self.arguments = {name: at for at, name in enumerate(arguments)}
        self.sizes = tree.root.sizes()

    def block(self, node: TreeNode, depth: int) -> ir.Block:
        """A chain of if and elif along the larger branches, broken only where rows must fall through."""
        done: list[ir.Statement] = []
        branches: list[ir.Branch] = []
        while node.question is not None:
            if isinstance(node.question, Switch) and depth < _DEEPEST_MATCH:
                break
            asides, node = self._asides(node.question, node.children)
            for question, child in asides:
                branches.append(self._branch(question, self.block(child, depth + 1)))
                if isinstance(question, All):
                    done.append(ir.If(tuple(branches)))
                    branches = []
        if isinstance(node.question, Switch):
            last = self._match(node.question, node.children, depth + bool(branches))
        else:
            last = self._leaf(node)
        return (*done, ir.If((*branches, ir.Branch(None, (last,)))) if branches else last)

    def _branch(self, question: YesOrNo | All, body: ir.Block) -> ir.Branch:
        for part in reversed(question.questions if isinstance(question, All) else (question,)):
            branch = ir.Branch(condition(part, self.tree.features, self.refs), body)
            body = (ir.If((branch,)),)
        return branch

    def _asides(
        self, question: Question, children: Sequence[TreeNode]
    ) -> tuple[list[tuple[YesOrNo | All, TreeNode]], TreeNode]:
        """The branches to nest, and the one that carries the chain on."""
        if not isinstance(question, Switch):
            return [(question, children[0])], children[1]
        listed = question.groups[:-1]
        others = Among(question.term, tuple(sorted(each for group in listed for each in group)), negated=True)
        arms = zip([*(Among(question.term, group) for group in listed), others], children, strict=True)
        largest = max(children, key=self.sizes.__getitem__)
        return [arm for arm in arms if arm[1] is not largest], largest

    def _match(self, question: Switch, children: Sequence[TreeNode], depth: int) -> ir.Statement:
        subject, column = self.refs[question.term.feature], self.tree.features[question.term.feature]
        arms = [
            ir.Arm(members(group, column, subject), self.block(child, depth + 1))
            for group, child in zip(question.groups, children, strict=True)
        ]
        exhaustive = self.brain.is_exhaustive(subject, arms)
        if not exhaustive:
            arms[-1] = ir.Arm((), arms[-1].body)
        return ir.Match(subject, tuple(arms), exhaustive)

    def _leaf(self, node: TreeNode) -> ir.Statement:
        rows = {0: "no rows", 1: "1 row"}.get(node.count, f"{node.count} rows")
        if not self.tree.classes:
            spread = f", spread {float(f'{node.spread:.3g}'):g}" if node.count > 1 else ""
            formula = node.formulas[0] if node.formulas else Formula(node.value)
            return ir.Return(self._value(formula, ir.FLOAT), note=rows + spread)
        common = self.tree.choices(node)
        if len(common) < 2:
            return self._act(node, int(node.value), rows)
        weights = {label: ir.Literal(round(100 * float(node.shares[label])), ir.INT) for label in common}
        return ir.Choose(
            tuple(ir.Option(weights[label], (self._act(node, label, rows),)) for label in common)
        )

    def _act(self, node: TreeNode, label: int, rows: str) -> ir.Act:
        share = float(node.shares[label])
        percent = 100 if share == 1 else min(round(100 * share), 99)
        act = self.acts[label]
        passed = []
        for declared, usual in zip(self.brain.action_named[act.action].arguments, act.arguments, strict=True):
            formula = (node.arguments or {}).get((label, self.arguments.get(declared.name, -1)))
            passed.append(self._value(formula, declared.type) if formula else usual)
        has_share = node.count and len(self.tree.classes) > 1
        return ir.Act(act.action, tuple(passed), note=f"{rows}, {percent}%" if has_share else rows)

    def _value(self, formula: Formula, type: ir.Type) -> ir.Expr:
        if formula.terms:
            return formula_expression(formula, self.refs)
        if type is ir.FLOAT:
            return ir.Literal(to_float32(formula.constant), type)
        whole = math.floor(formula.constant + 0.5)
        if isinstance(type, ir.EnumType):
            return ir.Literal(list(self.brain.numbers[type])[whole], type)
        return ir.Literal(bool(whole) if type is ir.BOOL else whole, type)
