"""Turns a text into a pattern, by finding in it the values that its shape has taken out."""

from .checks.checker import Checker
from .meaning.shapes import Shape
from .spec.bundle import Slot
from .spec.patterns import escape, pattern_of


def delexicalize(checker: Checker, shape: Shape, text: str) -> tuple[str, bool]:
    """Returns `text` with a placeholder for each value that can be found in it, and whether that was all of them."""
    names = {(binding.slot.name, binding.value): name for name, binding in shape.bindings.items()}
    replacements, found, holds = [], set(), True
    reading = checker.expect(shape.lexicalized).read(text)
    spellings = set(map(reading.written, reading.mentions))
    for mention in reading.mentions:
        facts = mention.facts or [fact for fact, _ in mention.hits]
        meant = {names.get((fact.slot.name, str(fact.value))) for fact in facts if fact.concrete}
        name, slot, written = next(iter(meant), None), facts[0].slot, reading.written(mention)
        own = shape.bindings[name].text if name else None
        # A synonym of one value says nothing of how another value would fit.
        reworded = own and slot.type == "enum" and mention.key != checker.tokenizer.key(own)
        # In "the bill for Bill", only one is the name.
        is_other_word = slot.type == "text" and own in spellings and written != own
        if len(meant) > 1 or reworded or is_other_word:
            holds = False
        elif name:
            found.add(name)
            replacements.append((mention.start, mention.end, f"{{{name}}}"))
        elif slot.type == "text" and facts[0].concrete and not facts[0].exact:
            replacements.append((mention.start, mention.end, escape(str(facts[0].value))))  # as it was typed
        elif proper := _proper_form(slot, str(facts[0].value), written):
            replacements.append((mention.start, mention.end, escape(proper)))
    required = {names.get((fact.slot.name, str(fact.value))) for fact in reading.facts if fact.required}
    return pattern_of(text, replacements), holds and required - {None} <= found


def _proper_form(slot: Slot, value: str, written: str) -> str | None:
    """Returns `Fahrenheit` for `fahrenheit`: a corpus may be in lower case, and the spec knows the capitals."""
    phrases = slot.values[value].phrases if value in slot.values else []
    proper = (phrase for phrase in phrases if phrase.lower() == written.lower() and not phrase.islower())
    return None if written in phrases else next(proper, None)
