"""Ties each mention to a slot by the words around it: "a high of 45", "45 for the high", "from Friday"."""

from .facts import Fact
from .lexicon import ANY_VALUE, Lexicon
from .scanner import Item

_REACH_BACK, _REACH_AHEAD, _REACH_LIST = 8, 4, 50


class Cues:
    def __init__(self, items: list[Item], lexicon: Lexicon, facts: list[Fact]) -> None:
        self.items, self.lexicon = items, lexicon
        self._slots = {fact.slot.name: fact.slot for fact in facts}
        # Bare numbers could be taken for each other, and so could "8 gb" and "500 gb", or two amounts.
        kinds: dict[str, set[str]] = {}
        for fact in facts:
            if fact.exact:
                kinds.setdefault(f"<{fact.slot.form}>", set()).add(fact.slot.name)
            elif fact.concrete and not fact.frame and fact.wording.lstrip("-")[:1].isdigit():
                kinds.setdefault(fact.wording.partition(" ")[2], set()).add(fact.slot.name)
        self._contested = {name for names in kinds.values() if len(names) > 1 for name in names}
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
        weak = self.lexicon.weak_cues[fact.slot.name]
        return self._marks(mention, fact) or any(self._follows(mention, cue) for cue in weak)

    def _marks(self, mention: Item, fact: Fact) -> bool:
        name = fact.slot.name
        before, after = self._beside[mention]
        if any(name in cue.entry.cues for cue in before):
            return True
        if (
            after
            and after[0].index == mention.index + 1
            and after[0].key in self.lexicon.units
            and name in after[0].entry.cues
        ):
            return True
        # In "a low of 45 high 20", the later cue belongs to the value after it.
        return any(name in cue.entry.cues and not self._leads(cue, mention) for cue in after)

    def _leads(self, cue: Item, mention: Item) -> bool:
        return any(
            cue in before
            and other is not mention
            and other.is_content
            and other.hits[0][0].is_figure
            and mention.hits[0][0].is_figure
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
            while word == ANY_VALUE and before and (before[-1].hits or before[-1].key in self.lexicon.units):
                before.pop()
        return True

    def _cued_alike(self, mention: Item, cue: list[str]) -> bool:
        return any(cue in self.lexicon.weak_cues[fact.slot.name] for fact, _ in mention.hits)

    def objection(self, mention: Item, fact: Fact) -> tuple[str, str] | None:
        """Returns the reason that nearby cues give this value to another slot, with the rule's name, or None."""
        if not fact.concrete or fact.slot.form == "verbatim":
            return None
        if fact.slot.type in ("text", "number") and (cue := self.claimant(mention, fact)):
            rival = self._slots[min(cue.entry.cues & self._slots.keys())]
            is_alike = (rival.type, rival.form) == (fact.slot.type, fact.slot.form)  # a name is never read as a price
            return f"stands by `{cue.key}`, a cue of `{rival.name}`", "cue" if is_alike else "missing-cue"
        if self.owns(mention, fact) or self._continues(mention, fact):
            return None
        counts = any(item.hits for item in self.items[mention.index + 1 : mention.index + 2])
        if (
            fact.slot.type == "number"
            and mention.key in self.lexicon.tokenizer.function
            and not counts
            and mention.key != fact.wording
        ):
            return "is not a count here", "cue"
        rivals = [other for other, _ in mention.hits if other.name != fact.name and self.owns(mention, other)]
        if rivals:
            return f"reads as `{rivals[0].name}`", "cue"
        slot = fact.slot
        contested = slot.name in self._contested and (slot.form or not all(map(self.lexicon.is_weak, slot.cues)))
        if (slot.needs_cue or contested) and slot.name in self.lexicon.cued:
            return f"has no word beside it that marks it as `{fact.name}`", "missing-cue"
        return None

    def _continues(self, mention: Item, fact: Fact) -> bool:
        """Whether it leans on the cue of the value before it: "a high of 48 on Monday and 54 on Friday"."""
        framed = False
        for item in self.items[mention.index :: -1][:_REACH_LIST]:
            if item.is_content:
                if any(other.slot is not fact.slot for other, _ in item.hits) or not (framed or item is mention):
                    return False
                if item is not mention and self.owns(item, fact):
                    return True
                framed = False
            elif item.is_frame:
                framed = True
            elif item.key not in self.lexicon.list_words:
                return False
        return False

    def bound(self, mention: Item) -> str | None:
        """The words that make a number a limit, as in "up to 3", unless they are a cue of its slot."""
        if not mention.is_number or mention.is_frame or not (figures := [f for f in mention.facts if f.concrete]):
            return None
        before = "".join(f" {item.key}" for item in self.items[max(0, mention.index - 2) : mention.index])
        bound = next((bound for bound in self.lexicon.bounds if before.endswith(f" {bound}")), None)
        cues = (self.lexicon.tokenizer.key(cue) for fact in figures for cue in fact.slot.cues)
        return None if bound is None or any(cue.endswith(bound) for cue in cues) else bound

    def claimant(self, mention: Item, fact: Fact) -> Item | None:
        """Another slot's cue that has no value of its own, and so takes the mention beside it for one."""
        if self._marks(mention, fact):
            return None
        before, after = self._beside[mention]
        literal = fact.slot.type in ("text", "number")
        for cue in before[:1] + after[:1]:
            if cue in self._serving or cue.hits or cue.entry.cues.isdisjoint(self._slots.keys() - fact.path):
                continue
            alike = any(self._slots[name].type == fact.slot.type for name in cue.entry.cues & self._slots.keys())
            # A listed value that has cues of its own, and none beside it: "a medium battery and a good drive".
            strayed = fact.slot.type == "enum" and fact.slot.name in self.lexicon.cued and not fact.slot.is_list
            if cue.index == mention.index + 1 and (literal or strayed) and alike and not fact.frame:
                return cue
            direct = all(item.key in self.lexicon.linkers for item in self.items[cue.index + 1 : mention.index])
            # A frame may stand between a cue and its value: "the high today", "the price of the X".
            reaches = direct and fact.slot.type == "text" and not fact.path if fact.frame else direct or literal
            if (
                cue.index < mention.index
                and reaches
                and cue.key not in self.lexicon.units
                and not self.owns(mention, fact)
            ):
                return cue
        return None

    def neighbours(self, mention: Item) -> list[str]:
        """The value or preposition before a name or number, or the word that makes it a subject. It needs attesting."""
        items, lexicon = self.items, self.lexicon
        after = items[mention.index + 1] if mention.index + 1 < len(items) else None
        is_word = after and after.key[0].isalnum() and after.key not in lexicon.tokenizer.function
        if is_word and not mention.hits[0][0].exact:
            return []  # it modifies what follows: "from 2014 shooters"
        if mention.index and _is_bare_literal(mention) and _is_bare_literal(previous := items[mention.index - 1]):
            return [f"<{previous.hits[0][0].name}> _"]  # "Dust Rally 2 2014"
        before = [item for item in items[max(0, mention.index - 2) : mention.index] if item.key not in lexicon.articles]
        word = before[-1].key.rpartition(" ")[2] if before and not before[-1].hits else ""
        if word in lexicon.prepositions and not (after and after.key == lexicon.tokenizer.possessive):
            return [] if before[-1].key != word else [f"{word} _"]
        return [f"_ {after.key}"] if after and after.key in lexicon.linkers else []


def _is_bare_literal(item: Item) -> bool:
    return any(fact.concrete and not fact.path and fact.slot.type in ("text", "number") for fact, _ in item.hits)
