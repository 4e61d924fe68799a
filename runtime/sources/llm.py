"""The prompted LLM as a source. It works on many requests at once, and answers each with its best candidate."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ...compiler.spec.bundle import Bundle
from ..answers import Answer, Candidate, SourceName
from ..gate import Gate
from ..requests import Request
from .protocol import Miss, Pull, Source

if TYPE_CHECKING:
    from ...compiler.prompts import Prompter
    from ..backends.protocol import Backend, Wave
    from ..scorers.registry import Scorers


@dataclass(eq=False)
class LlmSource(Source):
    gate: Gate
    scorers: "Callable[[], Scorers]"
    backend: "Callable[[], Backend]"
    settings: Bundle  # its `prompt` and `generate` blocks count
    gated: bool = True  # without it, the best candidate is the answer even if it fails, as in the papers
    on_sample: Callable[[list[Candidate]], None] | None = None  # hears of a request's candidates as they come
    name: SourceName = "llm"

    @cached_property
    def prompter(self) -> "Prompter":
        domain = self.gate.domain
        is_own = self.settings.prompt == domain.bundle.prompt
        return domain.prompter if is_own else domain.prompter_with(self.settings.prompt)

    @cached_property
    def is_cautious(self) -> bool:
        """By default, where the model's name states a size under three billion parameters."""
        size = re.search(r"(?i)(?<![a-z\d.])(\d+(?:\.\d+)?)([mb])(?![a-z\d])", self.backend().name)
        is_small = bool(size) and float(size[1]) < (3 if size[2] in "bB" else 3000)
        return self.gated and {"on": True, "off": False}.get(self.settings.generate.caution, is_small)

    def answer(self, pull: Pull) -> Iterator[tuple[Request, Answer | Miss]]:
        from ..candidates import Pool
        from .overgeneration import Overgeneration

        backend = self.backend()  # first, since its extra brings the judge too
        self.gate.judge.demand()
        running: dict[object, Overgeneration] = {}
        waves: dict[Wave, object] = {}
        unfinished: deque[object] = deque()

        def next_wave() -> "Wave | None":
            while not unfinished and (request := pull()):
                shape = self.gate.domain.shapes.for_models(request.shape)
                prompt = self.prompter.prompt(shape, request.query)
                if (key := (prompt, shape.identity, request.seed)) in running:
                    running[key].requests.append((request, shape))
                else:
                    pool, settings = Pool(self.gate, self.scorers(), shape, self.is_cautious), self.settings.generate
                    running[key] = Overgeneration(request, shape, prompt, pool, self.prompter, settings, self.gated)
                    unfinished.append(key)
            if not unfinished:
                return None
            wave = running[unfinished[0]].next_wave()
            waves[wave] = unfinished.popleft()
            return wave

        for wave, completion in backend.sample(next_wave):
            (sampling := running[waves[wave]]).add(completion)
            if self.on_sample:
                self.on_sample(sampling.pool.ranked(*sampling.requests[0])[0])
            if sampling.drawn < sampling.asked:
                continue
            if not sampling.is_over:
                unfinished.append(waves.pop(wave))
                continue
            for request, shape in running.pop(waves.pop(wave)).requests:
                candidates, decided_by = sampling.pool.ranked(request, shape)
                answer = Answer(candidates[0].text, "llm", "checked", tuple(candidates), decided_by)
                yield request, answer if candidates[0].verdict.ok or not self.gated else Miss(answer.candidates)
