"""Turns the statements of slots, acts and relations into the bundle's records."""

from typing import Any

from ...dsl.diagnostics import suggest
from ...dsl.mr import MAX_VALUE_CHARACTERS, canonical_name
from ...dsl.syntax import Statement
from .bundle import Act, Condition, EnumValue, Part, RankStep, Relation, Say, Slot
from .forms import FORMS
from .notes import Notes, Place

MAX_COPIED_WORDS = 100_000

TYPES = ("text", "number", "bool", "enum", *FORMS)
MOODS = ("question", "statement", "any")
SLOT_FLAGS = ("delex", "sensitive", "silent", "optional_mention", "needs_cue", "shared", "ordinal", "loose")
SLOT_KEYWORDS = [
    *("text", "label", "cue", "allow", "say", "ask", "yes", "no", "unit"),
    *("sample", "frame", "class", "currency", "format"),
    *SLOT_FLAGS,
]
_LISTS = {"cue": "cues", "allow": "allow", "yes": "yes", "no": "no", "unit": "unit", "sample": "samples"}
_WITH_PHRASES = (*_LISTS, "entry", "class", "label", "ban")
_ONLY_FOR = {
    "yes": ["bool"],
    "no": ["bool", "number"],
    "unit": ["number"],
    "ordinal": ["number"],
    "class": ["enum", "text", *FORMS],
    "currency": ["money"],
    "format": ["money", "date", "time"],
    "loose": ["text", "enum", "number", "bool", "nested"],
}


def name_of(statement: Statement) -> str:
    return canonical_name(statement.texts[0])


def new_slot(statement: Statement, known: dict[str, Slot], notes: Notes) -> Slot:
    name = name_of(statement)
    label = name.rpartition(".")[2].replace("_", " ").strip() or name
    typed = next((part for part in statement.body if part.rule == "type"), None)
    if typed is None:
        return Slot(name=name, label=label, type="nested" if any(p.rule == "entry" for p in statement.body) else "text")
    word = name_of(typed) if typed.texts else "text"
    if typed.has("not") or typed.has("like"):
        if word not in known:
            notes.error("unknown-slot", f"no slot `{word}` is declared above", typed.span, suggest(word, known))
            return Slot(name=name, label=label)
        notes.copied_words += _size(known[word])
        if notes.copied_words > MAX_COPIED_WORDS:
            message = f"`like` and `not` can copy at most {MAX_COPIED_WORDS:,} values, phrases and templates in all"
            notes.give_up("too-large", message, typed.span)
        if typed.has("like"):
            return known[word].model_copy(deep=True, update={"name": name, "label": label})
        slot = known[word].model_copy(deep=True, update={"name": name, "negated": True, "says": []})
        for value in slot.values.values():
            value.says = []
        return slot
    if word not in TYPES:
        notes.error("unknown-type", f"`{word}` is not a type", typed.span, suggest(word, [*TYPES, "list"]))
        word = "enum" if any(part.rule == "entry" for part in statement.body) else "text"
    kind: Any = word
    slot = Slot(name=name, label=label, is_list=typed.has("list"), open=typed.has("open"))
    return slot.model_copy(update={"form": kind, "delex": True} if word in FORMS else {"type": kind})


def _size(record: Any) -> int:
    if isinstance(record, Part):
        return sum(_size(field) for _, field in record if isinstance(field, list | dict))
    if isinstance(record, list | dict):
        return sum(1 + _size(item) for item in (record.values() if isinstance(record, dict) else record))
    return 0


def fill_slot(slot: Slot, statement: Statement, notes: Notes) -> None:
    owner = ("slot", slot.name)
    slot.says = _says(owner, statement, notes) + slot.says
    for part in statement.body:
        refuse_odd_phrases(part, notes)
        kind = slot.form or slot.type
        if part.rule not in ("entry", "type") and kind not in (needed := _ONLY_FOR.get(part.keyword, [kind])):
            notes.error("misplaced", f"`{part.keyword}` is for {' or '.join(needed)} slots", part.atoms[0].span)
        elif part.rule in _LISTS:
            getattr(slot, _LISTS[part.rule]).extend(part.texts)
            if part.rule == "sample":
                notes.places |= {("sample", slot.name, atom.text): atom.span for atom in part.arguments}
        elif part.rule == "flag":
            setattr(slot, part.keyword, True)
        elif part.rule == "text":
            scheme: Any = part.atoms[1].text
            slot.scheme = scheme
            slot.label = part.texts[0] if scheme == "name" else slot.label
            slot.text_template = notes.template(owner, part) if scheme == "template" else ""
        elif part.rule == "label":
            slot.label = part.texts[0]
        elif part.rule == "ask":
            slot.ask = notes.template(owner, part)
        elif part.rule in ("currency", "value_format"):
            setattr(slot, part.keyword, part.texts[0].upper() if part.rule == "currency" else part.texts[0])
            notes.places[part.keyword, slot.name] = part.span
        elif part.rule == "frame":
            slot.frame = name_of(part)
        elif part.rule == "class":
            slot.classes.setdefault(name_of(part), []).extend(part.texts[1:])
        elif part.rule == "negates":
            notes.error("misplaced", "`negates` belongs in the block of a value", part.atoms[0].span)
        elif part.rule == "entry":
            _entry(slot, part, notes)
    slot.delex |= slot.sensitive
    for part in [part for part in statement.body if part.rule == "class" and slot.type == "enum"]:
        members = [key for key in part.texts[1:] if key not in slot.values and "*" not in key]
        slot.values.update({key: EnumValue(phrases=[key]) for key in members})
    if slot.type == "bool" and not slot.yes:
        slot.yes = [slot.label]


