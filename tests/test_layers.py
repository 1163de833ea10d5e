"""Imports run one way, and the packages of one layer do not import each other."""

import ast
from pathlib import Path

import treegen

LAYERS = [
    [{"diagnostics"}, {"resources"}, {"arrays"}],
    [{"ir"}],
    [{"language"}, {"core"}],
    [{"targets"}],
    [{"behaviour"}, {"batch", "reference"}],
    [{"tables"}],
    [{"check"}, {"learn"}, {"project"}],
    [{"views"}, {"verify"}],
    [{"api", "cli", "lsp", "sklearn", "__init__", "__main__"}],
]


def test_imports_run_one_way():
    allowed, below = {}, set()
    for layer in LAYERS:
        allowed |= {package: below | group for group in layer for package in group}
        below = below.union(*layer)
    root = Path(treegen.__file__).parent
    for path in root.rglob("*.py"):
        package = path.relative_to(root).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "treegen":
                imported = {f"{node.module}.{name.name}".split(".")[1] for name in node.names}
                assert imported <= allowed[package], f"{path}:{node.lineno}"
