"""The folder in which generated code meets its probes and its harness."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from treegen import targets
from treegen.targets.templating import render_template
from treegen.verify.exchange import write_probes
from treegen.verify.probes import Probes
from treegen.verify.toolchain import Toolchain


class Workspace:
    def __init__(self, folder: Path, batch: Sequence[Probes], toolchain: Toolchain) -> None:
        self.folder = folder
        self.toolchain = toolchain
        self.cases = [(str(number), probes.brain) for number, probes in enumerate(batch)]
        self.generated: dict[str, list[Path]] = {}  # by target
        for number, probes in enumerate(batch):
            (folder / str(number)).mkdir()
            write_probes(folder / str(number) / "probes.bin", probes)

    def generate(self, target: str) -> None:
        """Writes what `treegen build` would. Each brain has a namespace, so that they can share a program."""
        if target not in self.generated:
            self.generated[target] = [
                self.write(f"{case}/{name}", text)
                for case, brain in self.cases
                for name, text in targets.render(target, brain, targets.Options(f"Case{case}")).items()
            ]

    def harness(self, name: str, written_as: str = "", **values: object) -> Path:
        return self.write(written_as or name, render_template(f"verify/{name}.jinja", **values))

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_bytes(text.encode("utf-8"))
        return self.folder / name


class Runner(NamedTuple):
    name: str
    target: str
    tools: tuple[str, ...]  # what `--install` fetches for it
    build: Callable[[Workspace], Path]  # gives the program
    run: Callable[[Toolchain, Path, str, list[str]], object]  # given the program, a runtime and the arguments
    runtimes: tuple[str, ...] = ("",)
