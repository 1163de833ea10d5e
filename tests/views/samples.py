"""Brains and rows that the tests of pictures and explanations share."""

import numpy as np

from treegen import ir
from treegen.batch import replay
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


def random_columns(brain, size, random):
    def column(input):
        if input.type in ir.NUMERIC:
            values = random.integers(-4, 7, size) / (2 if input.type is ir.FLOAT else 1)
        else:
            values = random.choice(
                list(brain.numbers.get(input.type, {"false": 0, "true": 1}).values()), size
            )
        return np.where(input.optional & (random.random(size) < 0.2), np.nan, values)

    return {input.name: column(input) for input in brain.inputs}


def random_evidence(brain, seed, size=60):
    """Evidence from random timelines with random labels, with the decisions and the labels."""
    random = np.random.default_rng(seed)
    columns, labels = random_columns(brain, size, random), list(brain.action_named)
    recorded = random.integers(len(labels) or 3, size=size)

    def run(visit=None):
        return replay(brain, columns, size, np.arange(size) % 15, np.ones(size), visit=visit)

    return *gather(brain, Rows(columns, "did", labels, recorded, np.ones(size, bool)), run), recorded
