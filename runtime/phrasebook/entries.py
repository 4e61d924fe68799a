"""One line of a phrasebook."""

import json
from typing import Literal, NamedTuple, get_args

from ...compiler.meaning.shapes import Shape
from ...compiler.spec.patterns import placeholders_of
from ..fingerprints import Fingerprints, digest

Status = Literal["checked", "approved", "rejected", "withdrawn"]

STATUSES: tuple[Status, ...] = get_args(Status)

_RULES = 2  # raised when the checks change, so that `checked` entries are checked again
_FIELDS = dict.fromkeys(["mr", "status", "text", "by", "at", "comment", "judged", "seal"], str)
_FIELDS |= {"when": list, "values": dict, "overrides": list}
_encode = json.JSONEncoder(ensure_ascii=False).encode


class Entry(NamedTuple):
    key: str  # the shape: an MR with placeholders
    pattern: str  # the text with placeholders; of a withdrawal, the `mark` of the decision that it takes back
    status: Status = "checked"
    values: tuple[tuple[str, str], ...] = ()  # where given, the entry holds only for these values of its placeholders
    overrides: tuple[str, ...] = ()  # the kinds of problem that the checks found, and the reviewer accepted
    when: tuple[str, ...] | None = None  # the shape's outcomes; None if it had none to record
    by: str = ""  # who decided
    at: str = ""  # when, in ISO 8601
    comment: str = ""
    judged: str = ""  # the judge's mark of the text, and of the template's answer that it passed beside
    seal: str = ""  # a digest of the entry and of the spec that it was checked under

    def sealed(self, spec: Fingerprints) -> "Entry":
        """No check bears on a rejection, so its seal lasts for as long as the spec gives MRs the same shapes."""
        basis = spec.shapes if self.status == "rejected" and self.when is None else spec.checks
        extras = [*([] if self.when is None else [self.when]), *([_RULES] if self.status == "checked" else [])]
        return self._replace(seal=digest(basis, *self[:5], *extras, *filter(None, [self.judged]), size=5))

    def has_outcomes(self, shape: Shape) -> bool:
        return self.when is None or self.when == (shape.outcomes or ())

    def fits(self, shape: Shape) -> bool:
        """Returns whether the entry, which has the shape's key, is for the shape's values."""
        bound = shape.bindings
        pinned = all(name in bound and bound[name].value == value for name, value in self.values)
        return pinned and self.has_outcomes(shape) and bound.keys() >= {*placeholders_of(self.pattern)}

    @property
    def mark(self) -> str:
        """Names a decision, whatever its seal and comment."""
        return digest(*self[:6], self.at, size=5)

    @property
    def line(self) -> bytes:
        fields = {"mr": self.key, "when": self.when, "status": self.status, "text": self.pattern}
        extras = {"values": dict(self.values), "overrides": self.overrides, "by": self.by, "at": self.at}
        extras |= {"comment": self.comment, "judged": self.judged, "seal": self.seal}
        fields = {name: value for name, value in fields.items() if value is not None}
        return _encode(fields | {name: value for name, value in extras.items() if value}).encode()


class Change(NamedTuple):
    """What one write did to the file."""

    added: tuple[Entry, ...] = ()
    removed: tuple[Entry, ...] = ()


def line_start(key: str) -> bytes:
    """Returns how each line of this shape begins."""
    return f'{{"mr": {_encode(key)}, '.encode()


def read_entry(line: bytes) -> Entry:
    """Raises `ValueError`, with what is wrong, if the line is not an entry."""
    try:
        fields = json.loads(line.decode())
    except (ValueError, RecursionError):
        raise ValueError("it is not a JSON object in UTF-8") from None
    if not isinstance(fields, dict) or not {"mr", "status", "text"} <= fields.keys():
        raise ValueError("it needs `mr`, `status` and `text`")
    for name, value in fields.items():
        if type(value) is not _FIELDS.get(name):
            raise ValueError(f"`{name:.40}` {'has the wrong type' if name in _FIELDS else 'is not a known field'}")
    if fields["status"] not in STATUSES:
        raise ValueError(f"`status` is one of {', '.join(STATUSES)}")
    values, overrides, when = fields.pop("values", {}), fields.pop("overrides", []), fields.pop("when", None)
    if not all(isinstance(item, str) for item in [*values.values(), *overrides, *(when or ())]):
        raise ValueError("`when`, `values` and `overrides` hold text")
    lists = {"values": tuple(sorted(values.items())), "overrides": tuple(overrides)}
    entry = Entry(fields.pop("mr"), fields.pop("text"), when=None if when is None else tuple(when), **lists, **fields)
    if b"\\u" in line:
        _ = entry.line  # raises for half of a surrogate pair
    return entry
