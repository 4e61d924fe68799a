"""Runs `nlgc lsp` in a process of its own, and talks to it through pygls's client."""

import asyncio
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from nlgc.authoring.lsp.completion import options_at
from nlgc.runtime.specs import compile_file
from pygls.lsp.client import LanguageClient

SPEC = """\
domain shop  # 🛒
policy template
use "std/datetime"
slot price: number { text name "cost"  cue "🛒"  say "a cost of {{ value }}" }
slot colour: enum { red  "dark green" }
act inform {
  slots price?, colour?, date_time?
  say "It has {{ price }}." when price, not colour
}
example inform(colour=red,
               price=5) -> "The colour is red and the cost is 5."
"""


def position(source, marked):
    """Where the `|` of `marked` stands in `source`, in UTF-16 units."""
    before = source[: source.index(marked.replace("|", "")) + marked.index("|")]
    return types.Position(before.count("\n"), len(before.rpartition("\n")[2].encode("utf-16-le")) // 2)


class Editor:
    def __init__(self, folder):
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("test", "1")
        self.document = types.TextDocumentIdentifier((folder / "my shop.nlg").as_uri())
        self.published, self.version, self.source = asyncio.Queue(), 0, SPEC
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))
        self.wait(self.client.start_io(sys.executable, "-m", "nlgc.cli", "lsp"))
        initialized = self.wait(self.client.initialize_async(types.InitializeParams(types.ClientCapabilities())))
        self.roles = initialized.capabilities.semantic_tokens_provider.legend.token_types
        opened = types.TextDocumentItem(self.document.uri, "nlg", 0, SPEC)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(opened))

    def wait(self, answer):
        return self.loop.run_until_complete(asyncio.wait_for(answer, 60))

    def type(self, source):
        self.version, self.source = self.version + 1, source
        document = types.VersionedTextDocumentIdentifier(self.version, self.document.uri)
        change = types.TextDocumentContentChangeWholeDocument(source)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def diagnostics(self):
        while (published := self.wait(self.published.get())).version != self.version:
            pass
        return list(published.diagnostics)

    def ask(self, request, parameters, *arguments):
        return self.wait(getattr(self.client, f"text_document_{request}_async")(parameters(self.document, *arguments)))

    def at(self, request, parameters, marked):
        return self.ask(request, parameters, position(self.source, marked))


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("project"))
    yield editor
    editor.wait(editor.client.shutdown_async(None))
    editor.client.exit(None)
    editor.wait(editor.client.stop())
    editor.loop.close()


@pytest.fixture
def editor(started):
    started.type(SPEC)
    return started


def test_diagnostics_follow_the_typing(editor):
    assert editor.diagnostics() == []
    editor.type(wrong := SPEC.replace("{{ value }}", "{{ valeu }}").replace("\n", "\r\n"))
    (found,) = editor.diagnostics()
    assert (found.code, found.severity) == ("unknown-variable", types.DiagnosticSeverity.Error)
    assert found.range == types.Range(position(wrong, "|valeu"), position(wrong, "valeu|"))
    assert "did you mean `value`?" in found.message
    editor.type(SPEC + "slot stock: number")
    assert [(found.code, found.severity) for found in editor.diagnostics()] == [("unused", 2)]


def test_completion_in_a_broken_spec(editor):
    editor.type(SPEC + "example inform(colour=")
    items = editor.at("completion", types.CompletionParams, '5."\nexample inform(colour=|')
    assert [item.label for item in items] == ["red", "dark green"]


@pytest.mark.parametrize(
    ("use", "declaration"),
    [
        ("slots pr|ice", "slot |price"),
        ("{{ |price }}", "slot |price"),
        ("not col|our", "slot |colour"),
        ("example in|form", "act |inform"),
        ("colour=r|ed", "{ |red"),
        ("   p|rice=5", "slot |price"),
    ],
)
def test_definition(editor, use, declaration):
    location = editor.at("definition", types.DefinitionParams, use)
    assert (location.uri, location.range.start) == (editor.document.uri, position(SPEC, declaration))


def test_definition_in_a_rule_file(editor):
    for use in ("date_|time?", '"std/|datetime"'):
        assert editor.at("definition", types.DefinitionParams, use).uri.endswith("/std/datetime.nlg")
    assert editor.at("definition", types.DefinitionParams, "pol|icy") is None


def test_hover(editor):
    assert editor.at("hover", types.HoverParams, "price=|5").contents.value.startswith(
        "    MR:          inform(colour=red, price=5)\n"
        "    textualized: inform colour red, cost 5.\n"
        "    template:    The colour is red."
    )
    shown = editor.at("hover", types.HoverParams, "slot pr|ice").contents.value
    assert "slot price: number" in shown and "textualized: inform cost 37." in shown
    assert editor.at("hover", types.HoverParams, "pol|icy") is None


def test_highlighting(editor):
    data, lines = editor.ask("semantic_tokens_full", types.SemanticTokensParams).data, SPEC.split("\n")
    line, column, words = 0, 0, []
    for down, across, length, role, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, across if down else column + across
        text = lines[line].encode("utf-16-le")[2 * column : 2 * (column + length)].decode("utf-16-le")
        words.append(f"{editor.roles[role]} {text}")
    assert words[:3] == ["keyword domain", "type shop", "comment # 🛒"]
    assert {"variable value", 'string "a cost of {{ ', "enumMember red", "function inform", "number 5"} <= set(words)
    assert words.count("property price") == 5


def test_formatting(editor):
    def edits(source):
        editor.type(source)
        return list(editor.ask("formatting", types.DocumentFormattingParams, types.FormattingOptions(2, True)))

    assert edits(SPEC) == edits(SPEC + "slot   {") == []
    (edit,) = edits(SPEC.replace("  slots", "slots") + "\n\n")
    assert (edit.new_text, edit.range.end) == (SPEC, types.Position(SPEC.count("\n") + 2, 0))


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("sl", "slot", "price"),
        ("slot size: ", "number", "price"),
        ("slot size: like ", "price", "number"),
        ("slot size: number { de", "delex", "define"),
        ("act ask { ", "define", "delex"),
        ("act ask { slots price?, ", "colour", "define"),
        ('act ask { say "{{ ', "rest", "define"),
        ('act ask { say "x" when colour = ', '"dark green"', "price"),
        ('slot colour: enum { say "x" when value = ', "red", "price"),
        ("act ask { mood ", "question", "price"),
        ("example ", "inform", "price"),
        ("example inform(price=5, ", "colour", "weekday"),
        ("example inform(date_time(", "weekday", "price"),
        ("example inform(date_time(weekday=", "Monday", "red"),
        ('test "t" {\n  given inform(co', "colour", "accept"),
        ('test "t" {\n  given inform()\n  ', "accept", "inform"),
        ("rank act > ", "fluency", "rf1"),
        ("generate { ", "candidates", "shots"),
        ("prompt { style ", "tst_vanilla", "shots"),
        ("prompt { chat true  ", "shots", "true"),
        ('use "', "std/datetime", "slot"),
    ],
)
def test_options(typed, offered, withheld):
    bundle = compile_file("shop.nlg", SPEC + typed).bundle
    texts = [option.text for option in options_at(SPEC + typed, bundle, Path("shop.nlg"))]
    assert offered in texts and withheld not in texts


def test_every_cursor_position_has_an_answer():
    bundle = compile_file("shop.nlg", SPEC).bundle
    offers = [options_at(SPEC[:cut], bundle, Path("shop.nlg")) for cut in range(len(SPEC))]
    assert offers[0] and not offers[SPEC.index("🛒")]
