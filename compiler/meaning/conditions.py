"""How a value fares in the spec's conditions and comparisons. Templates and shapes both ask here, so they agree."""

import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from ..spec.bundle import Condition, Slot, ValueTest
from ..spec.language import number_of

_OPERATORS = {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def matches(condition: Condition, value: str) -> bool:
    """Returns whether the value meets the condition's `=` or `like`. Any value meets one that has neither."""
    if condition.equals is not None:
        return value.casefold() == condition.equals.casefold()
    return condition.like is None or fnmatchcase(value.casefold(), condition.like.casefold())


def operand(slot: Slot, value: Any, other: object) -> Any:
    """Returns the value as a template compares it with `other`: numbers and money by amount, unless that is text."""
    if isinstance(other, str) or not (slot.type == "number" or slot.form == "money"):
        return value
    number = number_of(value.partition(" ")[0]) if isinstance(value, str) else None
    return float("nan") if number is None else float(number)


def holds(test: ValueTest, slot: Slot, value: str, other: object = None) -> bool:
    """`other` is the operand of the slot that the test compares this one with, if it does."""
    with suppress(TypeError):  # the template fails on this too
        for constant in [other] if test.other else test.constants:
            if _OPERATORS[test.operator](operand(slot, value, constant), constant):
                return True
    return any(matches(condition, value) for condition in test.any_of)


def described(test: ValueTest) -> str:
    """Returns what a test of constants asks, such as `= 0` or `like *storm or like *gale`."""
    conditions = [f"like {c.like}" if c.equals is None else f"= {c.equals}" for c in test.any_of]
    constants = [c if isinstance(c, str) else _numeral(c) for c in test.constants]
    return " or ".join([*conditions, *(f"{test.operator} {constant}" for constant in constants)])


def names_values(test: ValueTest) -> bool:
    """Returns whether the test's holding tells what the value is, where one of order only tells its range."""
    return bool(test.any_of) or test.operator == "=="


def telling_values(test: ValueTest, slot: Slot, sample: str) -> Iterator[str]:
    """Yields values on either side of the test. They need not be valid. `sample` is an ordinary value of the slot."""
    for condition in test.any_of:
        pattern = re.sub(r"\[(.)[^]]*\]", r"\1", condition.like or "").replace("?", "2")
        yield from [condition.equals] if condition.equals else [pattern.replace("*", gap) for gap in (sample, "")]
    for constant in test.constants:
        yield from [constant] if isinstance(constant, str) else values_around(constant, slot, sample)


def values_around(number: float, slot: Slot, sample: str) -> list[str]:
    currency = f" {sample.partition(' ')[2]}" if slot.form == "money" else ""
    return [_numeral(number + step) + currency for step in (2, -2, 1, -1, 0, 0.5, -0.5)]


def _numeral(number: float) -> str:
    return f"{number:f}".rstrip("0").rstrip(".")
