"""One line of a phrasebook."""

import json
from typing import Literal, NamedTuple, get_args

from ..fingerprints import Fingerprints, digest

Status = Literal["checked", "approved", "rejected"]

STATUSES: tuple[Status, ...] = get_args(Status)
LINE_START = b'{"mr": "'

_FIELDS = {"mr": str, "status": str, "text": str, "values": dict, "overrides": list, "seal": str}
_encode = json.JSONEncoder(ensure_ascii=False).encode


class Entry(NamedTuple):
    key: str  # the shape: an MR with placeholders
    pattern: str  # the text with placeholders
    status: Status = "checked"
    values: tuple[tuple[str, str], ...] = ()  # where given, the entry holds only for these values of its placeholders
    overrides: tuple[str, ...] = ()  # the kinds of problem that the checks found, and the reviewer accepted
    seal: str = ""  # a digest of the entry and of the spec that it was checked under

    def sealed(self, spec: Fingerprints) -> "Entry":
        """No check bears on a rejection, so its seal lasts for as long as the spec gives MRs the same keys."""
        basis = spec.shapes if self.status == "rejected" else spec.checks
        return self._replace(seal=digest(basis, *self[:-1], size=5))

    @property
    def line(self) -> bytes:
        fields = {"mr": self.key, "status": self.status, "text": self.pattern}
        extras = {"values": dict(self.values), "overrides": self.overrides, "seal": self.seal}
        return _encode(fields | {name: value for name, value in extras.items() if value}).encode()


class Change(NamedTuple):
    """What one write did to the file."""

    added: tuple[Entry, ...] = ()
    removed: tuple[Entry, ...] = ()


def line_start(key: str) -> bytes:
    """How each line of this shape begins."""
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
    values, overrides = fields.get("values", {}), fields.get("overrides", [])
    if not all(isinstance(item, str) for item in [*values.values(), *overrides]):
        raise ValueError("`values` and `overrides` hold text")
    pins = tuple(sorted(values.items()))
    entry = Entry(fields["mr"], fields["text"], fields["status"], pins, tuple(overrides), fields.get("seal", ""))
    if b"\\u" in line:
        _ = entry.line  # raises for half of a surrogate pair
    return entry
