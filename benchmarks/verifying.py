"""`treegen verify` as a whole process. It has no peer."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import treegen
from benchmarks.measure import TREEGEN, Row, best_times, fresh_seed, process
from treegen.verify import toolchain
from treegen.verify.probes import make_probes


def run(quick: bool) -> Iterator[Row]:
    toolchain.ensure()
    random = np.random.default_rng(fresh_seed())
    rules = {"the town guard": (Path(__file__).parent.parent / "examples/guard.tgen").read_text("utf-8")}
    for leaves in (256,) if quick else (256, 4096):
        rules[f"a learned tree of {leaves:,} leaves"] = _learned(leaves, random)
    rules["a priority list of 1,000 rules"] = _priority_list(1000, random)
    with TemporaryDirectory() as folder:
        for name, text in rules.items():
            (path := Path(folder, "npc.tgen")).write_text(text, encoding="utf-8")
            yield _verifying(name, path, repeats=1 if quick else 3)


def _verifying(name: str, path: Path, repeats: int) -> Row:
    brain, seed = treegen.load(path).ir, fresh_seed()
    probes = make_probes(brain, seed)
    reached = len({made.rule for made, _ in probes.decisions()})
    command = (*TREEGEN, "verify", path, "--seed", seed, "--to", "python,csharp,json")
    (seconds,) = best_times(process(command), repeats=repeats)
    note = f"{len(probes):,} decisions reach {reached:,} of {len(brain.rules):,} rules"
    return Row(f"verify {name} in every target", seconds, note=note)


def _learned(leaves: int, random: np.random.Generator) -> str:
    table = {f"x{at}": random.normal(size=20 * leaves) for at in range(20)}
    table["y"] = np.sin(sum(table.values()))
    return treegen.train(table, target="y", algorithm="cart", max_leaves=leaves).to_source()


def _priority_list(count: int, random: np.random.Generator) -> str:
    """Later rules are all but shadowed by the earlier ones, and a few wholly."""

    def test(column: int) -> str:
        return f"x{column} " + random.choice([f"< {random.integers(1, 55)}", f"> {random.integers(45, 99)}"])

    inputs = [f"input x{at}: float" for at in range(20)]
    rules = [f"  if {' and '.join(map(test, random.permutation(20)[:3]))}: return {n}" for n in range(count)]
    return "\n".join(["brain Npc", *inputs, "returns float", "decide:", *rules, "  return -1", ""])
