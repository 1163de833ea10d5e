import os
import random
import re

from tests.language.test_analysis import HEALER
from treegen import TreegenError
from treegen.lsp import describing, edits, symbols
from treegen.lsp.completing import completions
from treegen.lsp.workspace import Workspace, identity


def test_every_request_has_an_answer_anywhere_in_half_typed_rules(tmp_path):
    chance, workspace, path = random.Random(1), Workspace(), str(tmp_path / "healer.tgen")
    pieces = re.findall(r"\w+|\s+|.", HEALER)
    renamed = 0
    for _ in range(int(os.environ.get("TREEGEN_FUZZ", 150))):
        at = chance.randrange(len(pieces))
        typed = chance.choices([*pieces, *' `"（体\t'], k=chance.choice((0, 1, 1, 3)))
        before = "".join(pieces[:at] + typed)
        after = "".join(pieces[at + chance.choice((0, 1, 5, 1000)) :])
        workspace.open[identity(path)] = (path, before + after)
        *above, line = before.split("\n")
        place = symbols.Place(identity(path), len(above) + 1, len(line) + 1)
        snapshot = workspace.snapshot(path)
        [parsed] = snapshot.analysis.files
        assert all(each.span.line for each in snapshot.analysis.diagnostics)
        replaced, _ = completions(snapshot.analysis.brain, parsed, place)
        assert replaced.column + replaced.length == place.column
        assert all(
            entry.first[:3] <= entry.span[:3] <= entry.last[:3]
            for entry in describing.outline(snapshot, parsed)
        )
        describing.hover(snapshot, place)
        edits.fixes(workspace, path, range(100))
        try:
            changes = edits.rename(workspace, path, place, "fresh")
        except TreegenError:
            continue
        assert any(symbols.touches(each.span, place) for each in changes)
        renamed += 1
    assert renamed > 20
