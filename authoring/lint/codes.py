"""The warnings that `nlgc check` can give. Every other code is an error. `docs/diagnostics.md` explains them all."""

WARNINGS = (
    "bad-ignore",
    "damaged-student",
    "few-examples",
    "keyword-as-value",
    "newer-student",
    "not-delexicalizable",
    "repeated",
    "review-again",
    "same-slots",
    "same-textualization",
    "same-values",
    "slot-not-shown",
    "stale-bundle",
    "stale-entry",
    "stale-student",
    "unknown-wildcard",
    "unreachable",
    "unsound-template",
    "unused",
)
