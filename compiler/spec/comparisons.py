"""Finds all that a spec's conditions and templates ask about values, so that a shape can keep the answers."""

from collections.abc import Iterator
from itertools import groupby

from .bundle import Bundle, Condition, Say, ValueTest
from .sandbox import comparisons_of, variables_of


def find_value_tests(bundle: Bundle) -> list[ValueTest]:
    tests: list[ValueTest] = []
    for name, slot in bundle.slots.items():
        says = [*slot.says, *(say for value in slot.values.values() for say in value.says)]
        tests += _tests(bundle, name.rpartition(".")[2], says, [slot.text_template, slot.ask])
    for act in bundle.acts.values():
        tests += _tests(bundle, "value", act.says, [])
    silent = {name.rpartition(".")[2] for name, slot in bundle.slots.items() if slot.silent}
    return list({repr(test): test for test in tests if test.any_of or test.operator or test.slot in silent}.values())


def _tests(bundle: Bundle, owner: str, says: list[Say], templates: list[str]) -> Iterator[ValueTest]:
    """`owner` is the slot that `value` stands for in these templates, and in the phrases that they print."""

    def slot_of(name: str) -> str:
        return owner if name == "value" else name.rpartition(".")[2]

    for clause in [clause for say in says for clause in say.when]:
        yield from (ValueTest(slot=condition.name.partition(".")[0]) for condition in clause)
        of_values = [c for c in clause if c.equals is not None or c.like is not None]
        # Alternatives for one slot are one test: the spec does not tell their values apart.
        for (name, _), same in groupby(of_values, lambda c: (c.name, c.negated and id(c))):
            any_of = [Condition(name=slot_of(name), equals=c.equals, like=c.like) for c in same]
            yield from [ValueTest(slot=slot_of(name), any_of=any_of)] if name not in ("act", "relation") else []
    templates = [*templates, *(say.template for say in says)]
    for template in templates:
        if "{" not in template:
            continue
        for name in sorted(variables_of(template)):
            yield ValueTest(slot=name)
            if name in bundle.phrases and bundle.phrases[name] not in templates:
                templates.append(bundle.phrases[name])
        for name, operator, other in comparisons_of(template):
            if isinstance(other, str):
                yield ValueTest(slot=slot_of(name), operator=operator, other=slot_of(other))
            elif constants := [
                c if isinstance(c, str) else float(c) for c in other if c is not None and len(str(c)) < 300
            ]:
                yield ValueTest(slot=slot_of(name), operator=operator, constants=constants)
