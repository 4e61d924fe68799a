"""Moves the models' work to build time: fills the phrasebook with checked answers, the most needed first."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from math import inf
from time import monotonic

from ..compiler.shapes import Shape
from ..dsl.diagnostics import NlgcError
from ..runtime import Generator
from ..runtime.files import read_text, write_text
from ..runtime.fingerprints import digest
from ..runtime.folders import cache_folder
from ..runtime.phrasebook import Entry
from ..runtime.workers import spread
from .phrasing import Phrased, Task, phrase, phraser_for

_SAVE_SECONDS = 2
_RETRIED_RANKS = (50, 100, 300)  # a shape that fails gets another try for each of these ranks that it is within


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
    retries = Counter(shape.key for rank in _RETRIED_RANKS for shape in shapes[:rank])
    untried = [Task(s, retries[s.key]) for s in unwritten if options.retry or not ledger.has_failed(s.key)]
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


def _written(generator: Generator, tasks: list[Task], options: Options) -> Iterator[Phrased]:
    deadline = inf if options.seconds is None else monotonic() + options.seconds
    if options.workers == 1:
        return phrase(generator, tasks, options.seed, lambda: monotonic() < deadline)
    make = partial(phraser_for, generator.bundle, generator.path and generator.path.absolute(), options.seed)
    return takewhile(lambda _: monotonic() < deadline, spread(make, tasks, options.workers))
