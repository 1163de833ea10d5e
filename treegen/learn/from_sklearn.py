"""Turns a fitted scikit-learn tree into a brain that predicts as it does."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from treegen import ir
from treegen.diagnostics import counted, error, listing
from treegen.ir.numbers import float32_text, next_float32, to_float32
from treegen.ir.validation import problems
from treegen.learn.names import numbers_for, unused_name


def converted(model: Any, feature_names: Iterable[str] | None, name: str) -> ir.Brain:
    if not hasattr(getattr(model, "tree_", None), "missing_go_to_left"):
        raise error(
            f"this {type(model).__name__} is not a fitted scikit-learn decision tree",
            hint="call fit first; of a pipeline, a search or a forest, pass the tree inside it",
        )
    if model.n_outputs_ != 1:
        raise error(f"the model has {model.n_outputs_} outputs, and a brain gives one result")
    names = _input_names(model, feature_names)
    labels = getattr(model, "classes_", None)
    taken: set[str] = set()
    actions = [] if labels is None else [unused_name(str(label) or "empty", taken) for label in labels]
    brain = ir.Brain(
        name,
        trees=(ir.Tree(ir.DECIDE, _Converter(model.tree_, names, actions).block(0)),),
        inputs=tuple(ir.Input(each, ir.FLOAT, optional=True) for each in names),
        actions=tuple(ir.Action(*each) for each in numbers_for(actions).items()),
    )
    brain = ir.numbered(brain)
    if found := problems(brain):
        raise error(found[0].message)
    return brain


def _input_names(model: Any, given: Iterable[str] | None) -> list[str]:
    count = model.n_features_in_
    if given is None:
        given = getattr(model, "feature_names_in_", [f"x{position}" for position in range(count)])
    names = [str(name) for name in given]
    if len(names) != count:
        raise error(f"the model has {counted(count, 'feature')}, but feature_names has {len(names)}")
    if unusable := [repr(name) for name, uses in Counter(names).items() if uses > 1 or not name]:
        raise error(f"feature names must be distinct and not empty: {listing(unusable)}")
    return names


class _Converter:
    def __init__(self, tree: Any, names: list[str], actions: list[str]) -> None:
        self.inputs = [ir.Ref(name, ir.FLOAT) for name in names]
        self.actions = actions
        self.left, self.right = tree.children_left.tolist(), tree.children_right.tolist()
        self.feature, self.threshold = tree.feature, tree.threshold
        self.unknown_goes_left = tree.missing_go_to_left
        self.value, self.rows = tree.value[:, 0], tree.n_node_samples.tolist()
        self.leaves = [1] * tree.node_count
        for node in reversed(range(tree.node_count)):  # children come after their parents
            if self.left[node] >= 0:
                self.leaves[node] = self.leaves[self.left[node]] + self.leaves[self.right[node]]

    def block(self, node: int) -> ir.Block:
        """The larger side goes on as `elif`, so a tree of n leaves nests at most log2(n) deep."""
        branches = []
        while (left := self.left[node]) >= 0:
            right = self.right[node]
            nest_left = self.leaves[left] <= self.leaves[right]
            branches.append(
                ir.Branch(self._condition(node, nest_left), self.block(left if nest_left else right))
            )
            node = right if nest_left else left
        last = (self._leaf(node),)
        return (ir.If((*branches, ir.Branch(None, last))),) if branches else last

    def _condition(self, node: int, for_left: bool) -> ir.Expr:
        value = self.inputs[self.feature[node]]
        unknown = ir.IsUnknown(value)
        if self.threshold[node] == np.inf:  # how scikit-learn splits the known from the unknown
            return ir.Not(unknown) if for_left else unknown
        # The model compares 32-bit inputs with a 64-bit threshold, which lies between these two.
        threshold = float(self.threshold[node])
        below = to_float32(threshold)
        if below > threshold:
            below = next_float32(below, -np.inf)
        above = next_float32(below, np.inf)
        if above < np.inf and len(float32_text(above)) < len(float32_text(below)):
            test = ir.Compare("<" if for_left else ">=", value, ir.Literal(above, ir.FLOAT))
        else:
            test = ir.Compare("<=" if for_left else ">", value, ir.Literal(below, ir.FLOAT))
        return ir.Logic("or", (test, unknown)) if bool(self.unknown_goes_left[node]) == for_left else test

    def _leaf(self, node: int) -> ir.Statement:
        value, note = self.value[node], counted(self.rows[node], "row")
        if self.actions:
            return ir.Act(self.actions[value.argmax()], note=f"{note}, {value.max() / value.sum():.0%}")
        if not np.isfinite(result := to_float32(float(value[0]))):
            raise error(f"the model predicts {value[0]:g}, which does not fit in a 32-bit float")
        return ir.Return(ir.Literal(result, ir.FLOAT), note=note)
