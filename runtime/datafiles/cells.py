"""Reads a cell, as a sheet shows it, into the value that its slot takes."""

import functools
import re
from contextlib import suppress
from datetime import datetime

from ...compiler.spec.bundle import Bundle, Slot
from ...compiler.spec.forms import is_currency
from ...compiler.spec.language import NUMBER, Language, locale_of, pairs
from ...dsl.diagnostics import fault
from .words import WORDS

_PLAIN_NUMBER = re.compile(r"-?\d+(?:(\.)\d\d?)?")
_QUANTITY = re.compile(r"([-−+]?)([^\d(−+-]*?)\s*([-−]?)([.,]?\d(?:[\d.,'’\s]*\d)?)\s*([^\d)−-]*)")
_GROUPED = r"(?:\d*|[1-9]\d{{0,2}}(?:[{0}'’\s]\d{{2,3}})*[{0}'’\s]\d{{3}})(?:[{1}]\d+)?"
_WITH_DECIMAL_MARK = {".": re.compile(_GROUPED.format(",", ".")), ",": re.compile(_GROUPED.format(".", ","))}
_BRACKETED = re.compile(r"^([^\w(]*)\((.*)\)(\D*)$")  # An accountant's minus sign.
_TOKEN = re.compile(r"[^\W_]+|[^\s_]")
_MACHINE_MOMENT = re.compile(r"\d{4}-\d\d-\d\d|[\d:]+")


class SheetNumber(str):
    """A workbook's numeric cell as it is shown. Its `number` has a decimal point, whatever the sheet's locale."""

    number: str
    unit: str


