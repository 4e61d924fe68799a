"""The act classifier, the acceptability classifier and the reconstruction check, as a spec sets them up."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import exp
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ...compiler.domain import Domain
from ...compiler.verdicts import Problem, Verdict
from ...dsl.diagnostics import NlgcError
from ...dsl.mr import MR
from ..student import MANIFEST, student_folder
from .acceptability import (
    FEWEST_EXAMPLES,
    REFITTED,
    LightAcceptability,
    fit_acceptability,
    read_acceptability,
    seams_of,
)
from .acts import OTHER, Lesson, LightActs, act_lessons, class_of, fit_acts
from .fitted import fitted_once
from .wording import Word, forms_of, words_of

if TYPE_CHECKING:
    from ..student.reconstruction import Reconstructor
    from .tuned import Classifier

# The act classifier refuses a text when it gives another act this much, and the wanted act less than `_RULED_OUT`.
_CONFIDENT = 0.9
_RULED_OUT = 0.02
_ACTS, _ACCEPTABILITY, _RECONSTRUCTION = "act classifier", "acceptability classifier", "reconstruction check"


class ActClassifier(Protocol):
    def probabilities(self, forms: Sequence[str]) -> dict[str, float]: ...


class LearnedChecks:
    """With `spec`, the path of a spec or bundle, it uses what was trained beside the spec's student."""

    def __init__(self, domain: Domain, spec: Path | None = None) -> None:
        self.domain, self.settings, self.spec = domain, domain.bundle.check, spec

    def problems(self, mr: MR, text: str) -> list[Problem]:
        """Returns what they find in a text that the rules pass. They never refuse an example or the template answer."""
        if not self._gating or (mr, text) in self._examples:
            return []
        template = self.domain.checker.expect(mr).template
        words, sound = words_of(self.domain, mr, text), forms_of(self.domain, mr, template)
        if [word.form for word in words] == sound:
            return []
        problems = [*self._act_problems(mr, text, words, sound), *self._garbled(mr, text, words, sound)]
        problems = problems or list(self._misread(mr, text))
        return problems if problems and not self._is_example_wording(mr, words) else []

    @cached_property
    def skipped(self) -> dict[str, str]:
        """The learned checks that have nothing to learn from, each with the reason."""
        reasons, examples = {}, self.domain.examples
        if self.settings.act_classifier != "none" and len(self._taught_classes) < 2:
            reasons[_ACTS] = "the examples show fewer than two classes of act"
        if self.settings.acceptability != "none" and len(examples) < FEWEST_EXAMPLES and not self._refitted:
            reasons[_ACCEPTABILITY] = f"it needs {FEWEST_EXAMPLES} examples, and the spec has {len(examples)}"
        if self.settings.reconstruction and not self.student:
            reasons[_RECONSTRUCTION] = "the spec has no student that is up to date; `nlgc train` makes one"
        return reasons

    @cached_property
    def student(self) -> Path | None:
        """The folder of the spec's student, unless it has none or that one is stale."""
        if not self.spec or not ((folder := student_folder(self.spec)) / MANIFEST).exists():
            return None
        from ..student.store import read_manifest

        try:
            read_manifest(folder, self.domain)
        except NlgcError:  # the generator reports it
            return None
        return folder

    @cached_property
    def act_classifier(self) -> ActClassifier | None:
        if _ACTS not in self._active:
            return None
        if self.settings.act_classifier == "light":
            return fitted_once(self.domain.bundle, LightActs, lambda: fit_acts(self._act_lessons()))
        from .tuned import tuned_acts

        return tuned_acts(self.domain, self.settings.act_classifier, self._act_lessons)

    @cached_property
    def acceptability_classifier(self) -> "LightAcceptability | Classifier | None":
        if _ACCEPTABILITY not in self._active:
            return None
        if self.student and self._refitted:
            return read_acceptability(self.student)
        if self.settings.acceptability == "light":
            return fitted_once(self.domain.bundle, LightAcceptability, lambda: fit_acceptability(self.domain))
        from .tuned import tuned_acceptability

        return tuned_acceptability(self.domain, self.settings.acceptability)

    def act_scores(self, mr: MR, text: str, verdict: Verdict) -> tuple[float, float]:
        """The probability of the MR's act, and the text's class as `ranking.ACT_CLASS` counts it."""
        wanted = class_of(self.domain, mr)
        if wanted not in self._taught_classes or not self.act_classifier:
            cued = float(all(problem.kind != "act" for problem in verdict.problems))
            return cued, cued
        probabilities = self.act_classifier.probabilities(forms_of(self.domain, mr, text))
        found = _likeliest(probabilities)
        return probabilities[wanted], 1.0 if found == wanted else 0.5 if found == OTHER else 0.0

    def acceptability(self, mr: MR, text: str) -> float:
        """From 0 to 1; 1 where the check is off or skipped."""
        classifier = self.acceptability_classifier
        if classifier is None:
            return 1.0
        if isinstance(classifier, LightAcceptability):
            risk = max(classifier.risks(seams_of(forms_of(self.domain, mr, text))))
            return 1 / (1 + exp(min(risk - classifier.limit, 50)))
        from .tuned import acceptability_input

        return classifier.classify(acceptability_input(self.domain, mr, text))["right"]

    def _act_problems(self, mr: MR, text: str, words: list[Word], sound: list[str]) -> Iterator[Problem]:
        wanted = class_of(self.domain, mr)
        if _ACTS not in self._gating or wanted not in self._taught_classes or not self.act_classifier:
            return
        probabilities = self.act_classifier.probabilities([word.form for word in words])
        found = _likeliest(probabilities)
        sure = probabilities[found] >= _CONFIDENT and probabilities[wanted] < _RULED_OUT
        # If it mistakes the template too, it is going by the MR's slots and not by the wording.
        if sure and found != OTHER and _likeliest(self.act_classifier.probabilities(sound)) == wanted:
            yield Problem("act", f"the act classifier reads this as `{found}`, not `{wanted}`", (0, len(text)))

    def _garbled(self, mr: MR, text: str, words: list[Word], sound: list[str]) -> Iterator[Problem]:
        classifier = self.acceptability_classifier
        if isinstance(classifier, LightAcceptability):
            seams, known = seams_of([word.form for word in words]), set(seams_of(sound))
            risks = enumerate(classifier.risks(seams))
            risk, at = max(((risk, at) for at, risk in risks if seams[at] not in known), default=(classifier.limit, 0))
            if words and risk > classifier.limit:
                near = words[max(0, at - 1) : at + 1]
                message = f"the acceptability classifier refuses `{' '.join(word.form for word in near)}`"
                yield Problem("garbled", message, (near[0].start, near[-1].end))
        elif classifier and self.acceptability(mr, text) < classifier.least_acceptable:
            yield Problem("garbled", "the acceptability classifier refuses this text", (0, len(text)))

    def _misread(self, mr: MR, text: str) -> Iterator[Problem]:
        if self._reconstructor and (differences := self._reconstructor.differences([(mr, text)])[0]):
            message = f"the MR that is read back differs in: {', '.join(sorted(differences))}"
            yield Problem("garbled", message, (0, len(text)))

    @cached_property
    def _reconstructor(self) -> "Reconstructor | None":
        if _RECONSTRUCTION not in self._active or not self.student:
            return None
        from ..student.reconstruction import open_reconstructor

        return open_reconstructor(self.domain, self.student)

    def _is_example_wording(self, mr: MR, words: list[Word]) -> bool:
        return (self.domain.checker.classes_of(mr), *(word.form for word in words)) in self._example_wordings

    @cached_property
    def _example_wordings(self) -> set[tuple[object, ...]]:
        domain = self.domain
        return {(domain.checker.classes_of(mr), *forms_of(domain, mr, text)) for mr, text in self._examples}

    @cached_property
    def _examples(self) -> set[tuple[MR, str]]:
        return {(example.mr, example.text) for example in self.domain.examples}

    @cached_property
    def _active(self) -> set[str]:
        chosen = {_ACTS: self.settings.act_classifier, _ACCEPTABILITY: self.settings.acceptability}
        chosen[_RECONSTRUCTION] = "on" if self.settings.reconstruction else "none"
        return {check for check, setting in chosen.items() if setting != "none" and check not in self.skipped}

    @cached_property
    def _gating(self) -> set[str]:
        """Where the judge reads the act, the light classifier only ranks: so no new example makes a text fail."""
        only_ranks = self.settings.act_classifier == "light" and self.domain.language.is_judged
        return self._active - {_ACTS} if only_ranks else self._active

    @cached_property
    def _taught_classes(self) -> set[str]:
        return {name for example in self.domain.examples if (name := class_of(self.domain, example.mr))}

    @property
    def _refitted(self) -> bool:
        return self.settings.acceptability == "light" and bool(self.student and (self.student / REFITTED).is_file())

    def _act_lessons(self) -> list[Lesson]:
        return act_lessons(self.domain, [(example.mr, example.text) for example in self.domain.examples])


def _likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)
