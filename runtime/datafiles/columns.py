"""What the columns of a table, or the keys of an object, mean."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ...dsl.diagnostics import NlgcError, Span, fault
from .rows import Row, bad_row
from .tokenized import is_tokenized_pair, natural_sentence
from .treenlg import TREE, with_reference

HEADER_WITHIN = 50
MAX_COLUMNS = 1000
UNCALCULATED = "#UNCALCULATED!"

_FORMULA_ERRORS = {
    UNCALCULATED,
    "#N/A",
    "#REF!",
    "#VALUE!",
    "#DIV/0!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
}
_ROLES = {
    "mr": ("mr", "meaning_representation"),
    "text": ("text", "ref", "reference", "response", "utterance"),
    "query": ("query", "user_query"),
    "act": ("act", "intent", "dialogue_act", "dialog_act"),
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names}


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def role_of(name: str) -> str | None:
    return _ROLE_OF.get(column_key(name))


def header_strength(cells: Sequence[str], slots: Collection[str]) -> int:
    """2 for a row that is surely the header, 1 for one that could also be a title, else 0."""
    keys = {column_key(cell) for cell in cells[:MAX_COLUMNS]} - {""}
    roles = {_ROLE_OF[key] for key in keys & _ROLE_OF.keys()}
    named = len(keys & {column_key(slot) for slot in slots})
    if "mr" in roles or len(roles) + named > 1:
        return 2
    if "act" in roles or (roles == {"text"} and not slots):
        return 2 if len(keys) > 1 else int("act" in roles)
    return named


def no_header(line: int) -> NlgcError:
    hint = "name the columns in the first row: `mr` and, if you have them, `text` and `query`; or `act` and the slots"
    return fault("data-header", "found no header row with an `mr`, `act` or slot column", Span(line=line), hint)


class Columns:
    """A header, and the reading of each row under it."""

    def __init__(self, header: Sequence[str], slots: Collection[str], line: int) -> None:
        self._span = Span(line=line)
        if any(header[MAX_COLUMNS:]):
            raise fault("data-limit", f"this table has more than {MAX_COLUMNS:,} columns", self._span)
        self._header = list(header[:MAX_COLUMNS])
        self._keys = [column_key(name) for name in self._header]
        self.roles: dict[str, int] = {}
        self._slots: dict[str, int] = {}
        self._extra: dict[str, int] = {}
        has_mr = any(role_of(name) == "mr" for name in self._header)
        known = {} if has_mr else {column_key(slot): slot for slot in slots}
        for index, key in enumerate(self._keys):
            role = self._role(key, has_mr, known)
            if role:
                self._claim(self.roles, role, index)
            elif key and not has_mr and (key in known or not known):
                self._claim(self._slots, known.get(key, key), index)
            else:
                name = self._header[index].lower()
                self._extra[name if name and name not in self._extra else f"column {index + 1}"] = index
        self._refuse_near_slots(known)

    def _role(self, key: str, has_mr: bool, known: Collection[str]) -> str | None:
        role = _ROLE_OF.get(key)
        if role == "act" and has_mr:
            return None
        # A role's other names give way to a slot of that name, and to a column with the role's own name.
        if role not in (key, "mr") and (key in known or role in self._keys):
            return None
        return role

    def _claim(self, taken: dict[str, int], name: str, index: int) -> None:
        if name in taken:
            first, second = (f"{at + 1} (`{self._header[at]}`)" for at in (taken[name], index))
            message = f"columns {first} and {second} could both be `{name}`"
            raise fault("data-ambiguous", message, self._span, "rename or remove one of them")
        taken[name] = index

    def _refuse_near_slots(self, known: dict[str, str]) -> None:
        if not known:
            return
        absent = [key for key, slot in known.items() if slot not in self._slots]
        for index in self._extra.values():
            key, name = self._keys[index][:100], self._header[index]
            if key == "slots":
                hint = "give each slot its own column, or write the whole MR in a column named `mr`"
                raise fault("data-ambiguous", f"column `{name}` holds several slots", self._span, hint)
            if close := _closest(key, absent, 0.75) or _closest(key, known, 0.85):
                hint = f"rename it to `{known[close]}` or, if it is not a slot, to something less alike"
                raise fault("data-ambiguous", f"column `{name}` is nearly the slot `{known[close]}`", self._span, hint)

    def is_filler(self, cells: Sequence[str]) -> bool:
        """An empty row, or the header again, as where two files were joined."""
        return not any(cells) or all(
            column_key(cell) == key for cell, key in zip([*cells, *[""] * len(self._keys)], self._keys, strict=False)
        )

    def row(self, line: int, cells: Sequence[str]) -> Row:
        cells = [*cells, *[""] * (len(self._keys) - len(cells))]
        for index in (*self.roles.values(), *self._slots.values()):
            if cells[index] in _FORMULA_ERRORS:
                message = f"column `{self._header[index]}` holds the formula error {cells[index]}"
                return bad_row(line, "data-row", message, "mend or recalculate it in a spreadsheet, and save again")
        given = {role: cells[index] for role, index in self.roles.items() if cells[index]}
        extra = {name: cells[index] for name, index in self._extra.items() if cells[index] or self._keys[index]}
        mr: str | dict[str, Any] | None = given.get("mr")
        text = given.get("text")
        if "mr" not in self.roles:
            values = {slot: cells[index] for slot, index in self._slots.items() if cells[index]}
            if "act" in given:
                mr = {"act": given["act"], "slots": values}
            elif "act" in self.roles and values:
                return bad_row(line, "data-row", "this row has no act", "fill in its act, or remove the row")
            elif values:
                mr = {"slots": values}
        if mr is None:
            return bad_row(line, "data-row", "this row has no MR", "fill in its MR, or remove the row")
        row = Row(line, mr, given.get("query"), text, None, extra)
        if isinstance(mr, str) and text and TREE.search(text):
            return with_reference(row, mr, text)
        if isinstance(mr, str) and text and is_tokenized_pair(mr, text):
            return row._replace(text=natural_sentence(text))
        return row


def _closest(key: str, known: Iterable[str], cutoff: float) -> str | None:
    return next(iter(difflib.get_close_matches(key, known, 1, cutoff)), None)
