"""Writes a brain's generated files."""

from collections.abc import Callable, Iterable
from pathlib import Path

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError, did_you_mean, error, listing
from treegen.project.files import generated_from, refuse_foreign_files, write_files
from treegen.project.loading import PathLike, load_ir
from treegen.targets import TARGETS, Options, render
from treegen.targets.identifiers import brain_stem


def target_names(targets: str | Iterable[str]) -> tuple[str, ...]:
    """The targets in `"python,csharp"` or in a list, checked."""
    listed = targets if isinstance(targets, str) else ",".join(targets)
    listed = listed.lower().replace("c#", "csharp").replace("，", ",")
    names = tuple(dict.fromkeys(listed.replace(",", " ").split()))
    for name in names or ("",):
        if name not in TARGETS:
            hint = did_you_mean(name, TARGETS) or f"the targets are {listing(TARGETS)}"
            raise error(f"there is no target '{name}'", hint=hint)
    return names


def outputs(
    brain: ir.Brain, targets: str | Iterable[str], folder: PathLike, namespace: str = "Treegen"
) -> dict[Path, str]:
    """The text of each file that a build would write."""
    names = target_names(targets)
    files = {
        Path(folder, name): text
        for target in names
        for name, text in render(
            target, brain, Options(namespace, target != "unity" and "unity" in names)
        ).items()
    }
    return {path: text for path, text in files.items() if not (_is_written_once(path) and path.exists())}


def _is_written_once(path: Path) -> bool:
    """Scenes refer to the GUID in a .meta file, and a Unity package's manifest serves every brain in it."""
    return path.suffix == ".meta" or path.name == "package.json"


def build(
    brain: ir.Brain,
    targets: str | Iterable[str],
    folder: PathLike,
    *,
    namespace: str = "Treegen",
    force: bool = False,
    notify: Callable[[Diagnostic], None] = lambda notice: None,
) -> list[Path]:
    """Returns the files that changed."""
    files = outputs(brain, targets, folder, namespace)
    notices = []
    if not force:
        refuse_foreign_files(files)
        notices = check_other_sources(brain, files, folder)
    written = write_files(files)
    for notice in notices:
        notify(notice)
    return written


def check_other_sources(brain: ir.Brain, files: Iterable[Path], folder: PathLike) -> list[Diagnostic]:
    """Raises if another rule file claims these outputs. One that is not found may have been renamed."""
    own = Path(brain.span.file if brain.span else "")
    sources = {source: path for path in files if path.is_file() and (source := generated_from(path))}
    notices = []
    for source, path in sources.items():
        if source.casefold() == own.name.casefold():
            continue
        found = [each for each in (own.parent / source, Path(folder, source)) if each.is_file()]
        if any(_has_same_outputs(each, brain) for each in found):
            raise error(
                f"this file was built from {source}, whose brain has the same name",
                Span(str(path)),
                "rename one of the brains, choose another output, or pass --force",
            )
        if not found:
            hint = "if both rule files are in use, give their brains different names"
            notices.append(
                Diagnostic(f"this was built from {source} before", Span(str(path)), hint, "notice")
            )
    return notices


def _has_same_outputs(rules: Path, brain: ir.Brain) -> bool:
    try:
        return brain_stem(load_ir(rules).name) == brain_stem(brain.name)
    except TreegenError:
        return True  # it is being edited, and its last good output should stay
