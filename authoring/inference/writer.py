"""Puts the inferred statements together as a spec."""

from collections.abc import Sequence
from typing import NamedTuple

from ...dsl.mr import quote, write_mr
from .pairs import TextPair
from .statements import block, comment, listed
from .structure import Slots
from .wording import Wording


class SpecDraft(NamedTuple):
    name: str
    wording: Wording
    slots: Slots
    acts: dict[str, list[str]]  # the statements of each
    relations: dict[str, list[str]]
    allow: Sequence[str] = ()
    phrases: Sequence[tuple[str, str]] = ()
    is_drafted: bool = False  # whether the model is shown the template's answer
    examples: Sequence[TextPair] = ()

    def source(self, header: Sequence[str] = ()) -> str:
        phrase = self.wording.phrase
        style = [*(f"{part} {quote(phrase(part))}" for part in ("header", "request")), 'separator "\\n\\n"']
        blocks = [
            [*(line for text in header for line in comment(text)), f"domain {self.name}"],
            [
                f"language {self.wording.language.code}",
                *block("words", listed("dontcare", [phrase("anything"), phrase("maybe")])),
            ],
            _section(
                "Words that any answer may use. A word that the spec does not know is refused as an added fact.",
                listed("allow", self.allow),
            ),
            comment(
                "Slots. `say` is what the template answer says of a value, and `ask` is its question for `?`. "
                "A `cue` ties a value to its slot, and `allow` lists more words that may come with it. "
                "With `delex`, the model sees a `sample` in place of the value."
            ),
            *(slot.declaration() for slot in self.slots.values()),
            _section("Parts that the templates share.", [f"phrase {key} {quote(text)}" for key, text in self.phrases]),
            comment(
                "Acts. Each takes any slot. The first `say` that fits is used; `rest` lists the slots not yet said."
            ),
            *(block(f"act {name}", lines) for name, lines in self.acts.items()),
            *(block(f"relation {name}", lines) for name, lines in self.relations.items()),
            _section(
                "The model rewords the template's answer, since a small one can't compose several acts by itself.",
                [*block("style drafted", style), "prompt { style drafted }"] if self.is_drafted else [],
            ),
            _section(
                "Examples. The model imitates them, and the checks accept their wording: keep only what you'd send.",
                [f"example {write_mr(pair.mr)}\n  -> {quote(pair.text)}" for pair in self.examples],
            ),
        ]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines) + "\n"


def _section(title: str, lines: list[str]) -> list[str]:
    return [*comment(title), *lines] if lines else []