class CellReader:
    def __init__(self, bundle: Bundle, separator: str) -> None:
        self._bundle, self._separator = bundle, separator
        self._locale = bundle.locale or bundle.language
        self._shown_marks: set[str] = set()
        self.currency = functools.lru_cache(self._currency)
        self.unit_of = functools.lru_cache(self._unit_of)

    def read(self, slot: Slot, cell: str, unit: str, currency: str) -> tuple[str, str]:
        """Returns a cell's value and unit, given its column's unit and its row's currency.

        A cell that can't be read is returned as it is, for the spec to take or refuse.
        """
        if slot.form in ("date", "time"):
            return cell if _MACHINE_MOMENT.fullmatch(cell) else _moment(slot.form, cell), ""
        if slot.form == "identifier" and re.fullmatch(r"\d(?:[.,]\d+)?E\+\d\d", cell):
            raise fault("data-row", f"a spreadsheet has cut digits from `{slot.name}`", hint="format it as text")
        if (slot.type != "number" and slot.form != "money") or not (quantity := self._quantity(slot, cell)):
            return cell, unit
        number, own = quantity
        if slot.form == "money":
            return self._amount(slot, number, currency, unit, own) if currency or unit or own else number, ""
        if own and self.unit_of(slot.name, own) is None:
            return f"{number} {own}" if isinstance(cell, SheetNumber) else cell, ""
        return number, own if own and self.unit_of(slot.name, own) else unit

    def _amount(self, slot: Slot, number: str, *marks: str) -> str:
        codes: list[str] = []
        for mark in filter(None, marks):
            codes.append(self.currency(mark, codes[0] if codes else slot.currency) or mark)
            if codes[-1] != codes[0]:
                raise fault("data-ambiguous", f"`{slot.name}` is in both {codes[0]} and {codes[-1]}", hint="keep one")
        return f"{number} {codes[0]}"

    def _quantity(self, slot: Slot, cell: str) -> tuple[str, str] | None:
        """Returns a cell's number, with a decimal point, and the unit beside it."""
        if isinstance(cell, SheetNumber):
            return cell.number, cell.unit
        if plain := _PLAIN_NUMBER.fullmatch(cell):
            self._shown_marks.update(plain[1] or "")
            return cell, ""
        if slot.is_list and slot.type == "number" and "," in cell:
            if "," in self._decimal_marks() and re.search(r"\d,\d", cell):
                raise fault("data-ambiguous", f"a comma in `{slot.name}` could mark decimals", hint="write `1.5, 2`")
            return None
        if len(cell) > 100 or not (match := _QUANTITY.fullmatch(_BRACKETED.sub(r"-\1\2\3", cell))):
            return None
        sign, before, inner_sign, digits, after = match.groups()
        marks = [mark for mark, pattern in _WITH_DECIMAL_MARK.items() if pattern.fullmatch(digits)]
        if not marks or (sign and inner_sign) or (before and after):
            return None
        if len(marks) == 1:
            self._shown_marks.add(marks[0])
        mark = self._decimal_mark(slot, digits) if len(marks) > 1 and re.search("[.,]", digits) else marks[0]
        if mark == "," or not NUMBER.fullmatch(digits):
            digits = re.sub(r"^\.", "0.", re.sub(rf"[^\d{mark}]", "", digits).replace(",", "."))
        return sign + inner_sign + digits, (before or after).strip()

    def _decimal_marks(self) -> set[str]:
        """Returns the decimal marks of the spec's locale, of the separator's custom and of the cells so far."""
        own = locale_of(self._locale).number_symbols["latn"]["decimal"]
        return {own, "," if self._separator == ";" else ".", *self._shown_marks}

    def _decimal_mark(self, slot: Slot, digits: str) -> str:
        """Returns the decimal mark of a number like `1,250`, which reads both ways."""
        # Programs write a decimal point in any locale, so a point is never taken for a mark of thousands.
        if (marks := self._decimal_marks()) == {"."} or (marks == {","} and "," in digits):
            return marks.pop()
        whole, mark, part = re.split("([.,])", re.sub(r"\d+(.)\d+", r"1\g<1>250", digits) if slot.sensitive else digits)
        message = f"a number like `{whole}{mark}{part}` in `{slot.name}` could have thousands or decimals"
        cause = f"the separator, the other cells and the spec's locale `{self._locale}` don't settle its decimal mark"
        hint = f"write `{whole}{part}` or `{whole}.{part[:2] if part[2] == '0' else part + '0'}`"
        raise fault("data-ambiguous", f"{message}: {cause}", hint=hint)

    def _currency(self, mark: str, expected: str) -> str:
        """Returns the code for a currency's code, sign or name, or nothing. `$` is `expected` if that is a dollar."""
        if is_currency(mark.upper()):
            return mark.upper()
        for locale in map(locale_of, (self._locale, "en")):
            codes = [code for code, sign in locale.currency_symbols.items() if sign == mark]
            codes += [code for code, name in locale.currencies.items() if name.casefold() == mark.casefold()]
            if not mark.isalpha() and locale.currency_symbols.get(expected, "").endswith(mark):
                return expected
            if codes:
                return codes[0]
        return ""

    def _unit_of(self, name: str, unit: str) -> dict[str, str] | None:
        """Returns the slot and value that state a unit, nothing if the slot says it, or None if the spec can't."""
        slot, locale = self._bundle.slots[name], locale_of(self._locale)
        own = self._unit_words(slot)
        aliases = [{alias.casefold() for alias in names.values()} for names in locale.unit_display_names.values()]
        aliases.append({unit.casefold(), *locale.currencies.get(self.currency(unit, ""), "").casefold().split()})
        rest = "".join(token for token in _TOKEN.findall(unit.casefold()) if token not in own)
        if not rest or any(unit.casefold() in names and own & names for names in aliases):
            return {}
        ending = WORDS["headers"]["unit_slot"]
        for other in sorted(self._bundle.slots.values(), key=lambda other: -len(other.name)):
            if other.name.endswith(ending) and f"{name}_".startswith(other.name.removesuffix(ending)):
                keys = {said.casefold(): key for key, value in other.values.items() for said in (key, *value.phrases)}
                value = keys.get(re.sub(r"\W", "", rest)) if keys else unit
                return {other.name: value} if value else None
        return {} if unit == "$" and not slot.unit else None

    def _unit_words(self, slot: Slot) -> set[str]:
        """Returns the words of a slot's unit or, if it declares none, all its words; with their plurals and signs."""
        words, templates = self._bundle.words, (slot.text_template, *(say.template for say in slot.says))
        said = " ".join(slot.unit or [slot.name, slot.label, *slot.cues, *slot.allow, *templates]).casefold()
        own = {said, *_TOKEN.findall(re.sub(r"{.*?}+", " ", said))}
        own |= set(map(Language(self._bundle.language, words).plural, own))
        return own | {sign for sign, word in pairs(words.spellings).items() if word in own}


@functools.lru_cache(maxsize=4096)
def _moment(form: str, cell: str) -> str:
    """Returns a date or time in ISO form if all the layouts that fit it agree, or else the cell."""
    readings = set()
    for layout in WORDS["layouts"][form]:
        with suppress(ValueError):
            moment = datetime.strptime(re.sub(r"(?<=[^\W\d])\.", "", cell), layout)
            readings.add((moment.time() if form == "time" else moment.date()).isoformat())
    return readings.pop() if len(readings) == 1 else cell
