"""A text while templates write it."""

import re
from collections.abc import Callable

from ..meaning.values import ValueWriter
from ..spec.bundle import Slot
from ..spec.patterns import Filler, escape

_OPEN, _CLOSE = "\ue000", "\ue001"
_MARK = re.compile(f"{_OPEN}(\\d+){_CLOSE}")


class Draft:
    """One text being written. It holds marks in place of values, which no template or tidying can change."""

    def __init__(self, values: ValueWriter) -> None:
        self.values, self.bundle, self.language = values, values.bundle, values.language
        self.fillers: dict[str, Filler] = {}

    def mark(self, slot: Slot, value: str, reword: Callable[[str, str], str] | None = None) -> str:
        name, filler = str(len(self.fillers)), self.values.filler(slot, value)
        self.fillers[name] = Filler(reword(value, filler.text), filler.capitalizes) if reword else filler
        return f"{_OPEN}{name}{_CLOSE}"

    def pattern(self, text: str) -> str:
        return _MARK.sub(lambda mark: f"{{{mark[1]}}}" if mark[1] in self.fillers else "", escape(text))
