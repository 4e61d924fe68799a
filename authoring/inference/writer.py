"""Writes what was inferred as a spec for people to read and edit."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from textwrap import wrap

from ... import dsl
from ...compiler.spec.bundle import Act, Condition, EnumValue, Say, Slot
from ...dsl.diagnostics import printable
from ...dsl.mr import Special, acts_of, quote, write_mr
from .pairs import NAME, Pair
from .study import Study

TODO = "TODO"
_WIDTH = 116
_FLAGS = ("delex", "loose", "needs_cue", "shared", "optional_mention", "silent")
_PLAIN = re.compile(r"yes|no|dontcare|\d+")


def write_spec(study: Study, name: str, header: list[str], examples: list[Pair]) -> str:
    wording = study.wording
    blocks = [
        [*(line for text in header for line in _comment(text)), f"domain {name}", f"language {wording.code}"],
        [
            "# Words that any answer may use. A word that the spec does not know is refused as an added fact.",
            *_listed("allow", study.allow),
        ],
        [f"words {{ dontcare {', '.join(map(quote, sorted(study.dontcare)))} }}"] if study.dontcare else [],
        _comment(
            "Slots. `say` is what the template answer says of a value, and `ask` is its question for `?`. "
            "A `cue` ties a value to its slot, and `allow` lists more words that may come with it. "
            "With `delex`, the model sees a `sample` in place of the value."
        ),
        *(_slot(study, slot) for slot in study.slots.values()),
        ["# Parts that the templates share.", *(f"phrase {key} {quote(text)}" for key, text in study.phrases.items())],
        _comment("Acts. Each takes any slot. The first `say` that fits is used; `rest` lists the slots not yet said."),
        *(_act(study, act) for act in study.acts.values()),
        [
            line
            for key, relation in study.relations.items()
            for line in [*_todos(study, "relation", key), f"relation {key} {{ join {quote(relation.join)} }}"]
        ],
        _drafted_style(study) if _needs_drafts(study) else [],
        list(_examples(examples)),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _needs_drafts(study: Study) -> bool:
    """From notes, a small model words one act well, but leaves out a second act or a second question."""
    compound = sum(
        len(acts_of(text.pair.mr)) > 1 or sum(leaf.value is Special.ASKED for leaf in text.leaves) > 1
        for text in study.texts
    )
    return compound > len(study.texts) / 10


def _drafted_style(study: Study) -> list[str]:
    return [
        "# The model rewords the template's answer, since a small one can't compose several acts by itself.",
        "style drafted {",
        *(f"  {part} {quote(study.wording.phrase(part))}" for part in ("header", "request")),
        '  separator "\\n\\n"',
        "}",
        "prompt { style drafted }",
    ]


def _comment(text: str, indent: str = "") -> list[str]:
    return [f"{indent}# {line}" for line in wrap(printable(text), _WIDTH, break_on_hyphens=False)]


def _todos(study: Study, kind: str, name: str) -> list[str]:
    return [line for todo in study.todos[kind, name] for line in _comment(f"{TODO}: {todo}.")]


def _listed(keyword: str, items: list[str], separator: str = ", ") -> list[str]:
    lines = [f"{keyword} {quote(items[0])}"] if items else []
    for item in map(quote, items[1:]):
        if len(lines[-1]) + len(item) > _WIDTH - 4:
            lines[-1] += separator.rstrip()
            lines.append(" " * (len(keyword) + 1) + item)
        else:
            lines[-1] += separator + item
    return lines


def _block(head: str, lines: list[str]) -> list[str]:
    if len(lines) == 1 and len(head) + len(lines[0]) < _WIDTH:
        return [f"{head} {{ {lines[0]} }}"]
    return [head + " {", *(f"  {line}" for line in lines), "}"] if lines else [head]


def _slot(study: Study, slot: Slot) -> list[str]:
    roles = {study.subject: "names what is spoken of", study.kind: "says what sort it is", study.count: "counts them"}
    above = _comment(f"This slot {roles[slot.name]}.") if slot.name in roles else []
    above += _todos(study, "slot", slot.name)
    if slot.negated:
        return above + _block(f"slot {slot.name}: not {study.negations[slot.name]}", list(map(_say, slot.says)))
    kind = ("list of " if slot.is_list else "") + slot.type + (" open" if slot.open else "")
    head = f"slot {slot.name}" if slot.children else f"slot {slot.name}: {kind}"
    text = {"value": "text value", "template": f"text template {quote(slot.text_template)}"}.get(slot.scheme, "")
    label = f"label {quote(slot.label)}" if slot.label != slot.name.replace("_", " ") and slot.type != "bool" else ""
    settings = [text, label, *(flag for flag in _FLAGS if getattr(slot, flag)), slot.frame and "frame subject"]
    lines = [
        ", ".join(f"{_key(part)}?" for part in slot.children),
        "  ".join(filter(None, settings)),
        *_listed("sample", slot.samples),
        *_listed("yes", slot.yes, " | "),
        *_listed("no", slot.no, " | "),
        *(line for key, value in slot.values.items() for line in _value(key, value)),
        *_listed("cue", slot.cues),
        *_listed("allow", slot.allow),
        *map(_say, slot.says),
        slot.ask and f"ask {quote(slot.ask)}",
    ]
    return above + _block(head, list(filter(None, lines)))


def _key(text: str) -> str:
    """Without quotes, unless it could be read as a keyword."""
    return text if NAME.fullmatch(text) and text not in _keywords() else quote(text)


@cache
def _keywords() -> set[str]:
    return set(re.findall(r'"(\w+)"', (files(dsl) / "grammar.lark").read_text(encoding="utf-8")))


def _value(key: str, value: EnumValue) -> list[str]:
    head = _key(key)
    if value.phrases and value.phrases != [key.replace("_", " ")]:
        head += " = " + " | ".join(map(quote, value.phrases))
    return _block(head, [*(["silent"] * value.silent), *_listed("cue", value.cues), *map(_say, value.says)])


def _act(study: Study, act: Act) -> list[str]:
    lines = [
        f"text {quote(act.text)}" if act.text != act.name.replace("_", " ") else "",
        "  ".join(flag for flag in ("denies", "ordered") if getattr(act, flag)),
        act.join and f"join {quote(act.join)}",
        *_listed("cue", act.cues),
        *_listed("allow", act.allow),
        *map(_say, act.says),
        act.closing and f"closing {quote(act.closing)}",
    ]
    return _todos(study, "act", act.name) + _block(f"act {act.name}", list(filter(None, lines)))


def _say(say: Say) -> str:
    when = ", ".join(" or ".join(map(_condition, clause)) for clause in say.when)
    return f"say {quote(say.template)}" + (f" when {when}" if when else "")


def _condition(condition: Condition) -> str:
    if condition.equals is not None:
        return (
            f"{condition.name} = {condition.equals if _PLAIN.fullmatch(condition.equals) else _key(condition.equals)}"
        )
    if condition.like is not None:
        return f"{condition.name} like {quote(condition.like)}"
    return f"not {condition.name}" if condition.negated else condition.name


def _examples(examples: list[Pair]) -> Iterator[str]:
    if examples:
        yield "# Examples. The model imitates them, and the checks accept their wording: keep only what you would send."
    for pair in examples:
        yield f"example {write_mr(pair.mr)}"
        yield f"  -> {quote(pair.text)}"
