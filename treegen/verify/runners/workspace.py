"""The folder in which generated code meets its probes and its harness."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from treegen import core, ir, targets
from treegen.core.lowering import lower
from treegen.targets.templating import render_template
from treegen.verify.exchange import slots_set, write_probes
from treegen.verify.probes import Probes
from treegen.verify.toolchain import Toolchain


class Case(NamedTuple):
    """One brain of a workspace."""

    folder: str
    brain: ir.Brain
    program: core.Program
    slots: list[core.MemorySlot]  # those that the harness sets

    @property
    def states(self) -> list[core.MemorySlot]:
        return self.slots[: len(self.brain.states)]

    def described(self, file: str) -> dict[str, object]:
        """For a harness that goes by the rules' own names."""
        brain, program = self.brain, self.program

        def values(slots: Iterable[core.Slot]) -> list[dict[str, object]]:
            return [
                {
                    "name": slot.name,
                    "kind": "enum" if slot.type in program.enums else getattr(slot.type, "value", ""),
                    "members": list(program.enums.get(slot.type, {}).items()),
                }
                for slot in slots
            ]

        return {
            "folder": self.folder,
            "file": file,
            "inputs": values(program.inputs[each.name] for each in brain.inputs),
            "params": values(program.params.values()),
            "slots": values(self.slots),
            "states": values(self.states),
            "lists": [
                {"name": x.name, "position": x.position, "fields": values(program.fields[x.record].values())}
                for x in brain.lists
            ],
            "carried": values(program.results.values()),
            "actions": list(brain.numbers[ir.ACTION].items()),
        }


class Workspace:
    def __init__(
        self, folder: Path, batch: Sequence[Probes], toolchain: Toolchain, wanted: Iterable[str]
    ) -> None:
        self.folder = folder
        self.toolchain = toolchain
        self.cases: list[Case] = []
        self.generated: dict[str, list[Path]] = {target: [] for target in wanted}
        for probes in batch:
            self._add(probes)

    def _add(self, probes: Probes) -> None:
        """Writes what `treegen build` would. Each brain has a namespace, so that they can share a program."""
        name, program = str(len(self.cases)), lower(probes.brain)
        self.cases.append(case := Case(name, probes.brain, program, slots_set(program, probes)))
        (self.folder / name).mkdir()
        write_probes(self.folder / name / "probes.bin", probes, case.slots)
        for target, paths in self.generated.items():
            files = targets.render(target, probes.brain, targets.Options(f"Case{name}"))
            paths += (self.write(f"{name}/{file}", text) for file, text in files.items())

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
