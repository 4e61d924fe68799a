"""Ties each mention to a slot by the words around it: "a high of 45", "45 for the high", "from Friday"."""

from .facts import Fact
from .lexicon import ANY_VALUE, Lexicon
from .scanner import Item

_REACH_BACK, _REACH_AHEAD = 8, 4


class Cues:
    def __init__(self, items: list[Item], lexicon: Lexicon, facts: list[Fact]) -> None:
        self.items, self.lexicon = items, lexicon
        self._slots = {fact.slot.name for fact in facts}
        numbers = {fact.slot.name for fact in facts if fact.slot.type == "number" and fact.concrete and not fact.frame}
        self._contested = numbers if len(numbers) > 1 else set()
        self._beside = {item: (self._near(item, -1), self._near(item, 1)) for item in items if item.hits}
        self._serving = {
            cue: mention
            for mention, sides in self._beside.items()
            for side in sides
            for cue in side
            if any(fact.slot.name in cue.entry.cues for fact, _ in mention.hits)
        }

    def _near(self, mention: Item, step: int) -> list[Item]:
        """The cues on one side, with no other value, comma or conjunction between."""
        found = []
        for item in self.items[mention.index :: step][1 : 1 + (_REACH_BACK if step < 0 else _REACH_AHEAD)]:
            if (item.chunk != mention.chunk and item.key != ",") or item.key in self.lexicon.connectors:
                break
            if item.entry.cues and not any(fact.concrete for fact, _ in item.hits):
                found.append(item)
            elif item.is_content or (item.hits and mention.is_frame):
                break
        return found

    def owns(self, mention: Item, fact: Fact) -> bool:
        """Whether a cue of the fact's slot stands by the mention."""
        name = fact.slot.name
        before, after = self._beside[mention]
        if any(name in cue.entry.cues for cue in before):
            return True
        # In "a low of 45 high 20", the later cue belongs to the value after it.
        if any(name in cue.entry.cues and not self._leads(cue, mention) for cue in after):
            return True
        return any(self._follows(mention, cue) for cue in self.lexicon.weak_cues[name])

    def _leads(self, cue: Item, mention: Item) -> bool:
        return any(
            cue in before
            and other is not mention
            and other.hits[0][0].slot.type == mention.hits[0][0].slot.type == "number"
            for other, (before, _) in self._beside.items()
        )

    def _follows(self, mention: Item, cue: list[str]) -> bool:
        before = [
            item
            for item in self.items[max(0, mention.index - 12) : mention.index]
            if item.key not in self.lexicon.articles
        ]
        while before and mention.is_frame and before[-1].key != cue[-1]:  # "to Sunday the 9th at 8:00"
            if before[-1].is_frame and before[-1].key.rpartition(" ")[2] == cue[-1] and len(cue) == 1:
                return True  # the value before it ends in the cue
            inner = len(before) > 1 and before[-2].is_frame and before[-1].key in self.lexicon.prepositions
            if not before[-1].is_frame and not (inner and self._cued_alike(before[-2], cue)):
                break
            before.pop()
        for word in reversed(cue):
            if not before or (not before[-1].hits if word == ANY_VALUE else before[-1].key != word):
                return False
            before.pop()
            while word == ANY_VALUE and before and (before[-1].hits or before[-1].entry.cues):
                before.pop()
        return True

    def _cued_alike(self, mention: Item, cue: list[str]) -> bool:
        return any(cue in self.lexicon.weak_cues[fact.slot.name] for fact, _ in mention.hits)

    def objection(self, mention: Item, fact: Fact) -> str | None:
        """Why the mention can't be this fact's, if the cues say so."""
        if not fact.concrete or self.owns(mention, fact):
            return None
        if rival := next(
            (other for other, _ in mention.hits if other.name != fact.name and self.owns(mention, other)), None
        ):
            return f"reads as `{rival.name}`"
        if fact.slot.type in ("text", "number") and (cue := self.claimant(mention, fact)):
            return f"follows `{cue.key}`, a cue of `{min(cue.entry.cues & self._slots)}`"
        slot = fact.slot
        if (
            slot.needs_cue or (slot.name in self._contested and not all(map(self.lexicon.is_weak, slot.cues)))
        ) and slot.name in self.lexicon.cued:
            return f"has no word beside it that marks it as `{fact.name}`"
        return None

    def claimant(self, mention: Item, fact: Fact) -> Item | None:
        """Another slot's cue that has no value of its own, and so takes the mention after it for one."""
        cue = next(iter(self._beside[mention][0]), None)
        if not cue or cue in self._serving or cue.hits or self.owns(mention, fact):
            return None
        is_unit = cue.index and self.items[cue.index - 1].key[-1].isdigit()
        if is_unit or cue.entry.cues.isdisjoint(self._slots - set(fact.path)):
            return None
        direct = cue.index == mention.index - 1
        if fact.frame:  # "the high today" and "the price of the X" are fine
            return cue if direct and fact.slot.type == "text" and not fact.path else None
        return cue if direct or fact.slot.type in ("text", "number") else None

    def neighbours(self, mention: Item) -> list[str]:
        """The preposition before a name or number, or else the word that makes it a subject: each must be attested."""
        items, lexicon = self.items, self.lexicon
        after = items[mention.index + 1] if mention.index + 1 < len(items) else None
        if after and after.key != "'s" and after.key[0].isalnum() and after.key not in lexicon.tokenizer.function:
            return []  # it modifies what follows: "from 2014 shooters"
        before = [item for item in items[max(0, mention.index - 2) : mention.index] if item.key not in lexicon.articles]
        word = before[-1].key.rpartition(" ")[2] if before and not before[-1].hits else ""
        if word in lexicon.prepositions and not (after and after.key == "'s"):
            return [] if before[-1].key != word else [f"{word} _"]
        return [f"_ {after.key}"] if after and after.key in lexicon.linkers else []
