"""Builds the parts that answer requests for one spec. The commands, the server and `load` all use one."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..compiler.domain import Domain
from ..compiler.spec.bundle import Bundle
from ..compiler.verdicts import Verdict
from ..dsl.notations import MRInput
from .answers import Answer
from .gate import Gate
from .judge import Judge
from .phrasebook.book import Phrasebook
from .phrasebook.file import PhrasebookFile, phrasebook_path
from .phrasebook.staleness import Staleness
from .pipeline import Pipeline
from .requests import Request, RequestReader, Via
from .settings import configured
from .sources.cache import CacheSource, open_store
from .sources.llm import LlmSource
from .sources.phrasebook import PhrasebookSource
from .sources.student import StudentSource
from .sources.template import TemplateSource

if TYPE_CHECKING:
    from .backends.protocol import Backend
    from .scorers.registry import Scorers


class Runtime:
    """`path` is that of the spec or bundle, beside which its phrasebook and student stand."""

    def __init__(
        self, bundle: Bundle, path: Path | None = None, backend: "Backend | None" = None, cache: bool | str = True
    ) -> None:
        self.bundle, self.path, self.domain = bundle, path, Domain(bundle)
        self.file, self.judge = PhrasebookFile(path and phrasebook_path(path)), Judge(self.domain, path)
        self.gate, self.staleness = Gate(self.judge, self.file), Staleness(self.judge)
        self.phrasebook, self._reader = Phrasebook(self.file, self.staleness), RequestReader(self.domain)
        model = bundle.generate.model, os.environ.get("NLGC_BASE_URL", "")
        if backend:
            self.backend, model = backend, (backend.name, getattr(backend, "address", ""))
        self.stored = PhrasebookSource(self.file, self.staleness, self.gate)
        self.cache = CacheSource(self.gate, open_store(cache), model, path)
        self.student = StudentSource(self.gate, path)
        self.llm = LlmSource(self.gate, lambda: self.scorers, lambda: self.backend, bundle)
        self.template = TemplateSource(self.gate, self.stored)
        self.pipeline = self.pipeline_with(self.llm, self.cache.put)

    def request(self, mr: MRInput, query: str | None = None, seed: int = 0, via: Via = None) -> Request:
        """Returns the validated request. It is answered from the phrasebook as that stands now."""
        self.file.refresh()
        return self._reader.read(mr, query, seed, via)

    def verify(self, mr: MRInput, text: str) -> Verdict:
        """What the phrasebook serves as `checked` passes here too, whatever the judge would say of it as a whole."""
        [verdict] = self.gate.verdicts(request := self.request(mr), [text])
        stored = None if verdict.ok else self.stored.answer_one(request)
        is_stored = isinstance(stored, Answer) and stored.basis == "checked" and stored.text == text
        return verdict._replace(problems=[], slot_errors=0) if is_stored else verdict

    def llm_with(self, **settings: Any) -> LlmSource:
        """Returns the LLM with other `prompt` or `generate` settings."""
        return replace(self.llm, settings=configured(self.bundle, **settings))

    def pipeline_with(self, llm: LlmSource, on_answer: Callable[[Request, Answer], None] = lambda *_: None) -> Pipeline:
        return Pipeline([self.stored, self.cache, self.student], llm, self.template, on_answer)

    @cached_property
    def scorers(self) -> "Scorers":
        from .scorers.registry import Scorers

        return Scorers(self.judge)

    @cached_property
    def backend(self) -> "Backend":
        from .backends.choice import open_backend

        return open_backend(self.bundle.generate.model)
