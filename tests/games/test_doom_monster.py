"""The plain monster draws a run's length at its start, and the brain draws at each step whether it ends.

So the plain one is given the lengths that the brain's runs had, and those are tested for being uniform.
"""

from collections import Counter
from random import Random

import pytest

from tests.games.playing import built, is_likely, shared_dice


class PlainMonster:
    def __init__(self, has_melee, eager, run_lengths):
        self.has_melee, self.eager, self.run_lengths = has_melee, eager, iter(run_lengths)
        self.delay, self.run, self.was_hurt, self.has_fired = 8, 0, False, False

    def step(self, distance, in_sight, hurt, byte):
        self.was_hurt |= hurt
        self.delay = max(self.delay - 1, 0)
        if self.has_fired:
            self.has_fired = False
            return self.turn()
        if self.has_melee and in_sight and distance < 64:
            return "strike"
        if in_sight and self.run == 0 and self.fires(distance, byte):
            self.has_fired = True
            return "shoot"
        self.run -= 1
        return self.turn() if self.run < 0 else "walk"

    def fires(self, distance, byte):
        if self.was_hurt:
            self.was_hurt = False
            return True
        if self.delay:
            return False
        distance -= 64
        if not self.has_melee:
            distance -= 128
        if self.eager:
            distance >>= 1
        return byte >= min(distance, 200)

    def turn(self):
        self.run = next(self.run_lengths)
        return "turn"


def lengths_of_runs(actions):
    lengths = []
    for action in actions:
        if action == "turn":
            lengths.append(0)
        elif action == "walk":
            lengths[-1] += 1
    return lengths


@pytest.mark.parametrize("has_melee", [True, False])
@pytest.mark.parametrize("eager", [True, False])
def test_with_the_same_dice_it_chases_as_the_plain_version_does(has_melee, eager):
    monster, random, runs, seen = built("doom_monster"), Random(1), Counter(), set()
    params = monster.Params(has_melee=has_melee, eager=eager)
    for _ in range(80):
        memory, steps, actions = monster.Memory(random.getrandbits(32)), [], []
        for _ in range(300):
            senses = random.randint(0, 700), random.random() < 0.8, random.random() < 0.02
            roll = shared_dice(memory.seed)
            roll()  # a step's first draw is for its run, and its second for the shot
            steps.append((*senses, int(roll() * 256)))
            actions.append(monster.decide(*senses, memory=memory, dt=0.1, params=params).action.label)
        lengths = lengths_of_runs(actions)
        plain = PlainMonster(has_melee, eager, lengths)
        assert [plain.step(*step) for step in steps] == actions
        runs.update(lengths[:20])  # a fixed number, since more short runs than long ones fit in a life
        seen.update(actions)
    assert seen == {"walk", "turn", "shoot", *["strike"] * has_melee}
    assert runs.keys() == set(range(16))
    assert all(is_likely(count, runs.total(), 1 / 16) for count in runs.values()), runs
