"""Delexicalization and its inverse.

A shape is an MR with placeholders for the values that don't change its sentence. One answer serves every MR of a shape.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from ..dsl.mr import MR, SPECIAL_SPELLINGS, Node, Placeholder, Special, write_mr
from ..dsl.notations import read_mr
from .bundle import Slot
from .discourse import entities_of
from .forms import group_of, in_group, spare_values
from .language import number_of
from .patterns import Filler, escape, fill, pattern_of

if TYPE_CHECKING:
    from .domain import Domain

_WRITTEN = re.compile(r"\{(\w+(?::\w+)?)\}")


class Binding(NamedTuple):
    slot: Slot
    placeholder: Placeholder
    value: str


class Shape(NamedTuple):
    """`mr` has placeholders; `bindings` holds, by placeholder name, the values that were taken out."""

    mr: MR
    bindings: dict[str, Binding]

    @property
    def key(self) -> str:
        return write_mr(self.mr)

    @property
    def lexicalized(self) -> MR:
        return map_values(self.mr, lambda text: self.bindings[text.name].value if type(text) is Placeholder else text)


def map_values(nodes: MR, change: Callable[[str], str]) -> MR:
    def changed(node: Node) -> Node:
        if isinstance(node.value, tuple):
            return node._replace(value=tuple(map(change, node.value)))
        if isinstance(node.value, str) and not isinstance(node.value, Special):
            return node._replace(value=change(node.value))
        return node._replace(children=map_values(node.children, change))

    return tuple(map(changed, nodes))


def _proper_form(slot: Slot, value: str, written: str) -> str | None:
    """`Fahrenheit` for `fahrenheit`: a corpus may be in lower case, and the spec knows the capitals."""
    phrases = slot.values[value].phrases if value in slot.values else []
    proper = (phrase for phrase in phrases if phrase.lower() == written.lower() and not phrase.islower())
    return None if written in phrases else next(proper, None)


class Shapes:
    def __init__(self, domain: "Domain") -> None:
        self.domain, self.bundle = domain, domain.bundle
        self.class_of = lru_cache(maxsize=10_000)(self._find_class)

    def _find_class(self, slot: str, value: str) -> str:
        """The first of the slot's classes that lists `value`, or has a pattern such as `* showers` that fits it."""
        classes = self.bundle.slots[slot].classes.items()
        return next((name for name, members in classes if any(fnmatchcase(value, member) for member in members)), "")

    def of(self, mr: MR, ordered: bool = True, only_sensitive: bool = False) -> Shape:
        """With `ordered`, slots stand as the spec declares them, so that their order in the MR makes no new shape."""
        found: dict[tuple[str, str], Binding] = {}
        counts: dict[str, int] = {}

        def placeholder(slot: Slot, name: str, value: str, hidden: bool) -> str:
            if binding := found.get((slot.name, value)):
                return binding.placeholder
            if (group := self.kept_of(slot, value, hidden, only_sensitive)) is None:
                return value
            counts[name] = number = counts.get(name, 0) + 1
            found[slot.name, value] = binding = Binding(slot, Placeholder(f"{name}_{number}{group}"), value)
            return binding.placeholder

        def slots(nodes: MR, parent: Slot | None, hidden: bool, as_given: bool = False) -> MR:
            shaped = []
            for node in self.domain.in_declared_order(nodes, parent) if ordered and not as_given else nodes:
                slot, value = self.bundle.child(parent, node.name), node.value
                if slot.silent:
                    continue
                if node.children:
                    node = Node(node.name, None, slots(node.children, slot, hidden or slot.sensitive))
                elif isinstance(value, tuple):
                    node = Node(node.name, tuple([placeholder(slot, node.name, item, hidden) for item in value]))
                elif isinstance(value, str) and type(value) is not Special:
                    node = Node(node.name, placeholder(slot, node.name, value, hidden))
                shaped.append(node)
            return tuple(shaped)

        def clause(node: Node) -> Node:
            if node.kind == "relation":
                return Node(node.name, None, tuple(map(clause, node.children)), "relation")
            as_given = self.bundle.acts[node.name].ordered
            groups = [slots(group, None, False, as_given) for group in entities_of(self.bundle, node)]
            return Node(node.name, None, sum(groups, ()), "act")

        shaped = tuple(map(clause, mr))
        return Shape(shaped, {binding.placeholder.name: binding for binding in found.values()})

    def kept_of(self, slot: Slot, value: str, hidden: bool, only_sensitive: bool) -> str | None:
        """What a placeholder must keep of `value` for the sentence to stay right, or None if the value itself stays."""
        hidden = hidden or slot.sensitive
        if only_sensitive and not hidden:
            return None
        if group := (slot.classes and self.class_of(slot.name, value)) or (slot.form and group_of(slot, value)):
            return f":{group}"
        if not (slot.delex or hidden):
            return None
        if slot.type != "number" or slot.ordinal:
            return ""
        if not hidden and (slot.no or slot.open) and number_of(value) in (None, 0 if slot.no else None):
            return None
        category = self.domain.language.plural_category(value)
        return "" if category == "other" else f":{category}"

    def from_key(self, key: str) -> Shape:
        """The shape that `key` names, holding stand-in values. Raises `NlgcError` if the spec no longer takes it."""
        shape = self.with_stand_ins(self._placeholders(read_mr(key)))
        return self.of(self.domain.validator.read_spoken(shape.lexicalized))

    def _placeholders(self, mr: MR) -> Shape:
        bindings: dict[str, Binding] = {}

        def marked(nodes: MR, parent: Slot | None) -> MR:
            return tuple(one(node, parent) for node in nodes)

        def one(node: Node, parent: Slot | None) -> Node:
            slot = self.bundle.slots.get(f"{parent.name}.{node.name}" if parent else "") or self.bundle.slots.get(
                node.name
            )

            def mark(text: str) -> str:
                if not slot or type(text) is not str or not (written := _WRITTEN.fullmatch(text)):
                    return text
                placeholder = Placeholder(written[1])
                bindings[placeholder.name] = Binding(slot, placeholder, "")
                return placeholder

            return (
                node._replace(children=marked(node.children, slot)) if node.children else map_values((node,), mark)[0]
            )

        return Shape(marked(mr, None), bindings)

    def with_stand_ins(self, shape: Shape) -> Shape:
        """The same shape with ordinary values from the spec, which small models handle better than placeholders."""
        taken: set[str] = set()
        map_values(shape.mr, lambda text: taken.add(text) or text)
        bindings = {}
        for name, binding in shape.bindings.items():
            group = binding.placeholder.partition(":")[2]
            fitting = list(self._stand_ins(binding.slot, group, len(taken)))
            value = next((value for value in fitting if value not in taken), fitting[0] if fitting else name)
            taken.add(value)
            bindings[name] = binding._replace(value=value)
        return Shape(shape.mr, bindings)

    def _stand_ins(self, slot: Slot, group: str, spare: int) -> Iterator[str]:
        listed = [member for member in slot.classes.get(group, ()) if member in slot.values]
        values = [*slot.samples, *listed, *slot.values, *self.seen_values.get(slot.name, ())]
        if slot.type == "number":
            numbers = count(2 if not group else 0)
            values += [str(next(numbers)) for _ in range(spare + 30)]
        values += [in_group(slot, value, group) for value in spare_values(slot, spare + 5)]
        wanted = f":{group}" if group else ""
        yield from (v for v in values if v not in SPECIAL_SPELLINGS and self.kept_of(slot, v, True, False) == wanted)

    @cached_property
    def seen_values(self) -> dict[str, list[str]]:
        """The values of each slot in the examples, the rarest first: a model confuses a stand-in with its shots."""
        seen: dict[str, Counter[str]] = {}
        for example in self.domain.examples:
            for fact in self.domain.checker.facts(example.mr):
                if fact.concrete and not isinstance(fact.value, bool):
                    seen.setdefault(fact.slot.name, Counter())[str(fact.value)] += 1
        return {name: [value for value, _ in reversed(values.most_common())][:50] for name, values in seen.items()}

    def fillers(self, shape: Shape) -> dict[str, Filler]:
        filler = self.domain.values.filler
        return {name: filler(binding.slot, binding.value) for name, binding in shape.bindings.items()}

    def relexicalize(self, shape: Shape, pattern: str) -> str:
        return fill(pattern, self.fillers(shape), self.domain.language)

    def delexicalize(self, shape: Shape, text: str) -> str | None:
        """`text` with placeholders for the shape's values, or None if it would not hold for other values."""
        pattern, holds = self.delexicalize_partly(shape, text)
        return pattern if holds else None

    def delexicalize_partly(self, shape: Shape, text: str) -> tuple[str, bool]:
        """`text` with a placeholder for each value that can be found in it, and whether that was all of them."""
        checker = self.domain.checker
        names = {(binding.slot.name, binding.value): name for name, binding in shape.bindings.items()}
        fillers, replacements, found, holds = self.fillers(shape), [], set(), True
        reading = checker.expect(shape.lexicalized).read(text)
        spellings = set(map(reading.written, reading.mentions))
        for mention in reading.mentions:
            facts = mention.facts or [fact for fact, _ in mention.hits]
            meant = {names.get((fact.slot.name, str(fact.value))) for fact in facts if fact.concrete}
            name = next(iter(meant), None)
            # A synonym of one value says nothing of how another value would fit.
            reworded = (
                name and facts[0].slot.type == "enum" and mention.key != checker.tokenizer.key(fillers[name].text)
            )
            # In "the bill for Bill", only one is the name.
            typed = fillers[name].text if name and facts[0].slot.type == "text" else None
            is_other_word = typed in spellings and reading.written(mention) != typed
            if len(meant) > 1 or reworded or is_other_word:
                holds = False
            elif name:
                found.add(name)
                replacements.append((mention.start, mention.end, f"{{{name}}}"))
            elif facts[0].slot.type == "text" and facts[0].concrete and not facts[0].exact:
                replacements.append((mention.start, mention.end, escape(str(facts[0].value))))  # as it was typed
            elif proper := _proper_form(facts[0].slot, str(facts[0].value), reading.written(mention)):
                replacements.append((mention.start, mention.end, escape(proper)))
        required = {names.get((fact.slot.name, str(fact.value))) for fact in reading.facts if fact.required}
        return pattern_of(text, replacements), holds and required - {None} <= found

    def delexicalize_query(self, shape: Shape, query: str) -> str:
        """The query as a pattern: wherever it repeats one of the shape's values, a placeholder stands."""
        spelled = {bound.value: name for name, bound in shape.bindings.items()}
        spelled |= {filler.text: name for name, filler in self.fillers(shape).items() if shape.bindings[name].slot.form}
        if not spelled:
            return escape(query)
        names, values = (
            {text.casefold(): name for text, name in spelled.items()},
            sorted(spelled, key=len, reverse=True),
        )
        matches = re.finditer(rf"(?<!\w)(?:{'|'.join(map(re.escape, values))})(?!\w)", query, re.IGNORECASE)
        return pattern_of(query, [(m.start(), m.end(), f"{{{names.get(m[0].casefold(), '')}}}") for m in matches])
