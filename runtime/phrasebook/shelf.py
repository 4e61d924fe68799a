"""What a phrasebook has for one shape, ready to answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...compiler.domain import Domain
from ...compiler.patterns import Filler, fill, placeholders_of
from ...compiler.shapes import Shape
from ..answers import Answer
from ..policies import too_long
from .entries import Entry

Values = Mapping[str, str]  # by placeholder
Fillers = Mapping[str, Filler]


def values_of(shape: Shape) -> Values:
    return {name: binding.value for name, binding in shape.bindings.items()}


def applies(entry: Entry, values: Values) -> bool:
    pinned = all(values.get(name) == value for name, value in entry.values)
    return pinned and values.keys() >= {*placeholders_of(entry.pattern)}


def loosely(pattern: str, domain: Domain) -> re.Pattern[str]:
    """Matches the pattern with any values."""
    text = fill(pattern, dict.fromkeys(placeholders_of(pattern), Filler("\0")), domain.language)
    parts = [re.escape(part) for part in text.split("\0")]
    if articles := "|".join(map(re.escape, domain.bundle.words.indefinite)):
        parts = [re.sub(rf"(?i)\b(?:{articles})\\ $", f"(?:{articles}) ", part) for part in parts]
    # An atomic group takes the first place where its part fits, which keeps the time linear.
    middle = "".join(f"(?>.+?{part})" for part in parts[1:-1])
    return re.compile(parts[0] + middle + (f".+{parts[-1]}" if parts[1:] else ""), re.DOTALL | re.IGNORECASE)


@dataclass(slots=True)
class Shelf:
    domain: Domain
    # In order of preference: approved for given values, approved, checked. A seed chooses within one tier.
    tiers: list[list[Entry]]
    rejected: list[Entry]
    orphans: list[re.Pattern[str]]  # rejections from when the spec gave such MRs another key
    composed: bool = False

    def answer_for(self, shape: Shape, seed: int = 0, guarded: bool = True) -> Answer | None:
        return self.answer(values_of(shape), self.domain.shapes.fillers(shape), seed, guarded) if self.tiers else None

    def answer(self, values: Values, fillers: Fillers, seed: int, guarded: bool = True) -> Answer | None:
        for tier in self.tiers:
            fitting = [entry for entry in tier if applies(entry, values)] if tier[0].values else tier
            for turn in range(len(fitting)):
                entry = fitting[(seed + turn) % len(fitting)]
                text, approved = fill(entry.pattern, fillers, self.domain.language), entry.status == "approved"
                if guarded and too_long(text, self.domain.bundle.check) and "length" not in entry.overrides:
                    continue
                if not ((self.rejected or self.orphans) and self.rejects(text, values, fillers, approved)):
                    basis = "approved" if approved else "checked"
                    return Answer(text, "phrasebook", basis, (), "", entry.overrides, self.composed and not approved)
        return None

    def rejects(self, text: str, values: Values, fillers: Fillers, approved_since: bool = False) -> bool:
        for entry in self.rejected:
            if applies(entry, values) and fill(entry.pattern, fillers, self.domain.language) == text:
                return True
        return not approved_since and any(orphan.fullmatch(text) for orphan in self.orphans)
