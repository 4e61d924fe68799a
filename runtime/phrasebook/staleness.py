"""Whether an entry still holds, after the spec, nlgc or the entry itself has changed."""

from collections import Counter
from functools import cached_property, lru_cache

from ...compiler.domain import Domain
from ...compiler.meaning.shapes import Shape
from ...compiler.spec.patterns import placeholders_of
from ...compiler.verdicts import SLOT_ERRORS, Verdict
from ...dsl.diagnostics import NlgcError
from ...dsl.mr import Placeholder, map_values
from ..fingerprints import Fingerprints, fingerprints_of
from ..judge import Judge
from .entries import Entry

CHANGES_VERBATIM = "it changes or leaves out a verbatim text"


def changes_verbatim(shape: Shape, text: str, verdict: Verdict) -> bool:
    faulty = {problem.slot for problem in verdict.problems}
    texts = [binding for binding in shape.bindings.values() if binding.slot.form == "verbatim" and not verdict.ok]
    return any(b.text not in text or b.slot.name.rpartition(".")[2] in faulty for b in texts if not b.slot.silent)


def shape_of(domain: Domain, entry: Entry, outcomes: tuple[str, ...] | None) -> Shape | str:
    """Returns the entry's shape, with its own values or else stand-ins; or why the spec no longer gives that shape."""
    try:
        shape = domain.stand_ins.from_key(entry.key, outcomes)
        if shape.key != entry.key:
            return f"the spec now gives this MR the key `{shape.key}`"
        if unknown := {*placeholders_of(entry.pattern), *dict(entry.values)} - shape.bindings.keys():
            return f"the MR has no placeholder `{min(unknown)}`"
        if entry.values:
            values = shape.values | dict(entry.values)
            mr = map_values(shape.mr, lambda text: values[text.name] if type(text) is Placeholder else text)
            if (shape := domain.shapes.of(domain.validator.read_spoken(mr))).key != entry.key:
                return f"the spec now gives these values the key `{shape.key}`"
    except NlgcError as error:
        return error.summary()
    if outcomes is not None and outcomes != (shape.outcomes or ()):
        return "the spec's conditions on its values have changed"
    return shape


class Staleness:
    def __init__(self, judge: Judge) -> None:
        self.judge, self.domain = judge, judge.domain
        self._has_verbatim = any(slot.form == "verbatim" for slot in self.domain.bundle.slots.values())
        self.recheck = lru_cache(maxsize=100_000)(self._recheck)

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return fingerprints_of(self.domain.bundle)

    def is_sealed(self, entry: Entry) -> bool:
        return entry == entry.sealed(self.fingerprints)

    def why_stale(self, entry: Entry) -> str:
        """Returns why the entry is set aside under this spec, or nothing if it is in use."""
        if not self.is_sealed(entry):
            return self.recheck(entry, entry.when)
        is_doubtful = self._has_verbatim and entry.overrides
        return CHANGES_VERBATIM if is_doubtful and self.recheck(entry, entry.when) == CHANGES_VERBATIM else ""

    def needs_check(self, entry: Entry, shape: Shape) -> bool:
        return (
            not self.is_sealed(entry) or bool(self._has_verbatim and entry.overrides) or self._is_untried(entry, shape)
        )

    def serves(self, entry: Entry, shape: Shape) -> bool:
        """Returns whether an entry that has the shape's key and outcomes, or records none, may answer it."""
        if self._is_untried(entry, shape) and not self._carries_over(entry, shape):
            return False
        return not self.why_stale(entry)

    def _is_untried(self, entry: Entry, shape: Shape) -> bool:
        """An entry that records no outcomes has been checked only for those of the usual stand-ins."""
        return (
            entry.when is None
            and not entry.values
            and shape.outcomes is not None
            and not self.domain.stand_ins.is_usual(shape)
        )

    def _carries_over(self, entry: Entry, shape: Shape) -> bool:
        """An approval does, unless the checks find more in it with these outcomes than with the usual ones."""
        shapes = [shape_of(self.domain, entry, outcomes) for outcomes in (shape.outcomes, None)]
        found = [self._verdict(entry, one)[1].problems for one in shapes if not isinstance(one, str)]
        kinds = [Counter(problem.kind for problem in problems) for problems in found]
        return entry.status == "approved" and len(kinds) == 2 and kinds[0] <= kinds[1]

    def _verdict(self, entry: Entry, shape: Shape) -> tuple[str, Verdict]:
        text = self.domain.shapes.relexicalize(shape, entry.pattern)
        return text, self.judge.recall(shape.lexicalized, text, entry.judged)

    def judged(self, entry: Entry) -> Entry | None:
        """Returns a `checked` entry with the judge's mark, or None if the judge refuses it. This may run the model."""
        if isinstance(shape := shape_of(self.domain, entry, entry.when), str):
            return None
        mr, text = shape.lexicalized, self.domain.shapes.relexicalize(shape, entry.pattern)
        if not self.judge.verify(mr, text).ok:
            return None
        return entry._replace(judged=self.judge.mark(mr, text)) if self.judge.reads else entry

    def refiled(self, entry: Entry) -> Entry:
        """Returns the entry under its new key, where the spec has only put its slots in another order."""
        try:
            shape = self.domain.stand_ins.from_key(entry.key)
        except NlgcError:
            return entry
        when = shape.outcomes if entry.when is None and entry.status == "checked" else entry.when
        return entry._replace(key=shape.key, when=when) if sorted(shape.key) == sorted(entry.key) else entry

    def _recheck(self, entry: Entry, outcomes: tuple[str, ...] | None) -> str:
        """Returns why the entry does not hold for these outcomes, whatever its seal says, or nothing if it does."""
        shape = shape_of(self.domain, entry, outcomes)
        if isinstance(shape, str) or entry.status == "rejected":
            return shape if isinstance(shape, str) else ""
        (text, verdict), accepted = self._verdict(entry, shape), entry.overrides * (entry.status == "approved")
        if changes_verbatim(shape, text, verdict):
            return CHANGES_VERBATIM
        # A reviewer has read the wording. That a value is said in other words holds only beside the same template.
        is_read = entry.status == "approved" and self.judge.is_open
        for problem in verdict.problems:
            if problem.kind not in accepted and not (is_read and problem.is_doubt and problem.kind not in SLOT_ERRORS):
                return f"{problem.kind}: {problem.message}"
        if entry.status == "checked" and entry.judged and entry.judged != self.judge.mark(shape.lexicalized, text):
            return "the text or the template's answer has changed since the judge read them"
        written = self.domain.delexicalize(shape, text)
        if not entry.values and (written is None or {*placeholders_of(written)} - {*placeholders_of(entry.pattern)}):
            return "the text would not hold for other values"
        return ""
