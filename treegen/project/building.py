"""Works out what a build writes and deletes. It touches only its own files, and refuses before it writes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError, did_you_mean, error, listing
from treegen.project import ownership
from treegen.project.assets import Assets
from treegen.project.discovery import is_part
from treegen.project.files import exclusively, is_current, real, write_files
from treegen.project.loading import PathLike
from treegen.project.manifest import Entry, Manifest, read_manifest
from treegen.project.marks import checksum, generated_from, has_checksum, not_ours
from treegen.project.ownership import Job, claims, is_written_once
from treegen.project.settings import shortened
from treegen.targets import TARGETS, Options, own_files, shared_files


class Request(NamedTuple):
    jobs: Sequence[Job]
    force: bool = False
    renumber: bool = False
    searched: Sequence[Path] = ()  # folders of which every brain is among the jobs
    project: Path | None = None  # a treegen.toml of which every brain and target is


@dataclass
class Plan:
    files: dict[Path, str] = field(default_factory=dict)
    records: dict[Path, str] = field(default_factory=dict)  # the manifests
    stale: list[Path] = field(default_factory=list)
    notices: list[Diagnostic] = field(default_factory=list)

    def write(self, others: Mapping[Path, str] | None = None) -> list[Path]:
        """Returns the files that changed. The records go last, so that a broken run forgets nothing."""
        written = write_files({**(others or {}), **self.files, **self.records}, self.stale)
        return [path for path in written if path not in self.records]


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


def build(
    brain: ir.Brain,
    targets: str | Iterable[str],
    folder: PathLike,
    *,
    rules: Path | None = None,
    namespace: str = "Treegen",
    force: bool = False,
    renumber: bool = False,
) -> list[Path]:
    """Builds one brain, and returns the files that changed."""
    jobs = [Job(brain, rules, target, Path(folder), namespace) for target in target_names(targets)]
    with exclusively(job.folder for job in jobs):
        return plan(Request(jobs, force, renumber)).write()


def plan(request: Request) -> Plan:
    return _Planner(request).plan()


class _Planner:
    """Works in real paths, since one folder may be named in several ways."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.spellings = {real(job.folder): job.folder for job in request.jobs}
        self.manifests: dict[Path, Manifest] = {}
        self.dropped: list[tuple[Path, Entry]] = []
        self.made: list[tuple[Job, Entry]] = []
        self.files: dict[Path, str] = {}
        self.leaving: dict[Path, str] = {}  # the checksum of each file that goes unless it is made again
        self.assets = Assets(self.files, self.leaving)
        self.notices: list[Diagnostic] = []

    def plan(self) -> Plan:
        jobs = [
            job._replace(
                folder=real(job.folder),
                rules=job.rules and real(job.rules),
                project=job.project and real(job.project),
            )
            for job in self.request.jobs
        ]
        self._drop_earlier(jobs)
        # Kits come first, since the C# that lies beside one is written otherwise.
        for job in sorted(jobs, key=lambda job: job.target != "unity"):
            self._add(job)
        for job in jobs:
            if job.target == "unity" and self.assets.has_loose_class(job):
                self._drop_earlier([job._replace(target="csharp")], whole=False)
                self._add(job._replace(target="csharp", project=None))
        ownership.check_one_owner(self.made)
        for job in {(job.target, job.folder): job for job in jobs}.values():
            self._add_shared(job)
        for job, entry in self.made:
            self.assets.check_compiles(entry.files, job.folder)
        self._check_files_are_ours()
        if not self.request.renumber:
            self._check_numbers()
        return self._finished()

    def _manifest(self, folder: Path) -> Manifest:
        if folder not in self.manifests:
            self.manifests[folder] = read_manifest(self._shown(folder), self.request.force)
        return self.manifests[folder]

    def _drop(self, folder: Path, entry: Entry) -> None:
        self._manifest(folder).entries.remove(entry)
        self.dropped.append((folder, entry))
        self.leaving.update({folder / name: each for name, each in entry.files.items()})

    def _record(self, folder: Path, entry: Entry, files: Mapping[str, str]) -> None:
        if files:
            self._manifest(folder).entries.append(entry)
        self.files.update({folder / name: text for name, text in files.items()})

    def _drop_earlier(self, jobs: list[Job], whole: bool = True) -> None:
        """Forgets what is built again now, and what the folders or the project no longer ask for."""
        project = real(self.request.project) if whole and self.request.project else None
        searched = [real(each) for each in self.request.searched if whole]
        places = {(job.target, job.folder) for job in jobs}
        rebuilt = {(job.target, job.folder, job.rules) for job in jobs}
        folders = {job.folder for job in jobs}
        if project:
            root = self._manifest(project.parent)
            folders, root.outputs = folders | set(root.outputs), list(folders)

        def is_over(entry: Entry, folder: Path) -> bool:
            if entry.rules is None:
                return False
            was_searched = (entry.target, folder) in places and any(map(entry.rules.is_relative_to, searched))
            return (
                (entry.target, folder, entry.rules) in rebuilt
                or (project is not None and entry.project == project)
                or (was_searched and (not entry.rules.exists() or is_part(entry.rules)))
            )

        for folder in folders:
            entries = self._manifest(folder).entries
            for entry in [each for each in entries if is_over(each, folder)]:
                self._drop(folder, entry)
            in_use = {each.target for each in entries if each.brain and (each.target, folder) not in places}
            for shared in [each for each in entries if not each.brain and each.target not in in_use]:
                self._drop(folder, shared)

    def _options(self, job: Job) -> Options:
        if job.target == "unity":
            return Options(job.namespace, kit=self.assets.kit_name(job))
        return Options(job.namespace, beside_kit=job.target == "csharp" and self.assets.has_kit(job))

    def _add(self, job: Job) -> None:
        files = own_files(job.target, job.brain, self._options(job))
        entry = Entry(job.target, _checksums(files), job.brain.name, job.rules, job.project)
        wanted, fresh = claims(files), {id(each) for _, each in self.made}
        for other in list(self._manifest(job.folder).entries):
            if id(other) not in fresh and other.brain and claims(other.files) & wanted:
                is_own = job.rules is not None and other.rules == job.rules
                if not (is_own or self.request.force):
                    ownership.check_may_replace(job, entry, other)
                if other.target == job.target:
                    self._drop(job.folder, other)
        if unrecorded := [job.folder / name for name in files if job.folder / name not in self.leaving]:
            if not self.request.force:
                self.notices += ownership.check_unrecorded(job, entry, unrecorded)
            if job.target == "unity":
                from treegen.targets.unity.package import unshared_support

                for name, meta in unshared_support(job.brain).items():
                    self._adopt(job.folder / name)
                    self.leaving[job.folder / f"{name}.meta"] = checksum(meta)
        self.made.append((job, entry))
        self._record(job.folder, entry, files)

    def _add_shared(self, job: Job) -> None:
        files = shared_files(job.target, self._options(job))
        for name in self.assets.elsewhere(files, job.folder):
            del files[name]
            self._adopt(job.folder / name)
        self._record(job.folder, Entry(job.target, _checksums(files)), files)

    def _adopt(self, path: Path) -> None:
        """Lets a file go that version 0.1, which kept no manifest, has made."""
        if path.is_file() and generated_from(path) is not None:
            self.leaving.setdefault(path, checksum(path.read_text("utf-8-sig", "replace")))

    def _check_files_are_ours(self) -> None:
        for path, text in list(self.files.items()):
            if is_written_once(path):
                if path.exists() and not self._leaves_in_another_case(path):
                    del self.files[path]
                    self.leaving.pop(path, None)
            elif path.is_file() and not (self.request.force or is_current(path, text)):
                is_ours = generated_from(path) is not None or has_checksum(path, self.leaving.get(path, ""))
                if not is_ours:
                    raise not_ours(self._shown(path), "this is not code that treegen generated")

    def _leaves_in_another_case(self, path: Path) -> bool:
        """Whether this is only another spelling, on a disk that ignores case, of a file that will go."""
        if path.name in os.listdir(path.parent):
            return False
        return any(str(each).casefold() == str(path).casefold() for each in self.leaving)

    def _check_numbers(self) -> None:
        problems: list[Diagnostic] = []
        for job, entry in self.made:
            if job.target in ("csharp", "unity"):
                earlier = [(at, each) for at, each in self.dropped if each.rules and each.rules == job.rules]
                paths = [at / name for at, each in [(job.folder, entry), *earlier] for name in each.files]
                for path in dict.fromkeys(paths):
                    if path.name.endswith("Brain.cs") and path.is_file() and generated_from(path) is not None:
                        from treegen.project.numbering import renumberings  # it loads the C# target

                        problems += renumberings(job.brain, path.read_text("utf-8-sig", "replace"))
        if problems:
            raise TreegenError(*dict.fromkeys(problems))

    def _finished(self) -> Plan:
        plan = Plan({self._shown(path): text for path, text in self.files.items()}, notices=self.notices)
        plan.stale = [self._shown(path) for path in self._stale()]
        for manifest in self.manifests.values():
            if text := manifest.text():
                plan.records[manifest.path] = text
            elif manifest.path.is_file():
                plan.stale.append(manifest.path)
        known = {each.rules for _, each in self.dropped}
        for folder, manifest in self.manifests.items():
            new = [job for job, _ in self.made if job.folder == folder and job.rules not in known]
            recorded = {folder / name for entry in manifest.entries for name in entry.files}
            plan.notices += ownership.left_behind(new, folder, recorded | set(self.leaving)) if new else []
        return plan

    def _stale(self) -> list[Path]:
        """Files that are no longer made and are unedited, each before the folder that it empties."""
        staying = {job.rules for job, _ in self.made} | {
            folder / name
            for folder, each in self.manifests.items()
            for entry in each.entries
            for name in entry.files
        }
        over = {path: each for path, each in self.leaving.items() if path not in staying and path.is_file()}
        gone: list[Path] = []
        for path, expected in over.items():
            if has_checksum(path, expected):
                gone.append(path)
            elif not is_written_once(path):
                message = "this file is no longer built, but it was changed, so it is left for you to delete"
                self.notices.append(Diagnostic(message, Span(str(self._shown(path))), severity="notice"))
        # A .meta file goes only with what it describes. Only folders that have one are a build's own.
        metas = sorted((path for path in gone if path.suffix == ".meta"), key=lambda path: -len(path.parts))
        gone = [path for path in gone if path.suffix != ".meta"]
        for meta in metas:
            subject = meta.with_suffix("")
            if subject.is_dir() and set(subject.iterdir()) <= set(gone):
                gone.append(subject)
            if subject in gone or not subject.exists():
                gone.append(meta)
        return gone

    def _shown(self, path: Path) -> Path:
        """As the user named its folder."""
        folder = next((each for each in (path, *path.parents) if each in self.spellings), None)
        return self.spellings[folder] / path.relative_to(folder) if folder else shortened(path)


def _checksums(files: Mapping[str, str]) -> dict[str, str]:
    return {name: checksum(text) for name, text in files.items()}
