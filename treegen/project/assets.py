"""Sees the generated scripts of a whole Unity project, which compiles all folders under Assets together."""

import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from treegen.diagnostics import Span, error
from treegen.project.files import real
from treegen.project.manifest import read_manifest
from treegen.project.marks import generated_from
from treegen.project.ownership import Job
from treegen.project.settings import shortened

_NOT_FOR_UNITY = "\n#if !UNITY_5_3_OR_NEWER"


class Script(NamedTuple):
    path: Path
    text: str

    @property
    def namespace(self) -> str:
        found = re.search(r"(?m)^namespace (\S+)", self.text)
        return found[1] if found else ""

    @property
    def is_in_kit(self) -> bool:
        return self.path.parent.name == "Core" and self.path.parent.parent.name.endswith("Kit")

    def clashes_with(self, other: "Script") -> bool:
        """Whether Unity would see both, with the same types. Every script sees a kit's assembly."""
        return (
            self.path != other.path
            and self.namespace == other.namespace
            and _NOT_FOR_UNITY not in self.text
            and _NOT_FOR_UNITY not in other.text
            and (self.is_in_kit or other.is_in_kit or _assembly(self.path) == _assembly(other.path))
        )


class Assets:
    """The project as it will be, once the files that are `planned` are written and those `leaving` gone."""

    def __init__(self, planned: Mapping[Path, str], leaving: Container[Path]) -> None:
        self._planned, self._leaving = planned, leaving
        self._on_disk: dict[Path, dict[str, list[Path]]] = {}
        self._kits: dict[Path, str] = {}

    def has_kit(self, job: Job) -> bool:
        """Whether Unity gets this brain's class from a kit that was built from the same rules."""

        def is_own(kit: Script) -> bool:
            name = "/".join(kit.path.parts[-3:])
            entries = [] if kit.path in self._planned else read_manifest(kit.path.parents[2]).entries
            return all(
                each.rules in (job.rules, None) or not job.rules for each in entries if name in each.files
            )

        return any(each.is_in_kit and is_own(each) for each in self._classes(job))

    def has_loose_class(self, job: Job) -> bool:
        """Whether the kit's folder holds the class once more, and Unity would compile it."""
        return any(
            each.path.parent == job.folder and _NOT_FOR_UNITY not in each.text for each in self._classes(job)
        )

    def kit_name(self, job: Job) -> str:
        """The namespace of a folder's support code. It stays once chosen, since assemblies refer to it."""
        from treegen.targets.unity import package

        if job.folder not in self._kits:
            own = job.folder / package.DEFINITION
            others = [each.text for each in self._named(own.name, job.folder) if each.path != own]
            taken = {*self._kits.values(), *map(package.kit_in, others)}
            free = (each for each in package.kit_names(job.brain, job.namespace) if each not in taken)
            built = package.kit_in(own.read_text("utf-8-sig", "replace")) if own.is_file() else ""
            self._kits[job.folder] = built or next(free)
        return self._kits[job.folder]

    def elsewhere(self, shared: Mapping[str, str], folder: Path) -> list[str]:
        """Those of a folder's shared files that another folder gives the same assembly already."""
        given = []
        for name in (name for name in shared if name.endswith(".cs") and "/" not in name):
            script = Script(folder / name, shared[name])
            copies = [each for each in self._named(name, folder) if script.clashes_with(each)]
            if any(each.text == script.text for each in copies):
                given.append(name)
            elif copies and not script.path.exists():
                hint = f"build into {shortened(copies[0].path.parent)} first, which brings it up to date"
                message = "this runtime is from another version of treegen, and Unity can compile only one"
                raise error(message, Span(str(shortened(copies[0].path))), hint)
        return given

    def check_compiles(self, files: Iterable[str], folder: Path) -> None:
        for path in (folder / name for name in files if name.endswith("Brain.cs")):
            script = Script(path, self._planned[path])
            for other in filter(script.clashes_with, self._named(path.name, folder)):
                raise error(
                    f"this has the same class as {shortened(path)}, so Unity could not compile both",
                    Span(str(shortened(other.path))),
                    "delete it if it is the same brain; otherwise rename a brain, or give another namespace",
                )

    def _classes(self, job: Job) -> list[Script]:
        from treegen.targets.csharp.names import CSharpNames, namespace_text

        copies = self._named(CSharpNames(job.brain).file, job.folder)
        return [each for each in copies if each.namespace == namespace_text(job.namespace)]

    def _named(self, name: str, folder: Path) -> list[Script]:
        """The generated files of this name that are compiled along with those of an output folder."""
        if root := _root(folder):
            paths = [*self._listing(root)[name], *(each for each in self._planned if each.name == name)]
            paths = [each for each in paths if _root(each.parent) == root]
        else:  # it may be copied into a project, or be a package of one
            paths = [folder / name, folder / f"{name.removesuffix('Brain.cs')}Kit/Core/{name}"]
        scripts = []
        for path in dict.fromkeys(paths):
            if path in self._planned:
                scripts.append(Script(path, self._planned[path]))
            elif path not in self._leaving and path.is_file() and generated_from(path) is not None:
                scripts.append(Script(path, path.read_text("utf-8-sig", "replace")))
        return scripts

    def _listing(self, root: Path) -> dict[str, list[Path]]:
        if root not in self._on_disk:
            paths = self._on_disk[root] = defaultdict(list)
            for folder, folders, names in os.walk(root):
                folders[:] = sorted(filter(_is_compiled, folders))
                for name in names:
                    if name.endswith((".cs", ".asmdef")):
                        paths[name].append(real(Path(folder, name)))
        return self._on_disk[root]


def _root(folder: Path) -> Path | None:
    """The Assets folder that this is a compiled part of."""
    for each in (folder, *folder.parents):
        if each.name == "Assets" or not _is_compiled(each.name):
            return each if each.name == "Assets" else None
    return None


def _is_compiled(folder: str) -> bool:
    return not (folder.startswith(".") or folder.endswith("~") or folder == "StreamingAssets")


def _assembly(script: Path) -> Path | bool:
    """The folder of the assembly definition that takes a script in, or else whether it is for the editor."""
    root = _root(script.parent)
    folders = [each for each in script.parents if root and each.is_relative_to(root)]
    defining = (each for each in folders if any(each.glob("*.asmdef")) or any(each.glob("*.asmref")))
    return next(defining, any(each.name == "Editor" for each in folders))
