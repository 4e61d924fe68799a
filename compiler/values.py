"""How one value is written in a sentence."""

from ..dsl.mr import Placeholder
from .bundle import Bundle, Slot
from .language import Language
from .patterns import Filler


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
        if slot.type != "enum":
            return Filler(value)
        if listed := slot.values.get(value):
            return Filler((listed.phrases or listed.cues)[0], True)
        first = value.split(maxsplit=1)[0]
        if first.istitle() and first.lower() in self._common and not any(map(str.istitle, value.split()[1:2])):
            return Filler(value[0].lower() + value[1:], True)  # "Later today", as it stood at the start of a sentence
        return Filler(value, first.islower())
