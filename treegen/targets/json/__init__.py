"""Behaviour JSON, with its schema and the runtimes that evaluate it in C# and JavaScript."""

from treegen import ir
from treegen.targets import Options
from treegen.targets.identifiers import brain_stem
from treegen.targets.json.writing import SCHEMA_FILE, declarations_json, to_json
from treegen.targets.templating import render_template, static_file

__all__ = [
    "CSHARP_FILE",
    "JAVASCRIPT_FILE",
    "MODULE_FILE",
    "SCHEMA_FILE",
    "csharp_runtime",
    "declarations_json",
    "file_name",
    "javascript_runtime",
    "render",
    "to_json",
]

# No brain's own file can have one of these names.
CSHARP_FILE = "TreegenRuntime.cs"
JAVASCRIPT_FILE = "treegen-runtime.js"
MODULE_FILE = "treegen-runtime.mjs"


def render(brain: ir.Brain, options: Options) -> dict[str, str]:
    return {file_name(brain): to_json(brain)}


def shared(options: Options) -> dict[str, str]:
    return {
        SCHEMA_FILE: static_file(f"json/{SCHEMA_FILE}"),
        CSHARP_FILE: csharp_runtime(),
        JAVASCRIPT_FILE: javascript_runtime(),
        MODULE_FILE: javascript_runtime(is_module=True),
    }


def file_name(brain: ir.Brain) -> str:
    return f"{brain_stem(brain.name)}.json"


def csharp_runtime() -> str:
    parts = ("BrainFile", "BrainRunner", "Declarations", "SavedMemory", "Machine", "JsonRecord")
    return render_template("json/runtime.cs.jinja", parts=[static_file(f"json/csharp/{p}.cs") for p in parts])


def javascript_runtime(*, is_module: bool = False) -> str:
    """No one file can both export names and serve as a classic script."""
    parts = ("document", "machine", "variables", "memory", "brain")
    code = "\n".join(static_file(f"json/javascript/{part}.js") for part in parts)
    return render_template("json/runtime.js.jinja", code=code, is_module=is_module)
