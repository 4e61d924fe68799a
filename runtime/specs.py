"""Finds and reads spec files, the rule files that they use and their example files."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..compiler.spec.bundle import Bundle
from ..dsl.diagnostics import Diagnostic, Span, fault, suggest
from .cache.compiled import Inputs, cached_bundle, content_of, keep_bundle
from .files import read_text

if TYPE_CHECKING:
    from ..compiler.compile import Compilation, ExampleRow


def shipped_folder() -> Path:
    from .. import domains

    return Path(domains.__file__).parent


def shipped_domains() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped_folder().glob("*.nlg"))}


class FileResolver:
    """Looks beside the file that asks and then, for `std/...`, among the shipped rule files."""

    def __init__(self) -> None:
        self.inputs: Inputs = {}

    def finds(self, path: Path) -> bool:
        """Notes the file even if it is missing, since one that appears there later would be used."""
        self.inputs.setdefault(str(path.absolute()), content_of(path))
        return _is_file(path)

    def rules(self, name: str, origin: str) -> tuple[str, str]:
        file = name.removesuffix(".nlg") + ".nlg"
        places = [Path(origin).parent / file, *([shipped_folder() / file] if name.startswith("std/") else [])]
        if path := next((place for place in places if self.finds(place)), None):
            return str(path.resolve() if ".." in path.parts else path), read_text(path)
        shipped = [f"std/{path.stem}" for path in sorted((shipped_folder() / "std").glob("*.nlg"))]
        raise fault("missing-file", f"there is no rule file `{places[0]}`", hint=suggest(name, shipped))

    def examples(self, name: str, origin: str, bundle: Bundle) -> "Iterator[ExampleRow | Diagnostic]":
        path = Path(origin).parent / name
        if not self.finds(path):
            raise fault("missing-file", f"there is no example file `{path}`")
        return example_rows(path, bundle)


def _is_file(path: Path) -> bool:
    return len(str(path)) < 255 * 16 and all(len(part.encode()) < 256 for part in path.parts) and path.is_file()


def example_rows(path: Path, bundle: Bundle) -> "Iterator[ExampleRow | Diagnostic]":
    from ..compiler.compile import ExampleRow
    from .datafiles import read_rows

    for row in read_rows(path, bundle):
        span = Span(str(path), row.line)
        if row.error:
            yield row.error
        elif row.mr is not None and row.text:
            yield ExampleRow(span, row.mr, row.text, row.query)
        elif not row.extra.get("unrestored"):
            yield Diagnostic("bad-example", "an example needs an MR and a text", span)


def compile_file(path: str | Path, source: str | None = None, resolver: FileResolver | None = None) -> "Compilation":
    """Compiles the spec at `path`, or `source` as though it stood there."""
    from ..compiler.compile import compile_spec

    return compile_spec(read_text(path) if source is None else source, str(path), resolver or FileResolver())


def is_bundle(path: Path) -> bool:
    return path.is_dir() or path.name == "bundle.json"


def load_bundle(spec: str | Path) -> Bundle:
    """The bundle of a `.nlg` file or a compiled folder."""
    path = Path(spec)
    if not path.exists():
        hint = f"`nlgc init {path.stem}` writes it" if path.stem in shipped_domains() else ""
        raise fault("missing-file", f"there is no spec or bundle at `{path}`", hint=hint)
    if is_bundle(path):
        from .bundles import read_bundle

        return read_bundle(path if path.is_dir() else path.parent)
    if (bundle := cached_bundle(path)) is None:
        resolver = FileResolver()
        resolver.finds(path)
        bundle = compile_file(path, resolver=resolver).checked_bundle()
        keep_bundle(path, resolver.inputs, bundle)
    return bundle
