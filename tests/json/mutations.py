"""Damaged behaviour JSON of each version: named faults that loaders must refuse, and seeded random ones."""

import json
import random
from pathlib import Path

from treegen.targets.json.writing import checksum

SAMPLES = Path(__file__).parent / "samples"
VERSION_1 = (SAMPLES / "version1.json").read_text(encoding="utf-8")
VERSION_2 = (SAMPLES / "version2.json").read_text(encoding="utf-8")

_ODD_VALUES = [
    -1,
    0,
    1,
    2,
    3,
    129,
    2**31,
    -(2**63),
    10**400,
    0.5,
    -0.0,
    1e39,
    1e308,
    float("nan"),
    float("inf"),
]
_ODD_VALUES += [
    None,
    True,
    False,
    "",
    "float",
    "constructor",
    "__proto__",
    "length",
    "\ud800",
    [],
    {},
    [[]],
    [None],
    [{}],
]


def _replaced(old, new):
    assert old in VERSION_1, old
    return VERSION_1.replace(old, new, 1)


def _document(rows, **fields):
    tree = {"statements": rows, "lines": [0] * len(rows)}
    return json.dumps({"version": 1, "name": "N", "actions": [{"name": "a"}], "trees": [tree], **fields})


_TRUE, _ACT = [{"op": "true"}], {"op": "action"}

VERSION_1_FAULTS = {
    "misspelt field": _replaced('"depth": 1', '"dept": 1'),
    "null": _replaced('"depth": 1', '"depth": null'),
    "text for a number": _replaced('"value": 45', '"value": "45"'),
    "text in a range": _replaced('"range": [0', '"range": ["N/A"'),
    "huge int": _replaced('"value": 45', '"value": 1e17'),
    "endless int": _replaced('"value": 45', '"value": ' + "9" * 100_000),
    "huge float": _replaced('"value": 0.5', '"value": 1e39'),
    "NaN": _replaced('"value": 0.5', '"value": NaN'),
    "index too high": _replaced('"input", "index": 0', '"input", "index": 5'),
    "negative index": _replaced('"input", "index": 0', '"input", "index": -1'),
    "let uses itself": _replaced('"op": "input", "index": 0', '"op": "let", "index": 0'),
    "tree calls itself": _replaced('"op": "action", "text": "raise_alarm", "index": 4', '"op": "call"'),
    "decide calls itself": _document([{"op": "call"}, _ACT]),
    "operand of the wrong type": _replaced('{"op": "int", "value": 45}', '{"op": "true"}'),
    "operands missing": _document([{"op": "if", "code": [{"op": "not"}]}]),
    "number for a condition": _document([{"op": "if", "code": [{"op": "int"}]}, _ACT | {"depth": 1}, _ACT]),
    "no body": _document([{"op": "if", "code": _TRUE}, _ACT]),
    "stray else": _document([{"op": "else"}, _ACT | {"depth": 1}]),
    "depth jumps": _document([_ACT, _ACT | {"depth": 2}]),
    "undecided path": _document([{"op": "keep"}]),
    "no start": _replaced('"name": "",', '"name": "other",'),
    "zero weight": _replaced('"value": 9}', '"value": 0}'),
    "number used twice": _replaced('"number": 9', '"number": 0'),
    "deep blocks": _document([{"depth": n, "op": "if", "code": _TRUE} for n in range(5000)]),
    "deep expression": _document(
        [{"op": "if", "code": _TRUE + [{"op": "not"}] * 50_000}, _ACT | {"depth": 1}]
    ),
    "absolute path": _replaced('"combat.tgen"', '"/combat.tgen"'),
}


def resealed(document):
    """With the checksum that a faulty tool would give it."""
    return json.dumps(document | {"checksum": checksum(document)})


def _running(*routines):
    named = [{"name": name, "code": code} for name, code in (*routines, ("finish", []))]
    return resealed(json.loads(VERSION_2) | {"routines": named})


