"""A rule file is no spec on its own: it is checked through the specs that use it."""

import re
from pathlib import Path

from ...dsl.diagnostics import NlgcError
from ...runtime.files import read_text
from ...runtime.specs import compile_file

_DOMAIN = re.compile(r"^[ \t]*domain\s", re.MULTILINE)


def users_of(path: Path, source: str | None = None) -> list[Path]:
    """Returns the specs in its folder and the one above that use `path`, or none if it names a domain itself."""
    is_rule_file = path.is_file() and not _is_spec(path) if source is None else not _DOMAIN.search(source)
    if not is_rule_file:
        return []
    above = path.parent.parent if path.parent.name else path.parent / ".."
    specs = [spec for folder in (path.parent, above) for spec in sorted(folder.glob("*.nlg")) if _is_spec(spec)]
    return [spec for spec in specs if path.resolve() in {Path(file).resolve() for file in compile_file(spec).sources}]


def _is_spec(path: Path) -> bool:
    try:
        return bool(_DOMAIN.search(read_text(path)))
    except NlgcError:
        return False
