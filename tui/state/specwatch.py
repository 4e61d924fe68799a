"""Notices when a spec, or a file that it uses, is saved."""

from pathlib import Path

from ...compiler.bundle import Bundle
from ...runtime.phrasebook.file import stamp_of
from ...runtime.specs import compile_file, is_bundle, load_bundle


class SpecWatch:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamps = {file: stamp_of(file) for file in [str(path / "bundle.json" if path.is_dir() else path)]}

    @property
    def changed(self) -> bool:
        return any(stamp_of(file) != stamp for file, stamp in self._stamps.items())

    def load(self) -> Bundle:
        """Raises `NlgcError` with the spec's faults."""
        # Stamped before reading, so that a save in the meantime counts as another change.
        self._stamps = stamps = {file: stamp_of(file) for file in self._stamps}
        if is_bundle(self.path) or not self.path.exists():
            return load_bundle(self.path)
        compilation = compile_file(self.path)
        spans = [*compilation.places.values(), *(diagnostic.span for diagnostic in compilation.diagnostics)]
        self._stamps = {file: stamp_of(file) for file in {span.file for span in spans} if file} | stamps
        return compilation.checked_bundle()
