"""The Language Server Protocol's requests, and its positions, which count from 0 and in code units."""

import re
from importlib.metadata import version

from lsprotocol import types
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from treegen.diagnostics import Diagnostic, Span, TreegenError
from treegen.language.formatter import format_rules
from treegen.language.includes import included_path
from treegen.lsp import describing, edits, symbols
from treegen.lsp.completing import completions
from treegen.lsp.reporting import Reporter
from treegen.lsp.symbols import Place
from treegen.lsp.workspace import Snapshot, Workspace, identity

_LINE_BREAK = re.compile(r"\r\n?|\n")
_MARKUP = re.compile(r"[\\`*_\[\]<>#|&~!+=-]")
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "notice": types.DiagnosticSeverity.Information,
}
# The names that the protocol's kinds of symbol and of completion share.
_KINDS = {
    **dict.fromkeys(("input", "state", "let", "argument"), "Variable"),
    **dict.fromkeys(("tree", "function"), "Function"),
    **dict.fromkeys(("test", "never"), "Method"),
    "brain": "Class",
    "include": "File",
    "enum": "Enum",
    "member": "EnumMember",
    "record": "Struct",
    "field": "Field",
    "param": "Constant",
    "action": "Event",
    "keyword": "Keyword",
}

# Whole texts, since pygls would also count U+2028 and form feeds as line ends when it applied a change.
server = LanguageServer(
    "treegen", version("treegen"), text_document_sync_kind=types.TextDocumentSyncKind.Full
)
workspace = Workspace()
_open_uris: dict[str, str] = {}  # by identity, as the editor spells them


def _path(uri: str) -> str:
    return uris.to_fs_path(uri) or uri


def _uri(path: str) -> str:
    return _open_uris.get(identity(path)) or uris.from_fs_path(path) or path


def _range(first: Span, last: Span | None = None) -> types.Range:
    def position(span: Span, offset: int) -> types.Position:
        before = span.text[: max(span.column - 1, 0) + offset]
        return types.Position(max(span.line - 1, 0), server.workspace.position_codec.client_num_units(before))

    last = last or first
    return types.Range(position(first, 0), position(last, last.length))


def _location(span: Span) -> types.Location:
    return types.Location(_uri(span.file), _range(span))


def _place(document: types.TextDocumentIdentifier, position: types.Position) -> tuple[str, Place]:
    path = _path(document.uri)
    lines = _LINE_BREAK.split(workspace.text(path) or "")
    line = min(position.line, len(lines) - 1)
    column = server.workspace.position_codec.position_from_client_units(
        [lines[line] + "\n"], types.Position(0, position.character)
    ).character
    return path, Place(identity(path), line + 1, min(column, len(lines[line])) + 1)


def _snapshot(path: str) -> Snapshot:
    return workspace.snapshot(workspace.roots(path)[0])


def _diagnostic(each: Diagnostic) -> types.Diagnostic:
    message = f"{each.message}\n{each.hint}" if each.hint else each.message
    return types.Diagnostic(
        _range(each.span or Span("")), message, _SEVERITIES[each.severity], source="treegen"
    )


def _workspace_edit(changes: list[edits.Edit]) -> types.WorkspaceEdit:
    by_file: dict[str, list[types.TextEdit]] = {}
    for span, text in changes:
        by_file.setdefault(_uri(span.file), []).append(types.TextEdit(_range(span), text))
    return types.WorkspaceEdit(by_file)


def _publish(path: str, diagnostics: list[Diagnostic]) -> None:
    document = server.workspace.text_documents.get(_uri(path))
    found = list(map(_diagnostic, diagnostics))
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(_uri(path), found, document.version if document else None)
    )


reporter = Reporter(workspace, _publish)


def _take(uri: str, *, is_saved: bool) -> None:
    path = _path(uri)
    _open_uris[identity(path)] = uri
    workspace.open[identity(path)] = (path, server.workspace.get_text_document(uri).source)
    reporter.refresh(path, is_saved=is_saved)


def _take_folders() -> None:
    folders = [each.uri for each in server.workspace.folders.values()] or [server.workspace.root_uri]
    workspace.folders = [_path(uri) for uri in folders if uri]
    workspace.look_again()
    reporter.refresh()


@server.feature(types.INITIALIZED)
def _on_start(params: types.InitializedParams) -> None:
    _take_folders()


