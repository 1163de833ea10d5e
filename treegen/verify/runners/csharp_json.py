"""Runs behaviour JSON on the C# runtime."""

from pathlib import Path

from treegen.targets.csharp.literals import string_literal
from treegen.targets.json import CSHARP_FILE, file_name
from treegen.verify.runners.csharp import CSHARP, new_exchange
from treegen.verify.runners.workspace import Workspace


def _build(workspace: Workspace) -> Path:
    cases = []
    for case, brain in workspace.cases:
        names = [file_name(brain), *(state.name for state in brain.states)]
        cases.append((new_exchange(case, brain), ", ".join(map(string_literal, names))))
    harness = workspace.harness("JsonHarness.cs", cases=cases)
    runtime = workspace.folder / "0" / CSHARP_FILE  # the same for every brain
    return workspace.toolchain.compile([runtime, harness], harness.with_suffix(".exe"))


CSHARP_JSON = CSHARP._replace(name="JSON in C#", target="json", build=_build)
