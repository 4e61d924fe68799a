"""The texts that reviewers have barred."""

import re
from functools import lru_cache

from ...compiler.domain import Domain
from ...compiler.meaning.shapes import Shape
from ...compiler.spec.patterns import Filler, fill, placeholders_of
from ...dsl.diagnostics import NlgcError
from ...dsl.mr import MR, walk
from ...dsl.notations import read_mr
from ..fingerprints import fingerprints_of
from .contents import Contents
from .file import PhrasebookFile
from .staleness import shape_of


class Rejections:
    def __init__(self, domain: Domain, file: PhrasebookFile) -> None:
        self.domain, self.file = domain, file
        self._silent = {name.rpartition(".")[2] for name, slot in domain.bundle.slots.items() if slot.silent}
        self._stale = lru_cache(maxsize=1)(self._find_stale)

    def bar(self, shape: Shape, text: str, approved: bool = False) -> bool:
        """An approval outweighs only a stale rejection, which is from when the spec gave such MRs another shape."""
        if not (contents := self.file.contents).rejections:
            return False
        own = [entry.pattern for entry in contents.rejections.get(shape.key, ()) if entry.fits(shape)]
        if any(self.domain.shapes.relexicalize(shape, pattern) == text.strip() for pattern in own):
            return True
        stale = not approved and self._stale(contents)
        return any(loose.fullmatch(text.strip()) for loose in stale.get(self._names(shape.mr), ())) if stale else False

    def _find_stale(self, contents: Contents) -> dict[tuple[str, ...], list[re.Pattern[str]]]:
        """Returns the stale rejections, by the acts and slots of their MRs."""
        fingerprints, stale = fingerprints_of(self.domain.bundle), {}
        for entry in [entry for entries in contents.rejections.values() for entry in entries]:
            try:
                names = self._names(read_mr(entry.key))
            except NlgcError:
                continue
            if entry != entry.sealed(fingerprints) and isinstance(shape_of(self.domain, entry, entry.when), str):
                stale.setdefault(names, []).append(self._with_any_values(entry.pattern))
        return stale

    def _names(self, mr: MR) -> tuple[str, ...]:
        return tuple(sorted(node.name for node in walk(mr) if node.name not in self._silent))

    def _with_any_values(self, pattern: str) -> re.Pattern[str]:
        language = self.domain.language
        text = fill(pattern, dict.fromkeys(placeholders_of(pattern), Filler("\0")), language)
        parts = [re.escape(part) for part in re.split(rf"\0(?:['’]{re.escape(language.possessive)}\b)?", text)]
        if articles := "|".join(map(re.escape, language.words.indefinite)):
            parts = [re.sub(rf"(?i)\b(?:{articles})\\ $", f"(?:{articles}) ", part) for part in parts]
        # An atomic group takes the first place where its part fits, which keeps the time linear.
        middle = "".join(f"(?>.+?{part})" for part in parts[1:-1])
        return re.compile(parts[0] + middle + (f".+{parts[-1]}" if parts[1:] else ""), re.DOTALL | re.IGNORECASE)
