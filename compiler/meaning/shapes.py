"""A shape is an MR with placeholders for the values that don't change its sentence.

One answer serves every MR of a shape, so the shape keeps all that the wording may depend on: each value's class or
plural category, and how it fares in the spec's conditions.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

from ...dsl.mr import MR, Node, Placeholder, Special, acts_of, map_values, write_mr
from ..spec.bundle import Policy, Slot, ValueTest
from ..spec.forms import group_of
from ..spec.language import number_of
from ..spec.patterns import Filler, fill, pattern_of
from .conditions import described, holds, names_values, operand
from .discourse import entities_of
from .values import ValueWriter, comparable, leaves_of, secrets_of, special_of

SILENT = "_"  # starts the name of a silent slot's placeholder
GIVEN = "given "  # starts the outcome that holds a shape's silent slots, where the spec tests those

_STRICTEST_FIRST: tuple[Policy, ...] = ("template", "approved", "checked")


@dataclass(slots=True, kw_only=True)
class Binding(Filler):
    """A value that was taken out of an MR, as it is written in a sentence."""

    slot: Slot
    value: str
    hidden: bool  # it is sensitive
    group: str  # its class, plural category or sign, after a colon
    passed: tuple[str, ...]  # the spec's tests that hold for it, and not for its whole group


class Shape(NamedTuple):
    bindings: dict[str, Binding]  # by placeholder name
    mr: MR  # with placeholders
    key: str  # `mr` as a phrasebook writes it
    outcomes: tuple[str, ...] | None  # the spec's tests that hold for the values; None if it tests none of them
    identity: str  # the key with the outcomes: equal for all the MRs that one answer serves
    policy: Policy  # the strictest among its acts
    sensitive: bool  # the MR has a sensitive value
    revealing: bool  # the shape itself would give such a value away, so only the template may answer

    @property
    def lexicalized(self) -> MR:
        return map_values(self.mr, lambda text: self.bindings[text.name].value if type(text) is Placeholder else text)

    @property
    def values(self) -> dict[str, str]:
        return {name: binding.value for name, binding in self.bindings.items()}

    def placeholder(self, name: str) -> Placeholder:
        return Placeholder(name + self.bindings[name].group)

    def query_pattern(self, query: str) -> str:
        """Returns the query with a placeholder wherever it repeats one of the shape's values."""
        spelled = {bound.value: name for name, bound in self.bindings.items()}
        spelled |= {bound.text: name for name, bound in self.bindings.items() if bound.slot.form}
        names, values = {text.casefold(): name for text, name in spelled.items()}, sorted(spelled, key=len)[::-1]
        found = re.finditer(rf"(?<!\w)(?:{'|'.join(map(re.escape, values))})(?!\w)", query, re.I) if values else ()
        return pattern_of(query, [(m.start(), m.end(), f"{{{names.get(m[0].casefold(), '')}}}") for m in found])


def identity_of(key: str, outcomes: Iterable[str] | None) -> str:
    return " when ".join([key, *(outcomes or ())])


