"""Builds kits, and compiles programs against them."""

from pathlib import Path

from treegen import ir
from treegen.project.building import build
from treegen.verify.toolchain import Toolchain

STAND_INS = Path(__file__).with_name("StandIns.cs")
SAMPLES = Path(__file__).with_name("samples")


def program(
    toolchain: Toolchain, folder: Path, brains: list[ir.Brain], main: Path | str, engine: bool = False
) -> Path:
    """`main` is a C# file, or the text of one. Without `engine`, files that need Unity are left out."""
    for brain in brains:
        build(brain, "unity", folder / "kit")
    sources = [*folder.glob("kit/**/*.cs"), STAND_INS] if engine else [*folder.glob("kit/*/Core/**/*.cs")]
    if isinstance(main, str):
        (folder / "Main.cs").write_text(main, "utf-8")
        main = folder / "Main.cs"
    return toolchain.compile([*sources, main], folder / "game.exe", ["-define:UNITY_EDITOR"])
