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
from benchmarks.generated import ACTIONS, INPUTS, LEAVES, learned_tree
from benchmarks.measure import Row, fresh_seed
from treegen.verify.runners.lua import LUA, run_lua
from treegen.verify.toolchain import execute, find

SENTRY, TREE = "seven rules with memory", f"learned tree of {LEAVES} leaves"


def run(quick: bool) -> Iterator[Row]:
    toolchain, rounds = find(), 40 if quick else 200
    learned, model, rows = learned_tree()
    timeline = npcs.sentry_timeline(50_000, fresh_seed())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for brain in (learned, treegen.load(npcs.FOLDER / "sentry.tgen")):
            brain.build("cpp,lua,js", folder)
        for file in ("by_hand.cpp", "by_hand.lua", "peers.mjs"):
            shutil.copy(npcs.FOLDER / file, folder)
        timeline.tofile(folder / "timeline")
        np.savetxt(folder / "timeline.txt", timeline, "%.17g")
        rows.tofile(folder / "table")
        # C++ has no compound literal whose address may be taken.
        peer = m2cgen.export_to_c(model).replace("(double[]){", "std::initializer_list<double>{")
        (folder / "peer.c").write_text(peer.replace("}, ", "}.begin(), "))
        (folder / "peer.mjs").write_text("export " + m2cgen.export_to_javascript(model))

        for compiler in filter(shutil.which, ("g++", "clang++")):
            options = ["-std=c++17", "-O2", f"-DINPUTS={INPUTS}", f"-DACTIONS={ACTIONS}"]
            execute([compiler, *options, folder / "by_hand.cpp", "-o", folder / "race"])
            times = _numbers(execute([folder / "race", folder / "timeline", folder / "table", 5 * rounds]))
            yield Row(f"C++ on {compiler}, {SENTRY}", times[0], "by hand", times[1], 1 / 1.2)
            yield Row(f"C++ on {compiler}, {TREE}", times[2], "m2cgen", times[3], 2)
        for version in LUA.runtimes:
            ours, theirs = _numbers(run_lua(toolchain, folder / "by_hand.lua", version, [str(rounds // 4)]))
            yield Row(f"Lua on {version}, {SENTRY}", ours, "by hand", theirs, 1 / 3.5)
        arguments = [folder / "sentry.mjs", "", folder / "timeline", rounds]
        by_hand, with_defaults, with_params = _numbers(
            toolchain.run_node(npcs.FOLDER / "by_hand.js", arguments)
        )
        yield Row(f"JavaScript, {SENTRY}", with_defaults, "by hand", by_hand, 1 / 2)
        yield Row(f"JavaScript, {SENTRY}, params passed", with_params, "by hand", by_hand, 1 / 2)
        times = _numbers(toolchain.run_node(folder / "peers.mjs", [rounds]))
        yield Row(f"JavaScript, {TREE}", times[0], "m2cgen", times[1], 2)
        if times[2:]:
            yield Row(f"JavaScript, {SENTRY}", times[2], "mistreevous", times[3], 2)


def _numbers(printed):
    return [float(word) for word in printed.split()]
