"""Agreement and list joining, from a language's rule file and from Babel."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

from ...dsl.diagnostics import fault
from .bundle import Words

if TYPE_CHECKING:
    from babel import Locale

NUMBER = re.compile(r"[-+−]?[0-9]{1,100}(?:,[0-9]{3}){0,30}(?:\.[0-9]{1,100})?")
_FIRST_WORD = re.compile(r"\W*?(-?\d[\d,]*|[^\W\d_]+)(\d?)")


def pairs(rules: list[str]) -> dict[str, str]:
    """Reads rules of the form `left = right`."""
    return {left.strip(): right.strip() for left, _, right in (rule.partition("=") for rule in rules)}


def replace_suffix(word: str, rules: dict[str, str]) -> str:
    """Applies the rule with the longest suffix of `word`."""
    for cut in range(len(word) + 1):
        if word[cut:] in rules:
            return word[:cut] + rules[word[cut:]]
    return word


def is_judged(code: str) -> bool:
    """Returns whether the judge's model reads the language."""
    return code.partition("_")[0] == "en"


def possessive_of(words: Words) -> str:
    """Returns the clitic that makes a value an owner, with its apostrophe, or nothing if the language has none."""
    return next((linker for linker in words.linkers if linker.startswith("'")), "")


@lru_cache
def locale_of(code: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(code)
    except (UnknownLocaleError, ValueError):
        raise fault("unknown-language", f"Babel has no data for language `{code}`") from None


def number_of(text: str) -> Decimal | None:
    """None for the words that an `open` number slot may hold, such as "several"."""
    return Decimal(text.replace(",", "").replace("−", "-")) if NUMBER.fullmatch(text) else None


class Language:
    def __init__(self, code: str, words: Words, locale: str = "") -> None:
        self.code, self.words, self.locale = code, words, locale or code
        self.is_judged = is_judged(code)
        self.ordinal_suffixes = pairs(words.ordinals)
        self._plurals = pairs(words.plurals)
        self._starts = dict.fromkeys(words.vowel_starts, True) | dict.fromkeys(words.consonant_starts, False)
        self.possessive = possessive_of(words)[1:]
        self._has_vowel = lru_cache(maxsize=4096)(self._starts_with_vowel)
        self.plural_category = lru_cache(maxsize=4096)(self._plural_category)

    def _plural_category(self, number: str) -> str:
        value = number_of(number)
        return "other" if value is None or len(number) > 20 else locale_of(self.code).plural_form(value)

    def plural(self, noun: str) -> str:
        return replace_suffix(noun, self._plurals)

    def owning(self, name: str, apostrophe: str) -> str:
        """Returns the possessive. A name that ends as the clitic does takes the apostrophe alone."""
        if name.endswith((f"'{self.possessive}", f"’{self.possessive}")):
            return name
        return name + apostrophe + ("" if name.endswith(self.possessive) else self.possessive)

    def counted(self, number: str, noun: str) -> str:
        """The form of `noun` that follows `number`."""
        return noun if self.plural_category(number) == "one" else self.plural(noun)

    def numeral(self, number: str) -> str:
        """`number` with the locale's marks: `1,500.25` is `1.500,25` in German."""
        if self.locale == "en" or number.isdigit() or not NUMBER.fullmatch(number):  # English is spared loading Babel
            return number
        from babel.numbers import get_decimal_symbol, get_group_symbol

        group, point = get_group_symbol(locale_of(self.locale)), get_decimal_symbol(locale_of(self.locale))
        return number.translate({ord(","): group.strip() or " ", ord("."): point})

    def ordinal(self, number: str) -> str:
        if not (number.isascii() and number.isdigit()):
            return number
        return number + self.ordinal_suffixes.get(locale_of(self.code).ordinal_form(int(number[-9:])), "")

    def join(self, items: Sequence[str], alternatives: bool = False) -> str:
        if len(items) < 2:
            return "".join(items)
        from babel.lists import format_list

        return format_list(list(items), "or" if alternatives else "standard", locale_of(self.code))

    def article(self, following: str) -> str:
        """The indefinite article before `following`, in a language where that depends on the next sound."""
        return (self.words.indefinite or [""])[-1 if self._has_vowel(following[:40]) else 0]

    def _starts_with_vowel(self, text: str) -> bool:
        if not (match := _FIRST_WORD.match(unicodedata.normalize("NFD", text))):
            return False
        word = match[1]
        if word[-1].isdigit() or word[-1] == ",":
            digits = word.replace(",", "")
            spoken = digits[: len(digits) % 3 or 3]  # "18,500" begins with "eighteen"
            return any(
                spoken == rule or (rule[-1] == "*" and spoken.startswith(rule[:-1]))
                for rule in self.words.vowel_numbers
            )
        lowered = word.lower()
        unpronounceable = not any(letter in self._starts for letter in lowered[:2])
        if len(word) == 1 or (word.isupper() and (len(word) <= 4 or unpronounceable) and lowered not in self._starts):
            return lowered[0] in self.words.vowel_letters
        return next(
            (self._starts[lowered[:cut]] for cut in range(len(word), 0, -1) if lowered[:cut] in self._starts), False
        )
