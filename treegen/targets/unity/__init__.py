"""The Unity kit: a package with each brain's compiled rules, agent, recorder and learner.

A brain's own scripts are in a folder named after it. The support code is written once for an output folder,
in a namespace and an assembly of that folder's own, so that several folders can share a Unity project.
"""

from treegen import ir
from treegen.targets import Options, csharp
from treegen.targets.csharp.names import CSharpNames, namespace_text
from treegen.targets.json import csharp_runtime
from treegen.targets.templating import render_template, static_file
from treegen.targets.unity import package
from treegen.targets.unity.bindings import bindings

_SUPPORT = ("Layout", "Column", "Memories", "Mind", "Recording")
_GROWING = ("Scorer", "SquaredError", "ClassScorers", "Splitter", "LearnedTree")
_LEARNING = ("Learner", "Lessons", *_GROWING, "RuleWriter", "SavedLessons")
_SYSTEM = ("System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Text")


def render(brain: ir.Brain, options: Options) -> dict[str, str]:
    names = CSharpNames(brain)
    stem = names.stem
    (compiled,) = csharp.render(brain, options).values()  # first, since it refuses a brain that is too large
    values = {
        "brain": brain,
        "namespace": namespace_text(options.namespace),
        "kit": f"global::{namespace_text(options.kit)}",
        "stem": stem,
        **bindings(brain, names),
    }
    roles = {
        "Core": ("Mind", "Learner", "Recorder"),
        "Core/Internal": ("Columns",),
        "Unity": ("Agent", "Tuning"),
    }
    scripts = {f"{stem}Kit/Core/{names.file}": compiled} | {
        f"{stem}Kit/{folder}/{stem}{role}.cs": render_template(f"unity/{role}.cs.jinja", **values)
        for folder in roles
        for role in roles[folder]
    }
    return package.with_reference(scripts, stem, options.kit)


def shared(options: Options) -> dict[str, str]:
    kit = namespace_text(options.kit)

    def joined(folder: str, parts: tuple[str, ...], *namespaces: str, own: tuple[str, ...] = ()) -> str:
        return render_template(
            "unity/shared.cs.jinja",
            kit=kit,
            usings=[*(f"global::{each}" for each in sorted((*_SYSTEM, *namespaces))), *own],
            parts=[static_file(f"unity/{folder}/{part}.cs") for part in parts],
            is_for_editor="UnityEditor" in namespaces,
        )

    runtime = csharp_runtime().replace("namespace Treegen.Runtime", f"namespace {kit}.Json")
    scripts = {
        "Core/Support": joined("support", _SUPPORT, "System.Globalization", own=("Json",)),
        "Core/Learning": joined(
            "learning", _LEARNING, "System.Buffers.Binary", "System.Runtime.CompilerServices"
        ),
        "Core/JsonRuntime": runtime.replace("using System", "using global::System"),
        "Unity/Agent": joined("engine", ("Agent",), "UnityEngine", "UnityEngine.Events"),
        "Unity/Inspector": joined("engine", ("Inspector",), "UnityEditor", "UnityEngine"),
    }
    files = {f"{package.SUPPORT}/{name}.cs": text for name, text in scripts.items()}
    return package.with_support(files, options.kit)
