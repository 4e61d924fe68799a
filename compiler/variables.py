"""The objects that a template's variables hold."""

from collections.abc import Callable
from functools import total_ordering
from typing import TYPE_CHECKING, Any

from ..dsl.mr import Node
from .language import number_of
from .values import count_of, special_of

if TYPE_CHECKING:
    from .scope import Scope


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
        slot = self._scope.slot(self._node.name)
        is_number = (slot.type == "number" or slot.form == "money") and not isinstance(other, str)
        number = number_of(count_of(self._node).partition(" ")[0]) if is_number else None
        return self._node.value if not is_number else float("nan") if number is None else float(number)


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
