"""Undoes the tokenizing of the English research corpora, so that no model learns to say `hotel -s .`"""

import re

_SUFFIX = re.compile(r"\b([a-z]+) -(s|ly|er|est)\b")
_IRREGULAR = {"child": "children", "person": "people", "man": "men", "woman": "women", "foot": "feet"}
# These corpora expanded "it's" to "it is" even where its writer meant "its".
_POSSESSIVE = re.compile(
    r"\bit is (?=(?:(?!(?:an?|the|in|not|and|or|but|which|that|it) )[a-z]+ ){1,2}is (?!there|that))"
)
_SPACE_BEFORE = re.compile(r" (?=[,.;:!?%)]+(?: |$)|(?:['’](?:s|re|ve|ll|d|m)|n['’]t)\b)|(?<=\() ")
_DOUBLED_STOP = re.compile(r"(?<=\w)[.,]\.(?!\.)")
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))[a-z]|\bi\b(?![-.]\w)")
_QUESTION = re.compile(
    r"(?:^|, )(?:(?:and|so|ok|okay) )?(?:what(?! (?:you|i|we) )|whe(?:re|n) (?:is|are|do|does|would|will)|how"
    r"|(?:do|did|would|will|can|could|may|shall|should|are|were) "
    r"(?:you|i|we|there)|is (?:there|that|this))\b|^(?:which|is|are|does|do|will|would|for what)\b",
    re.IGNORECASE,
)
_RNNLG_MR = re.compile(r'\??\w+\([^\[\]"]*\)')
_TOKENIZED = re.compile(r" (?:[,.?]|-s|-ly)(?: |$)")


def looks_tokenized(text: str) -> bool:
    return text.islower() or bool(_TOKENIZED.search(text))


def is_tokenized_pair(mr: str, text: str) -> bool:
    """Whether a table's row is RNNLG's, by its notation and its text."""
    if not _RNNLG_MR.fullmatch(mr):
        return False
    return looks_tokenized(text) if ";" in mr or mr[0] == "?" else text.islower() and bool(_TOKENIZED.search(text))


def natural_sentence(text: str) -> str:
    """A lower-cased, tokenized text as a person would write it."""
    text = _SUFFIX.sub(lambda match: _inflected(match[1], match[2]), " ".join(text.split()))
    return _SENTENCE_START.sub(lambda match: match[0].upper(), detokenized(_POSSESSIVE.sub("its ", text)))


def detokenized(text: str) -> str:
    """Closes up the spaces around punctuation and clitics, and puts back the first capital and the last stop."""
    text = _DOUBLED_STOP.sub(".", _SPACE_BEFORE.sub("", " ".join(text.split()))).rstrip(", ")
    if text.rstrip("\"')")[-1:] not in ".!?":
        text += "?" if _QUESTION.search(re.split(r"[.!?] ", text)[-1]) else "."
    return text[:1].upper() + text[1:]


def _inflected(stem: str, suffix: str) -> str:
    if suffix == "s" and stem in _IRREGULAR:
        return _IRREGULAR[stem]
    if re.search("[^aeiou]y$", stem):
        return stem[:-1] + ("ies" if suffix == "s" else "i" + suffix)
    if suffix == "s":
        return stem + ("es" if stem.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if suffix == "ly":
        return stem[:-1] + "y" if re.search("[^aeiou]le$", stem) else stem + "ly"
    return stem.removesuffix("e") + suffix
