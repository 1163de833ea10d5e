"""Installs the programs that run generated code, from conda-forge into a per-user cache folder."""

import asyncio
import os
from pathlib import Path

from treegen.diagnostics import TreegenError, error

# From version 10 on, the SDK leaves out the .NET Standard 2.1 reference pack.
_PACKAGES = {"dotnet": "dotnet-sdk>=8,<10", "mono": "mono>=6.12", "node": "nodejs>=20"}
_COMPLETE = ".complete"


def _lacks_extra() -> TreegenError:
    hint = "pip install py-rattler filelock platformdirs"
    return error("installing a toolchain needs treegen's 'toolchain' extra", hint=hint)


def cache_folder() -> Path:
    try:
        from platformdirs import user_cache_path
    except ImportError as failure:
        raise _lacks_extra() from failure
    return Path(os.environ.get("TREEGEN_CACHE") or user_cache_path("treegen", appauthor=False)).absolute()


def installed(tool: str) -> Path | None:
    """The folder of a tool whose installation ran to its end."""
    try:
        folder = cache_folder() / tool
    except TreegenError:  # without the extra, nothing was installed
        return None
    return folder if (folder / _COMPLETE).exists() else None


def install(tool: str) -> None:
    """Installs `dotnet`, `mono` or `node`. Of two processes that try at once, the second waits."""
    try:
        import rattler
        from filelock import FileLock
    except ImportError as failure:
        raise _lacks_extra() from failure

    async def fetch(folder: Path) -> None:
        machine = rattler.VirtualPackage.detect()
        packages = await rattler.solve(["conda-forge"], [_PACKAGES[tool]], virtual_packages=machine)
        await rattler.install(packages, folder, show_progress=False)

    # Mono records the folder that it is installed in, so it cannot be built aside and renamed into place.
    folder = cache_folder() / tool
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if installed(tool):
            return
        try:
            asyncio.run(fetch(folder))
        except Exception as failure:  # rattler's errors have no common base
            raise error(f"cannot install {tool} from conda-forge: {str(failure).strip()}") from failure
        (folder / _COMPLETE).touch()
