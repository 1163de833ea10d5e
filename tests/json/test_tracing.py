"""The JavaScript runtime's `path` and `values`, beside the reference's account of the same decisions."""

import json
import math
from random import Random

from tests.strategies import random_brain
from treegen import ir
from treegen.reference import Memory, decide
from treegen.targets.json import javascript_runtime, to_json

SCRIPT = """
const cases = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));
const written = (key, x) => (typeof x === "number" && !Number.isFinite(x) ? String(x) : x);
process.stdout.write(JSON.stringify(cases.map(([text, rows]) => {
  const brain = module.exports.load(text), memory = brain.newMemory(3);
  return rows.map((inputs) => {
    const path = [], values = new Map(), { rule } = brain.decide(inputs, { memory, dt: 0.5, path, values });
    const steps = path.map(({ statement, part, scores = [] }) => [statement, part, scores]);
    return [rule, steps, [...values.values()]];
  });
}), written));
"""


def situation(brain, random):
    def given(each):
        numbers = {ir.BOOL: [0, 1], ir.INT: range(-2, 4), ir.FLOAT: [-1, 0, 0.3, 1, 2.5]}.get(each.type)
        return random.choice([*(numbers or brain.numbers[each.type].values())])

    items = {
        name: [{each.name: given(each) for each in record.fields} for _ in range(random.randrange(4))]
        for name, record in brain.record_of.items()
    }
    return {each.name: given(each) for each in brain.inputs} | items


def written(numbers):
    return [x if math.isfinite(x) else json.dumps(x) for x in numbers]


def expected(brain, rows):
    memory = Memory(3)
    for row in rows:
        events, path = [], []
        rule = decide(brain, row, memory, 0.5, events.append).rule
        for event in events:
            scores = list(event.scores)
            if getattr(event.statement, "order", "") == "first" and event.entered is not None:
                scores[event.entered + 1 :] = [math.nan] * len(scores[event.entered + 1 :])  # never looked at
            path.append([brain.id_of(event.statement), -1, written(scores)])
            path += [] if event.entered is None else [[brain.id_of(event.statement), event.entered, []]]
        lets = [events[0].scope.moment.named[let.name] for let in brain.lets if not let.parameters]
        yield [rule, path, written(lets)]


def test_paths_scores_and_lets_are_the_references(toolchain, tmp_path):
    random, cases = Random(1), []
    for seed in range(60):
        brain = random_brain(seed)
        # The reference keeps no timer that only a claim or an unused let reads.
        if brain.read_by(let.value for let in brain.lets) <= brain.reads | {
            ir.Ref(each.name, each.type) for each in brain.values.values()
        }:
            cases.append((brain, [situation(brain, random) for _ in range(12)]))
    (tmp_path / "cases").write_text(json.dumps([(to_json(b, all_lets=True), rows) for b, rows in cases]))
    (tmp_path / "trace.js").write_text(javascript_runtime() + SCRIPT, encoding="utf-8")
    found = json.loads(toolchain.run_node(tmp_path / "trace.js", [tmp_path / "cases"]), parse_int=float)
    assert len(cases) > 40
    for (brain, rows), decisions in zip(cases, found, strict=True):
        assert decisions == list(expected(brain, rows))
