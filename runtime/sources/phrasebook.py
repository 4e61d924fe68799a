"""The phrasebook as a source: an entry for the request's shape, or one composed of the entries for its parts."""

from typing import NamedTuple

from ...compiler.meaning.shapes import Shape
from ..answers import Answer, SourceName
from ..gate import Gate
from ..phrasebook.contents import Contents
from ..phrasebook.entries import Entry
from ..phrasebook.file import PhrasebookFile
from ..phrasebook.staleness import Staleness
from ..requests import Request
from .protocol import Miss, SerialSource

_MOST_SHAPES = 20_000


class _Choices(NamedTuple):
    # In order of preference: approved for given values, approved, checked. A seed chooses within one tier.
    tiers: list[list[Entry]]
    composed: bool = False


class _NeedsCheck(Exception):
    """A text has to be checked first, and the caller can't wait."""


class PhrasebookSource(SerialSource):
    name: SourceName = "phrasebook"

    def __init__(self, file: PhrasebookFile, staleness: Staleness, gate: Gate) -> None:
        self.file, self.staleness, self.gate, self.domain = file, staleness, gate, gate.domain
        # Found once for each shape and state of the file, so that no request but the first can wait for a check.
        self._known: tuple[Contents | None, dict[str, _Choices]] = None, {}

    def peek(self, request: Request) -> Answer | Miss | None:
        try:
            return self._answer(request, may_check=False)
        except _NeedsCheck:
            return None

    def answer_one(self, request: Request) -> Answer | Miss:
        return self._answer(request, may_check=True)

    def patterns(self, shape: Shape, may_check: bool = True, sound: bool = False) -> list[str]:
        """Returns the best patterns stored for the shape, whatever its values. A `sound` one overrides no check."""
        general = [tier for tier in self.tiers(shape, may_check) if not tier[0].values]
        return [entry.pattern for entry in general[0] if not (sound and entry.overrides)] if general else []

    def tiers(self, shape: Shape, may_check: bool = True) -> list[list[Entry]]:
        entries = [entry for entry in self.file.contents.of_shape(shape.key) if entry.has_outcomes(shape)]
        barred = {(entry.pattern, entry.values) for entry in entries if entry.status == "rejected"}
        wanted = ("approved", "checked") if shape.policy == "checked" else ("approved",)
        entries = [entry for entry in entries if entry.status in wanted and (entry.pattern, entry.values) not in barred]
        if not may_check and any(self.staleness.needs_check(entry, shape) for entry in entries):
            raise _NeedsCheck
        tiers: dict[tuple[str, bool], list[Entry]] = {
            ("approved", True): [],
            ("approved", False): [],
            ("checked", False): [],
        }
        for entry in entries:
            if self.staleness.serves(entry, shape):
                tiers.get((entry.status, bool(entry.values)), []).append(entry)
        return [tier for tier in tiers.values() if tier]

    def _answer(self, request: Request, may_check: bool) -> Answer | Miss:
        shape, (contents, known) = request.shape, self._known
        if contents is not self.file.contents or len(known) >= _MOST_SHAPES:
            contents, known = self._known = self.file.contents, {}
        if not self.file.contents.lines:
            return Miss()
        tiers, composed = known.get(shape.identity) or known.setdefault(shape.identity, self._choices(shape, may_check))
        for tier in tiers:
            fitting = [entry for entry in tier if entry.fits(shape)] if tier[0].values else tier
            for turn in range(len(fitting)):
                entry = fitting[(request.seed + turn) % len(fitting)]
                if entry.status == "approved":
                    if text := self.gate.filled(request, entry.pattern, entry.overrides):
                        return Answer(text, "phrasebook", "approved", (), "", entry.overrides)
                elif text := self.gate.filled(request, entry.pattern):
                    return Answer(text, "phrasebook", "checked", (), "", (), composed)
        return Miss()

    def _choices(self, shape: Shape, may_check: bool) -> _Choices:
        tiers = self.tiers(shape, may_check)
        if shape.policy != "checked" or any(not tier[0].values for tier in tiers):
            return _Choices(tiers)
        from .composition import composed_patterns

        for pattern in composed_patterns(self.domain, shape, lambda part: self.patterns(part, may_check, True)):
            if not may_check:
                raise _NeedsCheck
            shown = Request(self.domain.stand_ins.of(shape))
            text = self.domain.shapes.relexicalize(shown.shape, pattern)
            if shown.shape.identity == shape.identity and self.gate.admits_joined(shown, text):
                return _Choices([*tiers, [Entry(shape.key, pattern)]], composed=True)
        return _Choices(tiers)
