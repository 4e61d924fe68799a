"""Puts sentences together, for templates and composed answers: in a row, or with a relation's connective."""

import re
from collections.abc import Collection, Sequence

from ..spec.bundle import Words
from ..spec.patterns import capitalized


def in_sequence(words: Words, texts: Sequence[str], names: Collection[str] = ()) -> str:
    """Returns the sentences in a row. One that ends in a comma, such as "No,", runs on into the next."""
    parts: list[str] = []
    for text in filter(None, texts):
        parts.append(_continued(words, text, names) if parts and parts[-1].endswith(",") else text)
    return " ".join(parts)


def connected(words: Words, connective: str, texts: Sequence[str], names: Collection[str] = ()) -> str:
    """Returns the sentences with the connective between them. Only one that merely adds may be left out.

    `names` are words that keep their capital inside a sentence.
    """
    joined = "".join(texts[:1])
    for text in texts[1:]:
        is_closed = joined.endswith(("?", "!"))
        if connective in words.additives and (is_closed or joined.endswith(",") or text.endswith("?")):
            joined = in_sequence(words, [joined, text], names)
        elif is_closed:
            joined = f"{joined} {capitalized(connective)} {_continued(words, text, names)}"
        else:
            joined = f"{joined.rstrip('.,')}, {connective} {_continued(words, text, names)}"
    return joined


def _continued(words: Words, text: str, names: Collection[str]) -> str:
    """Returns `text` as it reads in the middle of a sentence."""
    first = re.split(r"[\W\d_]", text, maxsplit=1)[0]
    return text[0].lower() + text[1:] if first.istitle() and first not in (*words.capitalized, *names) else text
