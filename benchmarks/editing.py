"""`treegen lsp` as an editor runs it: the time from sending an edit to receiving its diagnostics."""

import asyncio
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.building import HEAD, _flat, _nested
from benchmarks.measure import TREEGEN, Row, fresh_seed

GOAL = 0.1  # seconds, for 1,000 lines
EDITS = 30
HEALER = (Path(__file__).parents[1] / "examples" / "healer.tgen").read_text("utf-8")


def _whole_language(lines: int) -> str:
    """The healer's rules over and over, each time as a tree."""
    declarations, rules = HEALER.split("decide:\n")
    rules = rules.split("\n\n")[0]
    count = lines // (rules.count("\n") + 4)
    trees = "".join(f"tree t{n}:\n{rules}\n\n" for n in range(count))
    return f"{declarations}{trees}decide:\n" + "".join(f"    t{n}\n" for n in range(count))


async def _delays(text: str, chance: random.Random) -> list[float]:
    client = LanguageClient("benchmark", "1")
    published: asyncio.Queue[int | None] = asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
        lambda params: published.put_nowait(params.version)
    )
    await client.start_io(*TREEGEN, "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    delays = []
    with tempfile.TemporaryDirectory() as folder:
        uri = Path(folder, "npc.tgen").as_uri()
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "treegen", 0, ""))
        )
        await published.get()
        for version in range(1, EDITS + 1):
            at = chance.randrange(len(HEAD), len(text))
            edited = text[:at] + chance.choice("x1 (") + text[at:]
            start = time.perf_counter()
            client.text_document_did_change(
                types.DidChangeTextDocumentParams(
                    types.VersionedTextDocumentIdentifier(version, uri),
                    [types.TextDocumentContentChangeWholeDocument(edited)],
                )
            )
            while await published.get() != version:
                pass
            delays.append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return delays


def run(quick: bool) -> Iterator[Row]:
    chance = random.Random(fresh_seed())
    for lines in (1000,) if quick else (100, 1000, 10_000):
        kinds = {
            "the whole language": _whole_language(lines),
            "a learned tree": _nested(chance, lines // 3),
            "flat rules of two comparisons": _flat(chance, lines),
        }
        for kind, text in kinds.items():
            delays = asyncio.run(_delays(text, chance))
            goal = ("the goal", GOAL, 1) if lines == 1000 else ("", None, None)
            note = f"median of {EDITS} edits; the slowest took {max(delays) * 1000:.0f} ms"
            yield Row(f"Diagnostics, {lines:,} lines of {kind}", statistics.median(delays), *goal, note)
