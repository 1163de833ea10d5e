"""Plays the generated Python of examples/games, beside plain versions written from what each game does."""

import math
from pathlib import Path

from treegen.batch import load_python
from treegen.project.loading import load_ir
from treegen.reference import Memory

GAMES = Path(__file__).parents[2] / "examples" / "games"


def built(name):
    return load_python(load_ir(GAMES / f"{name}.tgen"))[0]


def shared_dice(seed):
    """A function that gives the numbers in [0, 1) that an NPC with this seed draws."""
    return Memory(seed).draw


def is_likely(count, trials, chance):
    """Whether a count is within four standard deviations of what a chance would give."""
    return abs(count - trials * chance) <= 4 * math.sqrt(trials * chance * (1 - chance))
