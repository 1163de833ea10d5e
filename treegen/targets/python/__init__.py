"""A brain as one Python module that needs only the standard library of Python 3.9."""

from treegen import ir
from treegen.core.lowering import lower
from treegen.targets import Options
from treegen.targets.comments import described
from treegen.targets.layout import INDENT, indented, listed
from treegen.targets.python import declarations
from treegen.targets.python.dialect import Python
from treegen.targets.python.entry import decide_body
from treegen.targets.python.literals import docstring, string_literal
from treegen.targets.python.names import PythonNames
from treegen.targets.python.recorder import recorder
from treegen.targets.templating import render_template


def render(brain: ir.Brain, options: Options) -> dict[str, str]:
    names = PythonNames(brain)
    python = Python(lower(brain), names)
    procedures = list(python.procedures())
    decide = decide_body(python)
    finish = python.finish()
    classes = {
        "enums": declarations.enums(brain, names),
        "records": declarations.records(python),
        "decision": declarations.decision(brain, names),
        "params": declarations.params(python),
        "memory": declarations.memory(python) if brain.has_memory else None,
    }
    helpers = python.helpers.sources()
    constants = [f"{name} = {value}" for value, name in python.constants.items()]
    constants += [f"{name} = {value}" for name, value in python.decisions.items()]
    uses_math = brain.has_memory or any(
        "_math." in line for line in (*helpers, *constants, *decide, *procedures)
    )
    text = render_template(
        "python/brain.py.jinja",
        brain=brain,
        names=names,
        source=python.origins.of_brain(),
        doc="\n".join(docstring(brain.doc or f"The {brain.name} brain.")),
        uses_math=uses_math,
        uses_struct="_float32" in python.helpers.used,
        **classes,
        helpers=helpers,
        recorder=recorder(brain, names),
        constants="\n".join(constants),
        frame=indented(listed("__slots__ = [", [f'"{name}"' for name in python.framed.values()], "]"))
        if python.framed
        else "",
        signature="\n".join(listed("def decide(", _parameters(brain, names), ") -> Decision:")),
        decide="\n".join([indented(docstring(_decide_doc(brain, names))), *decide]),
        finish=finish,
        procedures=procedures,
        params_parameter=", params=_DEFAULT_PARAMS" if brain.params else "",
        params_argument=", params=params" if brain.params else "",
        rule_files=", ".join(f"({last}, {string_literal(file)})" for last, file in python.origins.files()),
        rule_lines=python.origins.lines(),
    )
    return {names.file: text}


def _parameters(brain: ir.Brain, names: PythonNames) -> list[str]:
    inputs = [
        f"{names.inputs[each.name]}: {declarations.annotation(each, names)}" for each in brain.all_inputs
    ]
    keywords = ["memory: Memory", "dt: float"] if brain.has_memory else []
    keywords += ["params: Params = _DEFAULT_PARAMS"] if brain.params else []
    return [*inputs, "*", *keywords] if keywords else inputs


def _decide_doc(brain: ir.Brain, names: PythonNames) -> str:
    memory = " It updates the memory, and dt is the seconds since the last." if brain.has_memory else ""
    inputs = [
        f"{names.inputs[each.name]}: " + described(each).replace("\n", "\n" + INDENT)
        for each in brain.all_inputs
        if described(each)
    ]
    return "\n\n".join(filter(None, [f"Makes one decision.{memory}", brain.decide.doc, "\n".join(inputs)]))
