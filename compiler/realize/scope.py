"""What a template sees: the slots of one act, or the parts of one nested slot, and which of them have been spoken."""

from collections.abc import Callable, Sequence
from functools import total_ordering
from typing import Any

from ...dsl.mr import MR, Node, Placeholder
from ..meaning.conditions import matches, operand
from ..meaning.values import comparable, count_of, special_of
from ..spec.bundle import Condition, Say, Slot
from ..spec.sandbox import render, variables_of
from .draft import Draft


class Scope:
    def __init__(self, draft: Draft, nodes: MR, context: dict[str, Any], parent: Slot | None = None) -> None:
        self.draft, self.context, self.parent = draft, context, parent
        self.bundle, self.language = draft.bundle, draft.language
        self.nodes: dict[str, list[Node]] = {}
        as_given = context.get("ordered") and not parent
        for node in dict.fromkeys(nodes if as_given else draft.values.in_declared_order(nodes, parent)):
            self.nodes.setdefault(node.name, []).append(node)
        for same in self.nodes.values():  # in "not a or b" the negation would reach b
            same.sort(key=lambda node: node.value is False)
        self.spoken = {name for name in self.nodes if self._is_silent(name)}
        self._speaking: set[str] = set()

    def slot(self, name: str) -> Slot:
        return self.bundle.child(self.parent, name)

    def _is_silent(self, name: str) -> bool:
        slot = self.slot(name)
        return slot.silent or all(n.value in slot.values and slot.values[str(n.value)].silent for n in self.nodes[name])

    def has(self, name: str) -> bool:
        return any(not special_of(node) for node in self.nodes.get(name, ()))

    def unspoken(self) -> list[str]:
        return [name for name in self.nodes if name not in self.spoken]

    def join(self, items: Sequence[Any], alternatives: bool | None = None) -> str:
        texts = [text for item in items if (text := str(item).strip())]
        return self.language.join(
            texts, self.context.get("alternatives", False) if alternatives is None else alternatives
        )

    def holds(self, say: Say, node: Node | None = None) -> bool:
        return all(any(self._holds(condition, node) for condition in clause) for clause in say.when)

    def _holds(self, condition: Condition, node: Node | None) -> bool:
        name, _, part = condition.name.partition(".")
        if name in ("act", "relation"):
            values = self.context.get(name, ())
        else:
            nodes = (
                [node] if name == "value" and node else [n for n in (node.children if node else ()) if n.name == name]
            )
            nodes = nodes or self.nodes.get(name, [])
            nodes = [child for n in nodes for child in n.children if child.name == part] if part else nodes
            tested = condition.equals is not None or condition.like is not None
            values = [text for n in nodes if tested or not special_of(n) for text in comparable(n)]
        return any(matches(condition, value) for value in values) != condition.negated

    def render(self, template: str, /, **local: Any) -> str:
        def lookup(name: str) -> Any:
            if name in local:
                return local[name]
            if name in self.nodes:
                return Variable(self, name)
            if name in self.bundle.phrases:
                return Lazy(lambda: self.render(self.bundle.phrases[name], **local).strip(), self)
            if name in ("list", "either"):
                return lambda *items: self.join(items, name == "either")
            return Variable(self, name)

        return render(template, lookup)

    def phrase(self, name: str) -> str:
        """What the slot's `say` makes of it."""
        if self._is_silent(name):
            return ""
        if name in self._speaking:
            return self.value(name)
        self.spoken.add(name)
        self._speaking.add(name)
        text = self.join([self.say(node) for node in self.nodes[name]])
        self._speaking.remove(name)
        return text

    def value(self, name: str) -> str:
        self.spoken.add(name)
        return self.join([self.bare(node) for node in self.nodes[name]])

    def plural(self, name: str) -> str:
        return self._reworded(name, lambda value, text: self.language.plural(text))

    def key(self, name: str) -> str:
        return self._reworded(
            name, lambda value, text: value.replace("_", " ") if value in self.slot(name).values else text
        )

    def _reworded(self, name: str, reword: Callable[[str, str], str]) -> str:
        self.spoken.add(name)
        values = [value for node in self.nodes[name] for value in comparable(node)]
        return self.join([self.draft.mark(self.slot(name), value, reword) for value in values])

    def label(self, name: str) -> str:
        self.spoken.add(name)
        return self.render_slot("{{ label }}", self.nodes[name][0])

    def own_template(self, node: Node) -> str | None:
        slot = self.slot(node.name)
        listed = slot.values.get(node.value) if isinstance(node.value, str) else None
        for say in [*(listed.says if listed else ()), *slot.says]:
            names_value = any(condition.name == "value" for clause in say.when for condition in clause)
            # A phrase that was written for a value must not be said of its absence.
            unsuited = special_of(node) or (node.value is False and "value" not in variables_of(say.template))
            named = any(c.name == "value" and c.equals and not c.negated for clause in say.when for c in clause)
            if (not unsuited or (named if special_of(node) else names_value)) and self.holds(say, node):
                return say.template
        return None

    def say(self, node: Node) -> str:
        template = self.own_template(node)
        return self.render_slot(self._default_template(node) if template is None else template, node)

    def _default_template(self, node: Node) -> str:
        slot = self.slot(node.name)
        if special := special_of(node):
            return self.bundle.phrases[f"{special}_slot"]
        if slot.negated:
            return self.bundle.phrases["negated_slot"]
        if slot.unit:
            return self.bundle.phrases["counted_slot"]
        if (
            self.parent
            or slot.type in ("bool", "nested")
            or slot.scheme == "value"
            or (slot.type == "enum" and slot.text_template)
        ):
            return "{{ value }}"
        return self.bundle.phrases["named_slot"]

    def render_slot(self, template: str, node: Node) -> str:
        slot = self.slot(node.name)
        if node.children:
            parts = Scope(self.draft, node.children, self.context, slot)
            whole = Lazy(lambda: " ".join([parts.phrase(name) for name in parts.unspoken()]))
            outer = {name: Variable(self, name) for name in self.nodes if name not in slot.children}
            own = {"value": whole, "label": slot.label, "said": Lazy(lambda: self._said(node, parts))}
            text = parts.render(template, **(outer | own))
            return f"{text} {whole}".strip()
        unit = Lazy(lambda: self.language.counted(count_of(node), slot.unit[0]) if slot.unit else "")
        by_phrase = slot.type == "bool" and slot.scheme != "name"
        is_noun = by_phrase and slot.yes[0].partition(" ")[0] not in self.bundle.words.prepositions  # not "with dinner"
        label = slot.yes[0] if is_noun else slot.label
        said = Lazy(lambda: self.say(node) if template == slot.text_template else "")
        return self.render(template, value=Value(self, node), label=label, unit=unit, said=said).strip()

    def _said(self, node: Node, parts: "Scope") -> str:
        parts.spoken.update(parts.nodes)
        return self.say(node)

    def bare(self, node: Node, joined: Callable[[list[str]], str] | None = None) -> str:
        slot = self.slot(node.name)
        if node.children or special_of(node):
            return self.say(node) if node.children else self.render_slot(self._default_template(node), node)
        if isinstance(node.value, bool):
            denial = self.bundle.phrases["negated_slot"]
            return slot.yes[0] if node.value else slot.no[0] if slot.no else self.render(denial, value=slot.yes[0])
        items = node.value if isinstance(node.value, tuple) else (node.value or "",)
        return (joined or self.language.join)([self.draft.mark(slot, item) for item in items])