_DOUBLING = [(f"let.{n}", [f"call let.{n - 1}"] * 2 * bool(n)) for n in range(60)]

# Each has words that a runtime's message must hold.
FILE_FAULTS = {
    "empty": ("", "JSON"),
    "cut short": (VERSION_2[: len(VERSION_2) // 2], "JSON"),
    "another kind of file": ('{"dependencies": {}}', "no version"),
    "not an object": ("[1]", "JSON"),
    "newer": (VERSION_2.replace('"version": 2', '"version": 3'), "version 3"),
    "nested": ('{"version": 2, "rules": ' + "[" * 100_000 + "]" * 100_000 + "}", "JSON"),
    "edited rules": (VERSION_2.replace("heal_below: float = 0.3", "heal_below: float = 0.4"), "changed"),
    "edited program": (VERSION_2.replace('"< %', '"> %'), "changed"),
    "misspelt field": (VERSION_2.replace('"optional"', '"optinal"'), "changed"),
}
# treegen reads only the rules, so a faulty program under a right checksum is for the runtimes to refuse.
FAULTS = FILE_FAULTS | {
    "jump back": (_running(("decide", ["skip -1"])), "skip -1"),
    "jump out": (_running(("decide", ["< 1 2 0 1"])), "< 1 2 0 1"),
    "recursion": (_running(("let.f", ["call let.f"]), ("decide", [])), "call let.f"),
    "explosion": (_running(*_DOUBLING, ("decide", ["call let.59"])), "too long"),
    "endless finish": (_running(("decide", []), ("let.f", ["decide 2 0"])), "decide 2 0"),
    "endless list": (_running(("decide", ["set input.allies inf"])), "set input.allies"),
    "loop over a number": (_running(("decide", ["loop $a inf", "next"])), "loop $a inf"),
    "unknown instruction": (_running(("decide", ["sine $a 1"])), "sine"),
    "unknown slot": (_running(("decide", ["set $a input.nothing"])), "input.nothing"),
}


def forgeries(count, seed=0):
    """Files whose checksum is right, with a field or a word of an instruction changed."""
    rng = random.Random(seed)
    for n in range(count):
        document = json.loads(_edit(VERSION_2, rng) if n % 2 else VERSION_2)
        if not n % 2:
            code = rng.choice(document["routines"])["code"]
            words, at = code[line := rng.randrange(len(code))].split(), rng.randrange(5)
            words[at : at + 1] = [rng.choice([*rng.choice(code).split(), "", "-1", "99", "nan", "inf"])]
            code[line] = " ".join(words)
        yield resealed(document)


def mutants(original, count, seed=0):
    rng = random.Random(seed)
    return [(_garble if n % 5 == 0 else _edit)(original, rng) for n in range(count)]


def _garble(text, rng):
    start = rng.randrange(len(text))
    return (
        text[:start]
        + rng.choice(["", *'{}[]",:\\-.e09\n\0', "\\u"])
        + text[start + rng.choice([0, 1, 1, 40]) :]
    )


def _edit(text, rng):
    """Still JSON, with a value removed, repeated, made odd, or swapped for one from a like field."""
    document = json.loads(text)
    places, pending = [], [document]
    for owner in pending:
        for key in owner if isinstance(owner, dict) else range(len(owner)):
            places.append((owner, key))
            if isinstance(owner[key], dict | list):
                pending.append(owner[key])
    owner, key = rng.choice(places)
    match rng.randrange(6):
        case 0:
            del owner[key]
        case 1:
            owner[key] = rng.choice(_ODD_VALUES)
        case 2 if isinstance(owner, list):
            owner.insert(rng.randrange(len(owner)), owner[key])
        case 2 | 3 if isinstance(owner[key], int):
            owner[key] += rng.choice([-1, 1])
        case _:
            others = [other[at] for other, at in places if at == key and type(other[at]) is type(owner[key])]
            owner[key] = json.loads(json.dumps(rng.choice(others)))
    return json.dumps(document, indent=rng.choice([None, 1]))
