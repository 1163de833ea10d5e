"""Problems to learn from, and the brains that their trees are written as."""

import csv
from dataclasses import replace

import numpy as np

from treegen import ir
from treegen.batch import decide
from treegen.language import print_brain
from treegen.learn.trees import Problem, to_block
from treegen.tables.table import Column

KINDS = ("a", "b", "c", "d", "e")


def columns(**values):
    kinds = {"f": "float", "i": "int", "b": "bool"}
    made = []
    for name, cells in values.items():
        cells = np.asarray(cells)
        if cells.dtype.kind == "U":
            names, codes = np.unique(cells, return_inverse=True)
            made.append(Column(name, "category", codes, tuple(names.tolist())))
        else:
            made.append(Column(name, kinds[cells.dtype.kind], cells))
    return tuple(made)


def labelled(labels, weights=None, **values):
    classes, target = np.unique(np.asarray(labels).astype(str), return_inverse=True)
    return Problem(columns(**values), target, tuple(classes.tolist()), weights)


def from_file(path, numeric=False):
    header, *rows = csv.reader(path.read_text("utf-8").splitlines())
    *features, (_, labels) = zip(header, zip(*rows, strict=True), strict=True)
    if numeric:
        return Problem(columns(**dict(features)), np.array(labels, float))
    return labelled(labels, **dict(features))


def random_features(random, size, gaps):
    def gappy(values, unknown=np.nan):
        return np.where(random.random(size) < gaps, unknown, values)

    return (
        Column("x", "float", gappy(random.normal(size=size))),
        Column("y", "float", gappy(random.normal(size=size).round(1))),
        Column("n", "int", gappy(random.integers(-2, 5, size))),
        Column("wide", "int", gappy(random.integers(-(10**9), 10**9, size))),
        Column("m", "int", gappy(random.integers(-2, 5, size))),
        Column("flag", "bool", gappy(random.integers(0, 2, size))),
        Column("kind", "category", gappy(random.integers(0, 5, size), -1), KINDS),
        Column("other", "category", gappy(random.integers(0, 5, size), -1), KINDS),
    )


def random_problem(seed, size, classes):
    """Every kind of column and of pair bears on the target. Some seeds give gaps or weights."""
    random = np.random.default_rng(seed)
    features = random_features(random, size, 0.15 * (seed % 2))
    x, y, n, _, m, flag, kind, other = (column.values for column in features)
    signs = [
        x > y,
        x + y > 0.5,
        n == m,
        n == 2,
        np.isnan(x),
        flag == 1,
        kind == other,
        kind % 2 == 0,
        kind < 0,
    ]
    signal = sum(sign * random.normal() ** 3 for sign in signs) + random.normal(size=size) / 4
    weights = random.integers(0, 4, size) if seed % 3 == 2 else None
    if not classes:
        return Problem(features, signal, weights=weights)
    target = signal.argsort().argsort() * classes // size
    return Problem(features, target, tuple(f"do{at}" for at in range(classes)), weights)


def as_brain(tree, optional=True, shared_enums=True):
    enums, inputs = {}, []
    for column in tree.features:
        if column.kind == "category":
            members = tuple(ir.Member(name, at) for at, name in enumerate(column.categories))
            enum = enums.setdefault(
                members if shared_enums else column.name, ir.Enum(f"E{len(enums)}", members)
            )
        kind = ir.EnumType(enum.name) if column.kind == "category" else ir.Primitive(column.kind)
        inputs.append(ir.Input(column.name, kind, optional))
    actions = tuple(ir.Action(name, at) for at, name in enumerate(tree.classes))
    brain = ir.Brain("Learned", (), tuple(enums.values()), tuple(inputs), actions=actions)
    body = to_block(tree, brain, [ir.Ref(each.name, each.type) for each in inputs])
    return ir.numbered(replace(brain, trees=(ir.Tree(ir.DECIDE, body),)))


def rules_of(tree):
    """The lines below `decide:`, without comments."""
    text = print_brain(as_brain(tree, optional=False)).split("decide:\n")[1]
    return [line.split("  #")[0].rstrip()[4:] for line in text.splitlines()]


def decided(brain, features):
    decisions = decide(brain, {column.name: column.values for column in features}, len(features[0].values))
    return decisions.value if brain.returns_float else decisions.action


def fits_exactly(tree, problem):
    predicted = tree.predict(problem.features, problem.size)
    return np.array_equal(predicted, problem.target.astype(predicted.dtype))
