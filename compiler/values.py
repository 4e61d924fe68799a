"""How one value is written in a sentence."""

from collections.abc import Sequence

from ..dsl.mr import Node, Placeholder, Special
from .bundle import Bundle, Slot
from .forms import written
from .language import Language
from .patterns import Filler

_SPECIAL_PHRASES = {Special.ASKED: "asked", Special.DONTCARE: "dontcare", Special.UNKNOWN: "unknown"}


def special_of(node: Node) -> str:
    """Why a slot has no value to speak, or nothing if it has one."""
    if isinstance(node.value, Special):
        return _SPECIAL_PHRASES[node.value]
    return "empty" if node.value == () else ""


def count_of(node: Node) -> str:
    if type(node.value) is Placeholder:
        return "1" if node.value.endswith(":one") else "2"
    return node.value if isinstance(node.value, str) and not special_of(node) else "2"


def comparable(node: Node) -> Sequence[str]:
    if isinstance(node.value, bool):
        return ["yes", "true"] if node.value else ["no", "false"]
    return node.value if isinstance(node.value, tuple) else [node.value or ""]


class ValueWriter:
    def __init__(self, bundle: Bundle, language: Language) -> None:
        self.language = language
        self._common = {*bundle.words.function, *bundle.words.prepositions, *bundle.words.determiners}
        self._common |= {
            word
            for slot in bundle.slots.values()
            for value in slot.values.values()
            for word in " ".join(value.phrases).split()
        }

    def filler(self, slot: Slot, value: str) -> Filler:
        if type(value) is Placeholder:
            return Filler(value.name)
        if slot.ordinal:
            return Filler(self.language.ordinal(value))
        if slot.form:
            return Filler(written(slot, value, self.language.locale))
        if slot.type != "enum":
            return Filler(self.language.numeral(value) if slot.type == "number" else value)
        if listed := slot.values.get(value):
            return Filler((listed.phrases or listed.cues)[0], True)
        first = value.split(maxsplit=1)[0]
        if first.istitle() and first.lower() in self._common and not any(map(str.istitle, value.split()[1:2])):
            return Filler(value[0].lower() + value[1:], True)  # "Later today", as it stood at the start of a sentence
        return Filler(value, first.islower())
