"""The specs in service and their models. A reload builds the new generator whole, then swaps it in."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...compiler.prompts import Prompt
from ...compiler.spec.bundle import Bundle
from ...dsl.diagnostics import Span, fault, suggest
from ..answers import Candidate
from ..assembly import Runtime
from ..backends.choice import open_backend
from ..backends.protocol import Backend, Wave
from ..backends.remote import RemoteBackend
from ..generator import Generator
from ..ranking import scorers_of
from ..settings import configured
from ..watching import WatchedSpec
from .events import Events
from .modelthread import ModelThread

_CLOSING_SECONDS = 5


@dataclass(slots=True)
class Served:
    name: str
    source: WatchedSpec
    runtime: Runtime
    generator: Generator  # as `Events` are shown it
    model: ModelThread | None
    stale: bool = False  # its files have changed, and no longer load

    @property
    def is_stale(self) -> bool:
        """Returns whether an older spec or phrasebook answers, because the one on disk does not load."""
        self.runtime.file.refresh()
        return self.stale or self.runtime.file.is_broken

    def status(self) -> dict[str, Any]:
        bundle = self.runtime.bundle
        return {
            "acts": list(bundle.acts),
            "responses": list(bundle.responses),
            "model": self.model and self.model.backend.name,
            "model_failing": bool(self.model and self.model.failing),
            "stale": self.is_stale,
        }


@dataclass
class Roster:
    """Its fields are the arguments of `Service`."""

    paths: list[Path]
    events: Events
    queue: int
    llm: bool
    backend: Backend | None
    base_url: str | None
    cache: bool | str
    settings: dict[str, Any]
    specs: dict[str, Served] = field(default_factory=dict)

    def open(self) -> None:
        sources = [WatchedSpec(path) for path in self.paths]
        # Every spec is compiled before any model is loaded, which may take minutes.
        bundles = [configured(source.load(), **self.settings) for source in sources]
        for source, bundle in zip(sources, bundles, strict=True):
            if bundle.domain in self.specs:
                message = f"two specs are called `{bundle.domain}`"
                raise fault("duplicate-domain", message, Span(str(source.path)), "change one `domain` line")
            self.specs[bundle.domain] = self._served(source, bundle)

    def find(self, name: str | None) -> Served:
        if name is None and len(self.specs) == 1:
            return next(iter(self.specs.values()))
        if name in self.specs:
            return self.specs[name]
        if not self.specs:
            raise fault("not-started", "no spec is in service", hint="write `async with Service(SPEC) as service`")
        message = "say which spec should answer" if name is None else f"no spec called `{name:.60}` is in service"
        raise fault("unknown-spec", message, hint=suggest(name or "", self.specs))

    def refresh(self) -> None:
        for name, old in list(self.specs.items()):
            if old.source.has_changed() and old.source.has_settled():
                try:
                    bundle = configured(old.source.load(), **self.settings)
                    if bundle.domain != name:
                        message = f"callers know this spec as `{name}`"
                        raise fault("renamed-domain", message, hint="restart to rename it")
                    self.specs[name] = self._served(old.source, bundle)
                    self.events.reloaded(name, None)
                except Exception as error:
                    old.stale = True
                    old.source.watch_phrasebook()
                    self.events.reloaded(name, error)

    def close(self) -> None:
        for model in {served.model for served in self.specs.values() if served.model}:
            model.close(_CLOSING_SECONDS)

    def _served(self, source: WatchedSpec, bundle: Bundle) -> Served:
        model = self._model(bundle) if self.llm and _may_use_models(bundle) else None
        runtime = Runtime(bundle, source.path, model.backend if model else None, self.cache)
        _warm(runtime, ranks=model is not None)
        return Served(bundle.domain, source, runtime, Generator(runtime), model)

    def _model(self, bundle: Bundle) -> ModelThread:
        """Returns a spec's thread. Specs share that of a local model; for a remote one, each has its own."""
        name, backend = bundle.generate.model, self.backend
        for other in self.specs.values():
            if other.model and (self.backend or other.runtime.bundle.generate.model == name):
                if other.name == bundle.domain or not isinstance(other.model.backend, RemoteBackend):
                    return other.model
                backend = other.model.backend
        return ModelThread(backend or _working(open_backend(name, self.base_url), bundle), self.queue, self.events)


def _may_use_models(bundle: Bundle) -> bool:
    return any((act.policy or bundle.policy) == "checked" for act in bundle.acts.values())


def _working(backend: Backend, bundle: Bundle) -> Backend:
    """Asks for one token, so that a wrong address, key or model name is an error now."""
    messages = (("user", bundle.domain),) if bundle.prompt.chat else ()
    waves = iter([Wave(Prompt("", bundle.domain, messages=messages), 1, seed=0, max_tokens=1)])
    list(backend.sample(lambda: next(waves, None)))
    return backend


def _warm(runtime: Runtime, ranks: bool) -> None:
    """Builds the lazy parts now: they would hold up the first callers, or fail only once the service runs."""
    if ranks:
        runtime.judge.demand()
        runtime.judge.load()
    for act in runtime.bundle.acts:
        request = runtime.request(runtime.domain.sampler().arbitrary(act))
        [verdict] = runtime.gate.verdicts(request, [text := runtime.domain.template(request.mr)])
        runtime.student.answer_one(request)
        if ranks:
            runtime.llm.prompter.prompt(request.shape)
            runtime.scorers.score(request.mr, [Candidate(text, "", verdict)], scorers_of(runtime.bundle.ranker))
