import numpy as np
import pytest
from hypothesis import given, settings

from tests.strategies import brains
from treegen import ir
from treegen.batch import decide, decisions, selections, walker


def visits(brain, columns, size):
    seen = []
    decide(
        brain, columns, size, visit=lambda at, part, rows: seen.extend((id(at), part, row) for row in rows)
    )
    return sorted(seen)


@settings(max_examples=100)
@given(brains(small=True))
def test_the_shortcuts_for_large_batches_change_nothing(brain):
    chance = np.random.default_rng(2)
    size = 500
    columns = {each.name: chance.integers(0, 2 if each.type is ir.BOOL else 4, size) for each in brain.inputs}
    plain = decide(brain, columns, size, visit=lambda *_: None)  # a visitor is shown every step
    plain_visits = visits(brain, columns, size)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selections, "_ROWS_WORTH_DROPPING", 1)
        patch.setattr(selections, "_SPARSE", 0.7)
        patch.setattr(decisions, "_ROWS_IN_CACHE", 300)
        patch.setattr(walker, "_MOST_WALKS", 0)
        patch.setattr(walker, "_FEW_ROWS", 0)
        narrowed = decide(brain, columns, size)
        assert visits(brain, columns, size) == plain_visits
    np.testing.assert_array_equal(narrowed.rule, plain.rule)
    np.testing.assert_equal(narrowed.arguments, plain.arguments)
