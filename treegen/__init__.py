"""Write or learn an NPC's decisions, and compile them to standalone Python, C# and JSON."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treegen.api.brain import Brain, load, parse
    from treegen.api.evaluation import evaluate
    from treegen.api.from_sklearn import from_sklearn
    from treegen.api.imitation import imitate
    from treegen.api.training import train
    from treegen.diagnostics import TreegenError

__all__ = ["Brain", "TreegenError", "evaluate", "from_sklearn", "imitate", "load", "parse", "train"]

# Each name is imported on first use, so that a command starts without the libraries that it does not need.
_HOMES = {
    "Brain": "api.brain",
    "TreegenError": "diagnostics",
    "evaluate": "api.evaluation",
    "from_sklearn": "api.from_sklearn",
    "imitate": "api.imitation",
    "load": "api.brain",
    "parse": "api.brain",
    "train": "api.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'treegen' has no attribute '{name}'")
    return getattr(import_module(f"treegen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
