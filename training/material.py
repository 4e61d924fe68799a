"""Gathers what there is to learn from: examples, unlabelled MRs, and MRs that are held out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from ..compiler.domain import Domain
from ..compiler.meaning.standins import Shot
from ..dsl.diagnostics import Diagnostic, NlgcError, Span, fault
from ..dsl.mr import MR
from ..evaluation.cases import Case, grouped, read_cases
from ..runtime.assembly import Runtime
from ..runtime.fingerprints import digest
from ..runtime.phrasebook.staleness import shape_of
from ..runtime.requests import Request
from ..runtime.student.engines import MAX_SOURCE_WORDS
from ..runtime.student.representations import Representation
from ..runtime.student.words import Words, label
from .invention import invented_mrs

_MOST_ERRORS = 10
_HELD_OUT = 200
_HELD_ONE_IN = 12

# Opens the source of an example that says more than its MR. The model learns the domain's wording from it, and learns
# that such extras come only after this word, which no request has.
LOOSE = label("loose")


class TrainingPair(NamedTuple):
    """An example as a model learns it."""

    example: Shot
    source: Words
    target: Words

    @property
    def is_loose(self) -> bool:
        return self.source[0] == LOOSE


def read_requests(runtime: Runtime, path: Path) -> list[Case]:
    """Returns the distinct cases of a data file. Any bad row raises, before the run has cost time."""
    errors: list[Diagnostic] = []
    cases = grouped(read_cases(runtime.domain, path, errors))
    if errors:
        raise NlgcError(*errors[:_MOST_ERRORS])
    if not cases:
        raise fault("no-examples", "this file has no rows", Span(str(path)))
    return cases


def read_examples(runtime: Runtime, path: Path) -> list[Shot]:
    cases = read_requests(runtime, path)
    if examples := [Shot(case.mr, text, case.query) for case in cases for text in case.references]:
        return examples
    raise fault("no-examples", "no row of this file has a text", Span(str(path)), "MRs alone go with --unlabelled")


def approved_examples(runtime: Runtime) -> Iterator[Shot]:
    for entry in runtime.phrasebook.entries():
        is_in_use = entry.status == "approved" and not runtime.staleness.why_stale(entry)
        if is_in_use and not isinstance(shape := shape_of(runtime.domain, entry, entry.when), str):
            yield Shot(shape.lexicalized, runtime.domain.shapes.relexicalize(shape, entry.pattern))


def lessons_of(
    runtime: Runtime, representation: Representation, examples: Iterable[Shot], left_out: Counter[str]
) -> list[TrainingPair]:
    """Returns the examples that can be learned. `left_out` counts the others, by reason."""
    lessons = []
    runtime.file.refresh()
    for mr, text, query in dict.fromkeys(examples):
        request = Request.of(runtime.domain, mr)
        query = None if request.shape.sensitive else query or None
        question, verdict = representation.question(mr, query), runtime.domain.checker.check(mr, text)
        target = None if verdict.slot_errors else representation.target(question, text)
        if request.shape.revealing:
            left_out["holds a sensitive yes or no"] += 1
        elif runtime.gate.is_rejected(request, text):
            left_out["rejected in the phrasebook"] += 1
        elif not runtime.domain.stand_ins.is_usual(request.shape):
            left_out["has a value that the spec words in a way of its own"] += 1
        elif not target:
            left_out["misses or changes a value" if verdict.slot_errors else "can't be delexicalized"] += 1
        elif max(len(question.source), len(target)) > MAX_SOURCE_WORDS:
            left_out[f"longer than {MAX_SOURCE_WORDS} words"] += 1
        else:
            source = question.source if verdict.ok else (LOOSE, *question.source)
            lessons.append(TrainingPair(Shot(mr, text, query), source, target))
    return lessons


def split_unlabelled(
    runtime: Runtime,
    representation: Representation,
    examples: Sequence[Shot],
    given: Sequence[Case],
    valid: Sequence[Case],
    size: int,
    seed: int,
) -> tuple[list[Case], list[Case]]:
    """Returns up to `size` requests to label, each with a source of its own, and the held-out ones.

    Given requests come first, and invented ones fill up. Without `valid`, a shape is held out by its hash, so that no
    earlier student has been taught the MRs on which it is compared with a new one.
    """
    random, domain = Random(seed), runtime.domain
    seen = {representation.question(request.mr, request.query).source for request in valid}
    taught = {representation.question(example.mr, example.query).source for example in examples}
    unlabelled = [(case.mr, case.query) for case in given]
    invented = invented_mrs(domain, [(example.mr, example.query) for example in examples] + unlabelled, seed)
    pool, held = [], []
    for mr, query in chain(random.sample(unlabelled, len(given)), islice(invented, 5 * size)):
        whole = domain.shapes.of(mr)
        request = Case(mr, None if whole.sensitive else query or None)
        source, shape = representation.question(mr, request.query)
        is_learnable = whole.policy == "checked" and len(source) <= MAX_SOURCE_WORDS
        if source in seen or not is_learnable or not domain.stand_ins.is_usual(whole):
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
    """Returns, for each placeholder, with and without its class, a value that it may stand for."""
    glosses: dict[str, str] = {}
    for shape in map(domain.shapes.of, mrs):
        if any(f"{{{shape.placeholder(name)}}}" not in glosses for name in shape.bindings):
            for name, binding in domain.stand_ins.of(shape).bindings.items():
                for word in (f"{{{shape.placeholder(name)}}}", f"{{{name}}}"):
                    glosses.setdefault(word, f" {binding.text}")
    return glosses
