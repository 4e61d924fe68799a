"""Finds what each negator governs: three values in "not on Steam, Linux or Mac", one in "Linux isn't supported"."""

from .lexicon import Lexicon
from .scanner import Item


def mark_scopes(items: list[Item], lexicon: Lexicon, denials: int) -> tuple[list[Item], int]:
    """Sets each mention's scope. Returns the negators that govern nothing, and how many `denials` found no negator."""
    idle = []
    for item in items:
        if item.entry.operator != "not" or item.hits or item.marks_act:
            continue
        subjects = _subjects(items, item, lexicon)
        governed = [] if subjects and _expects_negation(subjects[0][0]) else _objects(items, item, lexicon)
        governed = governed or subjects
        if denials and not (governed and _expects_negation(governed[0][0])):
            denials -= 1
        elif not governed or _governs_unknown(items, item, governed[0][0]):
            idle.append(item)
        else:
            for mention, scope in governed:
                mention.scope = scope
    return idle, denials


def _expects_negation(mention: Item) -> bool:
    return any(negated for _, negated in mention.hits)


def _governs_unknown(items: list[Item], negator: Item, mention: Item) -> bool:
    """In "not impressed by PC games", what is negated is a word that the spec doesn't know."""
    between = items[negator.index + 1 : mention.index] or items[negator.index + 1 : negator.index + 2]
    return not _expects_negation(mention) and any(not item.licensed and item.key[0].isalpha() for item in between)


def _alike(first: Item, second: Item) -> bool:
    """Whether two mentions could be items of one list."""
    one, other = first.hits[0][0].slot, second.hits[0][0].slot
    return one.name == other.name or one.type == other.type == "bool" or (one.negated and other.negated)


def _objects(items: list[Item], negator: Item, lexicon: Lexicon) -> list[tuple[Item, str]]:
    governed: list[tuple[Item, str]] = []
    link, gap = "start", 0  # what joins the next mention to the scope, and how many words have followed it
    for item in items[negator.index + 1 :]:
        key = item.key
        if item.clause != negator.clause or (item.entry.operator == "not" and not item.hits):
            break
        if item.is_content:
            if not _joins(items, item, governed, link, gap, lexicon):
                break
            if link != "comma":  # a list that ends in "or" or "and" settles the commas before it
                governed = [(mention, "not") for mention, _ in governed]
            governed.append((item, "unsure" if link == "comma" else "not"))
            link = ""
        elif item.hits:
            continue
        elif key in lexicon.connectors:
            if not governed and key not in lexicon.alternatives:
                break
            link = "or" if key in lexicon.alternatives else "and" if key in lexicon.additives else "comma"
            link, gap = link if governed else "start", 0
        elif governed and (key in lexicon.conjunctions or key in lexicon.subjects or key in lexicon.auxiliaries):
            break
        else:
            gap += 1 if key in lexicon.prepositions else 2
    if len(governed) > 1 and governed[-1][1] == "unsure":
        governed = [
            (mention, scope) for mention, scope in governed if scope == "not" or _alike(governed[0][0], mention)
        ]
    return governed


def _joins(
    items: list[Item], item: Item, governed: list[tuple[Item, str]], link: str, gap: int, lexicon: Lexicon
) -> bool:
    if link in ("start", "or"):
        return True
    if not link or gap > (link == "comma"):
        return False
    following = items[item.index + 1 : item.index + 3]
    if any(after.key in lexicon.auxiliaries and after.chunk == item.chunk for after in following):
        return False  # it is the subject of a new clause
    return link == "comma" or _alike(governed[0][0], item)


def _subjects(items: list[Item], negator: Item, lexicon: Lexicon) -> list[tuple[Item, str]]:
    """The mentions before "is not", nearest first."""
    if not negator.index or items[negator.index - 1].key not in lexicon.auxiliaries:
        return []
    subjects: list[Item] = []
    for item in reversed(items[: negator.index - 1]):
        if item.clause != negator.clause or item.scope:
            break
        if item.is_content:
            if subjects and (not _alike(subjects[0], item) or items[item.index - 1].key in lexicon.prepositions):
                break
            subjects.append(item)
        elif item.key in lexicon.auxiliaries or item.key in lexicon.subjects or item.key in lexicon.conjunctions:
            del subjects[1:]
            break
        elif not subjects and item.key in lexicon.connectors:
            break
    return [(subject, "not") for subject in subjects]


def has_operator(items: list[Item], mention: Item, operator: str, lexicon: Lexicon) -> bool:
    """Whether "any", "don't care" or "no information" reaches the mention, with no value standing between them."""
    for step in (-1, 1):
        for item in items[mention.index :: step][1:]:
            if item.sentence != mention.sentence or any(fact.concrete and not fact.frame for fact, _ in item.hits):
                break
            if item.entry.operator == operator and (step < 0 or item.key not in lexicon.tokenizer.function):
                return True
    return False


def is_waived(items: list[Item], mention: Item, lexicon: Lexicon) -> bool:
    """Whether "don't care about" or "no information on" stands just before the mention."""
    for item in reversed(items[max(0, mention.index - 3) : mention.index]):
        if item.key not in lexicon.prepositions and item.key not in lexicon.determiners:
            return item.entry.operator in ("dontcare", "unknown") and " " in item.key
    return False
