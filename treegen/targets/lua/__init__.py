"""A brain as one Lua module with no globals, for Lua 5.1, 5.4 and LuaJIT."""

from treegen import ir
from treegen.core.lowering import lower
from treegen.core.memory import key
from treegen.targets import Options
from treegen.targets.comments import described
from treegen.targets.identifiers import brain_stem
from treegen.targets.layout import INDENT
from treegen.targets.lua.dialect import Lua
from treegen.targets.templating import render_template

# `require` would give Lua's own module of such a name.
_LIBRARIES = ("bit", "coroutine", "debug", "ffi", "io", "jit", "math", "os", "string", "table", "utf8")


def file_name(brain: ir.Brain) -> str:
    stem = brain_stem(brain.name)
    return f"{stem}_brain.lua" if stem in _LIBRARIES else f"{stem}.lua"


def render(brain: ir.Brain, options: Options) -> dict[str, str]:
    lua = Lua(lower(brain))
    procedures = list(lua.procedures())
    walk = lua.walk(2 * INDENT)
    documented = filter(described, [*brain.all_inputs, *brain.params, *brain.states])
    doc = "\n".join([brain.doc, *(f"{each.name}: {described(each)}" for each in documented)]).strip()
    slots = lua.saved_slots()
    text = render_template(
        "lua/brain.lua.jinja",
        brain=brain,
        lua=lua,
        doc=doc,
        slots=slots,
        layout=key(repr(slots)),
        numbers=ir.NUMERIC,
        procedures=procedures,
        walk=walk,
    )
    return {file_name(brain): text}
