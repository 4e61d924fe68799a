"""Cuts a text into items: the longest phrases that the MR or the spec knows, and single words between them."""

from dataclasses import dataclass, field

from .facts import Fact
from .lexicon import EVERYWHERE, Lexicon, Sense, prefixes_of
from .tokens import Token

SENTENCE_ENDS = frozenset([".", "!", "?", "..."])
PUNCTUATION = frozenset([*",.!?;:()\"“”'‘’-–—/¿¡„«»", "..."])
_NO_SENSE = Sense()
_LONG = 40  # a value of more words is found whole and word for word, since a repetitive one starts at every word


@dataclass(slots=True, eq=False)
class Item:
    key: str
    start: int
    end: int
    entry: Sense
    hits: list[tuple[Fact, bool]]  # the facts that it may say, and whether it must be negated to say each
    licensed: bool  # whether the MR or the spec supports it, whatever the examples show
    marks_act: bool  # whether it is a cue of one of the MR's acts
    index: int = 0
    sentence: int = 0
    clause: int = 0  # parted by sentence ends and contrasts
    chunk: int = 0  # parted by those, commas and conjunctions
    scope: str = ""  # the operator that governs it, or "unsure"
    facts: list[Fact] = field(default_factory=list)  # the hits that remain after every check

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def is_number(self) -> bool:
        return self.key.lstrip("-")[:1].isdigit()

    @property
    def is_frame(self) -> bool:
        return bool(self.hits) and all(fact.frame for fact, _ in self.hits)

    @property
    def is_verbatim(self) -> bool:
        return bool(self.hits) and self.hits[0][0].slot.form == "verbatim" and self.hits[0][0].concrete

    @property
    def is_content(self) -> bool:
        return bool(self.hits) and not self.is_frame


