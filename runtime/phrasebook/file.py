"""The phrasebook on disk: a header, then one entry a line in sorted order, so that a shape is found by bisection."""

import json
import os
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path

from ...dsl.diagnostics import NlgcError, Span, fault
from ..files import MAX_FILE_BYTES, write_text
from .entries import LINE_START, Change, Entry, line_start, read_entry

FORMAT = 1
IN_BUNDLE = "phrasebook.jsonl"
SUFFIX = f".{IN_BUNDLE}"

_HEADER = b'{"format": %d, "nlgc": "phrasebook"}' % FORMAT
_CONFLICT_MARKERS = (b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")
_LOCK_SECONDS = 30
_READ_WHOLE_BELOW = 300  # lines

Stamp = tuple[int, int, int] | None


def phrasebook_path(spec: Path) -> Path:
    """`X.phrasebook.jsonl` for `X.nlg`. `X.bundle` uses that same file if it is there, and else its own copy."""
    if spec.name == "bundle.json":
        spec = spec.parent
    if not spec.is_dir():
        return spec.with_suffix(SUFFIX)
    beside = Path(os.path.splitext(os.path.abspath(spec))[0] + SUFFIX)
    return beside if beside.exists() else spec / IN_BUNDLE


def stamp_of(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return 0, 0, 0
    return status.st_mtime_ns, status.st_size, status.st_ino


class Contents:
    """The file as it stood at one moment. A large file's lines are parsed only when they are asked for."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.stamp = stamp_of(str(path)) if path else None
        data = _read(path) if path and self.stamp else b""
        self._written = data.split(b"\n") if data and not data.isspace() else [_HEADER]
        if not self._written[-1]:
            self._written.pop()
        self._check_header()
        self.lines = self._written[1:]
        if len(self.lines) < _READ_WHOLE_BELOW or not _looks_untouched(self.lines):
            self.lines = sorted({entry.line for _, entry in self.numbered()})

    def _check_header(self) -> None:
        first = self._written[0]
        try:
            header = json.loads(first)
            version = header["format"] if header["nlgc"] == "phrasebook" else None
        except (ValueError, TypeError, KeyError, RecursionError):
            version = None
        if not isinstance(version, int):
            raise self._damage(first, f"the first line must be {_HEADER.decode()}")
        if version != FORMAT:
            message = f"this phrasebook has format {version}, and this nlgc reads format {FORMAT}"
            raise fault("newer-format", message, Span(str(self.path), 1), "upgrade nlgc")

    def _damage(self, line: bytes, why: str) -> NlgcError:
        span = Span(str(self.path), self._written.index(line) + 1, 1, 7, line[:200].decode(errors="replace"))
        if line.startswith(_CONFLICT_MARKERS):
            hint = "delete the marker lines and keep both sides: a rejection outweighs an approval"
            return fault("merge-conflict", "the phrasebook has an unresolved merge conflict", span, hint)
        return fault("bad-phrasebook", f"this line is damaged: {why}", span, "mend it or delete it")

    def _entry(self, line: bytes) -> Entry:
        try:
            return read_entry(line)
        except ValueError as error:
            raise self._damage(line, str(error)) from None

    def numbered(self) -> Iterator[tuple[int, Entry]]:
        """Every entry with its line number, in the file's order."""
        for number, line in enumerate(self._written, 1):
            if number > 1 and line.strip() and line != _HEADER:
                yield number, self._entry(line)

    def of_shape(self, key: str) -> list[Entry]:
        start = line_start(key)
        first = bisect_left(self.lines, start)
        return [self._entry(line) for line in self.lines[first : bisect_left(self.lines, start + b"\xff", first)]]

    def rejections(self) -> list[Entry]:
        entries = [self._entry(line) for line in self.lines if b'"rejected"' in line]
        return [entry for entry in entries if entry.status == "rejected"]

    def text_after(self, change: Change) -> str:
        removed = set(change.removed)
        starts = tuple({line_start(entry.key) for entry in removed})
        lines = list(self.lines)
        for start in sorted(starts, reverse=True):
            span = slice(bisect_left(self.lines, start), bisect_left(self.lines, start + b"\xff"))
            lines[span] = [line for line in self.lines[span] if self._entry(line) not in removed]
        added = {entry.line for entry in change.added}.difference(lines)
        data = b"\n".join([_HEADER, *sorted([*lines, *added]), b""])
        if len(data) > MAX_FILE_BYTES:
            raise _too_large(self.path)
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            raise self._damage(data.split(b"\n")[data.count(b"\n", 0, error.start)], "it is not UTF-8") from None


def _too_large(path: Path | None) -> NlgcError:
    return fault("too-large", f"a phrasebook can have at most {MAX_FILE_BYTES:,} bytes", Span(str(path)))


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise _too_large(path)
        data = path.read_bytes().removeprefix(BOM_UTF8)
    except OSError as error:
        raise fault("missing-file", f"can't read `{path}`: {error.strerror}") from None
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data


def _looks_untouched(lines: list[bytes]) -> bool:
    """A quick test that fails for a conflict marker, a cut-off line, and lines that someone added by hand."""
    return (
        lines[0].startswith(LINE_START)
        and lines[-1].startswith(LINE_START)
        and sorted(lines) == lines
        and {*map(itemgetter(slice(-22, -12)), lines)} == {b' "seal": "'}
    )


def rewrite(path: Path, decide: Callable[[Contents], Change]) -> Change:
    """Applies what `decide` makes of the file as it stands, while no other writer can change it."""
    with _locked(path):
        contents = Contents(path)
        change = decide(contents)
        if set(change.added) != set(change.removed):
            write_text(path, contents.text_after(change))
        return change


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from glob import escape

    from filelock import FileLock, Timeout

    path = path.resolve()
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=_LOCK_SECONDS):
            for draft in path.parent.glob(f".{escape(path.name)}.*.tmp"):  # left by a writer that was killed
                draft.unlink()
            yield
    except Timeout:
        raise fault("cannot-write", f"another process has held `{path}` for {_LOCK_SECONDS} seconds") from None
    except OSError as error:
        raise fault("cannot-write", f"can't write `{path}`: {error.strerror}") from None
