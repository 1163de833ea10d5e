"""Finds a .NET SDK, Mono and Node, compiles C# as Unity does, and runs programs on them."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from treegen.diagnostics import TreegenError
from treegen.verify import installing

# With `-O=-float32` Mono computes floats in 64 bits, as Unity's editor is reported to.
RUNTIMES = DOTNET, MONO, WIDE_MONO = (".NET", "Mono", "Mono -O=-float32")
TOOLS = ("dotnet", "mono", "node")

_LONGEST_RUN_SECONDS = 600
_USUAL_FOLDERS = {
    "dotnet": (
        "$DOTNET_ROOT",
        "~/.dotnet",
        "$ProgramFiles/dotnet",
        "/usr/local/share/dotnet",
        "/usr/share/dotnet",
        "/usr/lib/dotnet",
    ),
    "mono": ("$ProgramFiles/Mono/bin", "/Library/Frameworks/Mono.framework/Versions/Current/bin"),
    "node": ("$ProgramFiles/nodejs", "/opt/homebrew/bin", "/usr/local/bin"),
}
_DOTNET_SETTINGS = {"DOTNET_EnableDiagnostics": "0", "DOTNET_LTTNG": "0", "DOTNET_gcServer": "0"}
_FOLDERS_IN_CONDA = ("lib/dotnet", "dotnet", "bin", "Library/bin", ".")


class MissingToolError(Exception):
    """This machine lacks what it takes to run something. The text says what."""


class ProgramError(Exception):
    """The compiler or a program failed. The text is what it printed."""


class Sdk(NamedTuple):
    dotnet: Path
    compiler: Path
    references: tuple[Path, ...]
    is_standard: bool  # whether the references are .NET Standard 2.1, which Mono can run too


@dataclass(frozen=True)
class Toolchain:
    sdk: Sdk | None = None
    mono: Path | None = None
    node: Path | None = None

    @property
    def runtimes(self) -> tuple[str, ...]:
        """Those of RUNTIMES that can run here."""
        return tuple(runtime for runtime in RUNTIMES if not self.obstacle(runtime))

    def obstacle(self, runtime: str) -> str:
        """Why C# cannot run on a runtime here. Empty if it can."""
        if self.sdk is None:
            return "no .NET SDK was found"
        if runtime != DOTNET and self.mono is None:
            return "no Mono with .NET Standard was found"
        if runtime != DOTNET and not self.sdk.is_standard:
            return "the .NET SDK has no .NET Standard 2.1 pack"
        return ""

    def compile(self, sources: Iterable[Path], output: Path, options: Sequence[str] = ()) -> Path:
        """Compiles optimised C# 9 with warnings as errors. An `output` that is no .exe is a library."""
        if self.sdk is None:
            raise MissingToolError(self.obstacle(DOTNET))
        arguments = [
            "-nologo -nostdlib -langversion:9 -optimize+ -warn:9999 -warnaserror+",
            "-codepage:65001 -utf8output",
            f'-target:{"exe" if output.suffix == ".exe" else "library"} -out:"{output}"',
            *(f'-reference:"{reference}"' for reference in self.sdk.references),
            *options,
            *(f'"{source}"' for source in sources),
        ]
        # In a file, since Windows limits the length of a command line.
        output.with_suffix(".rsp").write_text("\n".join(arguments), encoding="utf-8-sig")
        command = [self.sdk.dotnet, self.sdk.compiler, "-noconfig", f"@{output.with_suffix('.rsp')}"]
        execute(command, DOTNET_TieredPGO="0")  # the compiler ends before profiling it could pay
        framework = {"name": "Microsoft.NETCore.App", "version": "5.0.0"}
        settings = {"runtimeOptions": {"framework": framework, "rollForward": "LatestMajor"}}
        output.with_suffix(".runtimeconfig.json").write_text(json.dumps(settings), encoding="utf-8")
        return output

    def run(
        self, program: Path, runtime: str = DOTNET, arguments: Sequence[object] = (), *, tiered: bool = True
    ) -> str:
        """Returns what a compiled program printed. Without tiers, .NET optimises from the start."""
        if obstacle := self.obstacle(runtime):
            raise MissingToolError(obstacle)
        assert self.sdk is not None
        host = self.sdk.dotnet if runtime == DOTNET else self.mono
        command = [host, *["-O=-float32"] * (runtime == WIDE_MONO), program, *arguments]
        return execute(command, DOTNET_TieredCompilation=str(int(tiered)))

    def run_node(self, script: Path, arguments: Sequence[object] = ()) -> str:
        if self.node is None:
            raise MissingToolError("no Node was found")
        return execute([self.node, script, *arguments])