@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _on_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
    _take_folders()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _on_open(params: types.DidOpenTextDocumentParams) -> None:
    _take(params.text_document.uri, is_saved=True)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _on_save(params: types.DidSaveTextDocumentParams) -> None:
    _take(params.text_document.uri, is_saved=True)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _on_change(params: types.DidChangeTextDocumentParams) -> None:
    _take(params.text_document.uri, is_saved=False)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _on_close(params: types.DidCloseTextDocumentParams) -> None:
    workspace.open.pop(identity(_path(params.text_document.uri)), None)
    workspace.look_again()
    reporter.refresh()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _on_files(params: types.DidChangeWatchedFilesParams) -> None:
    if any(
        each.type != types.FileChangeType.Changed or each.uri.endswith(".toml") for each in params.changes
    ):
        workspace.look_again()
    reporter.refresh()


@server.feature(types.SHUTDOWN)
def _on_shutdown(params: None) -> None:
    reporter.stop()


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
def _complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    path, place = _place(params.text_document, params.position)
    snapshot = _snapshot(path)
    if not (parsed := symbols.parsed_file(snapshot, place.file)):
        return []
    typed, choices = completions(snapshot.analysis.brain, parsed, place)
    replaced = _range(typed)
    return [
        types.CompletionItem(
            choice.text.removesuffix(": "),
            kind=types.CompletionItemKind[_KINDS[choice.kind]],
            detail=choice.detail or None,
            documentation=choice.doc or None,
            sort_text=f"{position:06}",
            filter_text=choice.text if typed.text[typed.column - 1 :][:1] == "`" else choice.text.strip("`"),
            text_edit=types.TextEdit(replaced, choice.text),
        )
        for position, choice in enumerate(choices)
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    path, place = _place(params.text_document, params.position)
    if not (found := describing.hover(_snapshot(path), place)):
        return None
    span, (code, doc) = found
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    text = f"{fence}treegen\n{code}\n{fence}\n" + _MARKUP.sub(r"\\\g<0>", doc)
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), _range(span))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(params: types.DefinitionParams) -> list[types.Location]:
    path, place = _place(params.text_document, params.position)
    parsed = symbols.parsed_file(_snapshot(path), place.file)
    for each in parsed.declarations if parsed else ():
        if each.data == "include" and symbols.touches(each.span, place):
            return [_location(Span(included_path(each.first.value, path)))]
    return list(map(_location, symbols.definitions(workspace, path, place)))


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(params: types.ReferenceParams) -> list[types.Location]:
    workspace.look_again()
    found, _ = symbols.references(workspace, *_place(params.text_document, params.position))
    return [_location(each.span) for each in found if params.context.include_declaration or not each.declares]


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    def symbol(entry: describing.Entry) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            entry.name,
            types.SymbolKind[_KINDS[entry.kind]],
            _range(entry.first, entry.last),
            _range(entry.span),
            detail=entry.kind,
            children=list(map(symbol, entry.children)),
        )

    path = _path(params.text_document.uri)
    snapshot = _snapshot(path)
    parsed = symbols.parsed_file(snapshot, identity(path))
    return list(map(symbol, describing.outline(snapshot, parsed))) if parsed else []


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def _format(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    path = _path(params.text_document.uri)
    text = workspace.text(path) or ""
    try:
        tidy = format_rules(text, path).replace("\n", "\r\n" if "\r\n" in text else "\n")
    except TreegenError:
        return []  # its mistakes are shown already
    *rows, last = _LINE_BREAK.split(text)
    whole = _range(Span(path, 1, 1), Span(path, len(rows) + 1, 1, len(last), last))
    return [] if tidy == text else [types.TextEdit(whole, tidy)]


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
    path, place = _place(params.text_document, params.position)
    mention = symbols.mention_at(_snapshot(path), place)
    return mention and _range(mention.span)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def _rename(params: types.RenameParams) -> types.WorkspaceEdit:
    workspace.look_again()
    try:
        return _workspace_edit(
            edits.rename(workspace, *_place(params.text_document, params.position), params.new_name)
        )
    except TreegenError as refusal:
        raise JsonRpcException(refusal.diagnostics[0].message, types.LSPErrorCodes.RequestFailed) from None


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix]),
)
def _quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    return [
        types.CodeAction(
            fix.title,
            types.CodeActionKind.QuickFix,
            diagnostics=[_diagnostic(fix.mends)] if fix.mends else None,
            is_preferred=bool(fix.mends),
            edit=_workspace_edit(fix.edits),
        )
        for fix in edits.fixes(workspace, _path(params.text_document.uri), lines)
    ]
