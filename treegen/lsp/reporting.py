"""Keeps the diagnostics of the open files, and of the brains that they are parts of, up to date."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field

from treegen.diagnostics import Diagnostic
from treegen.lsp.findings import find
from treegen.lsp.symbols import Place
from treegen.lsp.workspace import Snapshot, Workspace, identity

_PAUSE = 0.002  # seconds in which waiting edits are read, so that only the last of a burst is analysed


@dataclass
class _Report:
    snapshot: Snapshot
    findings: list[Diagnostic] = field(default_factory=list)
    finding: asyncio.Task[None] | None = None

    def stop(self) -> None:
        if self.finding:
            self.finding.cancel()


class Reporter:
    def __init__(self, workspace: Workspace, publish: Callable[[str, list[Diagnostic]], None]) -> None:
        self._workspace = workspace
        self._publish = publish
        self._reports: dict[str, _Report] = {}  # by the identity of the root
        self._published: dict[str, tuple[str, list[Diagnostic]]] = {}  # by identity, with the path
        self._changed: dict[str, None] = {}  # identities, the latest last
        self._saved: set[str] = set()
        self._updating: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()

    def refresh(self, path: str | None = None, *, is_saved: bool = False) -> None:
        """The file that changed is reported even if its diagnostics did not."""
        if path:
            self._changed[identity(path)] = None
            (self._saved.add if is_saved else self._saved.discard)(identity(path))
        if self._updating:
            self._updating.cancel()
        self._updating = asyncio.ensure_future(self._update())

    def stop(self) -> None:
        if self._updating:
            self._updating.cancel()
        for report in self._reports.values():
            report.stop()

    async def _update(self) -> None:
        await asyncio.sleep(_PAUSE)
        workspace = self._workspace
        files = sorted(workspace.open, key=lambda file: file not in self._changed)
        roots = {identity(root): root for file in files for root in workspace.roots(workspace.open[file][0])}
        for gone in self._reports.keys() - roots.keys():
            self._reports.pop(gone).stop()
        for key, root in roots.items():
            snapshot, report = workspace.snapshot(root), self._reports.get(key)
            if report is None or report.snapshot is not snapshot:
                if report:
                    report.stop()
                self._reports[key] = _Report(snapshot)
                self._send()
                await asyncio.sleep(_PAUSE)
        self._send()
        for report in self._reports.values():
            is_sound = report.snapshot.is_brain and not report.snapshot.analysis.diagnostics
            if is_sound and not report.finding and any(map(report.snapshot.has, self._saved)):
                report.finding = asyncio.ensure_future(self._find(report))
        self._saved.clear()

    async def _find(self, report: _Report) -> None:
        def add(findings: list[Diagnostic]) -> None:
            report.findings += findings
            self._send()

        async with self._one_at_a_time:
            await find(report.snapshot.path, report.snapshot.texts, add)

    def _send(self) -> None:
        current = {file: (path, list[Diagnostic]()) for file, (path, _) in self._published.items()}
        current |= {file: (path, []) for file, (path, _) in self._workspace.open.items()}
        for path, diagnostic in self._merged():
            current.setdefault(identity(path), (path, []))[1].append(diagnostic)
        for file, (path, diagnostics) in current.items():
            _, before = self._published.get(file, (path, []))
            if diagnostics != before or file in self._changed:
                self._publish(path, diagnostics)
        self._published = {file: each for file, each in current.items() if each[1]}
        self._changed.clear()

    def _merged(self) -> list[tuple[str, Diagnostic]]:
        """What several brains say of one part is said once, with their names unless all of them agree."""
        snapshots = [report.snapshot for report in self._reports.values()]
        found: dict[tuple[Place | None, str], tuple[str, Diagnostic, list[str]]] = {}
        for report in self._reports.values():
            root = report.snapshot.path
            for each in (*report.snapshot.analysis.diagnostics, *report.findings):
                key = (each.span and Place.of(each.span), each.message)
                entry = found.setdefault(key, (each.span.file if each.span else root, each, []))
                entry[2].append(os.path.basename(root))
        merged = []
        for path, each, roots in found.values():
            if len(roots) < sum(snapshot.has(path) for snapshot in snapshots):
                each = each._replace(message=f"{each.message} (in {', '.join(roots)})")
            merged.append((path, each))
        return merged
