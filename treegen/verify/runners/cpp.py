"""Runs the generated C++."""

from pathlib import Path

from treegen.targets.cpp.dialect import Cpp
from treegen.targets.cpp.names import CppNames
from treegen.verify.runners.workspace import Runner, Workspace
from treegen.verify.toolchain import Toolchain, execute, needed_program

STRICT = "-std=c++17 -Wall -Wextra -Werror -fno-exceptions -fno-rtti"
# The first is as fast as a game could ask for, and fuses all that it may. The second is as plain as can be.
BUILDS = ("g++ -O3 -march=native", "clang++ -O0")


def _build(workspace: Workspace) -> Path:
    cases = [(case, Cpp(case.program, CppNames(case.brain))) for case in workspace.cases]
    return workspace.harness("harness.cpp", cases=cases)


def _run(_: Toolchain, source: Path, build: str, arguments: list[str]) -> None:
    compiler, *options = build.split()
    program = source.with_name(f"{arguments[0]}.exe")
    execute(
        [needed_program(compiler), *STRICT.split(), "-ffp-contract=fast", *options, source, "-o", program]
    )
    execute([program, source.parent, arguments[0]])


CPP = Runner("C++", "cpp", (), _build, _run, BUILDS)
