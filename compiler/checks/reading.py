"""One text, read against one MR: which facts it says, and what is wrong with how it says them."""

from collections.abc import Hashable, Iterator
from itertools import groupby
from typing import NamedTuple

from ..verdicts import Kind, Problem
from .cues import Cues
from .exactness import inexactness
from .facts import Fact
from .frames import Frames
from .lexicon import Lexicon
from .negation import has_operator, is_waived, mark_scopes
from .rivals import strays
from .scanner import Item, Scanner


class _Objection(NamedTuple):
    """Why a mention does not say a fact whose phrase it has."""

    fact: Fact
    kind: Kind
    why: str
    rule: str


class Reading:
    def __init__(
        self, text: str, facts: list[Fact], scanner: Scanner, denials: int, rivals: list[dict[Fact, Hashable]]
    ) -> None:
        self.text, self.facts, self.scanner = text, facts, scanner
        self.lexicon: Lexicon = scanner.lexicon
        self.tokens = self.lexicon.tokenizer.tokens(text)
        self.items = scanner.scan(text, self.tokens)
        self.mentions = [item for item in self.items if item.hits]
        self.idle_negators, self.missing_denials = mark_scopes(self.items, self.lexicon, denials)
        self.cues = Cues(self.items, self.lexicon, facts)
        self.objections: dict[Item, list[_Objection]] = {mention: [] for mention in self.mentions}
        for mention in self.mentions:
            for fact, negated in mention.hits:
                if objection := inexactness(text, self.items, mention, fact):
                    self.objections[mention].append(_Objection(fact, "value", objection, "exact-form"))
                elif objection := self._polarity(mention, fact, negated):
                    self.objections[mention].append(_Objection(fact, "polarity", *objection))
                elif objection := self.cues.objection(mention, fact):
                    self.objections[mention].append(_Objection(fact, "binding", *objection))
                else:
                    mention.facts.append(fact)
        for word in [m for m in self.mentions if not m.facts and m.key in self.lexicon.tokenizer.function]:
            self.mentions.remove(word)  # the "one" of "which one"
            word.hits = []
        if facts and (facts[-1].entity != facts[0].entity or any(fact.special == "topic" for fact in facts)):
            self._bind_frames()
        for owners in rivals:
            for mention in list(strays(self.mentions, owners)):
                why = "stands among the values of something else"
                self.objections[mention][:0] = [_Objection(fact, "binding", why, "rivals") for fact in mention.facts]
                mention.facts = []
        self.said = self._said()

    def _polarity(self, mention: Item, fact: Fact, negated: bool) -> tuple[str, str] | None:
        """Returns why the mention is negated or waived as the fact is not, with the rule's name, or None."""
        if fact.special in ("dontcare", "unknown"):
            why = f"is not said to be {'of no matter' if fact.special == 'dontcare' else 'unknown'}"
            return None if has_operator(self.items, mention, fact.special, self.lexicon) else (why, "unclear-negation")
        if fact.special == "asked":
            return None
        if not fact.frame and is_waived(self.items, mention, self.lexicon):
            return "is said not to matter, or to be unknown", "polarity"
        if mention.scope == "unsure":
            return "may or may not be negated", "polarity"
        if negated == (mention.scope == "not"):
            return None
        # A word that the spec doesn't know may deny a value, as "leave the umbrella" does.
        is_plain = not negated or all(
            item.licensed for item in self.items if item.key[0].isalpha() and item.chunk == mention.chunk
        )
        return "is said the wrong way round", "polarity" if is_plain else "unclear-negation"

    def _bind_frames(self) -> None:
        frames = Frames(self.items, self.facts)
        for mention in self.mentions:
            for fact in list(mention.facts):
                if objection := frames.objection(mention, fact):
                    mention.facts.remove(fact)
                    self.objections[mention].insert(0, _Objection(fact, "binding", objection, "frame"))

    def _said(self) -> set[Fact]:
        """The facts with a mention. Two slots that hold the same name or number need one each."""
        said: set[Fact] = set()
        for mention in sorted(self.mentions, key=lambda mention: len(mention.facts)):
            literal = [f for f in mention.facts if f.concrete and f.slot.type in ("text", "number") and not f.path]
            if len({fact.name for fact in literal}) > 1:
                name = next((fact.name for fact in literal if fact not in said), literal[0].name)
                mention.facts = [fact for fact in mention.facts if fact not in literal or fact.name == name]
            listed = {f.entity: f for f in reversed(literal) if f.slot.is_list and f.is_figure and f not in said}
            said.update(listed.values() or mention.facts)  # equal amounts in a list need a mention each
        return said

    @property
    def unsaid(self) -> list[Fact]:
        """The required facts that no mention says. A value that several acts share is listed once."""
        missing = {
            (fact.identity, None if fact.frame else fact.entity): fact for fact in self.facts if fact not in self.said
        }
        return [fact for fact in missing.values() if fact.required]

    def slot_problems(self, unsupported: list[Item]) -> Iterator[Problem]:
        """Takes from the `unsupported` items those that are a wrong value for a missing fact."""
        wrong = [mention for mention in self.mentions if not mention.facts]
        explained: set[Item] = set()
        for fact in self.unsaid:
            objected = [(m, objection) for m in wrong for objection in self.objections[m] if objection.fact is fact]
            changed = next((item for item in unsupported if fact.concrete and _is_value_of(item, fact)), None)
            if objected:
                mention, (_, kind, why, rule) = objected[0]
                explained.add(mention)
                yield Problem(kind, f"{fact.describe()} {why}", mention.span, fact.name, rule)
            elif changed:
                unsupported.remove(changed)
                message = f"{fact.describe()} became `{self.written(changed)}`"
                yield Problem("value", message, changed.span, fact.name, "changed-value")
            else:
                end, rule = len(self.text), "missing-option" if fact.is_option else "missing-value"
                rule = "other-words" if fact.has_paraphrases else rule
                yield Problem("omission", f"{fact.describe()} is not said", (end, end), fact.name, rule)
        for mention in [mention for mention in wrong if mention not in explained]:
            fact, _, why, rule = self.objections[mention][0]
            if fact.concrete or mention.entry.values:  # a slot's name alone claims nothing
                yield Problem("contradiction", f"{fact.describe()} {why} here", mention.span, fact.name, rule)

    @property
    def sentences(self) -> list[list[Item]]:
        return [list(sentence) for _, sentence in groupby(self.items, lambda item: item.sentence)]

    def written(self, item: Item) -> str:
        return self.text[item.start : item.end]


def _is_value_of(item: Item, fact: Fact) -> bool:
    if fact.slot.type == "number" or fact.slot.form not in ("", "verbatim"):
        return item.is_number
    return any(slot == fact.slot.name for slot, _ in item.entry.values)
