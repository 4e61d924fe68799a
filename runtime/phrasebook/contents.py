"""The lines of a phrasebook: a header, then one entry a line in sorted order, so that a shape is found by bisection."""

import json
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from pathlib import Path
from zlib import crc32

from ...dsl.diagnostics import NlgcError, Span, fault
from ..files import MAX_FILE_BYTES, read_bytes, stamp_of, write_text
from ..fingerprints import digest
from ..folders import cache_folder
from .entries import Change, Entry, line_start, read_entry

FORMAT = 2  # every line of format 1 is a line of format 2

_HEADERS = [b'{"format": %d, "nlgc": "phrasebook"}' % version for version in range(1, FORMAT + 1)]
_CONFLICT_MARKERS = (b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")
_ALWAYS_PARSED = 100  # lines


class Contents:
    """The file as it stood at one moment. A damaged line anywhere in it raises `NlgcError`.

    Parsing a large file would be most of a cold start, so the cache folder notes the last one that was found in order.
    """

    def __init__(self, path: Path | None) -> None:
        self.path, self.stamp = path, path and stamp_of(path)
        data = read_bytes(path).removeprefix(BOM_UTF8) if path and self.stamp else b""
        data = data.replace(b"\r\n", b"\n") if b"\r" in data else data
        self._written = data.split(b"\n") if data and not data.isspace() else [_HEADERS[-1]]
        self._check_header()
        self.lines = self._written[1:-1]
        if len(self.lines) < _ALWAYS_PARSED or not self._receipt(data).exists():
            self.lines = sorted({entry.line for _, entry in self._numbered()})
            if self.lines == self._written[1:-1] and not self._written[-1]:
                self.note_sound(data)

    def _receipt(self, data: bytes) -> Path:
        return cache_folder() / "phrasebooks" / f"{digest(str(self.path))}-{digest(FORMAT, len(data), crc32(data))}"

    def note_sound(self, data: bytes) -> None:
        with suppress(NlgcError, OSError):
            if len(self.lines) >= _ALWAYS_PARSED:
                receipt = self._receipt(data)
                for old in receipt.parent.glob(f"{receipt.name.partition('-')[0]}-*"):
                    old.unlink()
                write_text(receipt, "")

    def _check_header(self) -> None:
        first = self._written[0]
        try:
            header = json.loads(first)
            version = header["format"] if header["nlgc"] == "phrasebook" else None
        except (ValueError, TypeError, KeyError, RecursionError):
            version = None
        if not isinstance(version, int):
            raise self._damage(first, f"the first line must be {_HEADERS[-1].decode()}")
        if not 1 <= version <= FORMAT:
            message = f"this phrasebook has format {version}, and this nlgc reads formats up to {FORMAT}"
            raise fault("newer-format", message, Span(str(self.path), 1), "upgrade nlgc")

    def _damage(self, line: bytes, why: str) -> NlgcError:
        span = Span(str(self.path), self._written.index(line) + 1, 1, 7, line[:200].decode(errors="replace"))
        if line.startswith(_CONFLICT_MARKERS):
            hint = "delete the marker lines and keep both sides: a rejection outweighs an approval"
            return fault("merge-conflict", "the phrasebook has an unresolved merge conflict", span, hint)
        return fault("bad-phrasebook", f"this line is damaged: {why}", span, "mend it or delete it")

    def _numbered(self) -> Iterator[tuple[int, Entry]]:
        for number, line in enumerate(self._written, 1):
            if number > 1 and line.strip() and line not in _HEADERS:
                try:
                    yield number, read_entry(line)
                except ValueError as error:
                    raise self._damage(line, str(error)) from None

    def numbered(self) -> list[tuple[int, Entry]]:
        """Returns every standing entry with its line number, in the file's order."""
        numbered = list(self._numbered())
        standing = set(_standing([entry for _, entry in numbered]))
        return [(number, entry) for number, entry in numbered if entry in standing]

    def of_shape(self, key: str) -> list[Entry]:
        return _standing([read_entry(line) for line in self.lines[self._span(key)]])

    def _span(self, key: str) -> slice:
        first = bisect_left(self.lines, start := line_start(key))
        return slice(first, bisect_left(self.lines, start + b"\xff", first))

    @cached_property
    def rejections(self) -> dict[str, list[Entry]]:
        """By key."""
        entries = _standing(
            [read_entry(line) for line in self.lines if b'"rejected"' in line or b'"withdrawn"' in line]
        )
        rejected = (entry for entry in entries if entry.status == "rejected")
        return {key: list(group) for key, group in groupby(rejected, lambda entry: entry.key)}

    def after(self, change: Change) -> bytes:
        """Returns the file with the change made. A decision that is made again is no longer withdrawn."""
        decided = {entry.mark for entry in change.added if entry.status in ("approved", "rejected")}
        gone = {entry.line for entry in change.removed}
        for key in {entry.key for entry in change.added if entry.mark in decided}:
            gone |= {line for line in self.lines[self._span(key)] if read_entry(line).pattern in decided}
        added = {entry.line for entry in change.added if entry.status != "withdrawn" or entry.pattern not in decided}
        data = b"\n".join(
            [
                _HEADERS[-1],
                *sorted([*(line for line in self.lines if line not in gone and line not in added), *added]),
                b"",
            ]
        )
        if len(data) > MAX_FILE_BYTES:
            raise fault("too-large", f"a phrasebook can have at most {MAX_FILE_BYTES:,} bytes", Span(str(self.path)))
        return data


def _standing(entries: list[Entry]) -> list[Entry]:
    """A merge that keeps the lines of both sides can bring a decision back. Its withdrawal comes with it, and wins."""
    if not (withdrawn := {entry.pattern for entry in entries if entry.status == "withdrawn"}):
        return entries
    return [entry for entry in entries if entry.status != "withdrawn" and entry.mark not in withdrawn]
