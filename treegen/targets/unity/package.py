"""What makes a folder of scripts a Unity package: the manifest, the assembly and .meta files.

Scenes and assemblies refer to the GUIDs and names made here, so their recipes must never change.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import PurePosixPath

from treegen import ir
from treegen.targets import GENERATED_MARK
from treegen.targets.csharp.names import CSharpNames
from treegen.targets.templating import render_template

SUPPORT = "TreegenSupport"
DEFINITION = f"{SUPPORT}/{SUPPORT}.asmdef"

_IMPORTERS = {
    ".cs": "MonoImporter",
    ".asmdef": "AssemblyDefinitionImporter",
    ".asmref": "AssemblyDefinitionReferenceImporter",
    ".json": "PackageManifestImporter",
    "": "DefaultImporter",
}


def kit_names(brain: ir.Brain, namespace: str) -> Iterator[str]:
    """What a folder's assembly may be called, where this is the first brain in it. Folders must differ."""
    stem = CSharpNames(brain).stem
    return (f"{namespace}.{stem}{number if number > 1 else ''}Kit" for number in count(1))


def kit_in(definition: str) -> str:
    """The name in an assembly definition that was built here, or nothing."""
    found = re.search(r'"rootNamespace": *"([^"]+)"', definition)
    return found[1] if found else ""


def with_support(scripts: dict[str, str], kit: str) -> dict[str, str]:
    stem = kit.rpartition(".")[2].removesuffix("Kit")
    manifest = _json(
        name=f"com.treegen.{_ascii(stem).lower()}",
        version="1.0.0",
        displayName=f"{stem} brains",
        description=f"{GENERATED_MARK}, which leaves this file alone once it exists.",
        unity="2021.2",
    )
    # Unity ignores a key that it does not know.
    definition = _json(
        name=_assembly(kit), comment=GENERATED_MARK, references=[], rootNamespace=kit, autoReferenced=True
    )
    files = {"package.json": manifest, DEFINITION: definition} | scripts
    # The assembly takes over the name and GUID that the first brain's own had in version 0.1.
    return (
        files | _metas(files, f"{stem}/{SUPPORT}") | {f"{DEFINITION}.meta": _meta(stem, f"{stem}Kit.asmdef")}
    )


def with_reference(scripts: dict[str, str], stem: str, kit: str) -> dict[str, str]:
    """A brain's folder joins the support code's assembly, which so takes in none of the user's scripts."""
    files = scripts | {f"{stem}Kit/{stem}Kit.asmref": _json(comment=GENERATED_MARK, reference=_assembly(kit))}
    return files | _metas(files, stem)


def unshared_support(brain: ir.Brain) -> dict[str, str]:
    """The files that version 0.1 gave each brain a copy of, with the text of their .meta files."""
    stem = CSharpNames(brain).stem
    scripts = [f"Core/Internal/{stem}{part}.cs" for part in ("Support", "Learning", "JsonRuntime")]
    return {
        f"{stem}Kit/{path}": _meta(stem, path)
        for path in [*scripts, f"Unity/{stem}Inspector.cs", f"{stem}Kit.asmdef"]
    }


def _metas(files: Iterable[str], owner: str) -> dict[str, str]:
    """One for each file and folder."""
    paths = {each for file in map(PurePosixPath, files) for each in (file, *file.parents[:-1])}
    return {f"{path}.meta": _meta(owner, str(path)) for path in sorted(paths)}


def _meta(owner: str, file: str) -> str:
    path = PurePosixPath(file)
    guid = _digest(f"treegen/{owner}/{path.name}")
    return render_template("unity/meta.jinja", guid=guid, importer=_IMPORTERS[path.suffix])


def _assembly(kit: str) -> str:
    return ".".join(map(_ascii, kit.split(".")))


def _ascii(identifier: str) -> str:
    """Package names must be ASCII, and assembly names become file and symbol names on every platform."""
    return identifier if identifier.isascii() else f"N{_digest(identifier)[:10]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _json(**fields: object) -> str:
    return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"
