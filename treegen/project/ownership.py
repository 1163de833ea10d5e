"""Decides whose each output file is: the user's, this brain's, or that of another rule file."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError, error
from treegen.project.discovery import is_part, is_rule_file
from treegen.project.loading import load_ir
from treegen.project.manifest import Entry
from treegen.project.marks import generated_from
from treegen.project.settings import shortened
from treegen.targets import Options, own_files


class Job(NamedTuple):
    """One brain, to be built to one target."""

    brain: ir.Brain
    rules: Path | None  # a brain that was made in Python has no file
    target: str
    folder: Path
    namespace: str = Options().namespace
    project: Path | None = None  # the treegen.toml that asks for it


def is_written_once(path: Path) -> bool:
    """Scenes refer to the GUID in a .meta file, and a Unity package's manifest is the user's to edit."""
    return path.suffix == ".meta" or path.name == "package.json"


def claims(files: Iterable[str]) -> set[str]:
    """Brains clash where they share a file name, since Windows ignores case and C# ignores folders."""
    return {PurePosixPath(file).name.casefold() for file in files if not file.endswith(".meta")}


def check_one_owner(made: Iterable[tuple[Job, Entry]]) -> None:
    owners: dict[tuple[Path, str], Job] = {}
    for job, entry in made:
        for name in claims(entry.files):
            other = owners.setdefault((job.folder, name), job)
            if other.brain is not job.brain:
                raise _clash(job, other.brain.name, other.rules, "rename one of the brains")


def check_may_replace(job: Job, entry: Entry, other: Entry) -> None:
    """Raises if the brain that these files were built from would still make them."""
    hint = "rename one of the brains, choose another output, or pass --force"
    if other.rules is None:
        if other.brain != job.brain.name:
            raise _clash(job, other.brain, None, hint)
    elif other.rules.is_file() and not is_part(other.rules):
        try:
            brain = load_ir(other.rules)
        except TreegenError:
            raise _clash(job, other.brain, other.rules, hint) from None  # it is being edited
        # Behaviour JSON, and a learned brain that is not saved yet, know only the name of their rule file.
        is_copy = not (job.rules and is_rule_file(job.rules) and is_rule_file(other.rules))
        if is_copy and (brain.name, _file_name(brain)) == (job.brain.name, _file_name(job.brain)):
            entry.rules, entry.project = other.rules, other.project
        elif claims(own_files(other.target, brain, Options())) & claims(entry.files):
            raise _clash(job, brain.name, other.rules, hint)


def check_unrecorded(job: Job, entry: Entry, paths: Iterable[Path]) -> Iterator[Diagnostic]:
    """Generated files that no manifest lists, as version 0.1 left them, give only their rule file's name."""
    sources = {source: path for path in paths if path.is_file() and (source := generated_from(path))}
    for source, path in sources.items():
        if source.casefold() == _file_name(job.brain):
            continue
        folders = [job.rules.parent, job.folder] if job.rules else [job.folder]
        found = [folder / source for folder in folders if (folder / source).is_file()]
        for rules in found:
            check_may_replace(job, entry, Entry(job.target, {}, rules.stem, rules))
        if not found:
            hint = "if both rule files are in use, give their brains different names"
            yield Diagnostic(
                f"this was built from {source} before", Span(str(shortened(path))), hint, "notice"
            )


def left_behind(jobs: Iterable[Job], folder: Path, recorded: set[Path]) -> Iterator[Diagnostic]:
    """What may be these brains' code under earlier names. A rule file elsewhere may have the same name."""
    sources = {_file_name(job.brain) for job in jobs}
    for path in sorted([*folder.glob("*.*"), *folder.glob("*Kit/Core/*Brain.cs")]):
        is_code = path.suffix in (".py", ".cs", ".json") and path not in recorded and path.is_file()
        if is_code and (source := generated_from(path)) and source.casefold() in sources:
            hint = "if its brain has been renamed since, delete it"
            message = f"this was built from a file named {source}, before treegen kept a record of its files"
            yield Diagnostic(message, Span(str(shortened(path))), hint, "notice")


def _file_name(brain: ir.Brain) -> str:
    return Path(brain.span.file if brain.span else "").name.casefold()


def _clash(job: Job, other: str, rules: Path | None, hint: str) -> TreegenError:
    source = f" built from {shortened(rules)}" if rules else ""
    message = f"in {shortened(job.folder)}, '{job.brain.name}' would replace the brain '{other}'{source}"
    return error(message, job.brain.span, hint)
