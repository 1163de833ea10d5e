"""A brain as a flow chart, in which falling through is an edge like any other."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, assert_never

from treegen import ir
from treegen.ir.notation import expression_text, options_text, part_text, statement_text
from treegen.views.pictures.text import visible

Kind: TypeAlias = Literal["start", "if", "match", "fork", "tree", "call", "result", "keep", "end", "jump"]
Mix: TypeAlias = Counter[int]  # rows, by the position of their recorded label

# The part of an edge that is taken when no branch is entered, or when a call or `keep` falls through.
ONWARD = -1


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """A `tree` is followed by its body. A `call` stands for a shared tree, which is drawn on its own.

    A `fork` is a `choose`, a `best`, a `pick` or a `sequence`.
    """

    kind: Kind
    text: str
    statement: ir.Statement | None = None
    branch: int = 0  # an `if` has a node for each condition
    edges: list[Edge] = field(default_factory=list)
    target: Node | None = None  # where a jump or a call leads
    mark: str = ""  # the letter that jumps know this node by
    mix: Mix = field(default_factory=Counter)


@dataclass(eq=False, repr=False, slots=True)
class Edge:
    text: str
    part: int
    to: Node
    mix: Mix = field(default_factory=Counter)


def flow_chart(brain: ir.Brain) -> tuple[list[Node], list[Node]]:
    """The nodes that start a drawing, with `decide` first, and each statement's node, earliest first."""
    return _Chart(brain).build()


class _Chart:
    def __init__(self, brain: ir.Brain) -> None:
        self.brain = brain
        self.uses = Counter(call.tree for calls in brain.calls.values() for call in calls)
        self.entries = {
            tree.name: Node("start", visible(f"tree {tree.name}" if tree.name else brain.name))
            for tree in brain.trees
        }
        self.after_call: dict[str, Node] = {}
        self.made: list[Node] = []

    def build(self) -> tuple[list[Node], list[Node]]:
        # Callers come first, so that a tree knows what follows its one call without any recursion over calls.
        for tree in reversed(self.brain.callees_first):
            after = self.after_call.get(tree.name) or Node("end", "falls through")
            self.entries[tree.name].edges.append(Edge("", 0, self._block(tree.body, after)))
        shared = [node for name, node in self.entries.items() if name and name not in self.after_call]
        return [self.entries[ir.DECIDE], *shared], self.made[::-1]

    def _block(self, block: ir.Block, after: Node) -> Node:
        for statement in reversed(block):
            after = self._statement(statement, after)
            self.made.append(after)
        return after

    def _statement(self, statement: ir.Statement, after: Node) -> Node:
        match statement:
            case ir.If():
                return self._if(statement, after)
            case ir.Match():
                return self._match(statement, after)
            case ir.Choose() | ir.Best():
                is_sure = any(option.is_sure for option in statement.options)
                return self._fork(statement, self._options(statement), "" if is_sure else "none", after)
            case ir.Pick():
                return self._fork(statement, ["found"], "none", after)
            case ir.Sequence():
                steps = [
                    f"{n + 1}. {part_text(statement, n, self.brain)}" for n in range(len(statement.steps))
                ]
                return self._fork(statement, steps, "ended", after)
            case ir.Call():
                return self._call(statement, after)
            case ir.Pass():
                return after
            case ir.Keep():
                edges = [Edge("nothing to keep", ONWARD, after)]
                return Node("keep", statement_text(statement, self.brain), statement, edges=edges)
            case ir.Return() | ir.Act():
                return Node("result", self._result(statement), statement)
            case _:
                assert_never(statement)

    def _result(self, rule: ir.Act | ir.Return) -> str:
        if not rule.then and isinstance(rule, ir.Return):
            return self._text(rule.value)
        if not rule.then and isinstance(rule, ir.Act) and not rule.arguments:
            return visible(rule.action)
        return statement_text(rule, self.brain)

    def _if(self, statement: ir.If, after: Node) -> Node:
        otherwise = after
        for position, branch in reversed(list(enumerate(statement.branches))):
            body = self._block(branch.body, after)
            if isinstance(branch.body[0], ir.Keep) and _needs_a_last_decision(branch.condition):
                body.edges.clear()
            if branch.condition is None:
                otherwise = body
            else:
                edges = [Edge("yes", position, body), Edge("no", ONWARD, otherwise)]
                otherwise = Node("if", self._text(branch.condition), statement, position, edges)
        return otherwise

    def _match(self, statement: ir.Match, after: Node) -> Node:
        node = Node("match", self._text(statement.subject), statement)
        for position, arm in enumerate(statement.arms):
            values = (
                visible(each.value) if isinstance(each.value, str) else options_text([each])
                for each in arm.values
            )
            node.edges.append(Edge(", ".join(values) or "else", position, self._block(arm.body, after)))
        if statement.arms[-1].values and not statement.exhaustive:
            node.edges.append(Edge("else", ONWARD, after))
        return node

    def _options(self, statement: ir.Choose | ir.Best) -> list[str]:
        options = statement.options
        weights = [
            self.brain.number_of(each.weight) for each in options if isinstance(each.weight, ir.Literal)
        ]
        if isinstance(statement, ir.Choose) and all(option.is_sure for option in options):
            total = sum(weights)
            return [f"{100 * weight / total:.3g}%" for weight in weights]
        return [part_text(statement, position, self.brain) for position in range(len(options))]

    def _fork(self, statement: ir.Compound, cases: list[str], otherwise: str, after: Node) -> Node:
        edges = [
            Edge(case, position, self._block(part.body, after))
            for position, (case, part) in enumerate(zip(cases, ir.parts(statement), strict=True))
        ]
        edges += [Edge(otherwise, ONWARD, after)] if otherwise else []
        return Node("fork", statement_text(statement, self.brain), statement, edges=edges)

    def _call(self, call: ir.Call, after: Node) -> Node:
        name = self.entries[call.tree].text
        if self.uses[call.tree] == 1:
            self.after_call[call.tree] = after
            self.entries[call.tree] = Node("tree", name, call)
            return self.entries[call.tree]
        edges = [] if call.tree in self.brain.total_trees else [Edge("falls through", ONWARD, after)]
        return Node("call", name, call, edges=edges, target=self.entries[call.tree])

    def _text(self, expr: ir.Expr) -> str:
        return visible(expr.name) if isinstance(expr, ir.Ref) else expression_text(expr, self.brain)


def _needs_a_last_decision(condition: ir.Expr | None) -> bool:
    """Under such a condition `keep` cannot fall through, so the picture spares the reader that edge."""
    match condition:
        case ir.Compare("==", ir.Current()) | ir.In(ir.Current()) | ir.Not(ir.IsUnknown(ir.Current())):
            return True
        case ir.Logic("and", operands):
            return any(map(_needs_a_last_decision, operands))
    return False
