"""Writes the statements of a spec. Each function returns lines, laid out for people to read and edit."""

import re
from collections.abc import Iterable
from textwrap import wrap

from ...dsl.diagnostics import printable
from ...dsl.mr import quote
from ...dsl.parser import grammar
from .pairs import NAME

TODO = "# TODO: "
_WIDTH = 116


def comment(text: str) -> list[str]:
    return [f"# {line}" for line in wrap(printable(text), _WIDTH, break_on_hyphens=False)]


def todo(message: str) -> list[str]:
    return comment(f"TODO: {message}.")


def listed(keyword: str, phrases: Iterable[str], separator: str = ", ") -> list[str]:
    lines: list[str] = []
    for item in map(quote, phrases):
        if not lines:
            lines.append(f"{keyword} {item}")
        elif len(lines[-1]) + len(item) > _WIDTH - 4:
            lines[-1] += separator.rstrip()
            lines.append(f"{' ' * len(keyword)} {item}")
        else:
            lines[-1] += separator + item
    return lines


def block(head: str, lines: list[str]) -> list[str]:
    """Comments go above the block."""
    comments, body = [line for line in lines if line[0] == "#"], [line for line in lines if line[0] != "#"]
    if len(body) == 1 and len(head) + len(body[0]) < _WIDTH:
        return [*comments, f"{head} {{ {body[0]} }}"]
    return [*comments, head + " {", *(f"  {line}" for line in body), "}"] if body else [*comments, head]


def say(template: str, *conditions: str) -> str:
    return f"say {quote(template)}" + (f" when {', '.join(conditions)}" if conditions else "")


def literal(text: str) -> str:
    """Returns the text without quotes, unless it needs them or could be read as a keyword."""
    is_keyword = any(terminal.pattern.value == text for terminal in grammar().terminals)
    return text if NAME.fullmatch(text) and not is_keyword else quote(text)


def escaped(text: str) -> str:
    """Returns a template that prints the text as it is."""
    return re.sub(r"\{(?=[{%#])|\{$", "{{ '{' }}", text)


def printed(expression: str) -> str:
    return "{{ " + expression + " }}"
