"""The stages of a run. Each makes one checkpoint folder from those before it."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..compiler.meaning.standins import Shot
from ..dsl.diagnostics import NlgcError
from ..dsl.mr import write_mr
from ..runtime.answers import Turn
from ..runtime.assembly import Runtime
from ..runtime.devices import pick_device
from ..runtime.files import read_text, write_text
from ..runtime.generator import Generator
from ..runtime.student.vocabulary import Vocabulary, is_numeral
from ..runtime.student.words import Words
from ..runtime.workers import generate_spread, spread
from .checkpoints import Checkpoints
from .fitting import Pair, Schedule, fit
from .labelling import Label, open_labeller
from .material import TrainingCase
from .networks import save_network
from .progress import Progress
from .recipe import Recipe

_RESULT = "result.json"


class Stages:
    def __init__(
        self,
        runtime: Runtime,
        recipe: Recipe,
        checkpoints: Checkpoints,
        progress: Progress,
        device: str,
        workers: int,
    ) -> None:
        self.runtime, self.recipe, self.checkpoints, self.progress = runtime, recipe, checkpoints, progress
        self.device, self.workers = device, workers

    def run(self, name: str, inputs: object, total: int, build: Callable[[Path], None]) -> Path:
        path = self.checkpoints.path(name, inputs)
        if path.exists():
            self.progress.skip(name)
        else:
            self.progress.begin(name, total)
            self.checkpoints.make(path, build)
            self.progress.end()
        return path

    def computed(self, name: str, inputs: object, total: int, compute: Callable[[], Any]) -> Any:
        """A stage whose result is JSON."""
        path = self.run(name, inputs, total, lambda folder: write_text(folder / _RESULT, json.dumps(compute())))
        return json.loads(read_text(path / _RESULT))

    def trained(
        self,
        name: str,
        origin: object,
        start: Callable[[], Any],
        vocabulary: Vocabulary,
        pairs: Sequence[Pair],
        schedule: Schedule,
    ) -> Path:
        """Trains the network that `start` makes. `origin` names that network."""

        def build(folder: Path) -> None:
            network, seed, advance = start(), self.recipe.seed, self.progress.advance
            fit(
                network, vocabulary, pairs, schedule, pick_device(self.device), seed, lambda x: advance(f"loss {x:.2f}")
            )
            save_network(network, vocabulary, folder)

        return self.run(name, (origin, vocabulary.words, pairs, schedule, self.recipe.seed), schedule.steps, build)

    def labelled(self, name: str, writer: Path, reconstructor: Path, requests: Sequence[TrainingCase]) -> list[Label]:
        bundle, representation = self.runtime.bundle, self.recipe.representation
        labeller = partial(open_labeller, bundle, representation, writer, reconstructor, self.device)
        inputs = (writer.name, reconstructor.name, requests, self.runtime.staleness.fingerprints.checks)
        rows = self.computed(
            name, inputs, len(requests), lambda: self._counted(spread(labeller, requests, self.workers))
        )
        return [Label(words and tuple(words), passed, faults) for words, passed, faults in rows]

    def seeded(self, name: str, requests: Sequence[TrainingCase]) -> list[Shot]:
        """The prompted LLM's best answer for each request that it has one for."""
        shapes = self.runtime.domain.shapes

        def ask() -> list[str | None]:
            turns = [Turn(write_mr(request.mr), request.query) for request in requests]
            answers = self._counted(
                generate_spread(Generator(self.runtime), turns, self.workers, self.recipe.seed, "llm")
            )
            if error := next((answer for answer in answers if isinstance(answer, NlgcError)), None):
                raise error
            return [answer.candidates[0].pattern if answer.source == "llm" else None for answer in answers]

        patterns = self.computed(
            name, (requests, self.runtime.staleness.fingerprints.whole, self.recipe.seed), len(requests), ask
        )
        return [
            Shot(request.mr, shapes.relexicalize(shapes.for_models(shapes.of(request.mr)), pattern), request.query)
            for request, pattern in zip(requests, patterns, strict=True)
            if pattern
        ]

    def _counted(self, results: Iterable[Any]) -> list[Any]:
        return [self.progress.advance() or result for result in results]


def vocabulary_of(pairs: Iterable[Pair], sources: Iterable[Words] = (), numerals: bool = False) -> Vocabulary:
    """Without `numerals`, a number is left to be copied, unless some target has it and its source does not."""
    words = [word for source in sources for word in source if numerals or not is_numeral(word)]
    for source, target in pairs:
        words += [word for word in source if numerals or not is_numeral(word)]
        words += [word for word in target if word not in source]
    return Vocabulary(sorted(set(words)))
