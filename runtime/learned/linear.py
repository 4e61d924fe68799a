"""Logistic regression over named features. scikit-learn fits it; a table of weights applies it."""

import warnings
from collections.abc import Mapping, Sequence

from pydantic import model_validator

from ...compiler.spec.bundle import Part


class Linear(Part):
    """With two classes there is one column: the log-odds of the second."""

    classes: list[str]
    bias: list[float]
    weights: dict[str, list[float]]

    @model_validator(mode="after")
    def _is_rectangular(self) -> "Linear":
        width = 1 if len(self.classes) == 2 else len(self.classes)
        if not self.classes or any(len(row) != width for row in (self.bias, *self.weights.values())):
            raise ValueError("the weights do not fit the classes")
        return self

    def logits(self, features: Mapping[str, float]) -> dict[str, float]:
        rows = [(self.weights[name], value) for name, value in features.items() if name in self.weights]
        sums = [bias + sum([row[column] * value for row, value in rows]) for column, bias in enumerate(self.bias)]
        return dict(zip(self.classes, [0.0, *sums] if len(sums) == 1 else sums, strict=True))


def fit_linear(
    features: Sequence[Mapping[str, float]], classes: Sequence[str], weights: Sequence[float], strength: float
) -> Linear:
    """`strength` is how closely the examples are fitted: scikit-learn's C."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    vectorizer = DictVectorizer()
    model = LogisticRegression(C=strength, max_iter=200)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(vectorizer.fit_transform(features), classes, sample_weight=weights)
    return Linear(
        classes=[str(name) for name in model.classes_],
        bias=[round(float(bias), 4) for bias in model.intercept_],  # pyright: ignore[reportGeneralTypeIssues]
        weights=dict(zip(vectorizer.feature_names_, model.coef_.T.round(4).tolist(), strict=True)),
    )