class Scanner:
    def __init__(self, lexicon: Lexicon, facts: list[Fact], licences: set[str], acts: set[str]) -> None:
        self.acts = acts
        self.lexicon, self.licences = lexicon, licences | {EVERYWHERE}
        self.hits: dict[str, list[tuple[Fact, bool]]] = {}
        for fact in facts:
            for key, negated in fact.phrases.items():
                self.hits.setdefault(key, []).append((fact, negated))
        self._long = [key.split() for key in self.hits if key.count(" ") >= _LONG]
        self.prefixes = prefixes_of(key for key in self.hits if key.count(" ") < _LONG)
        self.operators = {"not", *(fact.special for fact in facts)}
        function = lexicon.tokenizer.function
        self.loose = [
            (
                fact,
                {word for word in next(iter(fact.phrases), "").split() if word not in function and word[0].isalnum()},
            )
            for fact in facts
            if fact.slot.loose and fact.concrete and next(iter(fact.phrases), "").count(" ") < _LONG
        ]

    def scan(self, text: str, tokens: list[Token], partial: bool = False) -> list[Item]:
        """With `partial`, stops before words that more text could still turn into a phrase."""
        items: list[Item] = []
        lexicon, position = self.lexicon, 0
        sentence = clause = chunk = 0
        long = self._long_values(tokens, partial) if self._long else {}
        while position < len(tokens):
            key, end, unfinished = long.get(position) or self._longest(tokens, position)
            hits = self._hits(key, text, tokens, position)
            if self.loose and (loose := self._loose(tokens, position)):
                unfinished |= loose[1] == len(tokens)
                if loose[0] and loose[0][1] > end:
                    fact, end = loose[0]
                    key, hits = next(iter(fact.phrases)), [(fact, fact.slot.negated)]
            if partial and unfinished:
                break
            if not hits and end - position > 1 and not tokens[end - 1].key[0].isalnum():
                end -= 1  # the comma of the cue "no," still parts the sentence
            entry = lexicon.entries.get(key, _NO_SENSE)
            licensed = bool(hits) or self._licensed(key, entry)
            item = Item(
                key,
                tokens[position].start,
                tokens[end - 1].end,
                entry,
                hits,
                licensed,
                not self.acts.isdisjoint(entry.acts),
            )
            if not hits:
                clause += key in lexicon.contrasts
                chunk += key in lexicon.contrasts or key in lexicon.connectors or key in lexicon.conjunctions
            item.index, item.sentence, item.clause, item.chunk = len(items), sentence, clause, chunk
            items.append(item)
            if item.is_verbatim or (key in SENTENCE_ENDS and not hits):
                sentence, clause, chunk = sentence + 1, clause + 1, chunk + 1
            position = end
        return items

    def _licensed(self, key: str, entry: Sense) -> bool:
        if key in self.lexicon.free or entry.operator in self.operators - {""}:
            return True
        return not (self.licences.isdisjoint(entry.allowed_with) and self.licences.isdisjoint(entry.cues))

    def _long_values(self, tokens: list[Token], partial: bool) -> dict[int, tuple[str, int, bool]]:
        """Returns what `_longest` would, by the token at which a long value starts."""
        keys, found = [token.key for token in tokens], {}
        for words in sorted(self._long, key=len):
            for start in [at for at, key in enumerate(keys) if key == words[0]]:
                if (part := keys[start : start + len(words)]) == words or (partial and part == words[: len(part)]):
                    found[start] = " ".join(words), start + len(words), part != words
        return found

    def _longest(self, tokens: list[Token], start: int) -> tuple[str, int, bool]:
        entries, prefixes = self.lexicon.entries, self.lexicon.prefixes
        key = tokens[start].key
        best, end = (key, start + 1), start + 1
        own = best if key in self.hits else None
        while key in prefixes or key in self.prefixes:
            if end == len(tokens):
                return *best, True
            key, end = f"{key} {tokens[end].key}", end + 1
            entry = entries.get(key)
            if key in self.hits:
                best = own = (key, end)
            elif entry and (entry.values or entry.cues or entry.acts or self._licensed(key, entry)):
                best = (key, end)
        # "action adventure" may be two of the MR's values and also one value that it lacks.
        if own and own != best and self._longest(tokens, own[1])[0] in self.hits:
            best = own
        return *best, False

    def _hits(self, key: str, text: str, tokens: list[Token], position: int) -> list[tuple[Fact, bool]]:
        hits = self.hits.get(key, [])
        if not hits or key not in self.lexicon.tokenizer.function:
            return hits
        # A value that is also a function word, such as the grade "A", counts only where it is marked as a value.
        written = text[tokens[position].start : tokens[position].end]
        before = tokens[position - 1].key if position else "."
        after = tokens[position + 1].key if position + 1 < len(tokens) else "."
        marked = before in self.lexicon.articles or (not written.islower() and before not in SENTENCE_ENDS)
        marked |= key in self.lexicon.articles and (not after[0].isalnum() or after in self.lexicon.tokenizer.function)
        if marked:
            return hits
        plain_word = key not in self.lexicon.articles
        return [(f, negated) for f, negated in hits if (f.value == written if f.slot.type == "text" else plain_word)]

    def _loose(self, tokens: list[Token], start: int) -> tuple[tuple[Fact, int] | None, int] | None:
        """A `loose` value that begins here, in any order and with function words between; and how far any got."""
        found, furthest = None, 0
        for fact, words in self.loose:
            if tokens[start].key not in words:
                continue
            seen, end, last = set(), start, start
            budget = len(next(iter(fact.phrases)).split()) * 2
            while end < min(len(tokens), start + budget):
                key = tokens[end].key
                if key in words:
                    last = end if key not in seen or tokens[end - 1].key in words else last
                    seen.add(key)
                elif key != "," and (key not in self.lexicon.tokenizer.function or key in self.lexicon.contrasts):
                    break
                end += 1
            furthest = max(furthest, end)
            if seen == words and (found is None or last + 1 > found[1]):
                found = (fact, last + 1)
        return (found, furthest) if furthest else None
