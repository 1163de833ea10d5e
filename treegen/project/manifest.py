"""The record, in each output folder, of which files were built there and from which rule file.

Its paths start at that folder and use `/`, so it can be committed and holds on every machine.
"""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from treegen.diagnostics import Span, error
from treegen.project.files import real
from treegen.targets import GENERATED_MARK

MANIFEST = ".treegen-built"  # Unity imports no file whose name starts with a dot
_VERSION = 1


@dataclass
class Entry:
    """What one target made of one brain or, with no brain, the files that the target's brains share."""

    target: str
    files: dict[str, str]  # the checksum of each
    brain: str = ""
    rules: Path | None = None  # a brain that was made in Python has no file
    project: Path | None = None  # the treegen.toml that asked for it


@dataclass
class Manifest:
    folder: Path
    entries: list[Entry] = field(default_factory=list)
    outputs: list[Path] = field(default_factory=list)  # beside a treegen.toml: the folders that it built into

    @property
    def path(self) -> Path:
        return self.folder / MANIFEST

    def text(self) -> str:
        """Empty when there is nothing to record."""
        folder = real(self.folder)

        def relative(path: Path | None) -> str | None:
            if path is None:
                return None
            return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()

        built = [
            _present(
                target=entry.target,
                brain=entry.brain,
                rules=relative(entry.rules),
                project=relative(entry.project),
                files=dict(sorted(entry.files.items())),
            )
            for entry in sorted(self.entries, key=lambda entry: (entry.target, entry.brain))
        ]
        record = _present(built=built, outputs=sorted({str(relative(each)) for each in self.outputs}))
        head = {
            "comment": f"{GENERATED_MARK}, to know which files are its own. Commit it.",
            "version": _VERSION,
        }
        return json.dumps(head | record, indent=1, ensure_ascii=False) + "\n" if record else ""


def read_manifest(folder: Path, force: bool = False) -> Manifest:
    manifest = Manifest(folder)
    if not manifest.path.is_file():
        return manifest

    def place(path: str | None) -> Path | None:
        return None if path is None else real(real(folder) / path)

    try:
        record = json.loads(manifest.path.read_bytes())
        if record["version"] != _VERSION:
            raise ValueError
        entries = [
            Entry(
                str(each["target"]),
                {_inside(name): str(checksum) for name, checksum in each["files"].items()},
                str(each.get("brain", "")),
                place(each.get("rules")),
                place(each.get("project")),
            )
            for each in record.get("built", [])
        ]
        return Manifest(folder, entries, [real(real(folder) / each) for each in record.get("outputs", [])])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if force:
            return manifest
        hint = "after a merge conflict, keep either side; or delete it, and build again"
        message = "this record of built files is damaged, or from a newer treegen"
        raise error(message, Span(str(manifest.path)), hint) from None


def _inside(name: str) -> str:
    path = PureWindowsPath(name)
    if path.anchor or ".." in path.parts or not path.parts:
        raise ValueError
    return name


def _present(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
