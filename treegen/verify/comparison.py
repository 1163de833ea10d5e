"""Runs every target on the same probes, and finds the rows where one differs from the reference."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from treegen.arrays import Array
from treegen.verify.exchange import Results, expected_results, read_results
from treegen.verify.probes import Probes
from treegen.verify.runners import RUNNERS
from treegen.verify.runners.workspace import Runner, Workspace
from treegen.verify.toolchain import MissingToolError, ProgramError, Toolchain

Failure = MissingToolError | ProgramError


class Outcome(NamedTuple):
    """What one runner gave on one runtime: results, or else the reason why there are none."""

    runner: Runner
    runtime: str
    results: Results | Failure
    differences: Array | None = None

    @property
    def name(self) -> str:
        return f"{self.runner.name} on {self.runtime}" if self.runtime else self.runner.name

    @property
    def was_run(self) -> bool:
        return not isinstance(self.results, MissingToolError)

    @property
    def agrees(self) -> bool:
        return self.differences is not None and not len(self.differences)


class Comparison(NamedTuple):
    probes: Probes
    expected: Results
    outcomes: list[Outcome]


def compare(
    batch: Sequence[Probes], toolchain: Toolchain, runners: Sequence[Runner] = RUNNERS, culture: str = ""
) -> list[Comparison]:
    """A comparison for each brain's probes. The brains share one program, and C# runs under the culture."""
    with (
        TemporaryDirectory(prefix="treegen-", ignore_cleanup_errors=True) as top,
        ThreadPoolExecutor() as pool,
    ):
        workspace = Workspace(Path(top), batch, toolchain, [runner.target for runner in runners])
        running = {runner: pool.submit(_run, runner, workspace, culture) for runner in runners}
        comparisons = [Comparison(probes, expected_results(probes), []) for probes in batch]
        for runner, run in running.items():
            for runtime, written in run.result().items():
                for case, (probes, expected, outcomes) in enumerate(comparisons):
                    if isinstance(written, str):
                        results = read_results(workspace.folder / str(case) / written, probes.brain, expected)
                        outcomes.append(Outcome(runner, runtime, results, results.differences(expected)))
                    else:
                        outcomes.append(Outcome(runner, runtime, written))
    return comparisons


def _run(runner: Runner, workspace: Workspace, culture: str) -> dict[str, str | Failure]:
    """For each runtime, the name of the file that holds each brain's results."""
    try:
        program = runner.build(workspace)
    except (MissingToolError, ProgramError) as failure:
        return dict.fromkeys(runner.runtimes, failure)

    found: dict[str, str | Failure] = {}
    for number, runtime in enumerate(runner.runtimes):
        found[runtime] = name = f"{program.name}.{number}.bin"
        try:
            runner.run(workspace.toolchain, program, runtime, [name, culture] if culture else [name])
        except (MissingToolError, ProgramError) as failure:
            found[runtime] = failure
    return found
