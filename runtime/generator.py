"""The path of one request: validate, delexicalize, then take the first source that has a text that passes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, overload

from ..compiler.bundle import Bundle
from ..compiler.domain import Domain
from ..dsl.diagnostics import NlgcError, fault, suggest
from ..dsl.notations import MRInput
from .answers import Answer, Candidate, Job, Source, Turn
from .settings import configured
from .specs import load_bundle

if TYPE_CHECKING:
    from ..compiler.checks import Verdict
    from ..compiler.prompts import Prompt
    from .backends.protocol import Backend
    from .judge import Judge
    from .overgeneration import Search
    from .scorers.registry import Scorers

SOURCES: tuple[Source, ...] = get_args(Source)
_WINDOW = 256  # how far `generate_many` reads ahead of the answer that it waits for


def load(spec: str | Path, backend: "Backend | None" = None, **settings: Any) -> "Generator":
    """A generator for a `.nlg` file or a compiled bundle.

    `settings` replace those of the spec's `prompt`, `generate` and `check` blocks; `rank` replaces its ranker.
    """
    return Generator(configured(load_bundle(spec), **settings), Path(spec), backend)


class Generator:
    def __init__(self, bundle: Bundle, path: Path | None = None, backend: "Backend | None" = None) -> None:
        self.bundle, self.path = bundle, path
        self.domain = Domain(bundle)
        if backend:
            self.backend = backend

    def generate(self, mr: MRInput, query: str | None = None, *, seed: int = 0, via: Source | None = None) -> Answer:
        """With `via`, tries that source alone, then the template."""
        job = self.start(mr, query, seed, via)
        if job.answer is None:
            waiting = [job]
            deque(self.ask_llm(lambda: waiting.pop() if waiting else None), maxlen=0)
        return job.answer or self.template_answer(job)

    def start(self, mr: MRInput, query: str | None = None, seed: int = 0, via: Source | None = None) -> Job:
        """Tries every source but the LLM. The job comes back without an answer only if the LLM should be asked."""
        if via is not None and via not in SOURCES:
            raise fault("unknown-source", f"there is no source `{via}`", hint=suggest(via, SOURCES))
        checked = self.domain.read(mr)
        shape = self.domain.shapes.of(checked, only_sensitive=self.bundle.prompt.placeholders == "none")
        job = Job(checked, shape, query, seed, (via,) if via else SOURCES)
        if "llm" not in job.sources:
            job.answer = self.template_answer(job)
        return job

    def ask_llm(
        self, pull: Callable[[], Job | None], on_sample: "Callable[[Search], None] | None" = None
    ) -> Iterator[Job]:
        """Answers the jobs that `pull` gives, in shared batches, and yields each as it ends."""
        from .overgeneration import overgenerate

        settings = self.bundle.generate
        for search in overgenerate(
            pull, self.backend, self.domain.prompter, self.scorers, settings, on_sample=on_sample
        ):
            for job in search.jobs:
                candidates, decided_by = search.pool.ranked(job, self.bundle.ranker)
                if candidates[0].verdict.ok:
                    job.answer = Answer(candidates[0].text, "llm", "checked", tuple(candidates), decided_by)
                else:
                    job.answer = self.template_answer(job, tuple(candidates))
                yield job

    def template_answer(self, job: Job, candidates: tuple[Candidate, ...] = ()) -> Answer:
        return Answer(self.domain.template(job.mr), "template", "template", candidates)

    @overload
    def generate_many(
        self, mrs: Iterable[MRInput | Turn], *, seed: int = 0, via: Source | None = None
    ) -> Iterator[Answer]: ...

    @overload
    def generate_many(
        self, mrs: Iterable[MRInput | Turn], *, seed: int = 0, via: Source | None = None, errors: Literal["return"]
    ) -> Iterator[Answer | NlgcError]: ...

    def generate_many(
        self, mrs: Iterable[MRInput | Turn], *, seed: int = 0, via: Source | None = None, errors: str = "raise"
    ) -> Iterator[Answer | NlgcError]:
        """Answers in input order, as they become ready. A bad MR raises in its turn, or with "return" is yielded."""
        turns = (mr if isinstance(mr, Turn) else Turn(mr) for mr in mrs)
        window: deque[Job | NlgcError] = deque()
        unasked: deque[Job] = deque()

        def read_one() -> bool:
            if (turn := next(turns, None)) is None:
                return False
            try:
                window.append(job := self.start(turn.mr, turn.query, seed, via))
                unasked.extend([job] if job.answer is None else [])
            except NlgcError as error:
                window.append(error)
            return True

        def pull() -> Job | None:
            while not unasked and len(window) < _WINDOW and read_one():
                pass
            return unasked.popleft() if unasked else None

        def ready() -> Iterator[Answer | NlgcError]:
            while window and (result := window[0] if isinstance(window[0], NlgcError) else window[0].answer):
                window.popleft()
                if isinstance(result, NlgcError) and errors == "raise":
                    raise result
                yield result

        while read_one():
            for _ in self.ask_llm(pull) if unasked else ():
                yield from ready()
            yield from ready()

    def verify(self, mr: MRInput, text: str) -> "Verdict":
        """Judges `text` with every check that `generate` applies."""
        return self.judge.verify(self.domain.read(mr), text)

    def prompt(self, mr: MRInput, query: str | None = None) -> "Prompt":
        prompter = self.domain.prompter
        return prompter.prompt(prompter.shape_of(self.domain.read(mr)), query)

    @cached_property
    def judge(self) -> "Judge":
        from .judge import Judge

        return Judge(self.domain)

    @cached_property
    def scorers(self) -> "Scorers":
        from .scorers.registry import Scorers

        return Scorers(self.judge)

    @cached_property
    def backend(self) -> "Backend":
        from .backends.choice import open_backend

        return open_backend(self.bundle.generate.model)
