"""Builds rule text into a Python module or a C# program."""

import types

from treegen.language import parse
from treegen.targets import Options, render

GUARD = """\
## Watches C:\\Users & "<doors>".
brain Guard
enum Noise: quiet = 3, footsteps, gunshot = 9
## Hit points.
input health: float in 0..100
input ammo: int?
input armed: bool?
input noise: Noise
## Flees under this.
param flee_below: float = 0.3
param alarming: Noise = gunshot
action patrol
action smoke
## Walks over.
action investigate(speed: float, heard: Noise)
action raise_alarm
action flee = -7
let hurt = health < flee_below
decide:
    ## Staying alive comes first.
    if hurt: flee
    if noise == alarming and since(raise_alarm) > 30: raise_alarm
    if current == investigate and elapsed < 3: keep
    if noise == footsteps and armed: investigate(speed: health / ammo, heard: noise)
    choose every 4:
        1: patrol
        1: smoke
"""
PARTY = """\
brain Party
record Unit:
    hp: float?
input allies: Unit[4]
param above: float = 0.1
returns float
decide: return count(a in allies where a.hp > above)
"""
COUNTING_PARTY = PARTY.replace("decide:", "state turns: int = 0 next turns + 1\ndecide:")
GAME_LOOP = "0: patrol\n1: patrol\n2: patrol\n3: talk\n4: flee\n"  # what examples/loops print


def source(rules, target, namespace="Treegen"):
    (text,) = render(target, parse(rules, "npc.tgen"), Options(namespace)).values()
    return text


def python_module(rules):
    module = types.ModuleType("npc")
    exec(source(rules, "python"), module.__dict__)
    return module


def csharp_outputs(toolchain, folder, sources, main, options=()):
    """What a Main with this body prints on each runtime, as lists of words."""
    program = "using System; using Treegen; static class Program { static void Main() { " + main + " } }"
    files = [folder / f"{n}.cs" for n in range(len(sources) + 1)]
    for file, text in zip(files, [*sources, program], strict=True):
        file.write_text(text, encoding="utf-8")
    built = toolchain.compile(files, folder / "program.exe", options)
    assert toolchain.runtimes
    return [toolchain.run(built, runtime).split() for runtime in toolchain.runtimes]
