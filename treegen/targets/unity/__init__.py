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

_SUPPORT = ("Column", "Mind", "Recording")
_GROWING = ("Scorer", "SquaredError", "ClassScorers", "Splitter", "LearnedTree")
_LEARNING = ("Learner", "Lessons", *_GROWING, "RuleWriter", "SavedLessons")
_SYSTEM = ("", ".Collections.Generic", ".IO", ".Linq", ".Text")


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
        "Unity": ("Agent", "Inspector", "Tuning"),
    }
    scripts = {f"{stem}Kit/Core/{names.file}": compiled} | {
        f"{stem}Kit/{folder}/{stem}{role}.cs": render_template(f"unity/{role}.cs.jinja", **values)
        for folder in roles
        for role in roles[folder]
    }
    return package.with_reference(scripts, stem, options.kit)


def shared(options: Options) -> dict[str, str]:
    kit = namespace_text(options.kit)

    def joined(folder: str, parts: tuple[str, ...], system: tuple[str, ...], *others: str) -> str:
        usings = [f"global::System{each}" for each in sorted((*_SYSTEM, *system))]
        sources = [static_file(f"unity/{folder}/{part}.cs") for part in parts]
        return render_template("unity/shared.cs.jinja", usings=[*usings, *others], parts=sources, kit=kit)

    runtime = csharp_runtime().replace("namespace Treegen.Runtime", f"namespace {kit}.Json")
    scripts = {
        "Support": joined("support", _SUPPORT, (".Globalization",), "Json"),
        "Learning": joined("learning", _LEARNING, (".Buffers.Binary", ".Runtime.CompilerServices")),
        "JsonRuntime": runtime.replace("using System", "using global::System"),
    }
    return package.with_support(
        {f"{package.SUPPORT}/Core/{name}.cs": text for name, text in scripts.items()}, options.kit
    )
