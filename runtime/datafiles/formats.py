"""Applies a spreadsheet's number format to a cell, so that it is read as its user sees it."""

import datetime
import functools
import locale
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from .cells import SheetNumber

_DECORATION = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|\\(.)|[_*].')
_DIGITS = re.compile(r"(?i)general|@|[0#?.](?:.*[0#?])?\.?(,*)")
_DIGIT_GROUPS = re.compile(r"\(?0++(?:[ ()-]++0++)++")
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


def shown(value: Any, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _shown_number(value, number_format.split(";")[0])
    if isinstance(value, datetime.datetime | datetime.time):
        return _shown_moment(value, _DECORATION.sub("", number_format).lower())
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in number_format else "")
    # Excel stores a carriage return as this escape.
    return str(value).replace("_x000D_", "").replace("\r\n", "\n").strip()


def _shown_number(value: float, number_format: str) -> str:
    """Keeps the format's digits and what stands around them. Grouping is for the spec to add."""
    number = Decimal(f"{value:.15g}") if isinstance(value, float) else Decimal(value)  # A spreadsheet shows 15 digits.
    layout, pattern, before, after, unit = _parts(number_format)
    if layout and number == abs(int(number)) and len(str(int(number))) <= layout.count("0"):
        return layout.replace("0", "{}").format(*str(int(number)).zfill(layout.count("0")))
    number *= 100 if "%" in pattern else 1
    digits = f"{abs(number):f}"
    if re.search("[0#]", pattern) and not re.search("[Ee][+-]|/", pattern):
        whole, _, fraction = pattern.partition(".")
        number = _ROUNDING.quantize(number, Decimal(1).scaleb(-sum(map(fraction.count, "0#?"))))
        units, _, decimals = f"{abs(number):f}".partition(".")
        decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
        digits = units.zfill(whole.count("0")) + (decimals and "." + decimals)
    sign = "-" * (number < 0)
    cell = SheetNumber(sign + (digits if (before + after).strip() == "$" else f"{before}{digits}{after}".strip()))
    cell.number, cell.unit = sign + digits, unit
    return cell


@functools.lru_cache
def _parts(number_format: str) -> tuple[str, str, str, str, str]:
    """Returns a format's layout if it is like `000-0000`, its pattern, the text on either side, and its unit."""
    masked = _DECORATION.sub(lambda match: " " * len(match[0]), number_format)
    start, end = digits.span() if (digits := _DIGITS.search(masked)) else (0, len(masked))
    before, after = (_DECORATION.sub(r"\1\2\3", part) for part in (number_format[:start], number_format[end:]))
    if digits and digits[1]:  # Commas scale the number down to suit a word like "K", and it is read in full.
        after = re.sub(r"^\s*\w+", "", after)
    layout = re.sub(r'[\\"]', "", number_format)
    unit = _currency(number_format) or (before + after).strip()
    return layout if _DIGIT_GROUPS.fullmatch(layout) else "", masked, before, after, unit


def _currency(number_format: str) -> str:
    """Returns the currency of a sign that comes with its country, as `[$$-1009]` and `[$$-en-CA]` do, or nothing."""
    if not (match := re.search(r"\[\$([^\]-]+)-(?:([0-9A-Fa-f]{3,4})|([a-z]+-[A-Z]{2}))\]", number_format)):
        return ""
    from babel import localedata, numbers

    place = locale.windows_locale.get(int(match[2], 16), "") if match[2] else match[3].replace("-", "_")
    codes = numbers.get_territory_currencies(place[-2:]) if localedata.exists(place) else []
    return next((code for code in codes if match[1].rstrip(".") in numbers.get_currency_symbol(code, place)), "")


def _shown_moment(value: datetime.datetime | datetime.time, pattern: str) -> str:
    """Dates are in ISO order, because the order on screen depends on the machine that opens the file."""
    clock = f"{value.hour % 12 or 12}" if "am/pm" in pattern else f"{value.hour:0{2 if 'hh' in pattern else 1}}"
    clock += f":{value.minute:02}" + (f":{value.second:02}" if value.second and "s" in pattern else "")
    if "am/pm" in pattern:
        clock += " AM" if value.hour < 12 else " PM"
    if isinstance(value, datetime.time) or not re.search("[dy]|mmm", pattern):
        return clock
    timed = "h" in pattern and value.time() != datetime.time()
    return value.date().isoformat() + (f" {value.hour:02}:{value.minute:02}" if timed else "")
