import math
from collections import Counter
from random import Random

import pytest

from tests.games.playing import built

TURNS = 40_000
worm = built("jaw_worm")


def plain_moves(random):
    moves = ["chomp"]
    while len(moves) < TURNS:
        (move,) = random.choices(["chomp", "thrash", "bellow"], [25, 30, 45])
        most_in_a_row = 2 if move == "thrash" else 1
        if moves[-most_in_a_row:] != [move] * most_in_a_row:
            moves.append(move)
    return moves


def moves(dts, seed=1):
    memory = worm.Memory(seed)
    return [worm.decide(memory=memory, dt=dt).action.label for dt in dts]


def triples(moves):
    return Counter(zip(moves, moves[1:], moves[2:], strict=False))


def test_each_three_moves_in_a_row_come_as_often_as_in_the_plain_version():
    ours, plain = triples(moves([1] * TURNS)), triples(plain_moves(Random(1)))
    assert ours.keys() == plain.keys()
    for triple in plain:
        assert abs(ours[triple] - plain[triple]) <= 4 * math.sqrt(ours[triple] + plain[triple]), triple


def test_it_opens_with_a_chomp_from_any_seed():
    assert {moves([1], seed)[0] for seed in range(200)} == {"chomp"}


@pytest.mark.parametrize("dts", [[0], [0.016], [3600], [0.016, -1, math.nan, math.inf, 2.5]], ids=str)
def test_a_turn_may_take_any_time(dts):
    assert moves(dts * 2000) == moves([1] * len(dts) * 2000)
