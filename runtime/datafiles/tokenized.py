"""Undoes the tokenizing of the English research corpora, so that no model learns to say `hotel -s .`"""

import re

_SUFFIX = re.compile(r"\b([a-z]+) -(s|ly|er|est)\b")
_IRREGULAR = {"child": "children", "person": "people", "man": "men", "woman": "women", "foot": "feet"}
_SPACE_BEFORE = re.compile(r" (?=[,.;:!?%)]+(?: |$)|(?:['’](?:s|re|ve|ll|d|m)|n['’]t)\b)|(?<=\() ")
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))[a-z]|\bi\b(?![-.]\w)")
_QUESTION = re.compile(
    r"(?:^|, )(?:(?:and|so|ok|okay) )?(?:wh(?:at|ere|en)|how|(?:do|did|would|will|can|could|may|shall|should|are|were) "
    r"(?:you|i|we|there)|is (?:there|that|this))\b|^(?:which|is|are|does|do|will|would)\b"
)
_RNNLG_MR = re.compile(r'\??\w+\([^\[\]"]*\)')
_TOKENIZED = re.compile(r" (?:[,.?]|-s|-ly)(?: |$)")


def is_tokenized_pair(mr: str, text: str) -> bool:
    """Whether a table's row is RNNLG's, by its notation and its lower-cased text."""
    return text.islower() and bool(_RNNLG_MR.fullmatch(mr) and (";" in mr or mr[0] == "?" or _TOKENIZED.search(text)))


def unspaced(text: str) -> str:
    """Closes up the spaces around punctuation and clitics."""
    return _SPACE_BEFORE.sub("", " ".join(text.split()))


def natural_sentence(text: str) -> str:
    """A lower-cased, tokenized text as a person would write it."""
    text = unspaced(_SUFFIX.sub(lambda match: _inflected(match[1], match[2]), " ".join(text.split()))).rstrip(", ")
    if text and text[-1] not in ".!?":
        text += "?" if _QUESTION.search(re.split(r"[.!?] ", text)[-1]) else "."
    return _SENTENCE_START.sub(lambda match: match[0].upper(), text)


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
