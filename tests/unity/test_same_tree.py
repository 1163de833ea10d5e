"""The generated learner grows the Python trainer's tree, and prints rules that decide as it does."""

import csv
import itertools
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import treegen
from tests.unity.kits import program
from treegen import ir
from treegen.language import parse
from treegen.project.loading import load_ir
from treegen.targets.csharp.names import CSharpNames

CASES = 80
CRITERIA = [None, "gini", "entropy", "gain-ratio", "mse"]
DECLARATIONS = """\
brain Pet
enum Tribe: norse = 7, `=greek` = -2, 阿兹特克 = 3, `else` = 4, celt = 0, hunger = 9
enum Size: small, large
input hunger: float?
input `2nd, hp`: int?
input tribe: Tribe?
input angry: bool?
input size: Size
input twin: float
input age: int
"""
ACTIONS = "action run = 5\naction `10` = 1\naction `9` = -4\naction eat(speed: float) = 0\naction 逃跑 = 8\n"
EDGE_FLOATS = [-np.inf, -3e38, -1e-45, -0.0, 0.0, 0.3, np.nextafter(np.float32(0.3), 1), 3e38, np.inf]
EDGE_INTS = [-(2**31), -(2**31) + 1, -3, 0, 16777216, 16777217, 2**31 - 1]


class Case(NamedTuple):
    options: dict  # as `treegen.train` takes them
    lessons: np.ndarray  # numbers as the game passes them, with the result last
    probes: np.ndarray
    capacity: int = 0  # 0 leaves the learner all its default settings


def learned(toolchain, folder, brain, cases):
    """For each case, the learner's answers and its rules, which every runtime must give alike."""
    names = CSharpNames(brain)
    fields = []
    for at, each in enumerate(brain.inputs):
        type = names.type(each.type, each.optional, qualified=True).replace(names.class_name, "Brain")
        value = f"({type})(row[{at}] != 0)" if each.type is ir.BOOL else f"({type})row[{at}]"
        unknown = f"double.IsNaN(row[{at}]) ? null : " * type.endswith("?")
        fields.append(f"{names.inputs[each.name]} = {unknown}{value}")
    main = Path(__file__).with_name("Teach.cs").read_text().replace("BRAIN", names.stem)
    main = main.replace("RESULT", "float" if brain.returns_float else "Brain.Action")
    game = program(toolchain, folder, [brain], main.replace("{ FIELDS }", "{" + ", ".join(fields) + "}"))
    (folder / "cases").write_text("\n".join(map(_line, cases)))
    (output,) = {toolchain.run(game, runtime, [folder / "cases"]) for runtime in toolchain.runtimes}
    parts = [part.split("\n", 1) for part in output.split("\f")[:-1]]
    return [(np.array(bits.split(), np.int64).view(float), rules) for bits, rules in parts]


def _line(case):
    get = case.options.get
    settings = [get("algorithm") == "cart", CRITERIA.index(get("criterion")), get("max_depth", 6)]
    settings += [get("min_samples_split", 2), get("min_samples_leaf", 1), case.capacity]
    tables = [[*settings, *get("label_bins", ())]], case.lessons, case.probes
    bits = (np.array(table, float).view(np.int64).tolist() for table in tables)
    return ";".join(",".join(" ".join(map(str, row)) for row in table) for table in bits)


def table_of(brain, rows):
    result = ir.Input("result", ir.FLOAT if brain.returns_float else ir.ACTION)
    table = {}
    for each, values in zip([*brain.inputs, result], rows.T, strict=False):
        names = {number: name for name, number in brain.numbers.get(each.type, {}).items()}
        table[each.name] = [names.get(value) for value in values] if names else values
    return table


def answers_of(predictor, brain, probes):
    answers = predictor.predict(table_of(brain, probes))
    return answers if brain.returns_float else [brain.numbers[ir.ACTION][str(each)] for each in answers]


def assert_same_trees(toolchain, folder, schema, cases):
    brain = load_ir(schema)
    results = learned(toolchain, folder, brain, cases)
    for case, (answers, rules) in zip(cases, results, strict=True):
        with warnings.catch_warnings(action="ignore"):
            table = table_of(brain, case.lessons[-case.capacity :])
            trained = treegen.train(table, "result", schema=schema, **case.options)
            said = f"{case.options}\n{rules}\n{trained.to_source()}"
            for predictor in (trained, treegen.Brain(parse(rules))):
                np.testing.assert_array_equal(answers, answers_of(predictor, brain, case.probes), said)
    return results


def random_inputs(random, rows, gaps):
    def some(values):
        return random.choice(random.choice(values, random.integers(1, 2 * len(values))), rows)

    floats = some([EDGE_FLOATS, random.normal(size=40), [0.1, 0.2, 0.3]][random.integers(3)])
    ints = some([EDGE_INTS, range(5), range(-200, 200)][random.integers(3)])
    twin = floats if random.random() < 0.3 else some(np.arange(8) / 4)
    columns = [floats, ints, some([7, -2, 3, 4, 0, 9]), some([0, 1]), some([0, 1]), twin, some(range(4))]
    table = np.column_stack(columns).astype(float)
    table[:, [0, 5]] = table[:, [0, 5]].astype(np.float32)
    table[:, :4][random.random((rows, 4)) < gaps * random.integers(2, size=4)] = np.nan
    return table


