import math
from collections import Counter
from random import Random

import pytest

from tests.games.playing import built, shared_dice

STEPS = {"up": (0, -1), "left": (-1, 0), "down": (0, 1), "right": (1, 0)}
BACK = {"up": "down", "left": "right", "down": "up", "right": "left"}
FACINGS = {"up": "north", "left": "west", "down": "south", "right": "east"}
CORNERS = {"blinky": (27, 0), "pinky": (0, 0), "clyde": (0, 30)}


def moved(tile, way, tiles=1):
    return tile[0] + STEPS[way][0] * tiles, tile[1] + STEPS[way][1] * tiles


class PlainGhost:
    def __init__(self, name, roll):
        self.name, self.roll = name, roll
        self.phases = [7, 20, 7, 20, 5, 20, 5, math.inf]  # what is left of each; the first is a scatter
        self.fright, self.heading, self.mode = 0, None, None

    def pass_time(self, dt, pill_eaten):
        self.fright = 6 if pill_eaten else self.fright - dt
        if self.fright > 0:
            self.mode = "fright"
            return
        self.phases[0] -= dt
        while self.phases[0] <= 0:
            overrun = self.phases.pop(0)
            self.phases[0] += overrun
        self.mode = "chase" if len(self.phases) % 2 else "scatter"

    def target(self, tile, player, facing):
        if self.mode == "scatter" or (self.name == "clyde" and math.dist(tile, player) < 8):
            return CORNERS[self.name]
        return moved(player, facing, 4) if self.name == "pinky" else player

    def turn(self, tile, open_ways, player, facing):
        ways = [way for way in open_ways if BACK[way] != self.heading]
        if not ways:
            self.heading = open_ways[0]
        elif self.mode == "fright":
            self.heading = ways[int(self.roll() * len(ways))]
        else:
            target = self.target(tile, player, facing)
            self.heading = min(ways, key=lambda way: math.dist(moved(tile, way), target))
        return self.heading


@pytest.mark.parametrize("name", CORNERS)
def test_with_the_same_dice_it_walks_random_mazes_as_the_plain_version_does(name):
    ghost, modes, last_phases = built("ghost"), Counter(), set()
    for seed in range(10):
        random, memory, plain = Random(seed), ghost.Memory(seed), PlainGhost(name, shared_dice(seed))
        tile, player, facing = (13, 11), (13, 23), "left"
        floor = {(x, y) for x in range(28) for y in range(31) if random.random() < 0.8}
        floor |= {tile, moved(tile, "up"), player, moved(player, "up")}
        for _ in range(1000):
            facing = random.choice([way for way in STEPS if moved(player, way) in floor])
            player = moved(player, facing)
            is_open = [moved(tile, way) in floor for way in STEPS]
            # Sixteenths add up exactly, so both clocks meet the end of a phase in the same decision.
            dt, pill_eaten = random.randint(1, 4) / 16, random.random() < 0.004
            plain.pass_time(dt, pill_eaten)
            way = plain.turn(tile, [way for way in STEPS if moved(tile, way) in floor], player, facing)
            inputs = name, *tile, *is_open, *player, FACINGS[facing], pill_eaten
            assert ghost.decide(*inputs, memory=memory, dt=dt).action.label == way
            tile = moved(tile, way)
            modes[plain.mode] += 1
        last_phases.add(plain.phases[0])
    assert min(modes[mode] for mode in ("scatter", "chase", "fright")) > 500
    assert math.inf in last_phases
