"""How one value is written in a sentence."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from ...dsl.mr import MR, Node, Placeholder, Special
from ..spec.bundle import Bundle, Slot
from ..spec.forms import written
from ..spec.language import Language
from ..spec.patterns import Filler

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


def leaves_of(
    bundle: Bundle, nodes: MR, parent: Slot | None = None, hidden: bool = False, silent: bool = False
) -> Iterator[tuple[Node, Slot, bool, bool]]:
    """Yields each node that holds a value, its slot, and whether that or a slot around it is sensitive, and silent."""
    for node in nodes:
        if node.kind != "slot":
            yield from leaves_of(bundle, node.children)
            continue
        slot = bundle.child(parent, node.name)
        flags = hidden or slot.sensitive, silent or slot.silent
        yield from leaves_of(bundle, node.children, slot, *flags) if node.children else [(node, slot, *flags)]


def secrets_of(bundle: Bundle, mr: MR) -> list[tuple[Slot, str]]:
    """Returns the values of the MR's `sensitive` slots, the silent ones too."""
    leaves = [(node, slot) for node, slot, hidden, _ in leaves_of(bundle, mr) if hidden and not special_of(node)]
    return [(slot, value) for node, slot in leaves for value in comparable(node)]


class ValueWriter:
    def __init__(self, bundle: Bundle, language: Language) -> None:
        self.bundle, self.language = bundle, language
        self.class_of = lru_cache(maxsize=10_000)(self._find_class)
        self.order = {name: index for index, name in enumerate(bundle.slots)}
        self._common = {*bundle.words.function, *bundle.words.prepositions, *bundle.words.determiners}
        self._common |= {
            word
            for slot in bundle.slots.values()
            for value in slot.values.values()
            for word in " ".join(value.phrases).split()
        }

    def _find_class(self, slot: str, value: str) -> str:
        """Returns the first of the slot's classes that lists `value`, or has a pattern such as `* showers` for it."""
        classes = self.bundle.slots[slot].classes.items()
        return next((name for name, members in classes if any(fnmatchcase(value, member) for member in members)), "")

    def in_declared_order(self, nodes: MR, parent: Slot | None) -> list[Node]:
        order = {name: index for index, name in enumerate(parent.children)} if parent else self.order
        return sorted(nodes, key=lambda node: order[node.name])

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
