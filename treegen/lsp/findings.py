"""Runs a brain's tests and `check` in a process of their own, so that typing never waits for them."""

import asyncio
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from treegen.diagnostics import Diagnostic, Span
from treegen.language import parse

_SECONDS_FOR_A_PROOF = 20  # as for `treegen check`, so that both find the same
_LONGEST_REPORT = 2**28  # bytes


async def find(
    root: str, texts: Mapping[str, str | None], report: Callable[[list[Diagnostic]], None]
) -> None:
    """Reports the failed tests, and later `check`'s findings. Cancelling it ends the process."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),  # -P: a file in the game's folder is not a module of ours
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        limit=_LONGEST_REPORT,
    )
    assert process.stdin and process.stdout
    try:
        process.stdin.write(json.dumps([root, texts]).encode())
        process.stdin.close()
        async for line in process.stdout:
            report(
                [
                    Diagnostic(message, span and Span(*span), *rest)
                    for message, span, *rest in json.loads(line)
                ]
            )
        if await process.wait():
            message = "the tests and 'check' did not finish"
            report([Diagnostic(message, Span(root, 1, 1), "run 'treegen check' to see why", "warning")])
    finally:
        with suppress(ProcessLookupError):
            process.kill()


def _findings(root: str, texts: dict[str, str]) -> Iterator[list[Diagnostic]]:
    from treegen.check.testing import run_tests
    from treegen.reference.paths import MOST_PATH_LINES

    brain = parse(texts[root], root, texts.__getitem__)
    failures = run_tests(brain).failures
    yield [each.diagnostic._replace(hint="\n".join(each.path.lines(MOST_PATH_LINES))) for each in failures]

    from treegen.check.check import check

    yield [finding.diagnostic for finding in check(brain, _SECONDS_FOR_A_PROOF).findings]


if __name__ == "__main__":
    for diagnostics in _findings(*json.load(sys.stdin)):
        print(json.dumps(diagnostics), flush=True)
