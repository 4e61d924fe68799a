"""The protocol's requests and notifications, on pygls."""

import asyncio
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import get_args

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ...compiler.compile import Compilation
from ...dsl.diagnostics import Diagnostic, NlgcError, Span
from ...dsl.formatter import format_spec
from ...dsl.parser import parse
from ...runtime.specs import compile_file
from ..lint import check_spec
from ..lint.rulefiles import users_of
from .completion import options_at
from .hover import hover_text
from .symbols import Role, Symbol, symbols_of

_PAUSE_SECONDS = 0.2  # of typing, before the spec is checked
_ROLES = list(get_args(Role))
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class SpecServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__("nlgc", version("nlgc"), text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.checks: dict[str, asyncio.Task[None]] = {}

    def read(self, uri: str) -> tuple[str, str]:
        """Returns the document's path and text. One that was never saved stands in the current folder."""
        source = self.workspace.get_text_document(uri).source
        return str(Path(to_fs_path(uri) or "untitled.nlg")), source.replace("\r\n", "\n").replace("\r", "\n")

    def cursor(self, source: str, position: types.Position) -> tuple[int, int]:
        """Returns the line and column, as a span counts them."""
        found = self.workspace.position_codec.position_from_client_units(source.split("\n"), position)
        return found.line + 1, found.character + 1

    def range(self, span: Span) -> types.Range:
        units, start, line = self.workspace.position_codec.client_num_units, max(span.column - 1, 0), span.line - 1
        ends = [units(span.source_line[:column]) for column in (start, start + span.length)]
        return types.Range(*(types.Position(max(line, 0), character) for character in ends))

    def schedule_check(self, uri: str, saved: bool = False) -> None:
        self.cancel_check(uri)
        self.checks[uri] = asyncio.ensure_future(self._check(uri, saved))

    def cancel_check(self, uri: str) -> None:
        if pending := self.checks.pop(uri, None):
            pending.cancel()

    async def _check(self, uri: str, saved: bool) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        file, source = self.read(uri)
        checked_version = self.workspace.get_text_document(uri).version
        found = await asyncio.to_thread(_diagnostics, file, source, saved)
        published = [self._published(diagnostic, file, source) for diagnostic in found]
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, published, checked_version))

    def _published(self, diagnostic: Diagnostic, file: str, source: str) -> types.Diagnostic:
        """A fault in another file, such as the examples, is shown on the first line, with its own place."""
        span, message = diagnostic.span, diagnostic.summary()
        if span.file != file:
            first = source.partition("\n")[0]
            span, message = Span(file, 1, 1, len(first), first), f"{span.file}:{span.line}: {message}"
        severity = _SEVERITIES[diagnostic.severity]
        return types.Diagnostic(self.range(span), message, severity=severity, code=diagnostic.code, source="nlgc")


def _diagnostics(file: str, source: str, saved: bool) -> list[Diagnostic]:
    if users_of(Path(file), source):
        return parse(source, file)[1]
    return check_spec(file, source, quick=not saved).diagnostics


@lru_cache(maxsize=8)
def _analysed(file: str, source: str) -> tuple[Compilation, list[Symbol]]:
    compilation = compile_file(file, source)
    return compilation, symbols_of(compilation, file)


def _symbol_at(symbols: list[Symbol], line: int, column: int) -> Symbol | None:
    on_line = [symbol for symbol in symbols if symbol.span.line == line and symbol.place]
    return next((s for s in on_line if s.span.column <= column <= s.span.column + s.span.length), None)


def _changed(ls: SpecServer, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    ls.schedule_check(params.text_document.uri)


def _saved(ls: SpecServer, params: types.DidSaveTextDocumentParams) -> None:
    """The saved file may be a rule file that the other open specs use."""
    _analysed.cache_clear()
    for uri in list(ls.checks):
        ls.schedule_check(uri, saved=True)


def _closed(ls: SpecServer, params: types.DidCloseTextDocumentParams) -> None:
    ls.cancel_check(params.text_document.uri)
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


def _complete(ls: SpecServer, params: types.CompletionParams) -> list[types.CompletionItem]:
    file, source = ls.read(params.text_document.uri)
    line, column = ls.cursor(source, params.position)
    lines = source.split("\n")
    before = "\n".join([*lines[: line - 1], lines[line - 1][: column - 1]])
    options = options_at(before, _analysed(file, source)[0].bundle, Path(file))
    return [types.CompletionItem(option.text, kind=types.CompletionItemKind[option.kind]) for option in options]


def _define(ls: SpecServer, params: types.DefinitionParams) -> types.Location | None:
    file, source = ls.read(params.text_document.uri)
    compilation, symbols = _analysed(file, source)
    symbol = _symbol_at(symbols, *ls.cursor(source, params.position))
    if not symbol or not symbol.place:
        return None
    span = compilation.places[symbol.place]
    uri = params.text_document.uri if span.file == file else Path(span.file).absolute().as_uri()
    return types.Location(uri, ls.range(span))


def _hover(ls: SpecServer, params: types.HoverParams) -> types.Hover | None:
    file, source = ls.read(params.text_document.uri)
    compilation, symbols = _analysed(file, source)
    cursor = ls.cursor(source, params.position)
    symbol = _symbol_at(symbols, *cursor)
    if (text := hover_text(compilation, file, *cursor, symbol and symbol.place)) is None:
        return None
    # An indented block can't be closed from within, so a spec's words stay text.
    block = "".join(f"    {line}\n" for line in text.splitlines())
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, block))


def _highlight(ls: SpecServer, params: types.SemanticTokensParams) -> types.SemanticTokens:
    data: list[int] = []
    last = types.Position(0, 0)
    for symbol in _analysed(*ls.read(params.text_document.uri))[1]:
        where = ls.range(symbol.span)
        start, down = where.start, where.start.line - last.line
        across = start.character - (0 if down else last.character)
        data += [down, across, where.end.character - start.character, _ROLES.index(symbol.role), 0]
        last = start
    return types.SemanticTokens(data)


def _format(ls: SpecServer, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    file, source = ls.read(params.text_document.uri)
    try:
        formatted = format_spec(source, file)
    except NlgcError:  # the diagnostics say why
        return []
    lines = source.split("\n")
    end = ls.range(Span(file, len(lines), 1, len(lines[-1]), lines[-1])).end
    return [types.TextEdit(types.Range(types.Position(0, 0), end), formatted)] if formatted != source else []


def new_server() -> SpecServer:
    server = SpecServer()
    triggers = types.CompletionOptions(trigger_characters=["(", "=", "[", '"'])
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)(_complete)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(_define)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(_ROLES, []))(_highlight)
    server.feature(types.TEXT_DOCUMENT_FORMATTING)(_format)
    return server
