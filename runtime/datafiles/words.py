"""The names and rewriting rules of `words.toml`."""

import re
import tomllib
from pathlib import Path

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def rewritten(rules: list[list[str]], text: str) -> str | None:
    """Returns the replacement of the first rule whose pattern matches all of `text`, or None."""
    return next((match.expand(new) for old, new in rules if (match := re.fullmatch(old, text))), None)