def refuse_odd_phrases(part: Statement, notes: Notes) -> None:
    for atom in part.arguments if part.rule in _WITH_PHRASES or part.has("name") else ():
        if not atom.text.strip():
            notes.error("empty-value", "this text is empty", atom.span)
        elif len(atom.text) > MAX_VALUE_CHARACTERS:
            notes.error("too-large", f"a phrase can have at most {MAX_VALUE_CHARACTERS:,} characters", atom.span)


def _entry(slot: Slot, entry: Statement, notes: Notes) -> None:
    key, *phrases = entry.texts
    if slot.type == "nested" and not phrases and not entry.body:
        slot.children[canonical_name(key)] = not entry.has("?")
        notes.places["child", slot.name, canonical_name(key)] = entry.span
    elif slot.form == "verbatim" and len(phrases) == 1 and not entry.body:
        if notes.declare(("value", slot.name, key.casefold()), entry.span):
            slot.texts[key.casefold()] = phrases[0].strip()
    elif slot.type != "enum":
        hint = suggest(key, SLOT_KEYWORDS)
        hint = hint if hint.startswith("did") else "only an `enum` lists values"
        notes.error("unknown-keyword", f"a {slot.form or slot.type} slot has no `{key}`", entry.span, hint)
    elif notes.declare(("value", slot.name, key), entry.span):
        value = slot.values[key] = EnumValue(phrases=phrases, says=_says(("slot", slot.name), entry, notes))
        for part in entry.body:
            refuse_odd_phrases(part, notes)
            if part.rule in ("cue", "allow", "negates"):
                getattr(value, _LISTS.get(part.rule, part.rule)).extend(part.texts)
            elif part.rule == "flag" and part.keyword in ("silent", "optional_mention"):
                setattr(value, part.keyword, True)
            elif part.rule != "say":
                notes.error("misplaced", f"`{part.keyword}` can't stand in the block of a value", part.atoms[0].span)
        if not phrases and not value.cues:
            value.phrases = [key.replace("_", " ")]


def _says(owner: Place, statement: Statement, notes: Notes) -> list[Say]:
    says = []
    for say in statement.body:
        if say.rule == "say":
            clauses = say.body[0].body if say.body else ()
            when = [[_condition(owner, condition, notes) for condition in clause.body] for clause in clauses]
            says.append(Say(template=notes.template(owner, say), when=when))
    return says


def _condition(owner: Place, statement: Statement, notes: Notes) -> Condition:
    operand = statement.texts[-1]
    condition = Condition(
        name=name_of(statement),
        negated=statement.has("not"),
        equals=operand if statement.has("=") else None,
        like=operand if statement.has("like") else None,
    )
    notes.conditions.append((owner, condition, statement.span))
    return condition


def fill_act(act: Act, statement: Statement, notes: Notes) -> None:
    act.says = _says(("act", act.name), statement, notes) + act.says
    for part in statement.body:
        refuse_odd_phrases(part, notes)
        if part.rule == "act_text":
            setattr(act, part.keyword, part.texts[0])
        elif part.rule in _LISTS:
            getattr(act, _LISTS[part.rule]).extend(part.texts)
        elif part.rule == "flag":
            setattr(act, part.keyword, True)
        elif part.rule == "policy":
            act.policy = policy_of(part, notes)
        elif part.rule == "defers":
            act.defers[name_of(part)] = canonical_name(part.texts[1])
            notes.places["defers", act.name, name_of(part)] = part.span
            notes.conditions += [
                (("act", act.name), Condition(name=canonical_name(a.text)), a.span) for a in part.arguments
            ]
        elif part.rule == "slots":
            act.slots = (act.slots or {}) | _slot_list(act, part, notes)
        elif part.keyword == "class":
            act.act_class = name_of(part)
        elif part.keyword == "mood":
            act.mood = notes.choice(part, MOODS)


def _slot_list(act: Act, statement: Statement, notes: Notes) -> dict[str, bool]:
    slots = {}
    for atom, following in zip(statement.atoms, [*statement.atoms[1:], None], strict=True):
        if atom.kind == "name":
            slots[canonical_name(atom.text)] = following is None or following.text != "?"
            notes.places["takes", act.name, canonical_name(atom.text)] = atom.span
    return slots


def policy_of(statement: Statement, notes: Notes) -> Any:
    return notes.choice(statement, ("template", "approved", "checked"))


def new_relation(statement: Statement) -> Relation:
    relation = Relation(name=name_of(statement))
    for part in statement.body:
        if part.rule == "join":
            relation.join = part.texts[0]
        else:
            relation.allow += part.texts
    return relation


def rank_steps(statement: Statement) -> list[RankStep]:
    return [
        RankStep(
            scorers=[atom.text.lower() for atom in step.arguments if atom.kind == "name"],
            tolerance=abs(float(step.texts[-1])) if step.has("within") else 0,
        )
        for step in statement.body
    ]
