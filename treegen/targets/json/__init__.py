"""Behaviour JSON, with its schema and the runtimes that evaluate it in C# and JavaScript."""

from treegen import ir
from treegen.targets import Options
from treegen.targets.identifiers import brain_stem
from treegen.targets.json.writing import SCHEMA_FILE, declarations_json, to_json
from treegen.targets.templating import render_template, static_file

__all__ = [
    "CSHARP_FILE",
    "JAVASCRIPT_FILE",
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


def render(brain: ir.Brain, options: Options) -> dict[str, str]:
    return {file_name(brain): to_json(brain)}


def shared(options: Options) -> dict[str, str]:
    return {
        SCHEMA_FILE: static_file(f"json/{SCHEMA_FILE}"),
        CSHARP_FILE: csharp_runtime(),
        JAVASCRIPT_FILE: javascript_runtime(),
    }


def file_name(brain: ir.Brain) -> str:
    return f"{brain_stem(brain.name)}.json"


def csharp_runtime() -> str:
    parts = (
        "BrainFile",
        "BrainRunner",
        "Declarations",
        "Layout",
        "JsonRecord",
        "Expression",
        "Statement",
        "Compiler",
    )
    return render_template("json/runtime.cs.jinja", parts=[static_file(f"json/csharp/{p}.cs") for p in parts])


def javascript_runtime() -> str:
    parts = ("records", "expressions", "loading", "deciding")
    return render_template(
        "json/runtime.js.jinja", parts=[static_file(f"json/javascript/{p}.js") for p in parts]
    )
