import re

from tests.parity.agreement import agreed
from treegen.project.loading import load_ir
from treegen.verify.exchange import RULE
from treegen.verify.probes import make_probes


def test_every_rule_of_every_example_agrees(examples, toolchain):
    paths = [p for p in sorted(examples.rglob("*.tgen")) if re.search(r"^brain ", p.read_text("utf-8"), re.M)]
    assert paths
    batch = [make_probes(load_ir(path), random_rows=600) for path in paths]
    for path, comparison in zip(paths, agreed(batch, toolchain), strict=True):
        rules = {rule.number for rule in comparison.probes.brain.rules}
        assert set(comparison.expected.rows[:, RULE]) == rules, path
