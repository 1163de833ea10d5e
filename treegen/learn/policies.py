"""Lets a brain play: a function from an observation to an action, which runs the generated Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import counted, error
from treegen.learn.preparation import Setup
from treegen.tables import Table

if TYPE_CHECKING:
    from treegen.targets.python.names import PythonNames

Generated: TypeAlias = tuple[Any, "PythonNames"]  # what `batch.load_python` gives


class Policy(Protocol):
    def __call__(self, observation: Any, dt: float = 0.0) -> Any: ...


@dataclass(frozen=True)
class ActionForm:
    """How the table or the expert gave an action, so that a policy can give it in the same way."""

    labels: Sequence[Any] | None  # a value for each action, or None where the action is left out
    arguments: tuple[str, ...] = ()  # those that follow it
    like: Array | None = None  # an array whose shape and type the numbers take

    def reader(self, brain: ir.Brain, names: "PythonNames") -> Callable[[Any], Any]:
        """From a generated `Decision` to the action."""
        parts: list[Callable[[Any], Any]] = [attrgetter("value")] if brain.returns_float else []
        if self.labels is not None:
            labels = dict(zip(brain.numbers[ir.ACTION].values(), self.labels, strict=True))
            parts.append(lambda decision: labels[decision.action])
        are_enums = [isinstance(brain.arguments[name], ir.EnumType) for name in self.arguments]
        for name, is_enum in zip(self.arguments, are_enums, strict=True):
            parts.append(attrgetter(names.arguments[name] + ".label" * is_enum))
        if (like := self.like) is not None:
            return lambda made: np.array([part(made) for part in parts], like.dtype).reshape(like.shape)
        if len(parts) == 1:
            return parts[0]
        gather = tuple if self.labels is not None or any(are_enums) else np.array
        return lambda decision: gather([part(decision) for part in parts])


def make_policy(brain: ir.Brain, generated: Generated, form: ActionForm, seed: int) -> Policy:
    module, names = generated
    decide, read = module.decide, form.reader(brain, names)
    inputs = [each.name for each in brain.all_inputs]
    memory = module.Memory(seed) if brain.has_memory else None

    def act(observation: Any, dt: float = 0.0) -> Any:
        values = inputs_in(observation, inputs)
        if len(values) != len(inputs):
            raise error(f"the observation has {len(values)} values for {counted(len(inputs), 'input')}")
        return read(decide(*values) if memory is None else decide(*values, memory=memory, dt=dt))

    return act


def inputs_in(observation: Any, names: Sequence[str]) -> Sequence[Any]:
    """An array, a sequence, a mapping by name or a lone value, as the inputs in order."""
    if isinstance(observation, np.ndarray | np.generic):
        values: list[Any] = observation.ravel().tolist()
        return values
    if isinstance(observation, Mapping):
        return [observation[name] for name in names if name in observation]
    return list(observation) if isinstance(observation, list | tuple) else [observation]


def callers_labels(source: Any, setup: Setup) -> Array | None:
    """Each action's value in a caller's own column. Those of a file are told from their text."""
    classes, table = setup.problem.classes, setup.table
    has_every_action = set(classes) == set(setup.brain.action_named) and not setup.is_arguments_only
    if not has_every_action or type(source).__name__ == "LazyFrame":
        return None
    columns = source if isinstance(source, Mapping) else getattr(source, "columns", ())
    keys = {} if isinstance(source, Table) else {str(key).strip(): key for key in columns}
    key = keys.get(setup.target)
    if not classes or key is None:
        return None
    rows = np.empty(len(classes), np.intp)
    rows[setup.problem.target] = np.arange(table.size) if table.rows is None else table.rows
    cells = getattr(source[key], "iloc", source[key])
    by_class = {name: cells[row] for name, row in zip(classes, rows.tolist(), strict=True)}
    values = [by_class[name] for name in setup.brain.action_named]
    return np.array(values, None if len({type(value) for value in values}) == 1 else object)
