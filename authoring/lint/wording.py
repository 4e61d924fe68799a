"""Slips that the compiler accepts, and that can be seen in one declaration."""

import re
from collections.abc import Iterator

from ...compiler.spec.declarations import SLOT_FLAGS, SLOT_KEYWORDS, name_of
from ...compiler.spec.rankers import PRESETS, SCORERS
from ...dsl.diagnostics import Diagnostic, suggest
from ...dsl.syntax import Atom, Statement
from .subject import Subject, warning

_LISTS = ("cue", "allow", "ban", "yes", "no", "unit", "sample", "slots", "negates", "class", "entry")


def unknown_scorers(subject: Subject) -> Iterator[Diagnostic]:
    for rank in [statement for statement in subject.statements if statement.rule == "rank"]:
        names = [atom for step in rank.body for atom in step.arguments if atom.kind == "name"]
        known = [*SCORERS, *(PRESETS if len(names) == 1 else ())]
        if unknown := [atom for atom in names if atom.text.lower() not in known]:
            from ...runtime.scorers.registry import scorer_names

            known += scorer_names()  # it searches the installed packages
        for atom in unknown:
            if (name := atom.text.lower()) not in known:
                hint = "a preset is a whole ranker, so it stands alone" if name in PRESETS else suggest(name, known)
                yield Diagnostic("unknown-scorer", f"there is no scorer `{atom.text}`", atom.span, hint)


def unknown_wildcards(subject: Subject) -> Iterator[Diagnostic]:
    slots = subject.bundle.slots.values()
    known = ["...", *(slot.name.rpartition(".")[2] for slot in slots), *(c for slot in slots for c in slot.classes)]
    lists = [s for s in subject.own("ban", "setting") if s.rule == "ban" or s.texts[0] == "never"]
    for atom in [atom for statement in lists for atom in statement.atoms]:
        for name in re.findall(r"(?<!\S)<(\S*)>(?!\S)", atom.text):
            if name not in known:
                message = f"`<{name}>` names no slot or class, so this phrase matches nothing"
                yield warning("unknown-wildcard", message, atom.span, suggest(name, known))


def keywords_as_values(subject: Subject) -> Iterator[Diagnostic]:
    """Reports a misspelt keyword in an enum's block, which is read as one more value."""
    for declaration in subject.own("slot"):
        slot = subject.bundle.slots.get(name_of(declaration))
        parts = declaration.body if slot and slot.type in ("enum", "nested") else ()
        for part, following in zip(parts, [*parts[1:], None], strict=False):
            if part.rule == "entry" and (keyword := _keyword_meant(part, following, subject)):
                kind = "value" if slot and slot.type == "enum" else "part"
                message = f"`{part.texts[0]}` is read as a {kind} of slot `{name_of(declaration)}`"
                hint = f"did you mean `{keyword}`? If not, put it in quotes"
                yield warning("keyword-as-value", message, part.span, hint)


def _keyword_meant(entry: Statement, following: Statement | None, subject: Subject) -> str | None:
    atom = entry.atoms[0]
    if atom.kind != "name" or len(entry.atoms) > 1 or entry.body or atom.text in subject.bundle.slots:
        return None
    # Ordinary words are close to `text`, `say` or `class`, so those count only with what they take after them.
    after = following.atoms[0] if following and following.span.line == atom.span.line else None
    has_argument = after and (after.kind != "name" or after.text in ("value", "default", "name", "template"))
    keywords = [word for word in SLOT_KEYWORDS if word in SLOT_FLAGS or (has_argument and word not in ("yes", "no"))]
    meant = next((keyword for keyword in keywords if _is_one_slip_from(atom.text.lower(), keyword)), None)
    is_given = meant and any(re.search(rf"\b{re.escape(atom.text)}\b", shot.mr) for shot in subject.bundle.examples)
    return None if is_given else meant


def _is_one_slip_from(word: str, keyword: str) -> bool:
    """Returns whether at most one letter was added, lost or changed, or two changed places."""
    same = next((at for at, letter in enumerate(keyword) if word[at : at + 1] != letter), len(keyword))
    typed, meant = word[same:], keyword[same:]
    return typed[1:] in (meant, meant[1:]) or typed in (meant[1:], meant[1::-1] + meant[2:])


def repeated_items(subject: Subject) -> Iterator[Diagnostic]:
    for statement in subject.own(*_LISTS):
        yield from _repeats(statement.arguments[statement.rule in ("entry", "class") :], "is listed twice")
    for declaration in subject.own("slot", "act"):
        single = [part.atoms[0] for part in declaration.body if part.rule in ("text", "ask", "frame", "act_text")]
        yield from _repeats(single, "is given twice, and only the last one counts")
        slot = subject.bundle.slots.get(name_of(declaration))
        if declaration.rule == "slot" and slot and slot.type == "nested":
            yield from _repeats([part.atoms[0] for part in declaration.body if part.rule == "entry"], "is listed twice")


def _repeats(atoms: list[Atom], complaint: str) -> Iterator[Diagnostic]:
    first: dict[str, Atom] = {}
    for atom in atoms:
        if (earlier := first.setdefault(atom.text, atom)) is not atom:
            yield warning("repeated", f"`{atom.text}` {complaint}", atom.span, f"first on line {earlier.span.line}")
