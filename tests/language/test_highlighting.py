import json
import re
from pathlib import Path

from treegen.ir.notation import RESERVED_WORDS
from treegen.language.keywords import DECLARATION_WORDS

EXTENSION = Path(__file__).parents[2] / "editors/vscode"


def test_the_editor_grammar_colours_every_keyword_and_no_plain_name():
    [entry] = json.loads((EXTENSION / "package.json").read_text("utf-8"))["contributes"]["grammars"]
    grammar = json.loads((EXTENSION / entry["path"]).read_text("utf-8"))
    assert grammar["scopeName"] == entry["scopeName"]

    def is_coloured(line):
        return any(re.match(pattern["match"], line) for pattern in grammar["patterns"])

    assert all(is_coloured(f"{word} float") for word in (*RESERVED_WORDS, *DECLARATION_WORDS))
    assert not any(map(is_coloured, ("noticed", "order", "体力", "    input")))
