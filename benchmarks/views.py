"""`treegen show` in each format and `treegen explain`, as whole processes, on small and large brains."""

import random
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import TREEGEN, Row, best_times, fresh_seed, process
from treegen import ir
from treegen.batch import load_python
from treegen.project.loading import load_ir

_INPUTS, _ACTIONS = 20, 8
_FORMATS = ("", ".svg", ".html", ".dot", ".md")
_GUARD = Path(__file__).parent.parent / "examples/stealth/guard.tgen"
_SCRUB = """() => {
    const slider = document.getElementById("moment"), start = performance.now();
    slider.value = Math.random() * slider.max;
    slider.dispatchEvent(new Event("input"));
    document.body.getBoundingClientRect();
    return performance.now() - start;
}"""
_HEAD = (
    "brain Npc\n"
    + "".join(f"input x{n}: float\n" for n in range(_INPUTS))
    + "".join(f"action a{n}\n" for n in range(_ACTIONS))
    + "decide:\n"
)


def run(quick: bool) -> Iterator[Row]:
    chance, repeats = random.Random(fresh_seed()), 1 if quick else 3
    brains = {f"{leaves:,} leaves": _tree(leaves, chance) for leaves in (20, 2000, 20_000)[: 3 - quick]}
    brains["2,000 flat rules with arithmetic"] = _flat_rules(2000, chance)
    brains["100 shared trees, 2^100 paths"] = _shared_trees(100)
    with tempfile.TemporaryDirectory() as name:
        rules, data, out = (Path(name) / each for each in ("npc.tgen", "play.csv", "out"))
        _write_table(data, 20_000)
        for size, text in brains.items():
            rules.write_text(_HEAD + text, encoding="utf-8")
            works = {f"show {suffix or 'as text'}": _show(rules, out, suffix) for suffix in _FORMATS}
            works["show .html with 20,000 rows"] = [*works["show .html"], "--data", data, "--target", "did"]
            works["explain"] = [
                *TREEGEN,
                "explain",
                rules,
                *(f"x{n}={chance.random()}" for n in range(_INPUTS)),
            ]
            for work, command in works.items():
                note = "goal: within 2 s" if size == "2,000 leaves" and work != "explain" else ""
                yield Row(f"{work}, {size}", *best_times(process(command), repeats=repeats), note=note)
            if size == "2,000 leaves" and shutil.which("dot"):
                graphviz = ["dot", "-Tsvg", out.with_suffix(".dot")]
                ours, theirs = best_times(process(works["show .svg"]), process(graphviz), repeats=repeats)
                yield Row(f"show .svg, {size}", ours, "Graphviz, from a ready .dot", theirs)
    yield from _replays(chance, (2000, 100_000)[: 2 - quick], repeats)


def _replays(chance: random.Random, sizes: tuple[int, ...], repeats: int) -> Iterator[Row]:
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            recording, page = _record(name, size, chance), Path(name) / "replay.html"
            commands = {
                "show --replay": [*TREEGEN, "show", _GUARD, "--replay", recording, "-o", page],
                "explain, the last row": [*TREEGEN, "explain", _GUARD, "--data", recording, "--row", size],
            }
            for work, command in commands.items():
                yield Row(f"{work}, {size:,} rows", *best_times(process(command), repeats=repeats))
            if program := shutil.which("chromium"):
                opening, scrubbing = _in_browser(program, page)
                yield Row(f"open the page and compare every row, {size:,} rows", opening)
                yield Row(f"go to a random moment, {size:,} rows", scrubbing, note="median; a frame is 17 ms")


def _record(folder: str, size: int, chance: random.Random) -> str:
    """One guard, whose inputs each change now and then."""
    brain = load_ir(_GUARD)
    module, _ = load_python(brain)

    def drawn(input: ir.Input) -> float:
        if input.range:
            return chance.uniform(*input.range) if input.type is ir.FLOAT else chance.randrange(30)
        return chance.choice(list(brain.numbers.get(input.type, {"": 0, "true": 1}).values()))

    values, memory = list(map(drawn, brain.inputs)), module.Memory(seed=fresh_seed())
    with module.Recorder(folder) as recorder:
        decide = recorder.decider("guard")
        for _ in range(size):
            changed = chance.randrange(len(values))
            values[changed] = drawn(brain.inputs[changed])
            decide(*values, memory=memory, dt=0.1)
    return str(recorder.path)


def _in_browser(program: str, path: Path) -> tuple[float, float]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        ).new_page()
        page.goto(path.as_uri())
        page.get_by_text("Decides as recorded").wait_for()
        opening = page.evaluate("performance.now()")
        return opening / 1000, statistics.median(page.evaluate(_SCRUB) for _ in range(51)) / 1000


def _show(rules: Path, out: Path, suffix: str) -> list[object]:
    return [*TREEGEN, "show", rules, *(["-o", out.with_suffix(suffix)] if suffix else [])]


def _tree(leaves: int, chance: random.Random, indent: str = "    ") -> str:
    if leaves == 1:
        return f"{indent}a{chance.randrange(_ACTIONS)}\n"
    below = max(round(leaves * chance.uniform(0.2, 0.7)), 1)
    first, second = (_tree(each, chance, indent + "    ") for each in (below, leaves - below))
    condition = f"x{chance.randrange(_INPUTS)} <= {chance.uniform(0.2, 0.8):.3f}"
    return f"{indent}if {condition}:\n{first}{indent}else:\n{second}"


def _flat_rules(count: int, chance: random.Random) -> str:
    def rule() -> str:
        first, second = chance.sample(range(_INPUTS), 2)
        sum = f"x{first} + x{second} * {chance.uniform(0.5, 1):.3f}"
        return f"    if {sum} > {chance.uniform(2, 3):.3f}: a{chance.randrange(1, _ACTIONS)}\n"

    return "".join(rule() for _ in range(count)) + "    a0\n"


def _shared_trees(count: int) -> str:
    trees = (f"tree t{n}:\n    if x{n % 4} > 0.5: t{n + 1}\n    t{n + 1}\n" for n in range(count))
    return f"    t0\n    a0\n{''.join(trees)}tree t{count}:\n    if x0 > 0.9: a1\n"


def _write_table(path: Path, rows: int) -> None:
    chance = np.random.default_rng(fresh_seed())
    columns = {f"x{n}": chance.random(rows).round(3) for n in range(_INPUTS)}
    pl.DataFrame({**columns, "did": [f"a{n}" for n in chance.integers(_ACTIONS, size=rows)]}).write_csv(path)
