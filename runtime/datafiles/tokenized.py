"""RNNLG's and FewShotWOZ's references, with their tokenizing undone so that no model learns to say `hotel -s .`"""

import re

from .rows import Row, check_text
from .words import WORDS, rewritten

_RULES = WORDS["tokenized"]
_SIGN, _SUFFIX, _SPACE, _CAPITAL, _QUESTION = (
    re.compile(_RULES[name]) for name in ("sign", "split_suffix", "stray_space", "capital", "question")
)
_DOUBLED_STOP = re.compile(r"(?<=\w)[.,]\.(?!\.)")
_RNNLG_MR = re.compile(r'\??\w+\([^\[\]"]*\)')
_REFERENCE_MARK = re.compile(r"\)\s++&(?:\s|$)")


def plain_row(number: int, line: str) -> Row:
    """Reads a line that is an MR, or `MR & reference`."""
    check_text(line)
    line, depth, start = line.strip(), 0, 0
    for mark in _REFERENCE_MARK.finditer(line):
        part = line[start : mark.start() + 1]
        depth, start = depth + part.count("(") - part.count(")"), mark.start() + 1
        if depth <= 0:
            return Row(number, line[:start], text=natural_sentence(line[mark.end() :].strip()) or None)
    return Row(number, line)


def is_rnnlg_pair(mr: str, text: str) -> bool:
    """Returns whether a table's row is RNNLG's, by its notation or else by its text."""
    return bool(_RNNLG_MR.fullmatch(mr) and (";" in mr or mr[0] == "?" or (text.islower() and _SIGN.search(text))))


def natural_sentence(text: str) -> str:
    """Returns a lower-cased or tokenized text as a person would write it, and any other as it is."""
    if not text.islower() and not _SIGN.search(text):
        return text
    text = " ".join(text.split())
    if " -" in text:
        text = _SUFFIX.sub(lambda match: rewritten(_RULES["suffixes"], match[0]) or match[0], text)
    old, new = _RULES["possessive"]
    return _CAPITAL.sub(lambda match: match[0].upper(), detokenized(re.sub(old, new, text)))


def detokenized(text: str) -> str:
    """Closes up the spaces around punctuation and clitics, and puts back the first capital and the last stop."""
    text = _DOUBLED_STOP.sub(".", _SPACE.sub("", text)).rstrip(", ")
    if text.rstrip("\"')")[-1:] not in ".!?":
        text += "?" if _QUESTION.search(re.split(r"[.!?] ", text)[-1]) else "."
    return text[:1].upper() + text[1:]
