"""What the judge's model reads: the template's answer and a text, both with stand-ins for the MR's values.

So no sensitive value reaches it, no value can sway it, and its verdict holds for every MR of a shape.
"""

import re
from typing import NamedTuple

from ..dsl.mr import MR
from .checks.checker import Checker
from .delexicalize import delexicalize
from .meaning.secrets import find_leaks
from .meaning.standins import StandIns
from .meaning.values import secrets_of
from .spec.patterns import placeholders_of

# A value that the spec keeps in the shape is shown as it is, unless it is more than a few plain words.
_PLAIN = re.compile(r"[\w'’&+%/.,:-]+(?: [\w'’&+%/,:-]+){0,3}")


class Premise(NamedTuple):
    mr: MR
    template: str
    text: str


def premise_of(checker: Checker, stand_ins: StandIns, mr: MR, text: str) -> Premise | None:
    """Returns None if the text can't be shown without giving a sensitive value away."""
    shapes = checker.shapes
    facts = [fact for fact in checker.expect(mr).facts if fact.concrete and str(fact.value) not in fact.slot.values]
    shape = shapes.of(mr, masked={str(fact.value) for fact in facts if not _PLAIN.fullmatch(str(fact.value))})
    pattern, neutral = delexicalize(checker, shape, text)[0], stand_ins.of(shape)
    # A value that the text puts in other words can't be exchanged, so the template keeps it too.
    found = {*placeholders_of(pattern)}
    kept = {name: binding for name, binding in shape.bindings.items() if name not in found and not binding.hidden}
    shown = neutral._replace(bindings=neutral.bindings | kept)
    premise = Premise(
        mr_shown := shown.lexicalized, checker.expect(mr_shown).template, shapes.relexicalize(shown, pattern)
    )
    secrets = [value for _, value in secrets_of(shapes.bundle, mr)] if shape.sensitive else []
    secrets += [binding.text for binding in shape.bindings.values() if binding.hidden and secrets]
    leaks = shape.revealing or find_leaks(premise.text, secrets, [premise.template, *checker.tokenizer.function])
    return None if leaks else premise
