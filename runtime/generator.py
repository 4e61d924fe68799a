"""The path of one request: validate, delexicalize, then take the first source that has a text that passes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from ..compiler.bundle import Bundle
from ..compiler.domain import Domain
from ..compiler.shapes import Shape
from ..dsl.diagnostics import NlgcError, fault
from ..dsl.mr import MR
from ..dsl.notations import MRInput
from .answers import Answer, Candidate, Job, Turn, Via, sources_of
from .cache import AnswerCache
from .fingerprints import Fingerprints, fingerprints_of
from .phrasebook import Phrasebook, Unprepared, phrasebook_path
from .policies import Policies
from .settings import configured
from .specs import load_bundle
from .window import Window

if TYPE_CHECKING:
    from ..compiler.checks import Verdict
    from ..compiler.prompts import Prompt
    from .backends.protocol import Backend
    from .judge import Judge
    from .overgeneration import Search
    from .scorers.registry import Scorers
    from .student.answering import Student


def load(spec: str | Path, backend: "Backend | None" = None, cache: bool | str = True, **settings: Any) -> "Generator":
    """A generator for a `.nlg` file or a compiled bundle.

    `cache` is False, "sqlite" or a Redis URL; True leaves it to NLGC_CACHE. `settings` replace those of the spec's
    `prompt`, `generate` and `check` blocks; `rank` replaces its ranker.
    """
    return Generator(configured(load_bundle(spec), **settings), Path(spec), backend, cache)


class Generator:
    def __init__(
        self, bundle: Bundle, path: Path | None = None, backend: "Backend | None" = None, cache: bool | str = True
    ) -> None:
        self.bundle, self.path = bundle, path
        self.domain, self.policies = Domain(bundle), Policies(bundle)
        self.cache = AnswerCache(self, cache, backend.name if backend else bundle.generate.model)
        if backend:
            self.backend = backend

    def generate(self, mr: MRInput, query: str | None = None, *, seed: int = 0, via: Via = None) -> Answer:
        """With `via`, tries that source alone, then the template."""
        if answer := self.recall(mr, seed, via):
            return answer
        job = self.start(mr, query, seed, via)
        if job.answer is None:
            waiting = [job]
            deque(self.ask_llm(lambda: waiting.pop() if waiting else None), maxlen=0)
        return job.answer or self.template_answer(job)

    def start(self, mr: MRInput, query: str | None = None, seed: int = 0, via: Via = None) -> Job:
        """Tries every source but the LLM. The job comes back without an answer only if the LLM should be asked."""
        return self.resume(self.job(mr, query, seed, via))

    def resume(self, job: Job) -> Job:
        job.answer = job.answer or self._stored(job, patient=True) or self._from_student(job)
        if job.answer is None and "llm" not in job.sources:
            job.answer = self.template_answer(job)
        elif job.answer is None and job.query and self.bundle.prompt.query:
            self.domain.prompter.prompt(job.shape, job.query)  # too long a query fails here, and not a whole batch
        return job

    def _stored(self, job: Job, patient: bool) -> Answer | None:
        if "phrasebook" in job.sources and (answer := self.phrasebook.answer(job, patient)):
            return answer
        answer = self.cache.answer(job, patient) if "cache" in job.sources else None
        return None if answer and self.phrasebook.rejects(job.mr, answer.text, patient) else answer

    def _from_student(self, job: Job) -> Answer | None:
        answer = self.student.answer(job) if "student" in job.sources and self.student else None
        if answer and (answer := self.phrasebook.without_rejected(job.mr, answer)):
            self.cache.put(job, self.domain.shapes.delexicalize(job.shape, answer.text))
        return answer

    def ask_llm(
        self, pull: Callable[[], Job | None], on_sample: "Callable[[Search], None] | None" = None
    ) -> Iterator[Job]:
        """Answers the jobs that `pull` gives, in shared batches, and yields each as it ends. Fills the cache."""
        from .asking import ask_llm

        return ask_llm(self, pull, on_sample)

    def template_answer(self, job: Job, candidates: tuple[Candidate, ...] = ()) -> Answer:
        """The last resort: the template or, where a reviewer has rejected that, its replacement."""
        text = self.domain.template(job.mr)
        if not self.phrasebook.rejects(job.mr, text):
            return Answer(text, "template", "template", candidates)
        if replacement := self.phrasebook.replacement(job):
            return replacement._replace(candidates=candidates)
        hint = "approve one in `nlgc review`; `nlgc check` tells if one was set aside"
        raise fault("rejected-template", "this MR's template is rejected, and nothing replaces it", hint=hint)

    def job(self, mr: MRInput, query: str | None = None, seed: int = 0, via: Via = None) -> Job:
        """The request, validated and delexicalized, with the sources that the spec's policy leaves it."""
        sources, checked = sources_of(via), self.domain.read(mr)
        sources, query = self.policies.allowed(checked, sources), self.policies.usable_query(checked, query)
        return Job(checked, self.shape_of(checked), query, seed, sources, given=mr)

    def shape_of(self, mr: MR) -> Shape:
        """The shape that models are asked for."""
        return self.domain.shapes.of(mr, only_sensitive=self.bundle.prompt.placeholders == "none")

    def instant(self, mr: MRInput, query: str | None = None, seed: int = 0, via: Via = None) -> Job:
        """As `start`, but only as far as it can go with no model, check or network. `resume` goes on from there."""
        job = self.job(mr, query, seed, via)
        try:
            job.answer = self._stored(job, patient=False)
        except Unprepared:
            job.answer = None
        return job

    def recall(self, mr: MRInput, seed: int = 0, via: Via = None) -> Answer | None:
        """The phrasebook's answer by a short cut, for an MR like one that it has answered before."""
        if via is None or "phrasebook" in sources_of(via):
            return self.phrasebook.current().plans.answer(mr, seed)
        return None

    @overload
    def generate_many(self, mrs: Iterable[MRInput | Turn], *, seed: int = 0, via: Via = None) -> Iterator[Answer]: ...

    @overload
    def generate_many(
        self, mrs: Iterable[MRInput | Turn], *, seed: int = 0, via: Via = None, errors: Literal["return"]
    ) -> Iterator[Answer | NlgcError]: ...

    def generate_many(
        self, mrs: Iterable[MRInput | Turn], *, seed: int = 0, via: Via = None, errors: str = "raise"
    ) -> Iterator[Answer | NlgcError]:
        """Answers in input order, as they become ready. A bad MR raises in its turn, or with "return" is yielded."""
        self.phrasebook.current()  # a broken file is one fault, not one for each MR
        return Window(self, mrs, seed, via).answers(errors == "raise")

    def verify(self, mr: MRInput, text: str) -> "Verdict":
        """Judges `text` with every check that `generate` applies."""
        return self.judge.verify(self.domain.read(mr), text)

    def prompt(self, mr: MRInput, query: str | None = None) -> "Prompt":
        job = self.job(mr, query)
        return self.domain.prompter.prompt(job.shape, job.query)

    @cached_property
    def phrasebook(self) -> Phrasebook:
        return Phrasebook(self, self.path and phrasebook_path(self.path))

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return fingerprints_of(self.bundle)

    @cached_property
    def judge(self) -> "Judge":
        from .judge import Judge

        return Judge(self.domain, self.path)

    @cached_property
    def scorers(self) -> "Scorers":
        from .scorers.registry import Scorers

        return Scorers(self.judge)

    @cached_property
    def student(self) -> "Student | None":
        from .student import find_student

        return find_student(self)

    @cached_property
    def backend(self) -> "Backend":
        from .backends.choice import open_backend

        return open_backend(self.bundle.generate.model)
