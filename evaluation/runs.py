"""A saved run: JSON Lines, with a header and then one record an MR."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, overload

from pydantic import TypeAdapter, ValidationError

from ..compiler.domain import Domain
from ..dsl.diagnostics import Span, fault
from .records import Record
from .redaction import redacted

RUN_FORMAT = 1
MAX_LINE_BYTES = 20_000_000
_MARK = "nlgc_run"


def write_run(path: Path, domain: Domain, records: Iterable[Record], settings: Mapping[str, Any]) -> list[Record]:
    """Writes each record as it comes, without its sensitive values, and returns the records as they were given."""
    if path.is_file() and path.stat().st_size and not is_run(path):
        raise fault("cannot-write", f"`{path}` exists and is not a saved run", hint="choose another name")

    def write(mode: str, *lines: Mapping[str, Any]) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open(mode, encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(json.dumps(fields, ensure_ascii=False) + "\n" for fields in lines)
        except OSError as error:
            raise fault("cannot-write", f"can't write `{path}`: {error.strerror}") from None

    write("a")  # a file that can't be written is better found out before the model's work
    written = []
    for record in records:
        if not written:  # an earlier run in the file is kept until this one has something to write
            write("w", {_MARK: RUN_FORMAT, "domain": domain.bundle.domain, "settings": dict(settings)})
        write("a", redacted(domain, record).as_dict())
        written.append(record)
    return written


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
            return [self._read(*place) for place in self._places[index]]
        return self._read(*self._places[index])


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
