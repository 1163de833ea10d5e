"""Generated Python and C# beside the same NPC written by hand, on inputs that keep changing."""

import sys
import tempfile
import types
from collections.abc import Iterator
from pathlib import Path

import treegen
from benchmarks import npcs
from benchmarks.measure import Row, best_times, fresh_seed
from benchmarks.npcs import by_hand
from treegen.targets import Options, render
from treegen.verify.toolchain import DOTNET, MONO, find

PEER = "by hand"
TITLES = {
    "sentry": "seven rules with memory",
    "medic": f"pick of {npcs.ITEMS} by a field",
    "archer": f"pick of {npcs.ITEMS} by a formula",
}


def run(quick: bool) -> Iterator[Row]:
    brains = {name: treegen.load(npcs.FOLDER / f"{name}.tgen").ir for name in TITLES}
    timeline, lists = npcs.sentry_timeline(50_000, fresh_seed()), npcs.unit_lists(4000, fresh_seed())
    yield from _python(brains, timeline[:5000], lists[:500], 20 if quick else 200)
    yield from _csharp(brains, timeline, lists, 300 if quick else 1500)


def _module(brain):
    module = sys.modules[brain.name] = types.ModuleType(brain.name)
    exec(*render("python", brain, Options()).values(), module.__dict__)
    return module


def _race(name, generated, written, goal, repeats):
    ours, theirs = generated(), written()
    if sum(a != b for a, b in zip(ours, theirs, strict=True)) > len(ours) / 1000:
        raise RuntimeError(f"the two versions of {name} disagree")
    seconds, peer_seconds = best_times(generated, written, repeats=repeats)
    return Row(f"Python, {TITLES[name]}", seconds / len(ours), PEER, peer_seconds / len(ours), 1 / goal)


def _python(brains, timeline, lists, repeats):
    sentry = _module(brains["sentry"])
    rows = [(h, int(a), bool(s), d, int(n), dt) for h, a, s, d, n, dt in timeline.tolist()]

    def generated():
        decide, memory, params = sentry.decide, sentry.Memory(), sentry.Params()
        return [
            decide(h, a, s, d, n, memory=memory, dt=dt, params=params).action for h, a, s, d, n, dt in rows
        ]

    def written():
        decide = by_hand.Sentry().decide
        return [decide(h, a, s, d, n, dt) for h, a, s, d, n, dt in rows]

    yield _race("sentry", generated, written, 3.5, repeats)
    for name in ("medic", "archer"):
        yield _python_pick(name, _module(brains[name]), lists, repeats)


def _python_pick(name, module, lists, repeats):
    given = [[module.Unit(int(id), hp, distance) for id, hp, distance in each] for each in lists.tolist()]
    decide, pick = module.decide, getattr(by_hand, name)
    return _race(
        name,
        lambda: [decide(each).target for each in given],
        lambda: [pick(each) for each in given],
        2,
        repeats,
    )


def _csharp(brains, timeline, lists, rounds):
    toolchain = find()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for brain in brains.values():
            for file, text in render("csharp", brain, Options()).items():
                (folder / file).write_text(text, encoding="utf-8")
        timeline.tofile(folder / "timeline")
        lists.tofile(folder / "lists")
        program = toolchain.compile([*folder.glob("*.cs"), npcs.FOLDER / "ByHand.cs"], folder / "race.exe")
        for runtime in (DOTNET, MONO):
            printed = toolchain.run(program, runtime, [folder / "timeline", folder / "lists", rounds])
            for line in printed.splitlines():
                npc, *numbers = line.split()
                ticks, peer_ticks, per_second, allocated = map(int, numbers)
                title, note = f"C# on {runtime}, {TITLES[npc]}", f"{allocated} bytes allocated"
                yield Row(title, ticks / per_second, PEER, peer_ticks / per_second, 1 / 1.2, note)
