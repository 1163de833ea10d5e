import math
from random import Random
from types import SimpleNamespace

from tests.games.playing import built, shared_dice


class PlainGrunt:
    def __init__(self, roll):
        self.roll, self.grenades, self.next_throw, self.task = roll, 3, -math.inf, None

    def schedule(self, now, slots, hears_danger, rounds, hurt, distance):
        """The task, the line that it speaks and the slot that it takes."""
        if hears_danger:
            return "flee", "grenade", "none"
        if not rounds:
            return "reload", "cover_me", "none"
        if hurt and int(self.roll() * 100) < 91:
            return "hide", "im_hit", "none"
        if distance is None:
            return "hide", "silence", "none"
        if distance < 1.5:
            return "kick", "silence", "none"
        if self.grenades and now >= self.next_throw and 8 <= distance <= 25 and "throw" not in slots:
            self.grenades, self.next_throw = self.grenades - 1, now + 6
            return "throw", "take_this", "throw"
        if slots.count("gun") < 2:
            return "shoot", "silence" if self.task == "shoot" else "open_fire", "gun"
        return "hide", "silence", "none"


def test_with_the_same_dice_a_squad_fights_as_the_plain_version_does():
    grunt, random, seen = built("grunt"), Random(1), set()
    for fight in range(100):
        seeds = range(5 * fight, 5 * fight + 5)
        squad = [(grunt.Memory(seed), PlainGrunt(shared_dice(seed))) for seed in seeds]
        now = 0
        for _ in range(40):
            dt = random.randint(1, 8) / 4
            now += dt
            for memory, plain in squad:
                slots = [other.slot.label for other, _ in squad if other is not memory]
                distance = None if random.random() < 0.1 else random.randint(0, 60) / 2
                senses = random.random() < 0.05, random.randint(0, 12), random.random() < 0.2, distance
                mates = [SimpleNamespace(slot=slot) for slot in slots]
                action = grunt.decide(mates, *senses, memory=memory, dt=dt).action
                outcome = action.label, memory.line.label, memory.slot.label
                assert outcome == plain.schedule(now, slots, *senses)
                plain.task = action.label
                seen.add(outcome)
    assert len(seen) == 8
