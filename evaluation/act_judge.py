"""Tells a text's act for DAC. It shares no model, features or learner with the classifier that ranks."""

from collections.abc import Callable, Sequence
from functools import cache
from zlib import crc32

from ..compiler.domain import Domain
from ..dsl.mr import MR, write_mr
from ..runtime.learned.acts import OTHER, Lesson, act_lessons, balanced, class_of
from ..runtime.learned.wording import forms_of
from .cases import Case

_FOLDS = 3

Classify = Callable[[Sequence[Sequence[str]]], list[str]]


class ActJudge:
    """Learns from `corpus`, or else from the spec's examples and the references of `cases`.

    A case is never judged by what was learned from its own references. `model` names an encoder to fine-tune.
    """

    def __init__(
        self, domain: Domain, cases: Sequence[Case], corpus: Sequence[Case] = (), model: str | None = None
    ) -> None:
        self.domain, self.model = domain, model
        self._always = [(case.mr, text) for case in corpus for text in case.references]
        self._folded = [] if self._always else [case for case in cases if case.references]
        self.taught_by = "the judge's corpus" if self._always else "the examples"
        self.taught_by += " and the references of other MRs" if self._folded else ""
        self._always = self._always or [(example.mr, example.text) for example in domain.examples]
        self._classifier = cache(self._fit)

    @property
    def name(self) -> str:
        if not any(classes for _, classes in map(self._classifier, range(_FOLDS if self._folded else 1))):
            return "the spec's act cues, since there are not two acts to learn"
        return f"{self.model or 'a linear SVM on character n-grams'}, fitted on {self.taught_by}"

    def performs(self, mr: MR, texts: Sequence[str]) -> list[bool]:
        wanted = class_of(self.domain, mr)
        classify, classes = self._classifier(_fold(mr) if self._folded else 0)
        if wanted in classes:
            return [found == wanted for found in classify([forms_of(self.domain, mr, text) for text in texts])]
        verdicts = [self.domain.checker.check(mr, text) for text in texts]
        return [all(problem.kind != "act" for problem in verdict.problems) for verdict in verdicts]

    def _fit(self, fold: int) -> tuple[Classify, set[str]]:
        texts = self._always + [(c.mr, text) for c in self._folded if _fold(c.mr) != fold for text in c.references]
        classes = {name for mr, _ in texts if (name := class_of(self.domain, mr))} - {OTHER}
        if len(classes) < 2:
            return (lambda _: []), set()
        lessons = act_lessons(self.domain, texts)
        return _tuned(self.model, lessons) if self.model else _svm(lessons), classes


def _fold(mr: MR) -> int:
    return crc32(write_mr(mr).encode(errors="replace")) % _FOLDS


def _svm(lessons: Sequence[Lesson]) -> Classify:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    def spelled(texts: Sequence[Sequence[str]]) -> list[str]:
        # One character a slot, or its long name would outweigh the wording.
        return [
            f"^ {' '.join(chr(0x4E00 + crc32(w.encode()) % 9999) if w[0] == '<' else w for w in t)} $" for t in texts
        ]

    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(3, 6), sublinear_tf=True)
    features = vectorizer.fit_transform(spelled([lesson.forms for lesson in lessons]))
    model = LinearSVC(random_state=0).fit(features, [lesson.act_class for lesson in lessons], balanced(lessons))
    return lambda texts: [str(name) for name in model.predict(vectorizer.transform(spelled(texts)))]


def _tuned(base: str, lessons: Sequence[Lesson]) -> Classify:
    from ..runtime.learned.tuned import tune_acts

    classifier = tune_acts(base, lessons)
    return lambda texts: [max(scores, key=scores.__getitem__) for scores in map(classifier.probabilities, texts)]
