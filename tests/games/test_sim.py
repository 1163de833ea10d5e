from collections import Counter
from random import Random
from types import SimpleNamespace

from tests.games.playing import built, shared_dice

NEEDS = ["food", "rest", "fun"]


def curve(need):
    return 1 - (1 - min(max(need, 0), 1)) ** 2


def plain_choice(adverts, needs, roll):
    def score(advert):
        gain = sum(curve(needs[need] + getattr(advert, need)) - curve(needs[need]) for need in NEEDS)
        return gain / (1 + 0.1 * advert.distance)

    scores = {advert.id: score(advert) for advert in adverts if not advert.busy}
    good = {id: each for id, each in scores.items() if each > 0 and each >= max(scores.values()) / 2}
    if not good:
        return None
    point = roll() * sum(good.values())
    for id, each in good.items():
        point -= each
        if point < 0:
            return id
    raise AssertionError("the roll is under 1")


def random_advert(id, random):
    changes = {need: random.choice([0, random.uniform(-0.3, 0.8)]) for need in NEEDS}
    return SimpleNamespace(id=id, distance=random.uniform(0, 50), busy=random.random() < 0.3, **changes)


def test_with_the_same_dice_it_lives_the_life_of_the_plain_version():
    sim, random, used = built("sim"), Random(1), Counter()
    memory, roll, needs = sim.Memory(1), shared_dice(1), dict.fromkeys(NEEDS, 0.5)
    for _ in range(5000):
        adverts = [random_advert(id, random) for id in range(random.randint(0, 16))]
        decision = sim.decide(adverts, *needs.values(), memory=memory, dt=1)
        chosen = decision.object if decision.action is sim.Action.USE else None
        assert chosen == plain_choice(adverts, needs, roll)
        used[chosen] += 1
        for need in NEEDS:
            change = 0 if chosen is None else getattr(adverts[chosen], need)
            needs[need] = min(max(needs[need] + change - random.uniform(0, 0.4), 0), 1)
    assert used.keys() == {None, *range(16)}
