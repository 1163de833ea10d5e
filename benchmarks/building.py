"""`treegen build` and `treegen fmt` as whole processes, from a small file to ten times a large one."""

import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import TREEGEN, Row, best_times, fresh_seed, process

HEAD = "brain Npc\n" + "".join(f"input x{n}: float\n" for n in range(12)) + "action a0, a1, a2, a3, a4, a5\n"
ALL = "python,csharp,json"


def _condition(chance: random.Random) -> str:
    return f"x{chance.randrange(12)} < {chance.random():.3f}"


def _nested(chance: random.Random, leaves: int) -> str:
    def block(leaves: int, indent: str) -> str:
        if leaves == 1:
            return f"{indent}a{chance.randrange(6)}\n"
        inner = indent + "    "
        yes, no = block(leaves // 2, inner), block(leaves - leaves // 2, inner)
        return f"{indent}if {_condition(chance)}:\n{yes}{indent}else:\n{no}"

    return f"{HEAD}decide:\n{block(leaves, '    ')}"


def _flat(chance: random.Random, rules: int) -> str:
    lines = (f"    if {_condition(chance)} and {_condition(chance)}: a{n % 6}\n" for n in range(rules))
    return f"{HEAD}decide:\n{''.join(lines)}    a0\n"


def _shared(chance: random.Random, levels: int) -> str:
    """Inlined, its lets and its trees would each double at every level."""
    lets = "".join(f"let v{n + 1} = v{n} * 0.5 + v{n} * x{n % 12}\n" for n in range(levels * 10))
    trees = "".join(f"tree t{n + 1}:\n    if {_condition(chance)}: t{n}\n    t{n}\n" for n in range(levels))
    last = f"tree t0:\n    if v{levels * 10} > 1: a1\ndecide:\n    t{levels}\n    a0\n"
    return f"{HEAD}let v0 = x0\n{lets}{trees}{last}"


def _project(chance: random.Random, brains: int) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "Assets/Brains")
        for number in range(brains):
            Path(folder, f"{number}.tgen").write_text(_flat(chance, 7).replace("Npc", f"Npc{number}"))

        def afresh() -> None:
            shutil.rmtree(output, ignore_errors=True)
            process([*TREEGEN, "build", folder, "--to", "unity", "-o", output])()

        (seconds,) = best_times(afresh, repeats=3)
        lines = sum(path.read_bytes().count(b"\n") for path in output.rglob("*.cs"))
        return Row(f"`build --to unity`, {brains} brains of 8 rules", seconds, note=f"{lines:,} lines of C#")


def run(quick: bool) -> Iterator[Row]:
    chance = random.Random(fresh_seed())
    for brains in (20,) if quick else (20, 200):
        yield _project(chance, brains)
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "npc.tgen")

        def build(targets: str) -> list[object]:
            return [*TREEGEN, "build", rules, "--to", targets, "-o", folder]

        rules.write_text(_nested(chance, 29))
        bare = process([sys.executable, "-c", "import click, lark, jinja2"])
        for targets in ("csharp", ALL):
            seconds, peer_seconds = best_times(process(build(targets)), bare, repeats=15)
            yield Row(
                f"`build --to {targets}`, 100 lines",
                seconds,
                "importing click, lark, jinja2",
                peer_seconds,
                0.4,
            )
        yield Row("`fmt`, 100 lines", *best_times(process([*TREEGEN, "fmt", rules])))
        kinds = (
            (_nested, 5000, "leaves"),
            (_flat, 1000, "flat rules"),
            (_shared, 12, "levels of shared trees"),
        )
        for make, usual, unit in kinds:
            for size in (usual,) if quick else (usual, usual * 10):
                rules.write_text(make(chance, size))
                yield Row(f"`build --to {ALL}`, {size:,} {unit}", *best_times(process(build(ALL)), repeats=1))
                if make is _nested:
                    yield Row(
                        f"`fmt`, {size:,} {unit}", *best_times(process([*TREEGEN, "fmt", rules]), repeats=1)
                    )
