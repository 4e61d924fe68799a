"""Gathers what there is to learn from: examples, unlabelled MRs, and MRs that are held out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from ..compiler.domain import Domain
from ..compiler.prompts import Shot
from ..dsl.diagnostics import Diagnostic, NlgcError, Span, fault
from ..dsl.mr import MR
from ..runtime.datafiles import read_rows
from ..runtime.fingerprints import digest
from ..runtime.generator import Generator
from ..runtime.student.engines import MAX_SOURCE_WORDS
from ..runtime.student.representations import Representation
from ..runtime.student.words import Words, label
from .invention import invented_mrs

MAX_ROWS = 1_000_000
_MOST_ERRORS = 10
_HELD_OUT = 200
_HELD_ONE_IN = 12

# Opens the source of an example that says more than its MR. The model learns the domain's wording from it, and learns
# that such extras come only after this word, which no request has.
LOOSE = label("loose")


class Request(NamedTuple):
    mr: MR
    query: str | None = None
    references: tuple[str, ...] = ()


class Lesson(NamedTuple):
    """An example as a model learns it."""

    example: Shot
    source: Words
    target: Words

    @property
    def is_loose(self) -> bool:
        return self.source[0] == LOOSE


def read_requests(generator: Generator, path: Path) -> list[Request]:
    """The distinct requests of a data file, each with its texts. Any bad row stops the run before it has cost time."""
    texts: dict[tuple[MR, str | None], list[str]] = {}
    errors: list[Diagnostic] = []
    for count, row in enumerate(read_rows(path, generator.bundle), 1):
        if count > MAX_ROWS:
            raise fault("too-large", f"a training file can have at most {MAX_ROWS:,} rows", Span(str(path)))
        try:
            if row.error:
                raise NlgcError(row.error)
            found = texts.setdefault((generator.domain.read(row.mr or ""), row.query), [])
            found += [row.text] if row.text else []
        except NlgcError as error:
            errors.append(replace(error.diagnostics[0], span=Span(str(path), row.line)))
            if len(errors) == _MOST_ERRORS:
                break
    if errors:
        raise NlgcError(*errors)
    if not texts:
        raise fault("no-examples", "this file has no rows", Span(str(path)))
    return [Request(mr, query, tuple(found)) for (mr, query), found in texts.items()]


def read_examples(generator: Generator, path: Path) -> list[Shot]:
    requests = read_requests(generator, path)
    if examples := [Shot(mr, text, query) for mr, query, texts in requests for text in texts]:
        return examples
    raise fault("no-examples", "no row of this file has a text", Span(str(path)), "MRs alone go with --unlabelled")


def approved_examples(generator: Generator) -> Iterator[Shot]:
    book, shapes = generator.phrasebook, generator.domain.shapes
    for entry in book.all_entries():
        if entry.status == "approved" and not book.why_stale(entry):
            shape, pinned = shapes.from_key(entry.key), dict(entry.values)
            bound = {name: b._replace(value=pinned.get(name, b.value)) for name, b in shape.bindings.items()}
            shape = shape._replace(bindings=bound)
            yield Shot(shape.lexicalized, shapes.relexicalize(shape, entry.pattern))


def lessons_of(
    generator: Generator, representation: Representation, examples: Iterable[Shot], left_out: Counter[str]
) -> list[Lesson]:
    """The examples that can be learned. `left_out` counts the others, by reason."""
    lessons = []
    for mr, text, query in dict.fromkeys(examples):
        query = generator.policies.usable_query(mr, query)
        question, verdict = representation.question(mr, query), generator.domain.checker.check(mr, text)
        target = None if verdict.slot_errors else representation.target(question, text)
        if generator.policies.has_secret_in_key(mr):
            left_out["holds a sensitive yes or no"] += 1
        elif generator.phrasebook.rejects(mr, text):
            left_out["rejected in the phrasebook"] += 1
        elif not target:
            left_out["misses or changes a value" if verdict.slot_errors else "can't be delexicalized"] += 1
        elif max(len(question.source), len(target)) > MAX_SOURCE_WORDS:
            left_out[f"longer than {MAX_SOURCE_WORDS} words"] += 1
        else:
            source = question.source if verdict.ok else (LOOSE, *question.source)
            lessons.append(Lesson(Shot(mr, text, query), source, target))
    return lessons


def split_unlabelled(
    generator: Generator,
    representation: Representation,
    examples: Sequence[Shot],
    given: Sequence[Request],
    valid: Sequence[Request],
    size: int,
    seed: int,
) -> tuple[list[Request], list[Request]]:
    """Up to `size` requests to label, each with a source of its own, and the held-out ones.

    Given requests come first, and invented ones fill up. Without `valid`, a shape is held out by its hash, so that no
    earlier student has been taught the MRs on which it is compared with a new one.
    """
    random, policies = Random(seed), generator.policies
    seen = {representation.question(request.mr, request.query).source for request in valid}
    taught = {representation.question(example.mr, example.query).source for example in examples}
    models = [Request(example.mr, example.query) for example in examples] + list(given)
    invented = (Request(mr, query) for mr, query in invented_mrs(generator.domain, [m[:2] for m in models], seed))
    pool, held = [], []
    for mr, query, _ in chain(random.sample(given, len(given)), islice(invented, 5 * size)):
        request = Request(mr, policies.usable_query(mr, query))
        source, shape = representation.question(mr, request.query)
        if source in seen or len(source) > MAX_SOURCE_WORDS or policies.of(mr) != "checked":
            continue
        seen.add(source)
        holds_out = not valid and source not in taught and int(digest(shape.key), 16) % _HELD_ONE_IN == 0
        (held if holds_out else pool).append(request)
        if len(pool) == size:
            break
    if not pool:
        raise fault("no-examples", "the spec's policy lets no model answer any of these MRs")
    random.shuffle(pool)
    # A spec may have so few shapes that none is left over. It is then scored on what it will be asked.
    return pool, list(valid) or held[:_HELD_OUT] or pool[:_HELD_OUT]


def glosses_of(domain: Domain, mrs: Iterable[MR]) -> dict[str, str]:
    """For each placeholder, with and without its class, a value that it may stand for."""
    glosses: dict[str, str] = {}
    for shape in map(domain.shapes.of, mrs):
        if any(f"{{{binding.placeholder}}}" not in glosses for binding in shape.bindings.values()):
            for name, (slot, placeholder, value) in domain.shapes.with_stand_ins(shape).bindings.items():
                for word in (f"{{{placeholder}}}", f"{{{name}}}"):
                    glosses.setdefault(word, f" {domain.values.filler(slot, value).text}")
    return glosses
