"""The stages of a run. Each makes one checkpoint folder from those before it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..compiler.meaning.standins import Shot
from ..dsl.diagnostics import NlgcError
from ..dsl.mr import write_mr
from ..evaluation.cases import Case
from ..runtime.answers import Turn
from ..runtime.assembly import Runtime
from ..runtime.devices import pick_device
from ..runtime.generator import Generator
from ..runtime.student.vocabulary import Vocabulary, is_numeral
from ..runtime.student.words import Words
from ..runtime.workers import generate_spread, spread
from .checkpoints import Checkpoints
from .fitting import Pair, Schedule, fit
from .labelling import Label, open_labeller
from .networks import save_network
from .progress import Advance
from .recipe import Recipe


@dataclass
class Stages:
    runtime: Runtime
    recipe: Recipe
    checkpoints: Checkpoints
    device: str
    workers: int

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

        def build(folder: Path, advance: Advance) -> None:
            network, device = start(), pick_device(self.device)
            fit(network, vocabulary, pairs, schedule, device, self.recipe.seed, lambda x: advance(f"loss {x:.2f}"))
            save_network(network, vocabulary, folder)

        inputs = (origin, vocabulary.words, pairs, schedule, self.recipe.seed)
        return self.checkpoints.stage(name, inputs, schedule.steps, build)

    def labelled(self, name: str, writer: Path, reconstructor: Path, requests: Sequence[Case]) -> list[Label]:
        bundle, representation = self.runtime.bundle, self.recipe.representation
        labeller = partial(open_labeller, bundle, representation, writer, reconstructor, self.device)
        inputs = (writer.name, reconstructor.name, requests, self.runtime.staleness.fingerprints.checks)
        rows = self.checkpoints.rows(name, inputs, len(requests), lambda: spread(labeller, requests, self.workers))
        return [Label(words and tuple(words), passed, faults) for words, passed, faults in rows]

    def seeded(self, name: str, requests: Sequence[Case]) -> list[Shot]:
        """Returns the prompted LLM's best answer for each request that it has one for."""
        shapes = self.runtime.domain.shapes

        def ask() -> Iterator[str | None]:
            turns = [Turn(write_mr(request.mr), request.query) for request in requests]
            for answer in generate_spread(Generator(self.runtime), turns, self.workers, self.recipe.seed, "llm"):
                if isinstance(answer, NlgcError):
                    raise answer
                yield answer.candidates[0].pattern if answer.source == "llm" else None

        inputs = (requests, self.runtime.staleness.fingerprints.whole, self.recipe.seed)
        patterns = self.checkpoints.rows(name, inputs, len(requests), ask)
        return [
            Shot(request.mr, shapes.relexicalize(shapes.for_models(shapes.of(request.mr)), pattern), request.query)
            for request, pattern in zip(requests, patterns, strict=True)
            if pattern
        ]


def vocabulary_of(pairs: Iterable[Pair], sources: Iterable[Words] = (), numerals: bool = False) -> Vocabulary:
    """Returns the words to learn. Without `numerals`, a number is copied, unless a target has it and not its source."""
    words = [word for source in sources for word in source if numerals or not is_numeral(word)]
    for source, target in pairs:
        words += [word for word in source if numerals or not is_numeral(word)]
        words += [word for word in target if word not in source]
    return Vocabulary(sorted(set(words)))
