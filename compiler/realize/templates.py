"""The template answer: composed from the spec's rules, for every valid MR, with no slot left out."""

import re
from functools import partial
from typing import Any

from ...dsl.mr import MR, Node
from ..meaning.discourse import entities_of, merged, said_once, split_verbatim
from ..meaning.values import ValueWriter, special_of
from ..spec.bundle import Act
from ..spec.language import Language
from ..spec.patterns import capitalized, fill, is_ended
from .draft import Draft
from .joining import connected, in_sequence
from .scope import Lazy, Scope

_REST, _NOTHING = "\ue002", "\ue003"
_TIDY = [
    (re.compile(r"\s+"), " "),
    (re.compile(r" (?=[,.;:!?](?:\W|$))"), ""),
    (re.compile(r"[,;]+(?=[,.;!?])"), ""),
    (re.compile(r"(^|[.!?] )[ ,;]+"), r"\1"),
    (re.compile(r"\(\s+"), "("),
    (re.compile(r"\s+\)"), ")"),
]
_SENTENCE_START = re.compile(r"(?:^|[.!?] )[¿¡]?\w")
_WORD_PAIR = re.compile(r"(?<![\w'’-])([^\W\d_]+) (?=(\w+))")


def template_answer(values: ValueWriter, mr: MR) -> str:
    parts: list[str] = []
    for stretch, verbatim in split_verbatim(values.bundle, mr):
        if stretch and parts and not is_ended(parts[-1]):
            parts[-1] += "."
        parts += [_spoken(values, stretch), *verbatim] if stretch else verbatim
    return " ".join(parts)


def _spoken(values: ValueWriter, mr: MR) -> str:
    draft = Draft(values)
    mr = said_once(values.bundle, merged(values.bundle, mr))
    text = in_sequence(values.bundle.words, [_clause(draft, node, ()) for node in mr])
    text = _SENTENCE_START.sub(lambda start: start[0][:-1] + start[0][-1].upper(), text.removesuffix(","))
    if text[-1:] not in ".!?":
        text += "."
    return fill(draft.pattern(_with_articles(values.language, text)), draft.fillers, values.language)


def tidy(text: str) -> str:
    """Closes the gaps that absent slots leave."""
    for mistake, mended in _TIDY:
        text = mistake.sub(mended, text)
    return text.strip()


def _with_articles(language: Language, text: str) -> str:
    def agree(pair: re.Match[str]) -> str:
        starts = pair.start() == 0 or text[pair.start() - 2] in ".!?"
        if (pair[1].lower() if starts else pair[1]) not in language.words.indefinite:
            return pair[0]
        article = language.article(pair[2])
        return f"{capitalized(article) if starts else article} "

    return _WORD_PAIR.sub(agree, text)


def _clause(draft: Draft, node: Node, relations: tuple[str, ...]) -> str:
    if node.kind == "act":
        return _act(draft, node, relations)
    words, connective = draft.bundle.words, draft.bundle.relations[node.name].join
    # "A, and B" reads well; a longer chain, or one with other connectives inside it, reads better as sentences.
    is_chain = len(node.children) != 2 or any(child.kind != "act" for child in node.children)
    apart = not connective or (connective in words.additives and is_chain)
    # In "A, but B, but C" the inner one says all the contrast that there is.
    apart |= connective in words.contrasts and any(child.name == node.name for child in node.children)
    inner = () if apart else (*relations, node.name)
    texts = [
        text for at, child in enumerate(node.children) if (text := _clause(draft, child, inner if at else relations))
    ]
    return in_sequence(words, texts) if apart else connected(words, connective, texts)


def _act(draft: Draft, node: Node, relations: tuple[str, ...]) -> str:
    bundle = draft.bundle
    act = bundle.acts[node.name]
    context = {"act": [act.name], "relation": relations, "alternatives": act.join in bundle.words.alternatives}
    context["ordered"] = act.ordered
    sentences = [text for slots in entities_of(bundle, node) for text in _entity(draft, act, slots, context)]
    return in_sequence(bundle.words, [_ended(tidy(text)) for text in [*sentences, act.closing]])


