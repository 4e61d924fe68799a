"""Self-training's filter: a model writes for unlabelled MRs, and only what passes and reconstructs is kept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..compiler.domain import Domain
from ..compiler.spec.bundle import Bundle
from ..evaluation.cases import Case
from ..runtime.gate import Gate
from ..runtime.judge import Judge
from ..runtime.sources.beams import Student
from ..runtime.student.engines import Model
from ..runtime.student.reconstruction import Reconstructor
from ..runtime.student.representations import Representation
from ..runtime.student.words import Words

_CHUNK = 256
_WAVES = (4, 12)
_MOST_READ_BACK = 3  # of one wave's texts that pass the checks


class Label(NamedTuple):
    words: Words | None  # None if nothing was kept
    passed: bool  # whether any text passed the checks, reconstructed or not
    faults: list[str]  # the texts that the checks refused, with stand-in values


def open_labeller(
    bundle: Bundle, representation: str, writer: Path, reconstructor: Path, device: str
) -> Callable[[Iterable[Case]], Iterator[Label]]:
    """Returns a function that yields a label for each request. Its judge ignores any earlier student of the spec."""
    domain = Domain(bundle)
    student = Student(Gate(Judge(domain)), Representation(domain, representation), Model(writer, device))
    return partial(_label_in_chunks, student, Reconstructor(domain, Model(reconstructor, device)))


def _label_in_chunks(writer: Student, reconstructor: Reconstructor, cases: Iterable[Case]) -> Iterator[Label]:
    remaining = iter(cases)
    while chunk := list(islice(remaining, _CHUNK)):
        yield from _label(writer, reconstructor, chunk)


def _label(writer: Student, reconstructor: Reconstructor, requests: Sequence[Case]) -> list[Label]:
    questions = [writer.representation.question(request.mr, request.query) for request in requests]
    pools = [writer.pool(question) for question in questions]
    kept: dict[int, Words] = {}
    read_back: set[tuple[int, str]] = set()
    for beams in _WAVES:
        waiting = [at for at in range(len(requests)) if at not in kept]
        passing: dict[tuple[int, str], Words] = {}
        written = writer.model.write([questions[at].source for at in waiting], beams)
        for at, hypotheses in zip(waiting, written, strict=True):
            attempts = ((writer.attempt(pools[at], questions[at], one), one.words) for one in hypotheses)
            passed = (((at, a.text), words) for a, words in attempts if a and a.verdict.ok)
            passing.update(islice((pair for pair in passed if pair[0] not in read_back), _MOST_READ_BACK))
        read_back.update(passing)
        exact = reconstructor.reconstructs([(pools[at].mr, text) for at, text in passing])
        for ((at, _), words), is_exact in zip(passing.items(), exact, strict=True):
            if is_exact:
                # Beam search favours terse texts, and each cycle would make the next teacher terser.
                kept[at] = max(kept.get(at, words), words, key=len)
    return [
        Label(kept.get(at), pool.passed > 0, [text for text, a in pool.candidates.items() if not a.verdict.ok])
        for at, pool in enumerate(pools)
    ]
