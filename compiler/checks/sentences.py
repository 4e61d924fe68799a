"""Whether a sentence hangs together: it has a verb, and more than a comma joins its parts."""

from itertools import groupby, pairwise, takewhile

from .reading import Reading
from .scanner import PUNCTUATION, Item

Pairs = list[set[tuple[str, str]]]  # the neighbouring words of the template and of the examples


def sentences_of(reading: Reading) -> list[list[Item]]:
    return [list(sentence) for _, sentence in groupby(reading.items, lambda item: item.sentence)]


def is_fragment(sentence: list[Item], reading: Reading) -> bool:
    """Whether it lists values with no word that could be a verb: "Today, no rain, in Napa"."""
    if sentence[0].is_verbatim:
        return False
    for _, group in groupby(sentence, lambda item: item.clause):
        clause = list(group)
        cued = [item for item in clause if _is_predicate(item)]
        if any(
            _may_be_verb(item, before, reading)
            for before, item in zip([None, *clause], clause, strict=False)
            if item not in cued
        ):
            return False  # a later clause can lean on this verb: "it is on Steam but not on Mac"
        if any(item.is_content for item in clause) and not cued:
            return True
    return False


def _is_predicate(item: Item) -> bool:
    """Whether it says a value or a part by its cue, as "deleted", "can't answer" and "starts" do."""
    return any(
        fact.special == "topic"
        or (isinstance(fact.value, str) and fact.value in fact.slot.values and fact.slot.values[fact.value].cues)
        for fact, _ in item.hits
    )


def _may_be_verb(item: Item, before: Item | None, reading: Reading) -> bool:
    lexicon, words = reading.lexicon, item.key.split()
    if not lexicon.auxiliaries.isdisjoint(words) or (before and before.key in lexicon.subjects):
        return True
    if item.hits:
        return words[0] in lexicon.subjects  # "I like"
    if item.entry.operator or item.key in lexicon.tokenizer.function or item.key in PUNCTUATION:
        return False
    if item.entry.acts:
        return " " in item.key and item.key[-1].isalpha()
    if before and before.hits:  # after a name or a time it may be, but not in "cloudy skies" or "45 degrees"
        fact = before.hits[0][0]
        is_name = fact.slot.type == "text" or before.is_frame
        is_its_noun = item.entry.cues or (not is_name and fact.slot.name in item.entry.allowed_with)
        return (is_name and not fact.path) or ((is_name or not before.index) and not is_its_noun)
    follows = before and (before.key in lexicon.determiners or before.key in lexicon.prepositions)
    return not follows and not item.entry.cues and reading.items[min(item.index + 1, len(reading.items) - 1)].key != ","


def dangling_predicate(sentence: list[Item], reading: Reading, attested: Pairs) -> Item | None:
    """The start of a last predicate or clause that only a comma joins on: "It is cheap, allows dogs."."""
    lexicon = reading.lexicon

    def is_verb(item: Item) -> bool:
        if item.key.partition(" ")[0] in lexicon.auxiliaries:
            return True
        is_value = item.hits and not isinstance(item.hits[0][0].value, bool)
        pairs = [(relative, item.key) for relative in lexicon.relatives | lexicon.subjects]
        return not (is_value or item.key in lexicon.tokenizer.function) and any(
            p in known for p in pairs for known in attested
        )

    commas = [at for at, item in enumerate(sentence[:-1]) if item.key == "," and not item.hits]
    if not commas or sentence[-1].key == "?" or sentence[commas[-1] + 1].chunk != sentence[-1].chunk:
        return None
    verb = sentence[commas[-1] + 1]
    is_main = sentence[0].hits or sentence[0].key in lexicon.articles | lexicon.subjects  # and not "If it is, ..."
    is_whole = len(commas) == 1 and any(item.is_content and item.chunk == verb.chunk - 1 for item in sentence)
    joined = is_verb(verb) or (is_main and is_whole and verb.key in lexicon.subjects)
    return verb if joined and any(map(is_verb, sentence[: commas[0]])) else None


def _parts(sentence: list[Item]) -> list[list[Item]]:
    return [list(part) for comma, part in groupby(sentence, lambda i: i.key == "," and not i.hits) if not comma]


def loose_part(sentence: list[Item], reading: Reading) -> Item | None:
    """The start of values with no verb that only a comma joins on: "Take a coat, lows in the 20s"."""
    lexicon, parts = reading.lexicon, _parts(sentence)
    if len(parts) < 2 or sentence[-1].key == "?":
        return None
    for before, part, after in zip([None, *parts], parts, [*parts[1:], None], strict=False):
        # In the midst of a sentence it may be an item of a list, or stand beside a name.
        if after and not (after[0].key in lexicon.subjects and not (before and any(i.is_content for i in before))):
            continue
        head = part[1] if part[0].key in lexicon.articles and part[1:] and not part[1].hits else part[0]
        opener = head.key.partition(" ")[0]
        is_noun = opener not in lexicon.tokenizer.function and not opener.endswith(lexicon.participles)
        bare = part[0].is_content or (head.entry.cues and is_noun)
        words = {*part[0].key.split(), *(item.key for item in part)}
        is_clause = any(fact.slot.loose for fact, _ in part[0].hits)  # a value that may have a verb of its own
        if (
            bare
            and not (is_clause or words & lexicon.joiners or words & lexicon.connectors or _modifies(before, reading))
            and is_fragment(part, reading)
        ):
            return part[0]
    return None


def _modifies(part: list[Item] | None, reading: Reading) -> bool:
    """Whether it ends in the first of two modifiers: "a small, 24 inch screen"."""
    if not part or len(part) < 2 or not part[-1].hits or part[-1].hits[0][0].slot.type != "enum":
        return False
    return part[-2].is_number or part[-2].key in reading.lexicon.articles | reading.lexicon.negators


def spliced_command(sentence: list[Item], reading: Reading, attested: Pairs, openings: set[str]) -> Item | None:
    """A verb that opens sentences, after a whole clause and a comma: "It won't rain, expect sun"."""
    lexicon = reading.lexicon
    if sentence[0].key in lexicon.tokenizer.function - lexicon.subjects - lexicon.articles - lexicon.prepositions:
        return None  # "If it rains, take a coat"
    for comma, verb in pairwise(sentence):
        is_word = not (verb.hits or verb.entry.cues or verb.entry.acts or verb.key in lexicon.tokenizer.function)
        if comma.key == "," and is_word and verb.key in openings:
            clause = list(
                takewhile(lambda i: i.key not in lexicon.joiners, reversed(sentence[: comma.index - sentence[0].index]))
            )
            after_modal = any((modal, verb.key) in known for modal in lexicon.auxiliaries for known in attested)
            if after_modal and any(i.is_content for i in clause) and any(i.key in lexicon.auxiliaries for i in clause):
                return verb
    return None
