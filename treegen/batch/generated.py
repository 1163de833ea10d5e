"""Loads a brain's generated Python, and turns columns into the values that it takes."""

import sys
from itertools import count
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from treegen import ir, targets
from treegen.arrays import Array
from treegen.batch.values import Columns
from treegen.core.caching import once_for_each_brain

if TYPE_CHECKING:
    from treegen.targets.python.names import PythonNames

_loads = count()


@once_for_each_brain
def load_python(brain: ir.Brain) -> tuple[Any, "PythonNames"]:
    """The module that `build --to python` would write, and the names in it."""
    from treegen.targets.python.names import PythonNames  # it loads Jinja, which few tables need

    names = PythonNames(brain)
    source = targets.own_files("python", brain, targets.Options())[f"{names.module}.py"]
    module = ModuleType(f"treegen_generated_{next(_loads)}")
    sys.modules[module.__name__] = module  # dataclasses look their module up while they are made
    try:
        exec(compile(source, f"<{names.module}.py>", "exec", dont_inherit=True), vars(module))
    finally:
        del sys.modules[module.__name__]
    return module, names


def python_inputs(brain: ir.Brain, columns: Columns, size: int) -> list[list[Any]]:
    """For each of `Brain.all_inputs`, its value in each row."""
    module, names = load_python(brain)
    found = []
    for each in brain.all_inputs:
        if isinstance(each, ir.Input):
            found.append(python_values(each, columns.get(each.name), size))
            continue
        record = brain.record_of[each.name]
        counts = columns.get(each.name, np.zeros(size)).astype(np.intp)
        present = np.nonzero(np.arange(counts.max(initial=0)) < counts[:, None])
        fields = []
        for field in record.fields:
            column = columns.get(f"{each.name}.{field.name}")
            fields.append(python_values(field, None if column is None else column[present], len(present[0])))
        items = list(map(getattr(module, names.records[record.name]), *fields))
        ends = np.cumsum(counts)
        found.append(list(map(items.__getitem__, map(slice, (ends - counts).tolist(), ends.tolist()))))
    return found


def python_values(declared: ir.Input | ir.Param, column: Array | None, size: int) -> list[Any]:
    """With no column, the rules do not read it, so any value will do."""
    if column is None:
        return [0] * size
    if declared.type is ir.FLOAT:
        return list(column.astype(np.float64).tolist())
    unknown = np.isnan(column)
    values = np.where(unknown, 0, column).astype(np.bool_ if declared.type is ir.BOOL else np.int64)
    if unknown.any():
        values = np.where(unknown, np.array(None), values)
    return list(values.tolist())
