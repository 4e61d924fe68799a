"""A table's columns, and the row that the cells under them make."""

import functools
import re
from collections.abc import Sequence
from difflib import get_close_matches
from operator import eq
from typing import Any

from ...dsl.diagnostics import Span, fault, printable
from .cells import CellReader
from .delimited import open_brackets
from .headers import MAX_COLUMNS, ROLE_OF, SlotNames, SlotPath, column_key
from .rows import Row
from .tokenized import is_rnnlg_pair, natural_sentence
from .treenlg import TREE, with_reference
from .words import WORDS

UNCALCULATED = "#UNCALCULATED!"

_FORMULA_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:UNCALCULATED|REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)")


class Columns:
    def __init__(self, header: Sequence[str], names: SlotNames, line: int, separator: str = "") -> None:
        self._span, self._names, self._separator = Span(line=line), names, separator
        if any(header[MAX_COLUMNS:]):
            raise fault("data-limit", f"this table has more than {MAX_COLUMNS:,} columns", self._span)
        self._header = list(header[:MAX_COLUMNS])
        self._keys = [column_key(name) for name in self._header]
        self._cells, self._place = CellReader(names.bundle, separator), functools.lru_cache(4096)(names.place)
        self._has_mr = any(ROLE_OF.get(key) == "mr" for key in self._keys)
        self._roles: dict[str, int] = {}
        self._slots: dict[SlotPath, int] = {}
        self._units: dict[int, str] = {}
        self._extra: dict[str, int] = {}
        for index, name in enumerate(self._header):
            if role := self._role(self._keys[index]):
                self._claim(self._roles, role, index)
            elif name and not self._has_mr and (path := self._slot(index)):
                self._claim(self._slots, path, index)
            else:
                self._extra[name.lower() if name and name.lower() not in self._extra else f"column {index + 1}"] = index
        for index in self._extra.values() if names.slots else ():
            self._check_unread(self._header[index])

    def _role(self, key: str) -> str | None:
        is_slot = not self._has_mr and (key,) in self._names.slots
        if key in WORDS["headers"]["currency"] and not self._has_mr and not is_slot:
            return "currency" if any(slot.form == "money" for slot in self._names.slots.values()) else None
        role = ROLE_OF.get(key)
        # A role's other names give way to a slot of that name, and to a column with the role's own name.
        if (role == "act" and self._has_mr) or (role not in (key, "mr") and (is_slot or role in self._keys)):
            return None
        return role

    def _slot(self, index: int) -> SlotPath:
        """Returns the slot that a column holds, if any, and notes the unit in its header."""
        if not self._names.slots:
            return (self._keys[index],)
        header = self._header[index]
        path, rest = self._names.match(header)
        if not (unit := re.sub(WORDS["headers"]["before_unit"], "", rest.lstrip("([ "))):
            return path
        slot = self._names.slots[path]
        is_money = slot.form == "money"
        if self._cells.currency(unit, "") if is_money else self._cells.unit_of(slot.name, unit) is not None:
            self._units[index] = unit
        elif rest[0] not in "([":
            return ()
        elif is_money or slot.type == "number":
            hint = "give a currency's code" if is_money else "convert the values, or give the slot this `unit`"
            message = f"column `{header}` is in `{unit}`, which the spec can't say of `{slot.name}`"
            raise fault("data-ambiguous", message, self._span, f"{hint}; or take it out of the header")
        else:
            _warn(f"column `{header}` is read as `{slot.name}`, without its `{unit}`")
        return path

    def _claim(self, taken: dict[Any, int], name: str | SlotPath, index: int) -> None:
        if taken.setdefault(name, index) != index:
            first, second = (f"{at + 1} (`{self._header[at]}`)" for at in (taken[name], index))
            message = (
                f"columns {first} and {second} could both be `{name if isinstance(name, str) else '.'.join(name)}`"
            )
            raise fault("data-ambiguous", message, self._span, "rename or remove one of them")

    def _check_unread(self, name: str) -> None:
        """Refuses a column that is nearly a slot, and warns of one that has a slot's name in its own."""
        if self._has_mr:
            if self._names.match(name)[0]:
                _warn(f"column `{name}` is not read, since the `mr` column gives the whole MR")
            return
        key, slots = column_key(re.split(r"[(\[]", name[:100])[0]), self._names.bundle.slots
        if key == "slots":
            hint = "give each slot its own column, or write the whole MR in a column named `mr`"
            raise fault("data-ambiguous", f"column `{name}` holds several slots", self._span, hint)
        absent = slots.keys() - {path[-1] for path in self._slots}
        if close := get_close_matches(key, absent, 1, 0.75) or get_close_matches(key, slots, 1, 0.85):
            hint = f"rename it to `{close[0]}` or, if it is not a slot, to something less alike"
            raise fault("data-ambiguous", f"column `{name}` is nearly the slot `{close[0]}`", self._span, hint)
        if path := self._names.within(name):
            _warn(f"column `{name}` is not read; if it is the slot `{'.'.join(path)}`, give it that name")
        elif key in WORDS["headers"]["unit"]:
            _warn(f"column `{name}` is not read; put a unit in its number's cell, or in brackets in its header")

    def is_header(self, cells: Sequence[str]) -> bool:
        """Returns whether a row is the header again, as where two files were joined."""
        return column_key(cells[0]) == self._keys[0] and all(map(eq, map(column_key, self._padded(cells)), self._keys))

    def _padded(self, cells: Sequence[str]) -> Sequence[str]:
        return [*cells, *[""] * missing] if (missing := len(self._keys) - len(cells)) > 0 else cells

    def delimited_row(self, line: int, cells: Sequence[str]) -> Row | None:
        """As `row`, but refuses one in which an unquoted separator has cut a cell in two."""
        at, width = self._roles.get("mr", len(cells)), len(self._keys)
        is_cut = at < len(cells) and open_brackets(cells[at]) > 0 >= open_brackets("".join(cells[at:]))
        if not is_cut and not any(cells[width:]):
            return None if self.is_header(cells) else self.row(line, cells)
        mark = "tab" if self._separator == "\t" else f"`{self._separator}`"
        counts = f"this row has {len(cells)} cells, but the header has {width}"
        message = f"an unquoted {mark} splits this row's MR" if is_cut else counts
        raise fault("data-split", message, hint=f"put each cell that contains a {mark} in double quotes")

    def row(self, line: int, cells: Sequence[str]) -> Row:
        cells = self._padded(cells)
        for index in (*self._roles.values(), *self._slots.values()) if "#" in "".join(cells) else ():
            if _FORMULA_ERROR.fullmatch(cells[index]):
                message = f"column `{self._header[index]}` holds the formula error {cells[index]}"
                raise fault("data-row", message, hint="mend or recalculate it in a spreadsheet, and save again")
        given = {role: cells[index] for role, index in self._roles.items() if cells[index]}
        extra = {name: cells[index] for name, index in self._extra.items() if cells[index] or self._keys[index]}
        mr, text = given.get("mr") if self._has_mr else self._mr(cells, given), given.get("text")
        if not mr:
            raise fault("data-row", "this row has no MR", hint="fill in its MR, or remove the row")
        row = Row(line, mr, given.get("query"), text, None, extra)
        if isinstance(mr, str) and text and TREE.search(text):
            return with_reference(row, mr, text)
        if isinstance(mr, str) and text and is_rnnlg_pair(mr, text):
            return row._replace(text=natural_sentence(text))
        return row

    def _mr(self, cells: Sequence[str], given: dict[str, str]) -> dict[str, Any] | None:
        act, values = given.get("act", ""), {}
        for path, index in self._slots.items():
            if value := cells[index]:
                path, unit = self._place(act, path), self._units.get(index, "")
                if (slot := self._names.slots.get(path)) and (unit or slot.form or slot.type == "number"):
                    value, unit = self._cells.read(slot, value, unit, given.get("currency", ""))
                    for name, stated in (self._cells.unit_of(slot.name, unit) or {}).items() if unit else ():
                        _put(values, self._place(act, (name,)), stated)
                _put(values, path, str(value))
        if act:
            return {"act": act, "slots": values}
        if values and "act" in self._roles:
            raise fault("data-row", "this row has no act", hint="fill in its act, or remove the row")
        return {"slots": values} if values else None


def _put(values: dict[str, Any], path: SlotPath, value: str) -> None:
    held = values.setdefault(path[0], {} if path[1:] else value)
    if path[1:] and isinstance(held, dict):
        _put(held, path[1:], value)
    elif held is not value and (path[1:] or str(held).casefold() != value.casefold()):
        raise fault("data-ambiguous", f"this row gives `{path[0]}` two values", hint="keep one")


def _warn(message: str) -> None:
    from logging import getLogger

    getLogger("nlgc").warning("warning: %s", printable(message))