def execute(command: Sequence[object], **environment: str) -> str:
    """Runs a program to its end, and returns its standard output."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | _DOTNET_SETTINGS | environment,
            timeout=_LONGEST_RUN_SECONDS,
        )
    except OSError as failure:
        raise MissingToolError(f"{words[0]} does not start: {failure.strerror}") from failure
    except subprocess.TimeoutExpired as failure:
        raise ProgramError(f"it was still running after {_LONGEST_RUN_SECONDS} s") from failure
    if done.returncode:
        raise ProgramError((done.stdout + done.stderr).strip() or f"it ended with status {done.returncode}")
    return done.stdout


def find() -> Toolchain:
    """What this machine has. It starts no program and downloads nothing."""
    sdks = filter(None, map(_sdk, _programs("dotnet")))
    # Debian's minimal Mono has no facade, and so cannot load a .NET Standard program.
    facade = "lib/mono/4.5/Facades/netstandard.dll"
    monos = (mono for mono in _programs("mono") if (mono.parent.parent / facade).exists())
    return Toolchain(
        max(sdks, key=lambda sdk: sdk.is_standard, default=None),
        next(monos, None),
        next(_programs("node"), None),
    )


def ensure(tools: Iterable[str] = TOOLS, tell: Callable[[str], object] = lambda _: None) -> Toolchain:
    """Installs those of the tools that are missing. Where Mono cannot be had, it goes without."""
    found = find()
    present = {"dotnet": found.sdk and found.sdk.is_standard, "mono": found.mono, "node": found.node}
    for tool in tools:
        if present[tool]:
            continue
        try:
            tell(f"installing {tool} from conda-forge into {installing.cache_folder()}")
            installing.install(tool)
        except TreegenError:
            if tool != "mono":
                raise
            tell(f"going on without Mono: {sys.exception()}")
    return find()


def needed_program(name: str) -> Path:
    """A compiler or an interpreter that is never installed for the user."""
    if program := next(_programs(name), None):
        return program
    raise MissingToolError(f"no {name} was found")


def _programs(tool: str) -> Iterator[Path]:
    cached = installing.installed(tool)
    folders: list[str | Path] = [
        *(cached / inner for inner in _FOLDERS_IN_CONDA if cached),
        *os.get_exec_path(),
        *(os.path.expanduser(os.path.expandvars(folder)) for folder in _USUAL_FOLDERS.get(tool, ())),
    ]
    for folder in map(Path, folders):
        # By full path, since a bare name makes Windows look in the current folder first.
        if folder.is_absolute() and (program := shutil.which(folder / (tool + ".exe" * (os.name == "nt")))):
            # These two are found beside their libraries. Others go by the name that they are called by.
            yield Path(program).resolve() if tool in ("dotnet", "mono") else Path(program)


def _sdk(dotnet: Path) -> Sdk | None:
    def newest(pattern: str) -> Path | None:
        paths = dotnet.parent.glob(pattern)
        return max(paths, key=lambda path: [int(n) for n in re.findall(r"\d+", str(path))], default=None)

    compiler = newest("sdk/*/Roslyn/bincore/csc.dll")
    standard = newest("packs/NETStandard.Library.Ref/2.1*/ref/netstandard2.1/netstandard.dll")
    if compiler and standard:
        return Sdk(dotnet, compiler, (standard,), is_standard=True)
    if compiler and (own := newest("packs/Microsoft.NETCore.App.Ref/*/ref/net*")):
        return Sdk(dotnet, compiler, tuple(sorted(own.glob("*.dll"))), is_standard=False)
    return None
