"""Takes the values of `sensitive` slots out of a record, and puts the spec's stand-ins in their place."""

import re
from dataclasses import replace

from ..compiler.domain import Domain
from ..compiler.meaning.secrets import find_leaks
from ..compiler.meaning.values import secrets_of
from ..compiler.spec.bundle import Slot
from ..compiler.verdicts import Problem
from ..dsl.mr import MR, Node, map_values, write_mr
from ..runtime.answers import Candidate
from ..runtime.learned.wording import with_values_of
from .records import Record

_PIECE = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+")


def _sample(slot: Slot) -> str:
    return next(iter([*slot.samples, *slot.values]), "0")


class Redactor:
    def __init__(self, domain: Domain, mr: MR) -> None:
        self.domain = domain
        self.real = domain.shapes.of(mr, ordered=False, only_sensitive=True)
        self.safe = domain.stand_ins.of(self.real._replace(outcomes=None) if self.real.revealing else self.real)
        self._swaps = {bound.value: self.safe.bindings[name].value for name, bound in self.real.bindings.items()}
        self._secrets = [value for slot, value in secrets_of(domain.bundle, mr) if slot.type != "bool"]
        self.mr = tuple(self._without_secrets(node, hidden=False) for node in mr)
        self._public = [write_mr(self.mr), domain.template(self.mr)]
        self._public_pieces = set(_PIECE.findall(" ".join(self._public).casefold()))
        # The template may word a value in a form of its own, such as a month by its name.
        self._secrets += set(_PIECE.findall(domain.template(mr).casefold())) - self._public_pieces

    def _without_secrets(self, node: Node, hidden: bool, parent: str = "") -> Node:
        slots = self.domain.bundle.slots
        slot = slots.get(f"{parent}.{node.name}") or slots.get(node.name) if node.kind == "slot" else None
        hidden = hidden or bool(slot and slot.sensitive)
        if node.children:
            name = slot.name if slot else ""
            return node._replace(children=tuple(self._without_secrets(child, hidden, name) for child in node.children))
        if not hidden:
            return map_values((node,), lambda value: self._public_value(slot, value))[0] if slot else node
        if isinstance(node.value, bool):
            return node._replace(value=True)
        # A silent slot has no placeholder, and so no stand-in.
        blank = _sample(slot) if slot else "0"
        return map_values((node,), lambda value: self._swaps.get(value, blank))[0]

    def _public_value(self, slot: Slot, value: str) -> str:
        """A slot that is not sensitive, such as a memo or a reference, can repeat the value of one that is."""
        harmless = [*map(str, self._swaps.values()), *self.domain.checker.tokenizer.function]
        if slot.form == "identifier":  # which can't hold a `#`
            return _sample(slot) if find_leaks(value, self._secrets, harmless) else value
        return self._masked(value, harmless) if slot.type == "text" and not slot.form else value

    def text(self, text: str) -> str:
        """Returns the text with stand-ins. Any number that may be a sensitive value in another form is masked too."""
        text = self._masked(text, self._public)
        return _PIECE.sub(lambda piece: "#" if self._is_unexplained_figure(piece[0].casefold()) else piece[0], text)

    def _masked(self, text: str, public: list[str]) -> str:
        text = with_values_of(self.domain, self.real, self.safe, text)
        for start, end in reversed(find_leaks(text, self._secrets, public)):
            text = f"{text[:start]}#{text[end:]}"
        return text

    def _is_unexplained_figure(self, piece: str) -> bool:
        checker = self.domain.checker
        is_figure = piece[0].isdigit() or checker.tokenizer.key(piece) in checker.lexicon.derived
        return is_figure and piece not in self._public_pieces

    def candidate(self, candidate: Candidate) -> Candidate:
        """Returns the candidate with stand-ins. Problems quote the text and point into it, so they are found again."""
        text = self.text(candidate.text)
        verdict = self.domain.checker.check(self.mr, text)
        if verdict.ok and not candidate.verdict.ok:
            kind = candidate.verdict.problems[0].kind
            verdict = verdict._replace(problems=[Problem(kind, "refused with its real values", (0, len(text)))])
        pattern = self.domain.delexicalize_partly(self.domain.shapes.of(self.mr), text)[0]
        return replace(candidate, text=text, pattern=pattern, verdict=verdict)


def redacted(domain: Domain, record: Record) -> Record:
    """Returns the record without sensitive values, and without its query, which can hold one in any form."""
    if not any(slot.sensitive for slot in domain.bundle.slots.values()):
        return record
    if not (shape := domain.shapes.of(mr := domain.read(record.mr))).sensitive:
        return record
    redactor = Redactor(domain, mr)
    if shape.revealing:  # such a value shows in the whole wording
        safe = redactor.mr
        return replace(
            record, mr=write_mr(safe), query=None, text=domain.template(safe), references=[], candidates=[], samples=[]
        )
    return replace(
        record,
        mr=write_mr(redactor.mr),
        query=None,
        text=redactor.text(record.text),
        references=[redactor.text(reference) for reference in record.references],
        candidates=[redactor.candidate(candidate) for candidate in record.candidates],
    )
