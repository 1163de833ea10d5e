"""One thing that `check` has to say about a brain."""

from typing import NamedTuple

from treegen.diagnostics import Diagnostic, Span

Related = tuple[tuple[Span | None, str], ...]  # the places that cause a finding, and their text


class Finding(NamedTuple):
    code: str  # for editors; docs/checking.md lists them
    diagnostic: Diagnostic
    related: Related = ()