class Lazy:
    """Text that is written only if the template prints it, so that testing it speaks nothing."""

    def __init__(self, write: Callable[[], str], scope: "Scope | None" = None) -> None:
        self._write, self._scope = write, scope

    def __str__(self) -> str:
        return self._write()

    def __bool__(self) -> bool:
        if self._scope is None:
            return True
        spoken = set(self._scope.spoken)
        text, self._scope.spoken = self._write(), spoken
        return bool(text)


@total_ordering
class Value:
    """`value` in a slot's template."""

    _exposed = True

    def __init__(self, scope: "Scope", node: Node) -> None:
        self._scope, self._node = scope, node

    def __str__(self) -> str:
        return self._scope.bare(self._node)

    def __bool__(self) -> bool:
        return self._node.value is not False

    @property
    def words(self) -> str:
        """A list's items as modifiers: in the order in which the enum lists them, with only spaces between."""
        node, order = self._node, list(self._scope.slot(self._node.name).values)
        if isinstance(node.value, tuple):
            node = node._replace(
                value=tuple(sorted(node.value, key=lambda item: order.index(item) if item in order else -1))
            )
        return self._scope.bare(node, " ".join)

    @property
    def either(self) -> str:
        return self._scope.bare(self._node, lambda items: self._scope.join(items, True))

    def __eq__(self, other: object) -> bool:
        return self._operand(other) == other

    def __lt__(self, other: Any) -> bool:
        return self._operand(other) < other

    def _operand(self, other: object) -> Any:
        value = count_of(self._node) if type(self._node.value) is Placeholder and not isinstance(other, str) else None
        return operand(self._scope.slot(self._node.name), value or self._node.value, other)


class Variable:
    """A slot by name. It prints as its phrase, or as nothing when the MR gives it no value."""

    _exposed = True

    def __init__(self, scope: "Scope", name: str) -> None:
        self._scope, self._name = scope, name

    def __bool__(self) -> bool:
        return self._scope.has(self._name)

    def __str__(self) -> str:
        return self._scope.phrase(self._name) if self else ""

    @property
    def value(self) -> Lazy | str:
        return Lazy(lambda: self._scope.value(self._name)) if self else ""

    @property
    def key(self) -> Lazy | str:
        """An enum's value by its own name, where `value` gives its first phrase."""
        return Lazy(lambda: self._scope.key(self._name)) if self else ""

    @property
    def plural(self) -> Lazy | str:
        return Lazy(lambda: self._scope.plural(self._name)) if self else ""

    @property
    def label(self) -> Lazy | str:
        """The slot's name in words, for a template that says the value in its own way."""
        return Lazy(lambda: self._scope.label(self._name)) if self else ""

    @property
    def yes(self) -> bool:
        return self == True  # noqa: E712

    @property
    def no(self) -> bool:
        return self == False  # noqa: E712

    def _values(self) -> list[Value]:
        return [Value(self._scope, node) for node in self._scope.nodes.get(self._name, ()) if not special_of(node)]

    def __eq__(self, other: object) -> bool:
        return any(value == other for value in self._values())

    def __lt__(self, other: Any) -> bool:
        return any(value < other for value in self._values())

    def __gt__(self, other: Any) -> bool:
        return any(value > other for value in self._values())

    def __le__(self, other: Any) -> bool:
        return self < other or self == other

    def __ge__(self, other: Any) -> bool:
        return self > other or self == other
