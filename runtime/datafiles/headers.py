"""Which slot or role a header names, and where that slot stands in an act."""

import functools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from ...compiler.spec.bundle import Bundle, Slot
from ...dsl.diagnostics import NlgcError, Span, fault
from ...dsl.mr import canonical_name
from .words import WORDS

HEADER_WITHIN = 50
MAX_COLUMNS = 1000
MAX_NESTING = 4
ROLE_OF = {name: role for role, names in WORDS["roles"].items() for name in (role, *names)}

SlotPath = tuple[str, ...]

_WORD = re.compile(r"[^\W_](?:(?<![a-z])[^\W_]|[^\W_A-Z])*")  # A capital after a small letter starts a new one.


@functools.lru_cache
def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def no_header(line: int) -> NlgcError:
    hint = "name the columns in the first row: `mr` and, if you have them, `text` and `query`; or `act` and the slots"
    return fault("data-header", "found no header row with an `mr`, `act` or slot column", Span(line=line), hint)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


class SlotNames:
    """The names that a header can give a spec's slots: `city`, `location.city` or the slot's label."""

    def __init__(self, spec: Bundle | Collection[str]) -> None:
        if not isinstance(spec, Bundle):
            spec = Bundle.model_construct(set(), slots={name: Slot.model_construct(name=name) for name in spec})
        self.bundle = spec
        paths = dict(self._paths(spec.slots))
        self.slots = {path[-1:]: slot for path, slot in paths.items()} | paths
        labels = Counter(slot.label for slot in spec.slots.values())
        self._named = {_letters(slot.label): path[-1:] for path, slot in paths.items() if labels[slot.label] == 1}
        self._named |= {_letters("".join(path)): path for path in sorted(self.slots, key=len, reverse=True)}

    def _paths(self, names: Iterable[str], above: SlotPath = (), parent: str = "") -> Iterator[tuple[SlotPath, Slot]]:
        for name in names if len(above) < MAX_NESTING else ():
            if slot := self.bundle.slots.get(f"{parent}.{name}") or self.bundle.slots.get(name):
                yield (path := (*above, *name.split("."))), slot
                yield from self._paths(slot.children, path, slot.name)

    def match(self, header: str) -> tuple[SlotPath, str]:
        """Returns the slot whose name starts the header, if any, and the rest of the header."""
        for name in (header[:100], re.sub(WORDS["headers"]["prefix"], "", header[:100])):
            words = list(_WORD.finditer(name))
            for word in reversed(words):
                if path := self._named.get(_letters(name[: word.end()])):
                    return path, (name[: words[0].start()] + name[word.end() :]).strip(" _*#:?.,/-)]")
        return (), ""

    def within(self, header: str) -> SlotPath:
        """Returns the first slot whose name stands anywhere in the header, if any."""
        return next(filter(None, (self.match(header[word.start() :])[0] for word in _WORD.finditer(header[:100]))), ())

    def header_strength(self, cells: Sequence[str]) -> int:
        """Returns 2 for a row that is surely the header, 1 for one that could also be a title, else 0."""
        keys = {column_key(cell) for cell in cells[:MAX_COLUMNS]} - {""}
        roles = {ROLE_OF[key] for key in keys & ROLE_OF.keys()}
        matches = map(self.match, cells[:MAX_COLUMNS] if self.slots else ())
        named = len({path for path, rest in matches if path and re.fullmatch(r"(?:[(\[][^,;|\t]*)?", rest)})
        if "mr" in roles or len(roles) + named > 1:
            return 2
        if "act" in roles or (roles == {"text"} and not self.slots):
            return 2 if len(keys) > 1 else int("act" in roles)
        return named

    def place(self, act: str, path: SlotPath) -> SlotPath:
        """Returns the whole path of a slot in an act, such as `location.city` for `city`."""
        declared = self.bundle.acts.get(canonical_name(act) or next(iter(self.bundle.acts), ""))
        takes = declared.slots if declared and declared.slots is not None else self.bundle.slots
        places = list(dict.fromkeys(whole for whole, _ in self._paths(takes) if whole[-len(path) :] == path))
        if not places or path in places:
            return path
        # `date` is the plain one of `date`, `date_range` and `due_date`, but neither `origin` nor `destination` is.
        plain = min(places, key=lambda whole: len("_".join(whole)))
        if all(f"_{plain[0]}_" in f"_{whole[0]}_" and (whole == plain or whole[0] != plain[0]) for whole in places):
            return plain
        options = " or ".join(f"`{'.'.join(whole)}`" for whole in places)
        raise fault("data-ambiguous", f"`{path[-1]}` could be {options}", hint="give its column one of these names")
