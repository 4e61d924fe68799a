"""A text while templates write it."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from .bundle import Slot
from .patterns import Filler, escape

if TYPE_CHECKING:
    from .domain import Domain

_OPEN, _CLOSE = "\ue000", "\ue001"
_MARK = re.compile(f"{_OPEN}(\\d+){_CLOSE}")


class Draft:
    """One text being written. It holds marks in place of values, which no template or tidying can change."""

    def __init__(self, domain: "Domain") -> None:
        self.domain = domain
        self.fillers: dict[str, Filler] = {}

    def mark(self, slot: Slot, value: str, reword: Callable[[str, str], str] | None = None) -> str:
        name, filler = str(len(self.fillers)), self.domain.values.filler(slot, value)
        self.fillers[name] = filler._replace(text=reword(value, filler.text)) if reword else filler
        return f"{_OPEN}{name}{_CLOSE}"

    def pattern(self, text: str) -> str:
        return _MARK.sub(lambda mark: f"{{{mark[1]}}}" if mark[1] in self.fillers else "", escape(text))
