"""Brains and rows that the tests of pictures and explanations share."""

import math
from pathlib import Path

import numpy as np

from treegen import ir
from treegen.batch import load_python, replay
from treegen.ir.notation import name_text
from treegen.views.pictures.tally import Rows, gather

GUARD = """\
brain Guard
enum Noise: quiet, footsteps, gunshot
input health: float in 0..100
input ammo: int
input sees_player: bool
input distance: float?
input noise: Noise
param flee_below: float = 25
action patrol
action smoke
action investigate(speed: float)
action attack
action raise_alarm
action flee
let hurt = health < flee_below or (current == flee and health < 45)
decide:
    if hurt: flee
    if sees_player: combat
    if current == investigate and elapsed < 3: keep
    match noise:
        gunshot: investigate(speed: 5)
        footsteps: investigate(speed: 1.5)
    choose every 4:
        9: patrol
        1: smoke
tree combat:
    if since(raise_alarm) > 30:
        raise_alarm
    elif ammo > 0 and distance <= 12:
        attack
"""

HEALER = (Path(__file__).parents[2] / "examples/healer.tgen").read_text(encoding="utf-8")

RANGER = """\
brain Ranger
input gap: float
input armed: bool
action wait
action shoot
action run
decide:
    if gap < 5:
        if armed: shoot
        else: run
    if gap > 1000: run
    wait
"""
RANGER_ROWS = """\
gap,armed,did
1,true,shoot
2,true,shoot
3,true,run
4,false,run
7,true,wait
9,false,shoot
8,true,
"""

HOSTILE = [
    "</script><script>window.ran=1</script>",
    "<!--<script>",
    '<img src=x onerror="window.ran=1">',
    'hit & "run" <now>\\',
    "&lt; #35; \\N",
    "`a` **b** _c_ ```",
    "]) --> x[{{ 1 }}] %% |",
    "$$x$$ fa:fa-car",
    "__proto__",
    "向最近的掩体撤退并呼叫支援",
]


def named_with(names):
    """Rules that use each name for an action and a member, and the first for all else that has a name."""
    first, *_ = spelled = [name_text(name) for name in names]
    actions = "".join(f"action {name}\n" for name in spelled)
    arms = "".join(f"        {name}: {name}\n" for name in spelled)
    return (
        f"## {names[0]}\nbrain {first}\nenum Kind: {', '.join(spelled)}\n## {names[0]}\ninput {first}: Kind\n"
        f"{actions}decide:\n    match {first}:\n{arms}"
    )


def balanced(leaves):
    """Rules that give action n % 7 where x is n."""

    def block(low, high, indent):
        if high - low == 1:
            return f"{indent}a{low % 7}\n"
        middle, inner = (low + high) // 2, indent + "    "
        below, above = block(low, middle, inner), block(middle, high, inner)
        return f"{indent}if x < {middle}:\n{below}{indent}else:\n{above}"

    return (
        "brain Big\ninput x: int\n"
        + "".join(f"action a{n}\n" for n in range(7))
        + "decide:\n"
        + block(0, leaves, "    ")
    )


def _random_value(brain, declared, random):
    if declared.optional and random.random() < 0.2:
        return math.nan
    if declared.type in ir.NUMERIC:
        return int(random.integers(-4, 7)) / (2 if declared.type is ir.FLOAT else 1)
    return float(random.choice(list(brain.numbers.get(declared.type, {"false": 0, "true": 1}).values())))


def random_values(brain, random):
    """Inputs as the reference takes them."""

    def drawn(declared):
        return {each.name: _random_value(brain, each, random) for each in declared}

    lists = {
        name: [drawn(record.fields) for _ in range(random.integers(4))]
        for name, record in brain.record_of.items()
    }
    return drawn(brain.inputs) | lists


def random_columns(brain, size, random):
    rows = [random_values(brain, random) for _ in range(size)]
    columns = {each.name: np.array([row[each.name] for row in rows]) for each in brain.inputs}
    for name, record in brain.record_of.items():
        columns[name] = np.array([len(row[name]) for row in rows], np.int32)
        for field in record.fields:
            padded = [
                [item[field.name] for item in row[name]] + [math.nan] * (3 - len(row[name])) for row in rows
            ]
            columns[f"{name}.{field.name}"] = np.array(padded)
    return columns


def record_play(brain, folder, seed, size=60, npcs=3):
    """Plays the generated Python with a recorder, as a game would: it starts in mid-life, and changes params
    and states as it goes. Gives the file, and each row's rule."""
    module, names = load_python(brain)
    random = np.random.default_rng(seed)

    def typed(declared, number):
        if math.isnan(number):
            return None
        return {ir.FLOAT: float, ir.BOOL: bool}.get(declared.type, int)(number)

    def arguments(npc):
        values = random_values(brain, random)
        for name, record in brain.record_of.items():
            make = getattr(module, names.records[record.name])
            values[name] = [make(*[typed(f, item[f.name]) for f in record.fields]) for item in values[name]]
        values |= {each.name: typed(each, values[each.name]) for each in brain.inputs}
        for owner, fields, declared in (
            ("params", names.params, brain.params),
            ("memory", names.states, brain.states),
        ):
            for each in (each for each in declared if random.random() < 0.1):
                value = _random_value(brain, ir.Input(each.name, each.type), random)
                setattr(npc[owner], fields[each.name], typed(each, value))
        time = {"dt": float(random.choice([0, 0.1, 0.7, 2]))} if brain.has_memory else {}
        return [values[each.name] for each in brain.all_inputs], npc | time

    players = [
        ({"memory": module.Memory(seed=12345 + n)} if brain.has_memory else {})
        | ({"params": module.Params()} if brain.params else {})
        for n in range(npcs)
    ]
    rules = []
    with module.Recorder(folder) as recorder:
        for row in range(-10, size):
            number = int(random.integers(npcs))
            inputs, named = arguments(players[number])
            if row < 0:
                module.decide(*inputs, **named)
            else:
                rules.append(recorder.decider(f"npc {number}")(*inputs, **named).rule)
    return recorder.path, rules


def random_evidence(brain, seed, size=60):
    """Evidence from random timelines with random labels, with the decisions and the labels."""
    random = np.random.default_rng(seed)
    columns, labels = random_columns(brain, size, random), list(brain.action_named)
    recorded = random.integers(len(labels) or 3, size=size)

    def run(visit=None):
        return replay(brain, columns, size, np.arange(size) % 15, np.ones(size), visit=visit)

    return *gather(brain, Rows(columns, "did", labels, recorded, np.ones(size, bool)), run), recorded
