"""Values and documentation as Python spells them."""

from treegen import ir
from treegen.targets.comments import doc_lines
from treegen.targets.python.names import PythonNames


def typed_literal(literal: ir.Literal, names: PythonNames) -> str:
    """A float is spelled to 64 bits, which is what Python reads."""
    if isinstance(literal.value, str):
        return names.member(literal.type, literal.value)
    if literal.type is ir.BOOL:
        return str(bool(literal.value))
    return repr(float(literal.value) if literal.type is ir.FLOAT else literal.value)


def string_literal(text: str) -> str:
    spelled = repr(text)
    return spelled if '"' in text else f'"{spelled[1:-1]}"'


def docstring(doc: str) -> list[str]:
    lines = [line.replace("\\", "\\\\").replace('"""', r"\"\"\"") for line in doc_lines(doc)]
    if len(lines) == 1 and not lines[0].endswith('"'):
        return [f'"""{lines[0]}"""']
    return [f'"""{lines[0]}', *lines[1:], '"""'] if lines else []
