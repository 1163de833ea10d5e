"""Turns what `treegen build` was given, and the project around it, into the jobs of a build."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from treegen.diagnostics import Span, error
from treegen.project.building import Request
from treegen.project.discovery import named_or_project, whole_brains
from treegen.project.files import real
from treegen.project.ownership import Job
from treegen.project.settings import Project, nearest_project
from treegen.targets import Options


class Arguments(NamedTuple):
    """What is left out comes from the nearest project."""

    rules: Sequence[str] = ()
    targets: Sequence[str] = ()
    output: str | None = None
    namespace: str | None = None
    force: bool = False
    renumber: bool = False

    def project(self) -> Project | None:
        return nearest_project(Path(self.rules[0] if self.rules else ""))


def request(given: Arguments, before_reading: Callable[[Path], None] = lambda file: None) -> Request:
    paths, nearest = named_or_project(given.rules), given.project()
    if nearest:
        before_reading(nearest.file)
    jobs = []
    for rules, brain in whole_brains(paths, before_reading).items():
        project = nearest_project(rules) if given.rules else nearest
        folders = project.folders if project else {}
        if not (given.targets or folders):
            hint = 'pass --to, or list them in treegen.toml below [build], as in unity = "Assets/Brains"'
            raise error("no target is named", Span(str(project.file if project else rules)), hint)
        namespace = given.namespace or (project or Options()).namespace
        is_listed = project and any(real(rules).is_relative_to(real(each)) for each in project.rules)
        for target in given.targets or folders:
            folder = Path(given.output) if given.output else folders.get(target, rules.parent)
            is_asked = is_listed and target in folders and real(folder) == real(folders[target])
            jobs.append(
                Job(brain, rules, target, folder, namespace, project.file if project and is_asked else None)
            )
    is_whole = not (given.rules or given.targets or given.output)
    return Request(jobs, given.force, given.renumber, paths, nearest.file if nearest and is_whole else None)
