"""The files around training: the schema, the rule file that is already there, and what may be overwritten."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError, error
from treegen.ir.notation import name_text
from treegen.learn.options import UsageError
from treegen.project import building
from treegen.project.files import exclusively, real
from treegen.project.loading import PathLike, load_ir, read_text
from treegen.project.marks import check_report_place
from treegen.project.ownership import Job

_SEAL = "# Learned by treegen. Training again overwrites this file only while it is unedited (v1 {})."
_SEALED = re.compile(re.escape(_SEAL).replace(r"\{\}", "([0-9a-f]{16})") + "\n(.*)", re.DOTALL)
_RETURNS = re.compile(r"^returns\b", re.MULTILINE)


@dataclass(frozen=True)
class Destination:
    output: Path | None = None
    targets: Sequence[str] = ()
    namespace: str = "Treegen"
    report: Path | None = None
    force: bool = False

    def __post_init__(self) -> None:
        if self.targets and self.output is None:
            raise UsageError("--to writes beside the rule file, so it needs -o")
        if self.output and self.output.suffix.lower() == ".json":
            raise UsageError("-o names the rule file, such as guard.tgen; add --to json for behaviour JSON")


class Schema(NamedTuple):
    brain: ir.Brain
    files: list[Path]  # it and those that it includes
    includes_output: bool


def check_destination(destination: Destination, inputs: Sequence[Path]) -> None:
    """A refusal should not come at the end of a long run."""
    named = [path for path in (destination.output, destination.report) if path]
    for path in named:
        if path.is_dir():
            raise error(
                "this is a folder", Span(str(path)), f"name a file in it, such as {path / 'guard.tgen'}"
            )
    if not destination.force:
        _check_not_input(named, inputs)
        if destination.output:
            _check_rule_file(destination.output)
        if destination.report:
            check_report_place(destination.report)


def write_all(
    brain: ir.Brain, rules: str, report: str | None, destination: Destination, inputs: Sequence[Path]
) -> tuple[list[Path], list[Diagnostic]]:
    output = destination.output
    texts = [(path, text) for path, text in [(output, rules), (destination.report, report)] if path and text]
    check_destination(destination, inputs)  # again, since a file may have been edited meanwhile
    jobs = []
    if output and destination.targets:
        source = Path(brain.span.file) if brain.span else output  # with --tree, it is the schema
        targets = building.target_names(destination.targets)
        jobs = [Job(brain, source, each, output.parent, destination.namespace) for each in targets]
    with exclusively(job.folder for job in jobs):
        plan = building.plan(building.Request(jobs, destination.force))
        _check_distinct([*(path for path, _ in texts), *plan.files])
        if not destination.force:
            _check_not_input(plan.files, inputs)
        return plan.write(dict(texts)), plan.notices


def _check_distinct(paths: Sequence[Path]) -> None:
    places = [os.path.normcase(real(path)) for path in paths]
    if len(set(places)) < len(places):
        twice = next(path for path, place in zip(paths, places, strict=True) if places.count(place) > 1)
        raise error("two of the outputs would be this same file", Span(str(twice)), "rename one of them")


def sealed(rules: str) -> str:
    """Rules under a line with their checksum, by which a later training sees whether they were edited."""
    return f"{_SEAL.format(_checksum(rules))}\n{rules}"


def _check_rule_file(path: Path) -> None:
    """Raises unless the file is absent, empty, or just as training left it."""
    if not path.is_file():
        return
    try:
        text = re.sub(r"\r\n?", "\n", read_text(str(path)))
    except TreegenError:
        text = "not text"
    found = _SEALED.fullmatch(text)
    if text.strip() and not (found and found[1] == _checksum(found[2])):
        cause = "was edited by hand after it was learned" if found else "was written or edited by hand"
        hint = (
            "choose another -o, or pass --force; --schema and --tree keep your rules apart from learned ones"
        )
        raise error(f"this file {cause}, so train will not overwrite it", Span(str(path)), hint)


def _check_not_input(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    present = [path for path in inputs if path.exists()]
    for path in outputs:
        if path.exists() and any(path.samefile(other) for other in present):
            message = "this file is an input of the training, so train will not overwrite it"
            raise error(message, Span(str(path)), "choose another output, or pass --force")


def earlier_brain(path: Path | None) -> ir.Brain | None:
    """What the output holds now. With --force, that may not be rules at all."""
    try:
        return load_ir(path) if path and path.is_file() else None
    except TreegenError:
        return None


def load_schema(path: PathLike, tree: str | None, output: Path | None) -> Schema:
    """The file of the tree to be learned may be missing or stale, so it is not read."""
    stand_in = {output: f"tree {name_text(tree)}: keep\n"} if tree and output else {}
    files: list[Path] = []
    brain = load_ir(path, stand_in, files.append, declarations_only=True)
    # Only by its rules does a brain with no actions show that it returns a float.
    if not (brain.trees or brain.actions) and any(_RETURNS.search(read_text(str(file))) for file in files):
        brain = replace(brain, trees=(ir.Tree(ir.DECIDE, (ir.Return(ir.Literal(0.0, ir.FLOAT)),)),))
    read = [file for file in files if not any(real(file) == real(other) for other in stand_in)]
    return Schema(brain, read, len(read) < len(files))


def _checksum(rules: str) -> str:
    return hashlib.sha256(rules.rstrip().encode()).hexdigest()[:16]
