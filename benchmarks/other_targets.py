"""Generated C++, Lua and JavaScript beside the same NPC by hand, and beside m2cgen and mistreevous.

mistreevous is timed where Node finds it: `npm install mistreevous`, and name its node_modules in NODE_PATH.
"""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import m2cgen
import numpy as np

import treegen
from benchmarks import npcs
from benchmarks.by_hand import TITLES
from benchmarks.generated import ACTIONS, INPUTS, LEAVES, learned_tree
from benchmarks.measure import Row, fresh_seed
from treegen.verify.runners.lua import LUA, run_lua
from treegen.verify.toolchain import execute, find

SENTRY, *PICKS = TITLES.values()
TREE = f"learned tree of {LEAVES} leaves"


def run(quick: bool) -> Iterator[Row]:
    toolchain, rounds = find(), 40 if quick else 200
    learned, model, rows = learned_tree()
    timeline, lists = npcs.sentry_timeline(50_000, fresh_seed()), npcs.unit_lists(2000, fresh_seed())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for brain in (learned, *(treegen.load(npcs.FOLDER / f"{npc}.tgen") for npc in TITLES)):
            brain.build("cpp,lua,js", folder)
        for file in ("by_hand.cpp", "by_hand.lua", "peers.mjs", "picks.mjs", "race.mjs"):
            shutil.copy(npcs.FOLDER / file, folder)
        timeline.tofile(folder / "timeline")
        lists.tofile(folder / "lists")
        # With more tables than the processor's cache holds, both sides would only be waiting for memory.
        np.savetxt(folder / "timeline.txt", timeline[:10_000], "%.17g")
        np.savetxt(folder / "lists.txt", lists[:100].reshape(100, -1), "%.17g")
        rows.tofile(folder / "table")
        # C++ has no compound literal whose address may be taken.
        peer = m2cgen.export_to_c(model).replace("(double[]){", "std::initializer_list<double>{")
        (folder / "peer.c").write_text(peer.replace("}, ", "}.begin(), "))
        (folder / "peer.mjs").write_text("export " + m2cgen.export_to_javascript(model))

        for compiler in filter(shutil.which, ("g++", "clang++")):
            options = ["-std=c++17", "-O2", f"-DINPUTS={INPUTS}", f"-DACTIONS={ACTIONS}"]
            execute([compiler, *options, folder / "by_hand.cpp", "-o", folder / "race"])
            files = [folder / "timeline", folder / "table", 5 * rounds, folder / "lists"]
            *times, ours, theirs = _numbers(execute([folder / "race", *files]))
            yield from _beside_by_hand(f"C++ on {compiler}", TITLES.values(), times, 1.2)
            yield Row(f"C++ on {compiler}, {TREE}", ours, "m2cgen", theirs, 2)
        for version in LUA.runtimes:
            times = _numbers(run_lua(toolchain, folder / "by_hand.lua", version, [str(rounds)]))
            yield from _beside_by_hand(f"Lua on {version}", TITLES.values(), times, 3.5)
        arguments = [folder / "sentry.mjs", "", folder / "timeline", rounds]
        by_hand, with_defaults, with_params = _numbers(
            toolchain.run_node(npcs.FOLDER / "by_hand.js", arguments)
        )
        yield Row(f"JavaScript, {SENTRY}", with_defaults, "by hand", by_hand, 1 / 2)
        yield Row(f"JavaScript, {SENTRY}, params passed", with_params, "by hand", by_hand, 1 / 2)
        times = _numbers(toolchain.run_node(folder / "picks.mjs", [rounds]))
        yield from _beside_by_hand("JavaScript", PICKS, times, 2)
        times = _numbers(toolchain.run_node(folder / "peers.mjs", [rounds]))
        yield Row(f"JavaScript, {TREE}", times[0], "m2cgen", times[1], 2)
        if times[2:]:
            yield Row(f"JavaScript, {SENTRY}", times[2], "mistreevous", times[3], 2)


def _beside_by_hand(target, titles, times, goal):
    for title, ours, theirs in zip(titles, times[::2], times[1::2], strict=True):
        yield Row(f"{target}, {title}", ours, "by hand", theirs, 1 / goal)


def _numbers(printed):
    return [float(word) for word in printed.split()]
