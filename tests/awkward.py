"""Names, comments and numbers of the kinds that break code generators."""

import keyword

from treegen.ir.numbers import INT_MAX, INT_MIN, LARGEST_EXACT_INT, to_float32

_WORDS = {
    "treegen": """brain enum input param action let decide tree test given after expect never when include
        returns float int bool every since abs min max known unknown current elapsed keep choose match true
        false noticed order record state next then where lowest highest weighted best sequence until once
        pass sum floor sqrt clamp""",
    "Python": " ".join(keyword.kwlist)
    + """ self cls mro name value label type tuple len isinstance property struct math typing inf nan count
        index _ _x_ __x __init__ __slots__ __debug__ _fields _missing_ NamedTuple IntEnum annotations""",
    "C#": """namespace struct static readonly ref out object string double default switch case event base this
        new null void var nameof value__ record operator params checked System Math MathF Single Equals
        GetType GetHashCode ToString MemberwiseClone Finalize ReferenceEquals Nullable Value HasValue Treegen
        Object Random Type Input Tree Serializable Flags""",
    "JavaScript": "__proto__ constructor prototype toString hasOwnProperty function undefined NaN length",
    "generated code": """Action Decision Memory Params Inputs Default Decide Label Rule Source RULES rule
        memory dt seed inputs parameters decision result draw pick d f32 _f32 Current Elapsed Seed Min Max
        save labels saved streak has_decided HasDecided Recorder Scratch scratch seconds score roll total item
        enumerate Floor Clamp Sqrt ReadOnlySpan Span""",
}
_OTHER_NAMES = [
    *(
        "体力",
        "逃跑",
        "здоровье",
        "سرعة",
        "𠮷",
        "😀",
        "0",
        "1",
        "-1",
        "0-10",
        "$$$",
        " ",
        " x",
        "a.b",
        "../up",
    ),
    *('hit & "run" <now>\\', "`", "'", "'''", '"""', "{0}", "{{ x }}", "%s", "*/", "//", "#", "</script>"),
    *("a\nb", "a\rb", "a\tb", "a\u2028b", "a\u2029b", "a\x85b", "a\x00b", "a\u202eb", "\ufeffa", "\\u0041"),
    "long" * 70,
]
# Each family becomes one name when case, punctuation or Unicode forms are folded.
NAME_FAMILIES = [
    ("2nd hp", "2nd-hp", "2nd_hp", "_2nd_hp"),
    ("\u00b5", "\u03bc", "\u039c"),
    ("\ufb01re", "fire", "Fire", "FIRE", "ｆｉｒｅ"),
    ("sees_player", "seesPlayer", "SeesPlayer", "sees player", "sees__player"),
    ("i", "I", "\u0130", "\u0131"),
    ("straße", "strasse", "STRASSE"),
    ("caf\u00e9", "cafe\u0301", "cafe"),
    ("ab", "a\u200db", "a\u00adb"),
    ("x", "X", "x_", "_x", "x2", "x_2", "X2"),
    ("class", "Class", "class_", "@class"),
]
NAMES = list(
    dict.fromkeys(
        [*" ".join(_WORDS.values()).split(), *_OTHER_NAMES, *(n for family in NAME_FAMILIES for n in family)]
    )
)

DOCS = [
    "Plain words.",
    "守卫的体力，从 0 到 100。",
    "Saved in C:\\Users\\new\\u0041 and ends in a backslash\\",
    'Has """ and \'\'\' and ends in a quote"',
    "a < b && c > d </summary> ]]> */ /* <!--",
    "{{ braces }} {% raw %} {0} %s # hash",
    "Two lines,\nand the second.",
    "A gap\n\n  and an indent.",
    "-*- coding: latin-1 -*- é",
]

_FLOATS = [0.3, 0.1, 2e-7, 1e-45, 1.1754944e-38, 3.4028235e38, 1e20, 16777216.0, 0.99999994, 1.0000001]
FLOATS = [to_float32(sign * x) for x in (0.0, *_FLOATS, 2147483648.0, 7.038531e-26) for sign in (1, -1)]
INTS = [INT_MAX, INT_MIN, INT_MAX - 1, 16777217, -16777217, 65536, 46341]
WIDE_INTS = [INT_MAX + 1, INT_MIN - 1, 2**32 + 1, LARGEST_EXACT_INT, -LARGEST_EXACT_INT]