class Shapes:
    def __init__(self, values: ValueWriter) -> None:
        self.values, self.bundle, self.language = values, values.bundle, values.language
        tests = self.bundle.value_tests
        self.pair_tests = [test for test in tests if test.other]
        self._named = {name for test in tests for name in (test.slot, test.other)}
        self._tested_silent = {
            name
            for name, slot in self.bundle.slots.items()
            if slot.silent and not self._named.isdisjoint([name.rpartition(".")[2], *slot.children])
        }
        self._has_secrets = any(slot.sensitive for slot in self.bundle.slots.values())
        self.tests_of = cache(self._unsettled_tests)

    def of(self, mr: MR, ordered: bool = True, only_sensitive: bool = False, masked: Container[str] = ()) -> Shape:
        """With `ordered`, slots stand as the spec declares them, so that their order in the MR makes no new shape.

        The `masked` values are taken out even where the spec would keep them.
        """
        bindings: dict[str, Binding] = {}
        placeholders: dict[tuple[str, str], Placeholder] = {}
        counts: dict[str, int] = {}

        def placeholder(slot: Slot, name: str, value: str, hidden: bool, silent: bool) -> str:
            if known := placeholders.get((slot.name, value)):
                return known
            hidden = hidden or value in masked
            if (only_sensitive and not hidden) or not (binding := self.bind(slot, value, hidden, silent)):
                return value
            name = SILENT + name if silent else name
            counts[name] = number = counts.get(name, 0) + 1
            bindings[f"{name}_{number}"] = binding
            return placeholders.setdefault((slot.name, value), Placeholder(f"{name}_{number}{binding.group}"))

        def slots(nodes: MR, parent: Slot | None, hidden: bool, silent: bool, as_given: bool = False) -> MR:
            shaped = []
            for node in self.values.in_declared_order(nodes, parent) if ordered and not as_given else nodes:
                slot, value = self.bundle.child(parent, node.name), node.value
                if slot.silent and slot.name not in self._tested_silent:
                    continue
                flags = hidden or slot.sensitive, silent or slot.silent
                if node.children:
                    node = Node(node.name, None, slots(node.children, slot, *flags))
                elif isinstance(value, tuple):
                    node = Node(node.name, tuple([placeholder(slot, node.name, item, *flags) for item in value]))
                elif isinstance(value, str) and type(value) is not Special:
                    node = Node(node.name, placeholder(slot, node.name, value, *flags))
                shaped.append(node)
            return tuple(shaped)

        def clause(node: Node) -> Node:
            if node.kind == "relation":
                return Node(node.name, None, tuple(map(clause, node.children)), "relation")
            as_given = self.bundle.acts[node.name].ordered
            groups = [slots(group, None, False, False, as_given) for group in entities_of(self.bundle, node)]
            return Node(node.name, None, sum(groups, ()), "act")

        shaped = tuple(map(clause, mr))
        return self.assembled(shaped, bindings, self._has_secrets and bool(secrets_of(self.bundle, mr)))

    def assembled(self, mr: MR, bindings: dict[str, Binding], sensitive: bool) -> Shape:
        """Returns the shape of an MR that has its placeholders already."""
        key = write_mr(self.spoken(mr))
        outcomes = [f"{name} {test}" for name, binding in bindings.items() for test in binding.passed]
        compared = list(self.comparisons(mr, bindings))
        outcomes += [
            *(label for label, held, _ in compared if held),
            *([GIVEN + write_mr(mr)] * bool(self._tested_silent)),
        ]
        is_tested = outcomes or compared or any(self.tests_of(b.slot.name, b.group) for b in bindings.values())
        revealing = sensitive and (any(reveals for *_, reveals in compared) or self._reveals(mr, bindings.values()))
        policies = {self.bundle.acts[act.name].policy or self.bundle.policy for act in acts_of(mr)}
        policy = _STRICTEST_FIRST[0 if revealing else min(map(_STRICTEST_FIRST.index, policies), default=0)]
        identity = identity_of(key, outcomes := sorted(set(outcomes)))
        return Shape(bindings, mr, key, tuple(outcomes) if is_tested else None, identity, policy, sensitive, revealing)

    def bind(self, slot: Slot, value: str, hidden: bool, silent: bool = False) -> Binding | None:
        """Returns the value as a placeholder holds it, or None if the value itself must stay in the shape."""
        if (group := "" if silent else self.group_of(slot, value, hidden)) is None:
            return None
        filler = self.values.filler(slot, value)
        passed = tuple([described(test) for test in self.tests_of(slot.name, group) if holds(test, slot, value)])
        return Binding(
            filler.text, filler.capitalizes, slot=slot, value=value, hidden=hidden, group=group, passed=passed
        )

    def group_of(self, slot: Slot, value: str, hidden: bool) -> str | None:
        if group := (slot.classes and self.values.class_of(slot.name, value)) or (slot.form and group_of(slot, value)):
            return f":{group}"
        if not (slot.delex or hidden):
            return None
        if slot.type != "number" or slot.ordinal:
            return ""
        if not hidden and (slot.no or slot.open) and number_of(value) in (None, 0 if slot.no else None):
            return None
        category = self.language.plural_category(value)
        return "" if category == "other" else f":{category}"

    def for_models(self, shape: Shape) -> Shape:
        """Returns the shape that a prompted model is asked for."""
        shows_values = self.bundle.prompt.placeholders == "none"
        return self.of(shape.lexicalized, only_sensitive=True) if shows_values else shape

    def relexicalize(self, shape: Shape, pattern: str) -> str:
        return fill(pattern, shape.bindings, self.language)

    def spoken(self, nodes: MR, parent: Slot | None = None) -> MR:
        """Returns a shape's MR without the silent slots that it keeps for the spec's tests."""
        if not self._tested_silent:
            return nodes
        slots = [(node, self.bundle.child(parent, node.name) if node.kind == "slot" else None) for node in nodes]
        return tuple(
            n._replace(children=self.spoken(n.children, slot)) for n, slot in slots if not (slot and slot.silent)
        )

    def passed_tests(self, mr: MR) -> frozenset[tuple[str, frozenset[str]]]:
        """Returns, for each of the MR's delexicalized or silent slots that the spec tests, the tests that hold."""
        passed: dict[str, set[str]] = {name: set() for name in self._tested_silent}
        for node, slot, hidden, silent in leaves_of(self.bundle, mr) if self._named else ():
            if silent and node.name in self._named:
                passed.setdefault(slot.name, set()).add(GIVEN + str(node.value) * (slot.type == "bool"))
            for value in comparable(node) if node.name in self._named and not special_of(node) else ():
                if (binding := self.bind(slot, value, hidden, silent)) and self.tests_of(slot.name, binding.group):
                    passed.setdefault(slot.name, set()).update(binding.passed)
        if self.pair_tests:
            shape = self.of(mr)
            passed |= {label: {str(held)} for label, held, _ in self.comparisons(shape.mr, shape.bindings)}
        return frozenset((name, frozenset(tests)) for name, tests in passed.items())

    def comparisons(self, mr: MR, bindings: Mapping[str, Binding]) -> Iterator[tuple[str, bool, bool]]:
        """Yields each comparison of two values, whether it holds, and whether that gives a sensitive one away."""
        values: dict[str, dict[str, tuple[Slot, str, bool]]] = {}
        for node, slot, hidden, _ in leaves_of(self.bundle, mr) if self.pair_tests else ():
            for text in () if special_of(node) else comparable(node):
                name = text.name if type(text) is Placeholder else text
                if type(text) is not Placeholder or name in bindings:
                    value = bindings[name].value if type(text) is Placeholder else text
                    values.setdefault(node.name, {})[name] = slot, value, hidden
        for test in self.pair_tests:
            pairs = product(values.get(test.slot, {}).items(), values.get(test.other, {}).items())
            for (left, (slot, value, hidden)), (right, (other, its_value, also_hidden)) in pairs:
                held = holds(test, slot, value, operand(other, its_value, None))
                yield f"{left} {test.operator} {right}", held, held and names_values(test) and (hidden or also_hidden)

    def _unsettled_tests(self, name: str, group: str) -> list[ValueTest]:
        """Returns the slot's tests of constants, less those that come out alike for every value of the group."""
        slot, own = self.bundle.slots[name], name.rpartition(".")[2]
        tests = [test for test in self.bundle.value_tests if test.slot == own and (test.any_of or test.constants)]
        if members := slot.classes.get(group[1:]):
            is_open = any(mark in member for member in members for mark in "*?[")
            outcomes = [{holds(test, slot, member) for member in members} for test in tests]
            return [t for t, seen in zip(tests, outcomes, strict=True) if len(seen) > 1 or (is_open and False in seen)]
        if tests and slot.type == "number" and not slot.ordinal and not slot.silent:
            singulars = [number for number in ("0", "1", "21") if self.language.plural_category(number) == "one"]
            return [test for test in tests if singulars != ["1"] or described(test) not in ("= 1", "== 1")]
        if slot.form == "money":  # its group is its sign
            return [test for test in tests if test.constants != [0]]
        return tests

    def _reveals(self, mr: MR, bindings: Iterable[Binding]) -> bool:
        """A yes or no changes the sentence, so no placeholder can hide it. Nor one that a test names."""
        named = [(b, test) for b in bindings if b.hidden and b.passed for test in self.tests_of(b.slot.name, b.group)]
        return any(names_values(test) and described(test) in binding.passed for binding, test in named) or any(
            hidden and isinstance(node.value, bool) for node, _, hidden, _ in leaves_of(self.bundle, mr)
        )
