"""What a brain's names are called in its C++ header."""

from treegen import core, ir
from treegen.targets.identifiers import Scope, as_written, brain_stem, pascal, snake

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
    class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend
    goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public register reinterpret_cast requires return short signed sizeof static static_assert
    static_cast struct switch template this thread_local throw true try typedef typeid typename typeof union
    unsigned using virtual void volatile wchar_t while xor xor_eq std
"""
# Macros of windows.h, X11, the C library and compilers that need no bracket after them. No other name is
# ever followed by a bracket, and none is in capitals, so `min`, `check` and `ERROR` do no harm.
_MACROS = """
    cdecl environ errno far hyper i386 interface linux math_errhandling near pascal small stderr stdin stdout
    sun unix Above Always Below Bool Complex False None Status Success True
"""
_IN_TEMPLATE = """
    Action Decision Frame Inputs List Member Memory Params Saved SavedSlot Source infinity no_action unknown
"""
RESERVED = (*_KEYWORDS.split(), *_MACROS.split())


def identifier(name: str) -> str:
    """The name itself, unless it has a capital first, as macros do."""
    return snake(name) if name[0].isupper() else as_written(name)


class CppNames:
    """Each mapping goes from the name in the rules to the identifier, in declared order."""

    def __init__(self, brain: ir.Brain) -> None:
        self.file = f"{brain_stem(brain.name)}.hpp"
        self.namespace = Scope(RESERVED).claim(snake(brain.name))
        self.outer = Scope([*RESERVED, *_IN_TEMPLATE.split()])
        declared = [*brain.enum_named, *(each.name for each in brain.records)]
        self.types = self.outer.name_all(declared, lambda name: pascal(snake(name)))
        self.members: dict[core.Type, dict[str, str]] = {
            type: Scope(RESERVED).name_all(names, identifier) for type, names in brain.numbers.items()
        }
        self.inputs = self.outer.inner().name_all((each.name for each in brain.all_inputs), identifier)
        self.params = self.outer.inner().name_all((each.name for each in brain.params), identifier)
        self.arguments = self.outer.inner(["action", "rule"]).name_all(brain.arguments, identifier)
        self.results = self.arguments | {ir.RESULT: "value"}
        self.states = self.outer.inner(["seed"]).name_all((each.name for each in brain.states), identifier)
        self.fields = {
            record.name: self.outer.inner().name_all((each.name for each in record.fields), identifier)
            for record in brain.records
        }
