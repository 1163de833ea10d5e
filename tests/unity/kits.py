"""Builds kits, and compiles programs against them."""

import json
from pathlib import Path

from treegen import ir
from treegen.project.building import build
from treegen.verify.toolchain import Toolchain

STAND_INS = Path(__file__).with_name("StandIns.cs")
SAMPLES = Path(__file__).with_name("samples")


def program(
    toolchain: Toolchain,
    folder: Path,
    brains: list[ir.Brain],
    main: Path | str,
    *more: Path,
    engine: bool = False,
) -> Path:
    """`main` is a C# file, or the text of one. Without `engine`, files that need Unity are left out."""
    for brain in brains:
        build(brain, "unity", folder / "kit")
    sources = [*folder.glob("kit/**/*.cs"), STAND_INS] if engine else [*folder.glob("kit/*/Core/**/*.cs")]
    if isinstance(main, str):
        (folder / "Main.cs").write_text(main, "utf-8")
        main = folder / "Main.cs"
    return toolchain.compile([*sources, main, *more], folder / "game.exe", ["-define:UNITY_EDITOR"])


def compile_as_unity_does(toolchain: Toolchain, assets: Path) -> list[str]:
    """Compiles an assembly for each definition, whose names it returns, and then the game's own scripts."""
    named = {path.parent: json.loads(path.read_bytes())["name"] for path in assets.rglob("*.asmdef")}
    names = list(named.values())
    assert len(set(names)) == len(names)
    named |= {path.parent: json.loads(path.read_bytes())["reference"] for path in assets.rglob("*.asmref")}
    scripts = {name: [] for name in [*names, "Game"]}
    for script in assets.rglob("*.cs"):
        scripts[next((named[each] for each in script.parents if each in named), "Game")].append(script)
    engine = f'-reference:"{toolchain.compile([STAND_INS], assets.parent / "Engine.dll")}"'
    options = [
        engine,
        "-define:UNITY_5_3_OR_NEWER;UNITY_EDITOR",
        "-nowarn:1591",
        f'-doc:"{assets.parent}/doc.xml"',
    ]
    libraries = [toolchain.compile(scripts[name], assets.parent / f"{name}.dll", options) for name in names]
    if scripts["Game"]:
        references = [f'-reference:"{library}"' for library in libraries]
        toolchain.compile(scripts["Game"], assets.parent / "Game.dll", [*options, *references])
    return names
