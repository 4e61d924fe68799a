"""Files with no header: each line is an MR, or `MR & reference` as in FewShotWOZ."""

import re
from collections.abc import Iterable, Iterator

from ...dsl.diagnostics import NlgcError
from .rows import Row, check_text, is_blank_or_comment, refused_row
from .tokenized import looks_tokenized, natural_sentence

# A title such as "Examples (draft)" has a space before its bracket and neither a space nor `=` after it.
_MR_START = re.compile(r"\[__|\??[\w-]++(?:[(\[]| \((?: |\w+ ?[=\[]))")
_REFERENCE_MARK = re.compile(r"\)\s++&(?:\s|$)")


def starts_like_mr(line: str) -> bool:
    return bool(_MR_START.match(line))


def plain_rows(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    for number, line in lines:
        if not is_blank_or_comment(line):
            try:
                check_text(line)
                yield _mr_row(number, line.strip())
            except NlgcError as error:
                yield refused_row(number, error)


def _mr_row(number: int, line: str) -> Row:
    depth, start = 0, 0
    for mark in _REFERENCE_MARK.finditer(line):
        part = line[start : mark.start() + 1]
        depth, start = depth + part.count("(") - part.count(")"), mark.start() + 1
        if depth <= 0:
            text = line[mark.end() :].strip()
            return Row(number, line[:start], text=natural_sentence(text) if looks_tokenized(text) else text or None)
    return Row(number, line)
