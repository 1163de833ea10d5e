"""The last steps, which leave a tree in the form in which it is written."""

from dataclasses import replace

import numpy as np

from treegen.arrays import Array
from treegen.ir.numbers import to_float32
from treegen.learn.trees.growth import complete_switch
from treegen.learn.trees.questions import All, Among, Cut, Features, Switch, Term, Unknown, YesOrNo, divide
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tree import TreeNode

_MOST_MEMBERS = 32


def refitted(splitter: Splitter, root: TreeNode, rows: Array) -> TreeNode:
    """The same questions with fresh figures, less those that send every row one way."""
    top, _ = splitter.scorer.measure(rows)
    pending = [(top, root, rows)]
    while pending:
        new, old, rows = pending.pop()
        if old.question is None:
            continue
        parts = divide(old.question, splitter.bins.features, rows)
        if all(map(len, parts)):
            new.question = old.question
            new.children = tuple(splitter.scorer.measure(part)[0] for part in parts)
            pending += zip(new.children, old.children, parts, strict=True)
        else:
            pending.append((new, old.children[not len(parts[0])], rows))
    return top


def prefer_flags(root: TreeNode, features: Features, rows: Array) -> None:
    """Asks a bool, such as `hurt`, or a category in place of a later number that always agrees."""
    cut = [node.question.term.feature for node in root.walk() if isinstance(node.question, Cut)]
    flags: list[YesOrNo] = []
    for at, column in enumerate(features[: max(cut, default=0)]):
        flags += [Cut(Term(at), ">", 0)] if column.kind == "bool" else []
        flags += [Among(Term(at), (member,)) for member in range(min(len(column.categories), _MOST_MEMBERS))]
    some = rows[:: len(rows) // 64 + 1]
    twins: dict[bytes, list[YesOrNo]] = {}
    for flag in flags:
        for each in (flag, flag.opposite()):
            twins.setdefault(each.holds(features, some).tobytes(), []).append(each)
    for node in root.walk() if flags else ():
        if isinstance(old := node.question, Cut):
            for new in twins.get(old.holds(features, some).tobytes(), ()):
                is_earlier = new.term.feature < old.term.feature
                if is_earlier and (new.holds(features, rows) == old.holds(features, rows)).all():
                    node.question = new
                    break


def merge_alike(root: TreeNode) -> None:
    """Makes a leaf of each subtree whose leaves all predict the same."""
    for node in reversed(list(root.walk())):
        results = {(child.value, child.formulas) for child in node.children}
        if len(results) == 1 and not any(child.children for child in node.children):
            node.value, node.formulas = results.pop()
            node.make_leaf()


def arrange(root: TreeNode, features: Features, rows: Array, has_unknowns: bool) -> None:
    """Puts the smaller branch first, and settles where values go that no training row had at a node.

    An unknown number goes to the larger branch, and an unknown bool with false. An absent category goes with
    the unknowns, or else to the branch with more categories.
    """
    for node in root.walk():
        node.value = to_float32(node.value)
        if isinstance(node.question, Switch):
            complete_switch(node)
    sizes = root.sizes()
    needs_rows = has_unknowns or any(isinstance(node.question, Among) for node in sizes)
    reached = dict(root.route(features, rows)) if needs_rows else {}
    for node in sizes:
        question = node.question
        if question is None or isinstance(question, Switch | All):
            continue
        first, second = node.children
        if (sizes[first], first.count) > (sizes[second], second.count):
            question, node.children = question.opposite(), (second, first)
        question = settled(question, features, reached.get(node, rows[:0]))
        if sizes[first] == sizes[second] and _is_negative(question):
            question, node.children = question.opposite(), node.children[::-1]
        node.question = question


def _is_negative(question: YesOrNo) -> bool:
    return question.or_unknown if isinstance(question, Cut) else question.negated


def settled(question: YesOrNo, features: Features, rows: Array) -> YesOrNo:
    """The plainest question that divides these rows alike."""
    if isinstance(question, Among):
        return _shortest_set(question, features, rows)
    return _plain_cut(question, features, rows) if isinstance(question, Cut) else question


def _plain_cut(cut: Cut, features: Features, rows: Array) -> Cut:
    """Unknowns that nothing was learned about fail the comparison, and count as false for a bool."""
    if cut.op in ("==", "!=") or (len(rows) and np.isnan(cut.term.values(features, rows)).any()):
        return cut
    return Cut(
        cut.term, cut.op, cut.value, features[cut.term.feature].kind == "bool" and cut.op in ("<", "<=")
    )


def _shortest_set(question: Among, features: Features, rows: Array) -> Among | Unknown:
    """Lists the side without unknowns, or else that with fewer categories. What is new joins the other."""
    column = features[question.term.feature]
    counts = np.bincount(column.values[rows].astype(np.intp) + 1, minlength=1)
    present = set(np.flatnonzero(counts[1:]).tolist())
    listed, rest = present.intersection(question.members), present.difference(question.members)
    if counts[0] and not rest:
        return Unknown(question.term, not question.negated)
    if not counts[0] and (len(rest), not question.negated) < (len(listed), question.negated):
        return Among(question.term, tuple(sorted(rest)), not question.negated)
    return replace(question, members=tuple(sorted(listed)))
