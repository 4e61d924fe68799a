"""The files that `nlgc init` writes for a new domain."""

import os
import re
from pathlib import Path
from string import Template

from ..dsl.diagnostics import fault
from ..dsl.mr import quote, unquote
from ..runtime.files import read_text, write_text
from ..runtime.specs import shipped_domains

_EXAMPLE_FILE = re.compile(r'^examples\s+from\s+("[^"\n]+")', re.MULTILINE)


def spec_path(name: str) -> Path:
    """Returns the spec's path, from a domain's name or a path, with or without `.nlg`."""
    stem = name.removesuffix(".nlg")
    if Path(stem).name in ("", "..") or stem.endswith(("/", "\\")) or not name.isprintable():
        raise fault("bad-name", f"`{name}` names no file", hint="give the domain's name, such as `orders`")
    return Path(f"{stem}.nlg")


def domain_name(path: Path) -> str:
    """Returns the file's name, as far as a spec can spell it."""
    name = re.sub(r"\W+", "_", path.stem).strip("_").lower()
    return name if name[:1].isalpha() else f"domain_{name}".rstrip("_")


def starting_files(path: Path) -> dict[Path, str]:
    """Returns the shipped domain of that name with the files that belong to it, or else the starter."""
    if (shipped := shipped_domains().get(path.stem)) is None:
        starter = Template(read_text(Path(__file__).with_name("starter.nlg")))
        file = quote(path.name) if " " in path.name else path.name
        return {path: starter.substitute(name=domain_name(path), file=file)}
    source = read_text(shipped)
    names = [f"{path.stem}.phrasebook.jsonl", *map(unquote, _EXAMPLE_FILE.findall(source))]
    beside = [name for name in names if (shipped.parent / name).is_file()]
    return {path: source} | {path.parent / name: read_text(shipped.parent / name) for name in beside}


def refuse_existing(*paths: Path) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise fault("exists", f"`{path}` exists already", hint="move it, or choose another name")


def write_new(files: dict[Path, str]) -> None:
    """Writes nothing if any of the files exists."""
    refuse_existing(*files)
    for path, text in files.items():
        write_text(path, text)
