"""A saved run: JSON Lines, with a header and then one record an MR."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, Self, overload

from pydantic import TypeAdapter, ValidationError

from ..compiler.domain import Domain
from ..dsl.diagnostics import Span, fault
from .records import Record
from .redaction import redacted

RUN_FORMAT = 1
MAX_LINE_BYTES = 20_000_000
_MARK = "nlgc_run"


class RunWriter:
    """Writes each record as it comes, so that an interrupted run keeps what it has. No sensitive value is written."""

    def __init__(self, path: Path, domain: Domain, settings: Mapping[str, Any] | None = None) -> None:
        self.path, self.domain = path, domain
        if path.is_file() and path.stat().st_size and not is_run(path):
            raise fault("cannot-write", f"`{path}` exists and is not a saved run", hint="choose another name")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("ab")
        except OSError as error:
            raise fault("cannot-write", f"can't write `{path}`: {error.strerror}") from None
        self._header = {_MARK: RUN_FORMAT, "domain": domain.bundle.domain, "settings": dict(settings or {})}
        self._begun = False

    def write(self, record: Record) -> None:
        self._write(redacted(self.domain, record).as_dict())

    def _write(self, *lines: Mapping[str, Any]) -> None:
        """An earlier run in the file is kept until this one has something to write."""
        try:
            if not self._begun:
                self._file.truncate(0)
                self._begun, lines = True, (self._header, *lines)
            for fields in lines:
                self._file.write(json.dumps(fields, ensure_ascii=False).encode(errors="replace") + b"\n")
            self._file.flush()
        except OSError as error:
            raise fault("cannot-write", f"can't write `{self.path}`: {error.strerror}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if not error:
                self._write()
        finally:
            with suppress(OSError):  # what can't be flushed now was reported when it was written
                self._file.close()


class Run(Sequence[Record]):
    """Opening a run only finds its lines. A record is parsed when it is asked for."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        with self._open() as file:
            header = _header(file)
            if header is None:
                raise fault("bad-run", "this is not a saved run", Span(str(path)), "`nlgc eval --save FILE` writes one")
            if header[_MARK] != RUN_FORMAT:
                message = f"this run has format {header[_MARK]}, and this nlgc reads format {RUN_FORMAT}"
                raise fault("newer-format", message, Span(str(path)), "upgrade nlgc, or run it again")
            self._places = list(self._index(file))
        self.domain = str(header.get("domain", ""))
        self.settings: dict[str, Any] = header["settings"]
        self._parser = TypeAdapter(Record)
        self._record = lru_cache(maxsize=512)(self._read)

    def _open(self) -> BinaryIO:
        try:
            return self.path.open("rb")
        except OSError as error:
            raise fault("missing-file", f"can't read `{self.path}`: {error.strerror}") from None

    def _index(self, file: BinaryIO) -> Iterator[tuple[int, int]]:
        offset = file.tell()
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 2):
            if len(line) == MAX_LINE_BYTES:
                message = f"a line of a run can have at most {MAX_LINE_BYTES:,} bytes"
                raise fault("too-large", message, Span(str(self.path), number))
            if line.endswith(b"\n") and not line.isspace():  # a line with no end is still being written
                yield offset, number
            offset += len(line)

    def _read(self, offset: int, number: int) -> Record:
        with self._open() as file:
            file.seek(offset)
            line = file.readline(MAX_LINE_BYTES)
        try:
            return self._parser.validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            message = f"this record is damaged: {' '.join(map(str, problem['loc'][:1]))} {problem['msg']}"
            raise fault("bad-run", " ".join(message.split()), Span(str(self.path), number)) from None

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, index: int) -> Record: ...

    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...

    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        if isinstance(index, slice):
            return [self._record(*place) for place in self._places[index]]
        return self._record(*self._places[index])


def is_run(path: str | Path) -> bool:
    try:
        with open(path, "rb") as file:
            return _header(file) is not None
    except OSError:
        return False


def _header(file: BinaryIO) -> dict[str, Any] | None:
    try:
        header = json.loads(file.readline(MAX_LINE_BYTES))
    except (ValueError, RecursionError):
        return None
    return header if isinstance(header, dict) and _MARK in header and isinstance(header.get("settings"), dict) else None
