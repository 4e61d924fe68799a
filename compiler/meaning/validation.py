"""Checks an MR against a bundle, and gives each name and value its one canonical form."""

import re
from copy import copy
from functools import cached_property

from ...dsl.diagnostics import NlgcError, fault, suggest
from ...dsl.mr import MAX_MR_NODES, MAX_VALUE_CHARACTERS, MR, SPECIAL_SPELLINGS, Node, Quoted, Special, Value, walk
from ...dsl.notations import MRInput, locate, read_mr
from ..spec.bundle import Bundle, Slot
from ..spec.forms import EXPECTED, canonical
from ..spec.language import NUMBER, Language

_NUMBER = re.compile(rf"({NUMBER.pattern})\s*(\D*)")
_SURROGATE = re.compile("[\ud800-\udfff]")


class InvalidNode(Exception):
    """A fault at one node. `Validator.read` turns it into an `NlgcError` with the node's place."""

    def __init__(self, node: Node, code: str, message: str, hint: str = "") -> None:
        self.node, self.code, self.message, self.hint = node, code, message, hint


def _fold(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").split())


class Validator:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        language = Language(bundle.language, bundle.words)
        self._truth = dict.fromkeys(bundle.words.true, True) | dict.fromkeys(bundle.words.false, False)
        self._keys = {name: {_fold(key): key for key in slot.values} for name, slot in bundle.slots.items()}
        self._endings = {
            name: {"", *(form.casefold() for unit in slot.unit for form in (unit, language.plural(unit)))}
            | set(language.ordinal_suffixes.values() if slot.ordinal else ())
            for name, slot in bundle.slots.items()
        }
        top = {name: False for name in bundle.slots if "." not in name}
        self._takes = {name: top if act.slots is None else act.slots for name, act in bundle.acts.items()}
        self._defers = {name: act.defers for name, act in bundle.acts.items() if act.defers}
        owners = {(False, name): takes for name, takes in self._takes.items()}
        owners |= {(True, name): slot.children for name, slot in bundle.slots.items()}
        self._needs = {owner: [name for name, required in takes.items() if required] for owner, takes in owners.items()}

    def read(self, source: MRInput) -> MR:
        """The checked MR. Any fault is an `NlgcError`; nothing is dropped or guessed."""
        nodes = read_mr(source)
        try:
            if not nodes:
                raise fault("bad-mr", "the MR is empty")
            if all(node.kind != "act" and node.name in self.bundle.slots for node in nodes) and not any(
                node.value is None and node.name in self.bundle.acts for node in nodes
            ):
                nodes = (Node(self._default_act(nodes[0]), None, nodes, "act"),)
            if self._defers:
                nodes = self._deferred(
                    nodes, {name for node in walk(nodes) for name in self._defers.get(node.name, ())}
                )
            budget = [MAX_MR_NODES]
            return tuple([self._clause(node, budget) for node in nodes])
        except InvalidNode as invalid:
            if not isinstance(source, str) or source.lstrip(" \t\n[").startswith("{"):
                raise fault(invalid.code, invalid.message, hint=invalid.hint) from None
            span = locate(source, invalid.node.offset, len(invalid.node.name))
            raise fault(invalid.code, invalid.message, span, invalid.hint) from None

    def read_spoken(self, mr: MR) -> MR:
        """As `read`, for an MR from which the silent slots were removed."""
        return self._without_silent.read(mr)

    @cached_property
    def _without_silent(self) -> "Validator":
        validator, slots = copy(self), self.bundle.slots
        validator._needs = {
            owner: [
                name for name in names if not self.bundle.child(slots.get(owner[1]) if owner[0] else None, name).silent
            ]
            for owner, names in self._needs.items()
        }
        return validator

    def _deferred(self, nodes: MR, waiting: set[str]) -> MR:
        """While one act asks about a task, no other may say that it is done."""

        def read(node: Node) -> Node:
            if node.name not in self.bundle.acts:
                return node._replace(children=self._deferred(node.children, waiting))
            names = self._defers.get(node.name, {})
            slots = [slot for slot in node.children if slot.name in names or slot.name not in waiting]
            return node._replace(children=tuple(slot._replace(name=names.get(slot.name, slot.name)) for slot in slots))

        return tuple(map(read, nodes))

    def _default_act(self, node: Node) -> str:
        if not self.bundle.acts:
            raise InvalidNode(node, "unknown-act", "the spec declares no act")
        return next(iter(self.bundle.acts))

    def _clause(self, node: Node, budget: list[int]) -> Node:
        bundle, name = self.bundle, node.name
        _spend(budget, 1)
        if name in bundle.relations and node.kind != "act" and (node.children or name not in bundle.acts):
            if not node.children:
                raise InvalidNode(node, "bad-mr", f"relation `{name}` holds no act")
            return Node(name, None, tuple([self._clause(child, budget) for child in node.children]), "relation")
        if name not in bundle.acts:
            if node.kind == "slot":
                raise InvalidNode(node, "unknown-slot", f"`{name}` can't stand here", self._stray_hint(name))
            kind = "relation" if node.kind == "relation" else "act"
            hint = suggest(name, [*bundle.acts, *bundle.relations])
            raise InvalidNode(node, f"unknown-{kind}", f"the spec has no {kind} `{name}`", hint)
        if node.value not in (None, Special.ASKED):
            raise InvalidNode(node, "bad-mr", f"`{name}` is an act, so it takes slots and no value")
        return Node(name, None, self._slots(node, None, self._takes[name], budget), "act")

    def _stray_hint(self, name: str) -> str:
        if name in self.bundle.slots:
            return "put the slot inside an act, and check the names beside it"
        return suggest(name, [*self.bundle.slots, *self.bundle.acts])

    def _slots(
        self, owner: Node, parent: Slot | None, takes: dict[str, bool], budget: list[int], hidden: bool = False
    ) -> MR:
        what = f"{'slot' if parent else 'act'} `{owner.name}`"
        _spend(budget, len(owner.children))
        slots: list[Node] = []
        for node in owner.children:
            if node.name not in takes:
                raise InvalidNode(node, "unknown-slot", f"{what} has no slot `{node.name}`", suggest(node.name, takes))
            slot = self.bundle.child(parent, node.name)
            secret = hidden or slot.sensitive
            if node.children:
                slots.append(Node(node.name, None, self._slots(node, slot, slot.children, budget, secret)))
            elif isinstance(node.value, tuple) and node.value and not slot.is_list:
                _spend(budget, len(node.value))
                slots += [Node(node.name, self.value(node, slot, item, secret)) for item in node.value]
            else:
                slots.append(Node(node.name, self.value(node, slot, node.value, secret)))
        for name in self._needs[(True, parent.name) if parent else (False, owner.name)]:
            if not any(node.name == name for node in slots):
                raise InvalidNode(owner, "missing-slot", f"{what} needs slot `{name}`")
        return tuple(slots)

    def value(self, node: Node, slot: Slot, value: Value, hidden: bool) -> Value:
        """Returns the value's canonical form. An error says nothing of a `hidden` one."""
        if value is None:
            return Special.ASKED
        if isinstance(value, Special):
            return value
        if type(value) is str and value in SPECIAL_SPELLINGS and value not in slot.values:
            return False if value == "none" and slot.type == "bool" else SPECIAL_SPELLINGS[value]
        if slot.type == "nested":
            hint = "give its parts: " + ", ".join(slot.children)
            raise InvalidNode(node, "bad-value", f"slot `{node.name}` holds other slots, not a value", hint)
        if isinstance(value, bool):
            if slot.type == "bool":
                return value
            value = self.bundle.words.true[0] if value else self.bundle.words.false[0]
        if slot.is_list and isinstance(value, str):
            whole = isinstance(value, Quoted) or _fold(value) in self._keys[slot.name] or slot.form == "money"
            value = (value,) if whole else tuple([item.strip() for item in value.split(",")])
        if isinstance(value, tuple):
            if len(value) > MAX_MR_NODES:
                raise _too_many()
            if any(isinstance(item, Special) for item in value):
                raise InvalidNode(node, "bad-value", f"the list in slot `{node.name}` holds a null")
            return tuple([self._text(node, slot, item, hidden) for item in value])
        if slot.type != "bool":
            return self._text(node, slot, value, hidden)
        if (truth := self._truth.get(value.strip().casefold())) is None:
            raise InvalidNode(node, "bad-value", f"slot `{node.name}` is yes or no, not {_shown(value, hidden)}")
        return truth

    def _text(self, node: Node, slot: Slot, text: str, hidden: bool) -> str:
        if len(text) > MAX_VALUE_CHARACTERS:
            raise InvalidNode(node, "too-large", f"a value can have at most {MAX_VALUE_CHARACTERS:,} characters")
        if not text.isascii() and _SURROGATE.search(text):
            raise InvalidNode(node, "bad-value", f"the value of slot `{node.name}` is not valid Unicode")
        if not (stripped := text.strip()):
            hint = "write `?` to ask for it, null if it is unknown, or leave the slot out"
            raise InvalidNode(node, "empty-value", f"slot `{node.name}` is empty", hint)
        if slot.form:
            stripped = self._canonical(node, slot, stripped, hidden)
        if slot.type == "number":
            number = _NUMBER.fullmatch(stripped)
            if number and (not number[2] or number[2].casefold() in self._endings[slot.name]):
                return number[1]
            if not slot.open:
                raise InvalidNode(node, "bad-value", f"slot `{node.name}` is a number, not {_shown(text, hidden)}")
        if slot.type == "enum":
            if key := (stripped if stripped in slot.values else self._keys[slot.name].get(_fold(text))):
                return key
            if not slot.open:
                message = f"slot `{node.name}` has no value {_shown(text, hidden)}"
                raise InvalidNode(node, "unknown-value", message, "" if hidden else suggest(text, slot.values))
        return Quoted(stripped) if stripped in SPECIAL_SPELLINGS or slot.is_list else stripped

    def _canonical(self, node: Node, slot: Slot, text: str, hidden: bool) -> str:
        try:
            return canonical(slot, text, self.bundle.locale or self.bundle.language)
        except ValueError as error:
            message = f"slot `{node.name}` takes {EXPECTED[slot.form]}, not {_shown(text, hidden)}"
            raise InvalidNode(node, "bad-value", message, str(error)) from None


def _shown(text: str, hidden: bool) -> str:
    return "the one given" if hidden else f"`{text:.60}`"


def _spend(budget: list[int], nodes: int) -> None:
    budget[0] -= nodes
    if budget[0] < 0:
        raise _too_many()


def _too_many() -> NlgcError:
    return fault("too-large", f"an MR can have at most {MAX_MR_NODES:,} acts, slots and list items")
