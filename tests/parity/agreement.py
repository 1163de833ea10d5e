"""What the parity tests share: every target must run, allocate nothing and agree."""

import os

import numpy as np

from treegen.verify.comparison import compare
from treegen.verify.exchange import FIRST_ARGUMENT
from treegen.verify.probes import Probes
from treegen.verify.report import report
from treegen.verify.runners import CPP, RUNNERS

# Optimising takes most of the time, so tests/targets/test_cpp.py does it for fewer brains.
QUICK_TO_BUILD = [each._replace(runtimes=("clang++ -O0",)) if each is CPP else each for each in RUNNERS]

BATCHES = int(os.environ.get("TREEGEN_PARITY_BATCHES", 1))  # of random brains; more also widens other tests


def agreed(batch, toolchain):
    """The comparison of each brain's probes, once every target has been found to agree on them."""
    comparisons = compare(batch, toolchain, QUICK_TO_BUILD)
    for comparison in comparisons:
        assert_agreement(comparison, toolchain)
    return comparisons


def assert_agreement(comparison, toolchain):
    # Off CI, a machine may lack Mono or a C++ compiler.
    outcomes = [each for each in comparison.outcomes if each.was_run or os.environ.get("CI")]
    assert outcomes and all(outcome.agrees for outcome in outcomes), report(comparison)
    assert {
        outcome.name: outcome.results.allocated for outcome in outcomes if outcome.results.allocated
    } == {}


def rows(brain, /, **columns):
    """Probes from columns as `treegen.batch` has them. With `dt`, they are one NPC's timeline."""
    dt = None if "dt" in brain.record_of else columns.pop("dt", None)
    columns = {name: np.array(values, float) for name, values in columns.items()}
    size = len(dt if dt is not None else next(iter(columns.values())))
    timeline = () if dt is None else (np.zeros(size, int), np.array(dt, float))
    probes, _ = Probes.from_columns(brain, columns, size, *timeline)
    assert len(probes) == size
    return probes


def answers(comparison):
    """The label or the number of each decision."""
    results, labels, _ = comparison.expected
    if comparison.probes.brain.returns_float:
        return results[:, FIRST_ARGUMENT].tolist()
    return labels.tolist()
