"""Moves the models' work to build time: fills the phrasebook with checked answers, the most needed first."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile, tee
from math import inf
from pathlib import Path
from time import monotonic

from ..compiler.bundle import Bundle
from ..compiler.shapes import Shape
from ..dsl.diagnostics import NlgcError
from ..runtime import Answer, Generator
from ..runtime.answers import Job
from ..runtime.files import read_text, write_text
from ..runtime.fingerprints import digest
from ..runtime.folders import cache_folder
from ..runtime.phrasebook import Entry
from ..runtime.window import Window
from ..runtime.workers import spread

_SAVE_SECONDS = 2

Writer = Callable[[Iterable[Shape]], Iterator[tuple[str, list[str]]]]  # gives each shape's key, and its patterns


@dataclass
class Progress:
    """Counts of shapes."""

    wanted: int
    stored_before: int = 0
    from_examples: int = 0
    written: int = 0
    failed: int = 0  # no text that a model wrote passed the checks
    failed_before: int = 0

    @property
    def left(self) -> int:
        return self.wanted - self.stored_before - self.from_examples - self.written - self.failed - self.failed_before


@dataclass
class Options:
    variants: int = 1  # the most answers to store for one shape
    limit: int | None = None  # the most shapes to put to a model
    seconds: float | None = None  # no new shape is begun after this long
    seed: int = 0
    workers: int = 1
    retry: bool = False  # try again the shapes that failed in an earlier run with this spec, model and seed


def precompute(
    generator: Generator, shapes: list[Shape], options: Options, on_progress: Callable[[Progress], None] | None = None
) -> Progress:
    """Finds answers for the shapes that have none, in their order. What is done is saved every few seconds."""
    book, ledger, progress = generator.phrasebook, _Ledger(generator, options.seed), Progress(len(shapes))
    missing = {shape.key: shape for shape in shapes if not book.has_answer(shape)}
    examples = {key: found for key, found in _example_patterns(generator).items() if key in missing}
    unwritten = [shape for key, shape in missing.items() if key not in examples]
    untried = [shape for shape in unwritten if options.retry or not ledger.has_failed(shape.key)]
    progress.stored_before, progress.failed_before = len(shapes) - len(missing), len(unwritten) - len(untried)
    progress.from_examples = len(examples)
    try:
        for key, patterns in examples.items():
            ledger.pending += [Entry(key, pattern) for pattern in patterns[: options.variants]]
        ledger.save()  # a file that can't be written is better found out before the model's work
        for key, patterns in _written(generator, untried[: options.limit], options):
            ledger.add(key, patterns[: options.variants])
            progress.written += bool(patterns)
            progress.failed += not patterns
            if on_progress:
                on_progress(progress)
    finally:
        ledger.save()
    return progress


class _Ledger:
    """Saves results. Failures are noted in the cache folder, so that the next run does not begin with them again."""

    def __init__(self, generator: Generator, seed: int) -> None:
        self.book, self.saved = generator.phrasebook, monotonic()
        self.pending: list[Entry] = []
        self.path = cache_folder() / "precompute" / digest(generator.cache.identity, seed)
        self.failed: set[str] = set()
        with suppress(NlgcError):
            self.failed = set(read_text(self.path).split())

    def has_failed(self, key: str) -> bool:
        return digest(key) in self.failed

    def add(self, key: str, patterns: list[str]) -> None:
        self.pending += [Entry(key, pattern) for pattern in patterns]
        if not patterns:
            self.failed.add(digest(key))
        if monotonic() - self.saved >= _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        self.book.add_checked(self.pending)
        self.pending, self.saved = [], monotonic()
        if self.failed:
            with suppress(NlgcError):
                write_text(self.path, "\n".join(self.failed))


def _example_patterns(generator: Generator) -> dict[str, list[str]]:
    """The author's own sentences need no model. One that answers a query may not suit another."""
    shapes, found = generator.domain.shapes, {}
    for example in generator.domain.examples:
        shape = shapes.of(example.mr)
        if (example.query and generator.bundle.prompt.query) or generator.phrasebook.rejects(example.mr, example.text):
            continue
        pattern = shapes.delexicalize(shape, example.text)
        if pattern and not generator.phrasebook.recheck(Entry(shape.key, pattern)):
            found.setdefault(shape.key, []).append(pattern)
    return found


def _written(generator: Generator, shapes: list[Shape], options: Options) -> Iterator[tuple[str, list[str]]]:
    deadline = inf if options.seconds is None else monotonic() + options.seconds
    if options.workers == 1:  # those that are begun are finished
        return _write(generator, options.seed, takewhile(lambda _: monotonic() < deadline, shapes))
    make = partial(_writer, generator.bundle, generator.path and generator.path.absolute(), options.seed)
    return takewhile(lambda _: monotonic() < deadline, spread(make, shapes, options.workers))


def _writer(bundle: Bundle, path: Path | None, seed: int) -> Writer:
    return partial(_write, Generator(bundle, path, cache=False), seed)


def _write(generator: Generator, seed: int, shapes: Iterable[Shape]) -> Iterator[tuple[str, list[str]]]:
    """By the student where there is one and it succeeds, else by the LLM."""
    asked, answered = tee(shapes)
    jobs = (
        Job(shape.lexicalized, generator.shape_of(shape.lexicalized), None, seed, ("student", "llm")) for shape in asked
    )
    for answer in Window(generator, jobs).answers(raising=False):
        shape = next(answered)
        yield shape.key, _patterns(generator, shape, answer) if isinstance(answer, Answer) else []


def _patterns(generator: Generator, shape: Shape, answer: Answer) -> list[str]:
    texts = [candidate.text for candidate in answer.candidates if candidate.verdict.ok]
    allowed = [text for text in texts if not generator.phrasebook.rejects(shape.lexicalized, text)]
    return list(dict.fromkeys(filter(None, (generator.domain.shapes.delexicalize(shape, text) for text in allowed))))
