"""What the MRs alone show: acts, relations, slots, their parts and their types."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...compiler.spec.sandbox import TEMPLATE_VARIABLES
from ...dsl.diagnostics import fault
from ...dsl.mr import SPECIAL_SPELLINGS, Node, Quoted, Special, walk
from .pairs import IMPLIED_ACT, Corpus
from .statements import block, literal, printed, todo
from .wording import Wording

MAX_NAMES = 500
# Longer runs of digits, and those that start with 0, are identifiers.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,3})(?:\.\d+)?")
_RESERVED = {*TEMPLATE_VARIABLES, "and", "or", "not", "if", "else", "in", "is", "true", "false", "none", "self"}
_RESERVED |= {"act", "relation", "many", "thing"}


@dataclass(frozen=True)
class SlotDraft:
    name: str
    type: str = "text"  # or "number", "bool", "enum", "nested"
    values: Counter[str] = field(default_factory=Counter)
    parts: tuple[str, ...] = ()
    is_list: bool = False
    is_top: bool = True  # whether it stands directly in an act
    negates: str = ""  # `condition`, for `condition_not`
    label: str = ""  # its name in words
    is_label_stated: bool = False  # whether the texts say "the LABEL is VALUE"
    topic: str = ""  # the words that a bool is about
    mode: str = ""  # how its values reach the text: "delex", "silent", "deciding", or else as they are listed
    lines: tuple[str, ...] = ()  # its statements so far

    def adding(self, *lines: str) -> "SlotDraft":
        return replace(self, lines=(*self.lines, *lines))

    @property
    def is_printable(self) -> bool:
        """Whether a template can refer to the slot by its name."""
        return self.name not in _RESERVED

    @property
    def template(self) -> str:
        """The template of its bare value."""
        by_parts = self.parts and _RESERVED.isdisjoint(self.parts)
        return " ".join(printed(f"{part}.value") for part in self.parts) if by_parts else printed("value")

    def declaration(self) -> list[str]:
        if self.parts:
            return block(f"slot {self.name}", [", ".join(f"{literal(part)}?" for part in self.parts), *self.lines])
        kind = ("list of " if self.is_list else "") + self.type + (" open" if self.type in ("number", "enum") else "")
        return block(f"slot {self.name}: {f'not {self.negates}' if self.negates else kind}", list(self.lines))


Slots = dict[str, SlotDraft]


class Structure(NamedTuple):
    acts: list[str]
    relations: list[str]
    slots: Slots


def infer_structure(corpus: Corpus, wording: Wording) -> Structure:
    nodes: dict[str, list[Node]] = defaultdict(list)
    for node in (node for pair in corpus.pairs for node in walk(pair.mr)):
        nodes[node.kind].append(node)
    # An MR without an act is read as the first one.
    commonest = [name for name, _ in Counter(act.name for act in nodes["act"]).most_common()]
    acts = list(dict.fromkeys([IMPLIED_ACT] * corpus.implies_act + commonest))
    relations = list(dict.fromkeys(node.name for node in nodes["relation"]))
    uses: dict[str, list[Node]] = defaultdict(list)
    for node in nodes["slot"]:
        uses[node.name].append(node)
    if len(acts) + len(uses) + len(relations) > MAX_NAMES:
        hint = "check that the file's MRs are in a column named `mr`"
        raise fault("too-large", f"an inferred spec has at most {MAX_NAMES} acts, slots and relations", hint=hint)
    top = {node.name for act in nodes["act"] for node in act.children}
    slots = {name: replace(_typed(name, found, wording), is_top=name in top) for name, found in uses.items()}
    return Structure(acts, relations, _with_negations(slots, wording))


def _typed(name: str, nodes: list[Node], wording: Wording) -> SlotDraft:
    given = [node.value for node in nodes if node.value is not None and not _is_special(node.value)]
    nested, slot = [node for node in nodes if node.children], SlotDraft(name)
    if nested and given:
        slot = slot.adding(*todo("some rows give it parts and some a value; a slot takes one form only"))
    if nested and len(nested) >= len(given):
        parts = dict.fromkeys(part.name for node in nested for part in node.children)
        return replace(slot, type="nested", parts=tuple(parts))
    if not given:
        return slot.adding(*todo("no row gives it a value, so its type is a guess"))
    words = {str(value).casefold() for value in given}
    if words <= {*wording.words.true, *wording.words.false} and any(len(word) > 1 for word in words):
        return replace(slot, type="bool")
    texts = [value for value in given if isinstance(value, str)]
    if any(isinstance(value, tuple) for value in given) or _are_lists(texts):
        lists = [value for value in given if isinstance(value, tuple)] + [text.split(",") for text in texts]
        return replace(slot, is_list=True, values=Counter(item.strip() for items in lists for item in items))
    is_number = sum(bool(_NUMBER.fullmatch(text)) for text in texts) >= len(given) / 2
    return replace(slot, type="number" if is_number else "text", values=Counter(texts))


def _is_special(value: object) -> bool:
    return isinstance(value, Special) or (type(value) is str and value in SPECIAL_SPELLINGS)


def _are_lists(texts: list[str]) -> bool:
    """Items of a list turn up alone, or in other company; the halves of "Portland, Oregon" do not."""
    wholes = {text for text in texts if not isinstance(text, Quoted)}
    company = Counter(item.strip() for whole in wholes for item in whole.split(","))
    lists = [[item.strip() for item in whole.split(",")] for whole in wholes if re.search(r"\S, ", whole)]
    mixed = sum(any(item in wholes for item in items) or all(company[item] > 1 for item in items) for items in lists)
    return mixed > len(lists) / 3 and not any(item[:1].isdigit() for items in lists for item in items)


def _with_negations(given: Slots, wording: Wording) -> Slots:
    """`condition_not` holds what `condition` is not, and is declared after it."""
    slots = dict(given)
    for name in sorted(given, key=len):
        stem, _, suffix = name.rpartition("_")
        base = slots.get(stem, SlotDraft(stem))
        if stem and suffix in wording.words.negators and given[name].type == base.type == "text" and not base.negates:
            slots[stem] = replace(base, values=base.values + given[name].values, is_top=True)
            slots[name] = replace(slots.pop(name), negates=stem)
    return slots
