"""Money, dates, times, identifiers and verbatim text: values that have one right written form.

An MR gives them as a machine does, such as `1234.5` or `2027-01-05`. Babel writes them as the spec's locale does.
"""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import count, islice

from .bundle import Slot
from .language import locale_of
from .patterns import is_ended

FORMS = ("money", "date", "time", "identifier", "verbatim")
EXPECTED = {
    "money": "an amount such as `1234.50` or `1234.50 EUR`, with up to 18 digits before the point and 10 after",
    "date": "a date such as `2027-01-05`",
    "time": "a time with no zone, such as `14:30`",
    "verbatim": "the name of one of its texts",
}

_AMOUNT = r"(?:[0-9]{1,18}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,5})(?:\.[0-9]{1,10})?"
_CURRENCY = r"[^\s\d.,+−-]{0,4}"
_MONEY = re.compile(rf"([-−+]?)({_CURRENCY})\s?([-−]?)({_AMOUNT})\s?({_CURRENCY})")
_DATE = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?:[T ]00:00(?::00)?)?")
_TIME = re.compile(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?")
_LENGTHS = ("short", "medium", "long", "full")
_PLAIN_SPACES = str.maketrans("\xa0\u202f\u2009", "   ")


def canonical(slot: Slot, text: str, locale: str) -> str:
    """The one spelling that MRs use for this value. Raises `ValueError`, with a reason if there is more to say."""
    if slot.form == "money":
        return _money(slot, text, locale)
    if slot.form == "date":
        return date(*map(int, _match(_DATE, text).groups())).isoformat()
    if slot.form == "time":
        clock = time(*map(int, _match(_TIME, text).groups("0")))  # pyright: ignore[reportArgumentType]
        return clock.isoformat("seconds" if clock.second else "minutes")
    if slot.form == "verbatim" and slot.texts:
        text = slot.texts.get(text.casefold(), text)
        if not slot.open and text not in slot.texts.values():
            raise ValueError("it has " + ", ".join(slot.texts))
    return text


def _match(pattern: re.Pattern[str], text: str) -> re.Match[str]:
    if not (match := pattern.fullmatch(text)):
        raise ValueError
    return match


def _money(slot: Slot, text: str, locale: str) -> str:
    from babel.numbers import get_currency_symbol

    sign, before, inner_sign, digits, after = _match(_MONEY, text).groups()
    if (sign and inner_sign) or (before and after):
        raise ValueError
    mark = before or after
    own = slot.currency and mark in ("", get_currency_symbol(slot.currency, locale_of(locale)))
    if not is_currency(currency := slot.currency if own else mark.upper()):
        raise ValueError("give its currency as a code, such as EUR" + ", or set `currency` in the slot" * (not mark))
    amount = Decimal(digits.replace(",", ""))
    return f"{'-' if amount and (sign or inner_sign) not in ('', '+') else ''}{amount:f} {currency}"


def is_currency(code: str) -> bool:
    from babel.core import get_global

    return code in get_global("all_currencies")


def written(slot: Slot, value: str, locale: str) -> str:
    """A canonical value as it stands in a sentence."""
    if slot.form == "money":
        from babel.numbers import format_currency

        amount, currency = value.split()
        named = slot.format in ("name", "accounting", "standard")
        text = format_currency(
            Decimal(amount),
            currency,
            None if named else slot.format or None,
            locale_of(locale),
            format_type=slot.format if named else "standard",  # pyright: ignore[reportArgumentType]
            decimal_quantization=False,  # so that no digit is rounded away
        )
    elif slot.form == "date":
        from babel.dates import format_date

        text = format_date(date.fromisoformat(value), slot.format or "long", locale_of(locale))
    elif slot.form == "time":
        from babel.dates import format_time

        clock = time.fromisoformat(value)
        text = format_time(clock, slot.format or ("medium" if clock.second else "short"), locale=locale_of(locale))
    else:
        return value
    return text.translate(_PLAIN_SPACES)


def group_of(slot: Slot, value: str) -> str:
    """What a sentence may depend on, and so what a shape keeps of the value: a debt is not worded like a credit."""
    if slot.form == "money":
        amount = Decimal(value.partition(" ")[0])
        return "" if amount > 0 else "negative" if amount else "zero"
    return "unended" if slot.form == "verbatim" and not is_ended(value) else ""


def in_group(slot: Slot, value: str, group: str) -> str:
    """An ordinary value, made one of that group."""
    if slot.form == "money":
        return {"negative": f"-{value.lstrip('-')}", "zero": f"0 {value.partition(' ')[2]}"}.get(group, value)
    return value.rstrip(".") if group == "unended" and not slot.texts else value


def format_fault(slot: Slot, locale: str) -> str | None:
    """Why the slot's `format` would write something untrue, if it would."""
    letters = set(re.sub(r"'[^']*'", "", slot.format)) if slot.format not in _LENGTHS else set()
    if slot.form == "date" and letters & {"Y", "D"}:
        return "`Y` is the year of the week and `D` the day of the year; write `y` and `d`"
    if slot.form == "time" and (letters & set("zZOvVxX") or slot.format in ("long", "full")):
        return "it names a time zone, and a time has none"
    try:
        text = written(slot, "-1234.567 EUR" if slot.form == "money" else spare_values(slot, 1)[0], locale)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):  # Babel has no error of its own
        return f"Babel can't write a {slot.form} so"
    if slot.form == "money" and re.sub(r"\D", "", text).strip("0") != "1234567":
        return "it loses digits of the amount"
    return None if text.strip() and text != slot.format else "it holds no part of the value"


def spare_values(slot: Slot, wanted: int) -> list[str]:
    """Valid values for when a slot's samples run out. A slot with no form has none."""
    return sorted(slot.texts.values(), key=len) or list(islice(_ordinary_values(slot), wanted if slot.form else 0))


def extreme_values(slot: Slot, group: str) -> list[str]:
    """Returns values from the ends of the slot's range, at which a text that was written for one value shows false."""
    if slot.form == "money":
        return [in_group(slot, f"{amount} {slot.currency or 'USD'}", group) for amount in ("0.01", "9500000")]
    if slot.type == "number":
        return ["1", "23"] if slot.ordinal else ["0", "1000", "-40"]
    return {"date": ["1999-12-31", "2060-07-01"], "time": ["03:05", "23:59"]}.get(slot.form, [])


def _ordinary_values(slot: Slot) -> Iterator[str]:
    for n in count():
        if slot.form == "money":
            yield f"{48 + 137 * n}.{25 + 10 * (n % 7)} {slot.currency or 'USD'}"
        elif slot.form in ("date", "time"):
            moment = datetime(2027, 3, 14, 9, 35) + n * timedelta(days=9, minutes=131)
            yield moment.date().isoformat() if slot.form == "date" else moment.time().isoformat("minutes")
        elif slot.form == "verbatim":
            yield f"{slot.label.capitalize()} {n + 1}."
        else:
            yield str(7305 + 1211 * n)
