"""A phrasebook on disk: where it is, following it as others change it, and changing it safely."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ...dsl.diagnostics import NlgcError, fault
from ..files import locked, read_text, stamp_of, write_text
from ..fingerprints import digest
from .contents import Contents
from .entries import Change

IN_BUNDLE = "phrasebook.jsonl"
SUFFIX = f".{IN_BUNDLE}"

_COPIED = "phrasebook.copied"  # a digest of each decision in a bundle's last copy
_MERGE_RULE = f"*{IN_BUNDLE} merge=union"


def phrasebook_path(spec: Path) -> Path:
    """`X.phrasebook.jsonl` for `X.nlg`. `X.bundle` uses that same file if it is there, and else its own copy."""
    if spec.name == "bundle.json":
        spec = spec.parent
    if not spec.is_dir():
        return spec.with_suffix(SUFFIX)
    beside = Path(os.path.splitext(os.path.abspath(spec))[0] + SUFFIX)
    return beside if beside.exists() else spec / IN_BUNDLE


class PhrasebookFile:
    """With no path it is empty. Each write is on disk when it returns, and one that raises has changed nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self.path, self._absolute = path, str(path.absolute()) if path else ""
        self.is_broken = False
        self._stamp: object = None

    @cached_property
    def contents(self) -> Contents:
        """As at the last `refresh`."""
        contents = Contents(self.path)
        self._stamp = contents.stamp
        return contents

    def refresh(self) -> Contents:
        """Reads the file again if it has changed. While it is broken, the last good entries stay in service."""
        if self.contents and self._absolute and (stamp := stamp_of(self._absolute)) != self._stamp:
            try:
                self.contents, self.is_broken = Contents(Path(self._absolute)), False
            except NlgcError as error:
                from logging import getLogger

                getLogger("nlgc").warning("keeping the phrasebook as it was\n%s", error)
                self.is_broken = True
            self._stamp = stamp
        return self.contents

    def rewrite(self, decide: Callable[[Contents], Change]) -> Change:
        """Applies what `decide` makes of the file as it stands, while no other writer can change it."""
        if not self._absolute:
            raise fault("cannot-write", "this generator was made without a path, so it has no phrasebook file")
        with locked(path := Path(self._absolute)):
            change = decide(contents := Contents(path))
            if set(change.added) != set(change.removed):
                write_text(path, (data := contents.after(change)).decode())
                contents.note_sound(data)
                _tell_git(path.resolve().parent)
        self._stamp = "unknown"  # two writes within one tick of the clock could otherwise look alike
        return change


def _tell_git(folder: Path) -> None:
    """In a repository, has git keep the lines of both sides. It would else refuse to merge neighbouring lines."""
    if any((parent / ".git").exists() for parent in (folder, *folder.parents)):
        with suppress(NlgcError):
            rules = read_text(attributes) if (attributes := folder / ".gitattributes").exists() else ""
            if IN_BUNDLE not in rules:
                write_text(attributes, "".join(f"{line}\n" for line in [*rules.splitlines(), _MERGE_RULE]))


def copy_phrasebook(spec: Path, folder: Path) -> None:
    """Gives a bundle a copy, to be deployed with. A decision that was made on the bundle itself is kept."""
    source, target, record = phrasebook_path(spec), folder / IN_BUNDLE, folder / _COPIED
    if source.resolve() == target.resolve() or not (source.exists() or target.exists()):
        return
    entries = {entry for _, entry in Contents(source).numbered()}
    copied = set(read_text(record).split()) if record.exists() else set()

    def replaced(contents: Contents) -> Change:
        old = {entry for _, entry in contents.numbered()}
        gone = [e for e in old - entries if e.status == "checked" or digest(*e[:5], e.seal) in copied]
        return Change(tuple(entries - old), tuple(gone))

    PhrasebookFile(target).rewrite(replaced)
    write_text(record, "".join(sorted(f"{digest(*e[:5], e.seal)}\n" for e in entries if e.status != "checked")))
