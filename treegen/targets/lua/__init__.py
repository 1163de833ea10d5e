"""A brain as one Lua module with no globals, for Lua 5.1, 5.4 and LuaJIT."""

from collections.abc import Iterable, Iterator

from treegen import core, ir
from treegen.core import building as make
from treegen.core.lowering import lower
from treegen.core.memory import key
from treegen.targets import Options
from treegen.targets.comments import commented, described
from treegen.targets.identifiers import brain_stem
from treegen.targets.layout import INDENT, indented, rows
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
    lua.start()
    finish = lua.block(lua.plan.finish, INDENT)
    lua.start(is_root=True)
    decide = [*(INDENT + line for line in _entry(lua)), *lua.block(lua.plan.routines[ir.DECIDE].body, INDENT)]
    records = [
        (
            each.name,
            _names(lua, each.fields),
            [
                (lua.key(field.name), lua.converted(lua.member("item", field.name), field.type))
                for field in each.fields
            ],
        )
        for each in brain.records
    ]
    params = [
        (
            lua.key(each.name),
            lua.constant(make.constant(each.default)).text,
            lua.converted("value", each.type),
        )
        for each in brain.params
    ]
    documented = [*brain.all_inputs, *brain.params, *brain.states]
    slots = lua.saved_slots()
    if brain.has_memory:
        lua.helpers.use("round")
    text = render_template(
        "lua/brain.lua.jinja",
        brain=brain,
        lua=lua,
        doc=indented(
            commented(
                "\n".join(
                    [
                        brain.doc,
                        *(f"{each.name}: {described(each)}" for each in documented if described(each)),
                    ]
                ).strip(),
                "---",
            ),
            0,
        ),
        inputs=_names(lua, brain.all_inputs),
        params=params,
        records=records,
        slots=slots,
        layout=key(repr(slots)),
        helpers=lua.helpers.sources(),
        procedures=procedures,
        decide="\n".join(decide),
        finish="\n".join(finish),
        rule_lines=indented(rows(lua.origins.lines())),
    )
    return {file_name(brain): text}


def _names(lua: Lua, declared: Iterable[ir.Input | ir.ListInput]) -> str:
    return ", ".join(f"{lua.key(each.name)} = true" for each in declared)


def _entry(lua: Lua) -> Iterator[str]:
    if lua.framed:
        yield "local now = {}"
    if lua.falls_through_calls(lua.plan.routines[ir.DECIDE].body):
        yield "local decision"
    for slot in lua.sharing.inputs:
        given, name = lua.member("inputs", slot.name), lua.variable(slot)
        start = f"{'' if slot in lua.framed else 'local '}{name} = "
        if slot.type is core.LIST:
            yield f"{start}{lua.member('LIST', lua.brain.record_of[slot.name].name)}({given})"
        elif slot.type in ir.NUMERIC:
            yield f"{start}{given} or NAN"
        elif slot.type is ir.BOOL:
            yield start + given
            yield f"if {name} ~= true and {name} ~= false then {name} = {lua.converted(name, slot.type)} end"
        else:
            yield start + lua.converted(given, slot.type)
