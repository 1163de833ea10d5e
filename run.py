"""Runs treegen from this checkout, or with `--tests` its tests. The first run installs it into .venv."""

import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """It is done again whenever pyproject.toml has changed."""
    stamp, wanted = HOME / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing treegen into {HOME}", file=sys.stderr)
    # Debian keeps ensurepip in a package of its own, but a pip outside can fill the environment too.
    has_ensurepip = find_spec("ensurepip") is not None
    if not has_ensurepip and find_spec("pip") is None:
        sys.exit("This Python has no pip. On Debian or Ubuntu: sudo apt install python3-venv")
    if not PYTHON.exists():
        venv.create(HOME, with_pip=has_ensurepip)
    pip = [PYTHON, "-m", "pip"] if has_ensurepip else [sys.executable, "-m", "pip", "--python", PYTHON]
    if subprocess.call(
        [*pip, "install", "--quiet", "--disable-pip-version-check", "-e", f".{extras}"], cwd=ROOT
    ):
        sys.exit("pip could not install treegen")
    stamp.write_bytes(wanted)


def main(arguments: list) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("treegen needs Python 3.11 or later")
    if arguments[:1] == ["--tests"]:
        install("[dev]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-m", "treegen", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
