from random import Random
from types import SimpleNamespace

from tests.games.playing import built


def plain_gambit(allies, foes, mp):
    standing = [ally for ally in allies if ally.hp > 0]
    weakest_first = sorted(standing, key=lambda ally: ally.hp)
    nearest_first = sorted(foes, key=lambda foe: foe.distance)
    gambits = [
        (allies, lambda ally: ally.hp == 0, "raise", 22),
        (weakest_first, lambda ally: ally.hp < 0.3, "cure", 8),
        (standing, lambda ally: ally.poisoned, "poisona", 5),
        (nearest_first, lambda foe: foe.weak_to_fire, "fire", 8),
        (nearest_first, lambda foe: True, "attack", 0),
    ]
    for units, passes, action, cost in gambits:
        for unit in units:
            if passes(unit) and mp >= cost:
                return action, unit.id
    return "follow", 0


def test_it_acts_as_the_plain_version_does_and_on_the_same_unit():
    brain, random, seen = built("gambits"), Random(1), set()
    for _ in range(20_000):
        allies = [
            SimpleNamespace(id=id, hp=random.randint(0, 10) / 10, poisoned=random.random() < 0.15)
            for id in range(1, random.randint(2, 5))
        ]
        foes = [
            SimpleNamespace(id=10 + id, distance=random.randint(0, 20), weak_to_fire=random.random() < 0.2)
            for id in range(random.randint(0, 12))
        ]
        mp = random.randint(0, 40)
        decision = brain.decide(allies, foes, mp)
        assert (decision.action.label, decision.target) == plain_gambit(allies, foes, mp)
        seen.add(decision.action)
    assert seen == set(brain.Action)
