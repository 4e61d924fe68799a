"""Spec text to a bundle. All reading of files goes through the resolver that the caller hands in."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from ..dsl.diagnostics import Diagnostic, NlgcError, Span, fault
from ..dsl.mr import write_mr
from ..dsl.notations import MRInput
from ..dsl.parser import parse
from ..dsl.syntax import Statement
from .meaning.validation import Validator
from .spec import declarations
from .spec.blocks import read_block
from .spec.bundle import SPEC_FORMAT, Act, Bundle, Example, Ranker, SpecTest, Style
from .spec.comparisons import find_value_tests
from .spec.declarations import name_of
from .spec.language import is_judged
from .spec.names import resolve_language, resolve_names
from .spec.notes import GaveUp, Notes, Place
from .spec.rankers import DEFAULT_RANKER, preset, ranker_of

MAX_USE_DEPTH = 32


class ExampleRow(NamedTuple):
    span: Span
    mr: MRInput
    text: str
    query: str | None = None


class Resolver(Protocol):
    """Both methods raise `NlgcError`. `origin` is the file that holds the statement."""

    def rules(self, name: str, origin: str) -> tuple[str, str]:
        """The file name and text of `use "name"`."""
        ...

    def examples(self, name: str, origin: str, bundle: Bundle) -> Iterable[ExampleRow | Diagnostic]: ...


class Compilation(NamedTuple):
    """With errors, `bundle` holds what could be compiled: enough for an editor, not for running."""

    bundle: Bundle
    diagnostics: list[Diagnostic]
    places: dict[Place, Span]
    sources: dict[str, str]  # the text of the spec and of each rule file that it uses
    statements: list[Statement]  # of all those files

    def checked_bundle(self) -> Bundle:
        if self.diagnostics:
            raise NlgcError(*self.diagnostics)
        return self.bundle


def compile_spec(source: str, file: str, resolver: Resolver) -> Compilation:
    return _Compiler(resolver).compile(source, file)


def parse_ranker(text: str) -> Ranker:
    """A ranker as it would be written after `rank`."""
    statements, faults = parse(f"rank {text}")
    if faults or len(statements) != 1:
        raise fault("bad-ranker", f"`{text}` is not a ranker", hint="write a preset, `a * b` or `a > b`")
    return ranker_of(declarations.rank_steps(statements[0]))


# An editor compiles a spec at every pause, and its rule files seldom change.
_parse_rules = lru_cache(maxsize=16)(parse)


class _Compiler:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.notes = Notes()
        self.bundle = Bundle(domain="", ranker=preset(DEFAULT_RANKER))
        self.sources: dict[str, str] = {}
        self.statements: list[Statement] = []
        self.with_mrs: list[Statement] = []
        self.incomplete = False

    def compile(self, source: str, file: str) -> Compilation:
        with suppress(GaveUp):
            self._compile(source, file)
        diagnostics = sorted(set(self.notes.diagnostics), key=lambda d: (d.span[:3], d.code, d.message))
        return Compilation(self.bundle, diagnostics, self.notes.places, self.sources, self.statements)

    def _compile(self, source: str, file: str) -> None:
        statements = self._parse(source, file)
        start = Span(file, 1, 1, 1, self.sources[file].partition("\n")[0])
        language = next((statement for statement in statements if statement.rule == "language"), None)
        self.bundle.language = name_of(language) if language else "en"
        if not is_judged(self.bundle.language):
            self.bundle.check.phrasing = "attested"
        self._use("std/prompts", start, (file,))
        self._use(f"std/{self.bundle.language}", language.span if language else start, (file,))
        self._declare_all(statements, (file,))
        if not self.incomplete:
            if not self.bundle.domain:
                self.notes.error("no-domain", "the spec does not name its domain", start, "begin with `domain NAME`")
            if not self.bundle.acts:
                self.notes.error("no-acts", "the spec declares no act", start, "add one, such as `act inform`")
            resolve_language(self.bundle, language.span if language else start, self.notes)
        before = len(self.notes.diagnostics)
        resolve_names(self.bundle, self.notes)
        if not any(diagnostic.code == "bad-template" for diagnostic in self.notes.diagnostics):
            self.bundle.value_tests = find_value_tests(self.bundle)
        self._read_mrs()
        if self.incomplete:  # a name that a broken declaration would have given is not a second fault
            found = self.notes.diagnostics
            found[before:] = [d for d in found[before:] if not d.code.startswith("unknown-") or "did you" in d.hint]

    def _parse(self, source: str, file: str) -> list[Statement]:
        statements, faults = _parse_rules(source, file) if self.sources else parse(source, file)
        self.sources[file] = source.replace("\r\n", "\n")
        self.statements += statements
        self.notes.add(*faults)
        self.incomplete |= bool(faults)
        return statements

    def _use(self, name: str, span: Span, chain: tuple[str, ...]) -> None:
        try:
            file, source = self.resolver.rules(name, chain[-1])
        except NlgcError as error:
            self.incomplete = True
            return self._place(error, span)
        self.notes.places["file", chain[-1], name] = Span(file, 1, 1, 0)
        if len(chain) > MAX_USE_DEPTH and file not in chain:
            self.notes.error("too-deep", f"a chain of `use` can have at most {MAX_USE_DEPTH} files", span)
        elif file in chain:
            self.notes.error("use-cycle", "these files use each other: " + " -> ".join([*chain, file]), span)
        elif file not in self.sources:
            self._declare_all(self._parse(source, file), (*chain, file))
        return None

    def _declare_all(self, statements: list[Statement], chain: tuple[str, ...]) -> None:
        for statement in statements:
            if statement.rule == "use":
                self._use(statement.texts[0], statement.span, chain)
            elif statement.rule in ("slot", "act", "relation", "phrase", "style", "extend"):
                self._declare(statement)
            elif statement.rule in ("example", "examples", "test", "response"):
                self.with_mrs.append(statement)
            else:
                self._configure(statement)

    def _declare(self, statement: Statement) -> None:
        bundle, notes = self.bundle, self.notes
        extends = statement.rule == "extend"
        statement = statement.body[0] if extends else statement
        kind, name = statement.rule, name_of(statement)
        if extends and (kind, name) not in notes.places:
            return notes.error(f"unknown-{kind}", f"no {kind} `{name}` is declared above", statement.span)
        # A spec may replace a phrase or a style of a file that it uses.
        if kind in ("phrase", "style") and notes.places.get((kind, name), statement.span).file != statement.span.file:
            del notes.places[kind, name]
        if not extends and not notes.declare((kind, name), statement.span):
            return None
        if kind == "slot":
            if not extends:
                bundle.slots[name] = declarations.new_slot(statement, bundle.slots, notes)
            declarations.fill_slot(bundle.slots[name], statement, notes)
        elif kind == "act":
            act = bundle.acts.setdefault(name, Act(name=name, text=name.replace("_", " "), act_class=name))
            declarations.fill_act(act, statement, notes)
        elif kind == "relation":
            bundle.relations[name] = declarations.new_relation(statement)
        elif kind == "phrase":
            bundle.phrases[name] = notes.template(("phrase", name), statement)
        elif style := read_block(Style, {}, statement, notes):
            bundle.styles[name] = style
            notes.templates += [(("style", name), text, statement.span) for text in (style.header, style.request)]
        return None

    def _configure(self, statement: Statement) -> None:
        bundle, notes, rule = self.bundle, self.notes, statement.rule
        if rule in ("allow", "ban"):
            declarations.refuse_odd_phrases(statement, notes)
            getattr(bundle, rule).extend(statement.texts)
        elif rule in ("prompt", "generate", "check", "words"):
            current = getattr(bundle, rule)
            setattr(bundle, rule, read_block(type(current), dict(current), statement, notes) or current)
        elif rule == "format":
            if statement.texts[0] != str(SPEC_FORMAT):
                notes.error("newer-format", f"this nlgc reads specs of format {SPEC_FORMAT}", statement.span)
        elif not notes.declare((rule,), statement.span):
            return
        elif rule == "domain":
            bundle.domain = name_of(statement)
        elif rule == "locale":
            bundle.locale = statement.texts[0].replace("-", "_")
        elif rule == "policy":
            bundle.policy = declarations.policy_of(statement, notes)
        elif rule == "rank":
            bundle.ranker = ranker_of(declarations.rank_steps(statement))

    def _read_mrs(self) -> None:
        validator = Validator(self.bundle)
        for statement in self.with_mrs:
            if statement.rule == "test":
                self._add_test(statement, validator)
            elif statement.rule == "response":
                self._add_response(statement, validator)
            elif statement.rule == "example":
                query = statement.body[0].texts[0] if statement.body else None
                self._add_example(ExampleRow(statement.span, statement.texts[0], statement.texts[1], query), validator)
            else:
                self._add_example_file(statement, validator)

    def _add_response(self, statement: Statement, validator: Validator) -> None:
        name, mr = statement.arguments
        try:
            validator.read(re.sub(r"\$\w+", lambda variable: "?".ljust(len(variable[0])), mr.text))
        except NlgcError as error:
            self._place(error, mr.span)
        if self.notes.declare(("response", name.text), name.span):
            self.bundle.responses[name.text] = mr.text

    def _add_example_file(self, statement: Statement, validator: Validator) -> None:
        try:
            for row in self.resolver.examples(statement.texts[0], statement.span.file, self.bundle):
                if isinstance(row, Diagnostic):
                    self.notes.add(row)
                else:
                    self._add_example(row, validator)
        except NlgcError as error:
            self._place(error, statement.span)

    def _add_example(self, row: ExampleRow, validator: Validator) -> None:
        if mr := self._mr(row.mr, row.span, validator):
            self.notes.places["example", len(self.bundle.examples)] = row.span
            self.bundle.examples.append(Example(mr=mr, text=row.text, query=row.query))

    def _add_test(self, test: Statement, validator: Validator) -> None:
        mr, query = None, None
        for part in test.body:
            if part.rule == "given":
                mr, query = self._mr(part.texts[0], part.span, validator), None
            elif part.rule == "query":
                query = part.texts[0]
            elif mr is None:
                self.notes.error("misplaced", f"`{part.rule}` needs a `given` above it", part.atoms[0].span)
            elif mr:
                verdict: Any = part.rule
                self.notes.places["case", len(self.bundle.tests)] = part.span
                case = SpecTest(test=test.texts[0], mr=mr, query=query, verdict=verdict, text=part.texts[0])
                self.bundle.tests.append(case)

    def _mr(self, source: MRInput, span: Span, validator: Validator) -> str:
        """The MR in the spec's notation, or nothing if it has a fault."""
        try:
            return write_mr(validator.read(source))
        except NlgcError as error:
            self._place(error, span)
            return ""

    def _place(self, error: NlgcError, span: Span) -> None:
        """Moves a fault from a place within an MR, or from no place, to its place in the spec."""
        for diagnostic in error.diagnostics:
            inner = diagnostic.span
            if inner.file:
                placed = inner
            elif inner.line > 1:
                placed = inner._replace(file=span.file, line=span.line + inner.line - 1)
            else:
                placed = span.shifted(inner.column - 1, inner.length) if inner.column and span.column else span
            self.notes.add(replace(diagnostic, span=placed))
