"""Tells when any file that a spec was built from has changed."""

import os
from pathlib import Path

from ..compiler.spec.bundle import Bundle
from .files import Stamp, stamp_of
from .phrasebook.file import phrasebook_path
from .specs import FileResolver, compile_file, is_bundle, load_bundle
from .student import MANIFEST, student_folder


class WatchedSpec(FileResolver):
    """Each file is stamped before it is read, so an edit during a load is seen as a change."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self._stamps: dict[Path, Stamp] = {}
        self._seen: dict[Path, Stamp] = {}

    def load(self) -> Bundle:
        self._stamps = {}
        self._stamp(self.path)
        self._stamp(student_folder(self.path) / MANIFEST)
        if self.path.is_file() and not is_bundle(self.path):
            return compile_file(self.path, resolver=self).checked_bundle()
        for part in (self.path if self.path.is_dir() else self.path.parent).glob("*.json"):
            self._stamp(part)
        return load_bundle(self.path)

    def watch_phrasebook(self) -> None:
        """A generator follows its phrasebook itself, but a load that failed on one is worth another try."""
        self._stamp(phrasebook_path(self.path))

    def has_changed(self) -> bool:
        return self._look() != self._stamps

    def has_settled(self) -> bool:
        """Whether the files are as they were at the last call. The first half of a spec may well compile."""
        before, self._seen = self._seen, self._look()
        return before == self._seen

    def finds(self, path: Path) -> bool:
        self._stamp(path)
        return super().finds(path)

    def _stamp(self, path: Path) -> None:
        self._stamps.setdefault(path, _stamp_of(path))

    def _look(self) -> dict[Path, Stamp]:
        return {path: _stamp_of(path) for path in self._stamps}


def _stamp_of(path: Path) -> Stamp:
    """A bundle's folder also changes when a phrasebook in it does, which is no change to the spec."""
    return (0, 0, 0) if os.path.isdir(path) else stamp_of(path)
