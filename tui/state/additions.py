"""Adds an example or a test to the end of the spec file, and takes it out again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from ...compiler.domain import Domain
from ...dsl.diagnostics import fault
from ...dsl.mr import MR, acts_of, quote, write_mr
from ...dsl.parser import parse
from ...evaluation.redaction import Redactor
from ...runtime.files import locked, write_text


def example_statement(domain: Domain, mr: MR, text: str) -> str:
    mr, text = _without_secrets(domain, mr, text)
    return f"example {write_mr(mr)}\n  -> {quote(text)}\n"


def case_statement(domain: Domain, mr: MR, text: str, verdict: Literal["accept", "reject"]) -> str:
    mr, text = _without_secrets(domain, mr, text)
    acts = " and ".join(dict.fromkeys(act.name for act in acts_of(mr)))
    return f"test {quote(f'reviewed: {acts}')} {{\n  given  {write_mr(mr)}\n  {verdict} {quote(text)}\n}}\n"


def append(spec: Path, statement: str) -> None:
    if parse(statement, str(spec))[1]:
        raise fault("bad-example", "this can't be written in a spec")
    with _held(spec) as source:
        if (block := _block(source, statement)) in source:
            raise fault("duplicate", f"{spec.name} has this already")
        write_text(spec, source + block)


def remove(spec: Path, statement: str) -> bool:
    """Returns False if the author has since changed or removed it."""
    with _held(spec) as source:
        before, found, after = source.rpartition(_block(source, statement))
        if found:
            write_text(spec, before + after)
    return bool(found)


@contextmanager
def _held(spec: Path) -> Iterator[str]:
    """Locks the spec and yields its text, with its own line ends so that a diff stays small."""
    try:
        with locked(spec):
            yield spec.read_bytes().decode()
    except UnicodeDecodeError as error:
        raise fault("cannot-write", f"can't change `{spec}`: {error}") from None


def _block(source: str, statement: str) -> str:
    return f"\n{statement}".replace("\n", "\r\n" if "\r\n" in source else "\n")


def _without_secrets(domain: Domain, mr: MR, text: str) -> tuple[MR, str]:
    if not (shape := domain.shapes.of(mr)).sensitive:
        return mr, text
    if shape.revealing:
        raise fault("sensitive-value", "this MR has a sensitive value that its wording shows, whatever the stand-in")
    redactor = Redactor(domain, mr)
    return redactor.mr, redactor.text(text)
