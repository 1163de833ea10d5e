"""`treegen.from_sklearn`."""

from collections.abc import Iterable
from typing import Any

from treegen.api.brain import Brain
from treegen.learn.from_sklearn import converted


def from_sklearn(model: Any, feature_names: Iterable[str] | None = None, *, name: str = "Model") -> Brain:
    """A brain that predicts what a fitted single-output decision tree does, with numbers rounded to 32 bits.

    Every feature becomes a `float?` input, in the model's order. The names default to those that the model
    was fitted with, or to x0, x1 and so on.
    """
    return Brain(converted(model, feature_names, name), labels=getattr(model, "classes_", None))