def random_case(seed, rewards):
    random = np.random.default_rng(seed)
    rows = int(random.choice([1, 3, 8, 14, 25, 60, 200]))
    inputs = random_inputs(random, rows, random.choice([0, 0.2, 0.5]))
    options = {
        "algorithm": ["id3", "cart"][seed % 2],
        "max_depth": int(random.choice([0, 1, 2, 3, 4, 6, 32])),
    }
    if random.random() < 0.3:
        options |= {
            "min_samples_leaf": int(random.integers(1, 5)),
            "min_samples_split": int(random.integers(2, 9)),
        }
    if not rewards or random.random() < 0.4:
        options["criterion"] = CRITERIA[random.integers(4)]
        options |= {"label_bins": (-1, -0.5, 0, 0.3, 1)} if rewards else {}
    if rewards:
        kinds = [
            [-1, 0, 1],
            [-0.3, 0.1, 0.2, 0.3],
            random.normal(size=50),
            [1e6, 1e6 + 0.5, 1e6 + 1],
            [-3e37, 1e37],
        ]
        results = np.float32(kinds[random.integers(len(kinds))])
    else:
        results = random.permutation([5, 1, -4, 0, 8])[: random.integers(2, 6)]
    lessons = np.column_stack([inputs, random.choice(results, rows)])
    # Each cut is probed on it and beside it, in rows that mix the lessons' values with new ones.
    mixed = np.column_stack([random.choice(column, 150) for column in inputs.T])
    others = np.column_stack([random.choice(column, 150) for column in inputs.T])
    with np.errstate(invalid="ignore"):
        middles = (mixed + others) / 2
    mixed[:, [0, 5]] = middles[:, [0, 5]].astype(np.float32)
    mixed[::2, 0] = np.nextafter(mixed[::2, 0].astype(np.float32), np.float32(np.inf))
    mixed[:, [1, 6]] = np.ceil(middles[:, [1, 6]] - random.integers(2, size=(150, 2)) / 2)
    probes = np.vstack([inputs, mixed, *(random_inputs(random, 25, 0.3) for _ in range(6))])
    return Case(options, lessons, probes, capacity=int(random.choice([rows, 4096, rows // 3 + 1])))


@pytest.mark.parametrize("rewards", [True, False], ids=["rewards", "actions"])
def test_random_tables_with_unknowns_and_ties(toolchain, tmp_path, rewards):
    rest = "returns float\ndecide: return 0\n" if rewards else f"{ACTIONS}decide: run\n"
    (tmp_path / "pet.tgen").write_text(DECLARATIONS + rest, "utf-8")
    cases = [random_case(seed, rewards) for seed in range(CASES)]
    results = assert_same_trees(toolchain, tmp_path, tmp_path / "pet.tgen", cases)
    assert sum(rules.count("lesson") > 10 for _, rules in results) > CASES // 8


def textbook(brain, path):
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1:]
    numbers = [*(brain.numbers[each.type] for each in brain.inputs), brain.numbers[ir.ACTION]]
    lessons = [
        [of[cell] if of else np.float32(cell) for of, cell in zip(numbers, row, strict=True)] for row in rows
    ]
    return np.array(lessons, float), np.array(
        list(itertools.product(*(of.values() for of in numbers[:-1]))), float
    )


def test_the_restaurant(toolchain, tmp_path, examples):
    tables = textbook(load_ir(examples / "restaurant.tgen"), examples / "restaurant.csv")
    cases = [Case({"algorithm": "id3", "max_depth": 6}, *tables)]
    cases += [
        Case({"algorithm": algorithm, "criterion": criterion, "max_depth": 8}, *tables, 12)
        for algorithm, criterion in itertools.product(["id3", "cart"], CRITERIA[1:4])
    ]
    (_, rules), *_ = assert_same_trees(toolchain, tmp_path, examples / "restaurant.tgen", cases)
    asked = [line.split()[1] for line in rules.splitlines() if "match" in line]
    assert asked == ["Patrons:", "Hungry:", "Type:", "Friday:"]


@pytest.mark.parametrize("declared", [", BB", ""], ids=["a new member", "outside the enum"])
def test_the_creature_judges_a_tribe_that_it_never_saw(toolchain, tmp_path, examples, declared):
    schema = tmp_path / "creature.tgen"
    schema.write_text((examples / "creature.tgen").read_text().replace("NN, XX", "NN, XX" + declared))
    lessons, everything = textbook(load_ir(schema), examples / "creature.csv")
    friendly, hostile, medium, strong, weak, stranger = 0, 1, 0, 1, 2, 4
    asked = [[friendly, medium], [hostile, weak], [hostile, medium], [hostile, strong]]
    probes = np.vstack([[[*each, stranger] for each in asked], everything])
    plain = {"algorithm": "id3", "max_depth": 6}
    buckets = plain | {"criterion": "gini", "label_bins": (-1, -0.5, 0, 0.5, 1)}
    cases = [Case(plain, lessons * [1, 1, 1, scale], probes) for scale in (1, 1024, 2**-20)]
    results = assert_same_trees(toolchain, tmp_path, schema, [Case(buckets, lessons, probes, 9), *cases])
    for (answers, _), scale in zip(results, (1, 1, 1024, 2**-20), strict=True):
        assert answers[:4] / scale == pytest.approx([-1, 0.4, 0.1, -0.3])


def test_a_full_store_with_many_members_and_actions(toolchain, tmp_path):
    members = ", ".join(f"m{number}" for number in range(300))
    actions = "".join(f"action a{number}\n" for number in range(300))
    schema = tmp_path / "wide.tgen"
    schema.write_text(
        f"brain Wide\nenum Many: {members}\ninput x: float\ninput m: Many\n{actions}decide: a0\n"
    )
    random = np.random.default_rng(1)
    lessons = np.column_stack([np.float32(random.normal(size=5000)), random.integers(300, size=(5000, 2))])
    cases = [
        Case({"algorithm": name, "max_depth": 2}, lessons, lessons[:, :2], 4096) for name in ("id3", "cart")
    ]
    assert_same_trees(toolchain, tmp_path, schema, cases)
