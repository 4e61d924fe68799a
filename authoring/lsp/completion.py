"""What can be written at the cursor. The grammar gives the keywords, and the spec gives the names."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from ...compiler.spec.bundle import Bundle, CheckSettings, GenerateSettings, Policy, PromptSettings, Style, Words
from ...compiler.spec.declarations import MOODS, TYPES
from ...compiler.spec.rankers import PRESETS, SCORERS
from ...compiler.spec.sandbox import STYLE_VARIABLES, TEMPLATE_VARIABLES
from ...dsl.mr import canonical_name, quote
from ...dsl.parser import Beginning, read_beginning
from ...runtime.specs import shipped_folder

Kind = Literal["Keyword", "Function", "Field", "EnumMember", "Variable", "Property", "File"]

_SETTINGS = {"prompt": PromptSettings, "generate": GenerateSettings, "check": CheckSettings}
_SETTINGS |= {"style": Style, "words": Words}
_LINE = re.compile(r'(?:[^"#]|"(?:\\.|[^"\\])*+")*+')
_MR_MARK = re.compile(r'"(?:\\.|[^"\\])*+"|(?:(?<![\w\-])([\w\-]++)\s*+)?([()\[\]=,;])')


class Option(NamedTuple):
    text: str
    kind: Kind


def options_at(before: str, bundle: Bundle, path: Path) -> list[Option]:
    """`before` is the spec's text up to the cursor. The editor narrows the options to the word being typed."""
    line = before.rpartition("\n")[2]
    code = _LINE.match(line)
    unfinished = line[code.end() if code else 0 :]
    if unfinished.startswith("#"):
        return []
    word = re.match(r"\w*", before[::-1])
    beginning = read_beginning(before[: len(before) - (len(unfinished) or (word.end() if word else 0))])
    if unfinished:
        return _in_string(unfinished, beginning, bundle, path)
    if beginning.mr is not None:
        return _in_mr(beginning.mr, bundle)
    return _names(beginning, bundle) + _options("Keyword", filter(str.isidentifier, beginning.keywords))


def _options(kind: Kind, names: Iterable[str]) -> list[Option]:
    return [Option(name, kind) for name in dict.fromkeys(names)]


def _slot_names(bundle: Bundle) -> list[Option]:
    return _options("Field", (name.rpartition(".")[2] for name in bundle.slots))


def _in_string(text: str, beginning: Beginning, bundle: Bundle, path: Path) -> list[Option]:
    if beginning.words[-1:] == ["use"]:
        shipped = [f"std/{file.stem}" for file in sorted((shipped_folder() / "std").glob("*.nlg"))]
        return _options("File", [*shipped, *(file.stem for file in sorted(path.parent.glob("*.nlg")) if file != path)])
    if max(text.rfind("{{"), text.rfind("{%")) <= max(text.rfind("}}"), text.rfind("%}")):
        return []
    if beginning.words[:1] == ["style"]:
        return _options("Variable", STYLE_VARIABLES)
    return _slot_names(bundle) + _options("Variable", [*TEMPLATE_VARIABLES, *bundle.phrases])


def _in_mr(text: str, bundle: Bundle) -> list[Option]:
    holders: list[str] = []
    assigned, in_list = "", False
    for mark in _MR_MARK.finditer(text):
        name, sign = canonical_name(mark[1] or ""), mark[2]
        if sign == "(":
            holders.append(name)
        elif sign == ")":
            holders, assigned = holders[:-1], ""
        elif sign in ("=", "["):
            assigned, in_list = name or assigned, sign == "["
        elif sign == "]" or (sign and not in_list):
            assigned, in_list = "", False
    holder = holders[-1] if holders else ""
    if assigned:
        return _values(bundle, f"{holder}.{assigned}" if f"{holder}.{assigned}" in bundle.slots else assigned, False)
    if holder in bundle.acts and not set(holders[:-1]) & bundle.acts.keys():
        takes = bundle.acts[holder].slots
        return _options("Field", [name for name in bundle.slots if "." not in name] if takes is None else takes)
    if holder in bundle.slots:
        return _options("Field", bundle.slots[holder].children)
    return _options("Function", [*bundle.acts, *bundle.relations])


def _values(bundle: Bundle, name: str, quoted: bool) -> list[Option]:
    if (slot := bundle.slots.get(name)) is None:
        return _options("Function", {"act": bundle.acts, "relation": bundle.relations}.get(name, ()))
    values = ["yes", "no"] if slot.type == "bool" else [*slot.values, *slot.samples]
    return _options("EnumMember", [quote(v) if quoted and not v.isidentifier() else v for v in values])


def _names(beginning: Beginning, bundle: Bundle) -> list[Option]:
    words = ["", "", *beginning.words]
    declaration, last = beginning.words[0] if beginning.words else "", words[-1]
    if not beginning.takes_name:
        return []
    if declaration in _SETTINGS and "{" in words:
        if last in _SETTINGS[declaration].model_fields and words[-2] != "style":
            annotation = _SETTINGS[declaration].model_fields[last].annotation
            choices = ["true", "false"] if annotation is bool else get_args(annotation)
            return _options("EnumMember", bundle.styles if last == "style" else [c for c in choices if type(c) is str])
        return _options("Property", _SETTINGS[declaration].model_fields)
    if declaration == "rank":
        return _options("Function", [*SCORERS, *(PRESETS if last == "rank" else ())])
    if last == "=":
        owner = words[3 + (declaration == "extend")]
        return _values(bundle, canonical_name(owner if words[-2] == "value" else words[-2].rpartition(".")[2]), True)
    if last in (":", "of"):
        return _options("Keyword", TYPES)
    if last in ("policy", "mood"):
        return _options("EnumMember", get_args(Policy) if last == "policy" else MOODS)
    if declaration == "extend" and last in ("slot", "act"):
        return _slot_names(bundle) if last == "slot" else _options("Function", bundle.acts)
    listing = next((word for word in reversed(words) if word in ("slots", "when", "{", "}")), "")
    if listing == "when" and last in ("when", ",", "or", "not"):
        return _slot_names(bundle) + _options("Variable", ["value", "act", "relation"])
    if (listing == "slots" and last in ("slots", ",")) or (not listing and last in ("not", "like")):
        return _slot_names(bundle)
    return []
