"""Each case in mistakes.txt is followed by its messages. TREEGEN_UPDATE=1 rewrites them for review."""

import os
import random
import re
from pathlib import Path

import pytest

from tests.strategies import random_brain
from treegen import TreegenError
from treegen.language import parse, print_brain
from treegen.language.formatter import format_rules

CASES = Path(__file__).with_name("mistakes.txt")
DECLARATIONS = """brain B
enum Noise: quiet, loud
input hp: float
input noise: Noise
input ok: bool
action a, go(speed: float)
"""


def test_messages():
    actual = ""
    for case in CASES.read_text("utf-8").split("=== ")[1:]:
        title, rules = case.split("\n---\n")[0].rstrip("\n").split("\n", 1)
        with pytest.raises(TreegenError) as raised:
            parse(f"{rules}\n{DECLARATIONS}", "rules.tgen")
        actual += f"=== {title}\n{rules}\n---\n{raised.value}\n\n"
    if os.environ.get("TREEGEN_UPDATE"):
        CASES.write_text(actual, "utf-8", newline="\n")
    assert actual == CASES.read_text("utf-8")


def test_mutated_rules_give_a_brain_or_a_located_error():
    chance = random.Random(1)
    outcomes = set()
    for seed in range(int(os.environ.get("TREEGEN_FUZZ", 20))):
        pieces = re.findall(r"\w+|\s+|.", print_brain(random_brain(seed, awkward=seed % 2 == 0)))
        spare = [
            *pieces,
            *'()`"\\#:,.-\t\n\0（“²',
            "\n    ",
            "1e999",
            "9" * 5000,
            "unknown",
            "current",
            "include",
        ]
        for _ in range(10):
            mutated = list(pieces)
            for _ in range(chance.choice((1, 1, 2, 5))):
                at = chance.randrange(len(mutated))
                mutated[at : at + chance.choice((0, 1, 1, 3))] = chance.choices(
                    spare, k=chance.choice((0, 1, 1, 2))
                )
            text = "".join(mutated)
            try:
                brain = parse(text)
            except TreegenError as failure:
                assert failure.diagnostics, text
                assert all(each.span.line and each.span.column for each in failure.diagnostics), text
                outcomes.add(str(failure)[:8])
            else:
                assert parse(print_brain(brain)) == parse(format_rules(text)) == brain, text
                outcomes.add("brain")
    assert outcomes == {"brain", "<rules>:"}
