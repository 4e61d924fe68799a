"""The light act classifier: word 1- and 2-grams of delexicalized text, with logistic regression."""

from collections.abc import Sequence
from itertools import pairwise

from ...compiler.domain import Domain
from ...dsl.mr import MR, acts_of


def masked(domain: Domain, mr: MR, text: str) -> list[str]:
    """The text's words, with the name of its slot for each value of the MR."""
    items = domain.checker.expect(mr).read(text).items
    return [word for item in items for word in ([f"<{item.hits[0][0].name}>"] if item.hits else item.key.split())]


def _features(words: list[str]) -> list[str]:
    return words + [f"{first} {second}" for first, second in pairwise(["^", *words, "$"])]


class ActClassifier:
    def __init__(self, texts: Sequence[list[str]], classes: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression

        self._vectorizer = TfidfVectorizer(analyzer=_features)
        self._model = LogisticRegression(C=30, class_weight="balanced", max_iter=300)
        self._model.fit(self._vectorizer.fit_transform(texts), classes)
        self.classes: list[str] = [str(name) for name in self._model.classes_]

    def probabilities(self, words: list[str]) -> dict[str, float]:
        return dict(
            zip(
                self.classes, map(float, self._model.predict_proba(self._vectorizer.transform([words]))[0]), strict=True
            )
        )


def fit_act_classifier(domain: Domain) -> ActClassifier | None:
    """None if the examples show fewer than two classes of act."""
    examples = [example for example in domain.examples if len(acts_of(example.mr)) == 1]
    classes = [min(domain.checker.classes_of(example.mr)) for example in examples]
    if len(set(classes)) < 2:
        return None
    return ActClassifier([masked(domain, example.mr, example.text) for example in examples], classes)
