"""Gives a compiled bundle a copy of its spec's phrasebook, so that it can be deployed alone."""

from pathlib import Path

from ..files import read_text, write_text
from ..fingerprints import digest
from .entries import Change
from .file import IN_BUNDLE, Contents, phrasebook_path, rewrite

_COPIED = "phrasebook.copied"  # a digest of each decision in the last copy


def copy_phrasebook(spec: Path, folder: Path) -> None:
    """A decision that was made on the bundle itself is kept."""
    source, target, record = phrasebook_path(spec), folder / IN_BUNDLE, folder / _COPIED
    if source.resolve() == target.resolve() or not (source.exists() or target.exists()):
        return
    entries = {entry for _, entry in Contents(source).numbered()}
    copied = set(read_text(record).split()) if record.exists() else set()

    def replaced(contents: Contents) -> Change:
        old = {entry for _, entry in contents.numbered()}
        gone = [entry for entry in old - entries if entry.status == "checked" or digest(*entry) in copied]
        return Change(tuple(entries - old), tuple(gone))

    rewrite(target, replaced)
    write_text(record, "".join(sorted(f"{digest(*entry)}\n" for entry in entries if entry.status != "checked")))