def _ended(text: str) -> str:
    return text if text[-1:] in ".!?,:" else text + "."


def _entity(draft: Draft, act: Act, slots: MR, context: dict[str, Any]) -> list[str]:
    needed = {name for name, required in (act.slots or {}).items() if required}
    if not (lacking := any(node.name in needed and special_of(node) for node in slots)):
        for say in act.says:
            scope = Scope(draft, slots, context)
            if scope.holds(say) and (text := _render(scope, say.template, act)) is not None:
                return [text, *_leftovers(scope, act, "more")]
    scope = Scope(draft, slots, context)
    # The slots' phrases were written to fit the act's templates, and are no sentence without them.
    sentences = _leftovers(scope, act, "only", plainly=lacking and bool(act.says))
    return sentences or [scope.render(scope.bundle.phrases["bare_act"], label=act.text)]


def _render(scope: Scope, template: str, act: Act) -> str | None:
    """None if the template prints one of the lists of slots, such as `rest`, and there is nothing to put there."""
    lists = {kind: Lazy(partial(_labels, scope, kind)) for kind in ("asked", "unknown", "dontcare")}
    lists["last"] = Lazy(lambda: _phrases(scope, _sayable(scope)[-1:]) or _NOTHING)
    text = scope.render(template, starter=act.starter, rest=Lazy(lambda: _REST), **lists)
    if _REST in text:
        text = text.replace(_REST, _phrases(scope, _sayable(scope)) or _NOTHING)
    return None if _NOTHING in text else text


def _sayable(scope: Scope) -> list[str]:
    return [name for name in scope.unspoken() if _kind(scope, name) in ("", "dontcare", "empty")]


def _kind(scope: Scope, name: str) -> str:
    return "" if scope.has(name) else special_of(scope.nodes[name][0])


def _labels(scope: Scope, kind: str) -> str:
    names = [name for name in scope.unspoken() if _kind(scope, name) == kind]
    return scope.join([scope.label(name) for name in names]) or _NOTHING


def _phrases(scope: Scope, names: list[str]) -> str:
    """The slots as one list, less those that another's phrase takes in."""
    phrases: dict[str, str] = {}
    for name in names:
        if name not in scope.spoken:
            scope.spoken -= phrases.keys()
            phrase = scope.phrase(name)
            taken_in = scope.spoken & phrases.keys()
            scope.spoken |= phrases.keys()
            phrases = {other: text for other, text in phrases.items() if other not in taken_in} | {name: phrase}
    return scope.join(list(phrases.values()))


def _leftovers(scope: Scope, act: Act, place: str, plainly: bool = False) -> list[str]:
    """Sentences for the slots that the act's template did not speak."""
    phrases, stated, listed, apart = scope.bundle.phrases, [], [], []
    for name in scope.unspoken():
        slot, node, kind = scope.slot(name), scope.nodes[name][0], _kind(scope, name)
        if kind == "asked" and slot.ask:
            apart.append(scope.render_slot(slot.ask, node))
        elif kind:
            truth = phrases.get(f"{kind}_truth_sentence") if slot.type == "bool" else None
            apart.append(scope.render_slot(truth or phrases[f"{kind}_sentence"], node))
        elif slot.type in ("bool", "nested") or slot.negated or (not plainly and scope.own_template(node) is not None):
            listed.append(name)
        else:
            stated.append(name)
    rest = _phrases(scope, listed)
    facts = [
        scope.render_slot(phrases["stated_slot"], node)
        for name in stated
        if name not in scope.spoken
        for node in scope.nodes[name]
    ]
    sentences = [
        scope.join(facts, False),
        rest and scope.render(phrases[f"{place}_slots"], rest=rest, starter=act.starter),
    ]
    return [sentence for sentence in [*sentences, *apart] if sentence]
