"""The routes."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from ...dsl.diagnostics import NlgcError
from ..answers import Turn
from ..service import Service
from . import messages
from .guard import Guard
from .metrics import Metrics
from .rasa import answer_rasa
from .replies import fields_of, refusal, reply
from .routing import PlainRoute

_STATUS = {"bad-json": 400, "too-large": 413, "unknown-spec": 404, "unknown-response": 404}


def create_app(service: Service, token: str = "") -> FastAPI:
    """Returns an ASGI app over a service whose `events` are `Metrics`. The caller opens and closes the service."""
    metrics = service.events
    if not isinstance(metrics, Metrics):
        raise TypeError("make the service with `events=Metrics()`")
    app = FastAPI(
        title="nlgc",
        version=version("nlgc"),
        docs_url=None,  # those pages would load scripts from other hosts
        redoc_url=None,
        responses={"4XX": {"model": messages.ErrorReply}},
        exception_handlers={NlgcError: _faulty, HTTPException: _unroutable},
    )
    app.router.route_class = PlainRoute
    _add_answering(app, service, metrics)
    _add_monitoring(app, service, metrics)
    app.add_middleware(Guard, token=token, metrics=metrics)
    return app


def _add_answering(app: FastAPI, service: Service, metrics: Metrics) -> None:
    @app.post("/generate", response_model=messages.AnswerReply)
    async def generate(body: messages.GenerateRequest) -> Response:
        """Answer one MR."""
        return reply(fields_of(await service.generate(body.mr, body.query, **body.options), body.candidates))

    @app.post("/generate/batch", response_model=messages.BatchReply)
    async def generate_batch(body: messages.BatchRequest) -> Response:
        """Answer many MRs, in order, under one deadline. A bad MR has its error in its place."""
        service.roster.find(body.spec)
        results = await service.generate_many([Turn(item.mr, item.query) for item in body.items], **body.options)
        return reply({"answers": [fields_of(result, body.candidates) for result in results]})

    @app.post("/verify", response_model=messages.VerifyReply)
    async def verify(body: messages.VerifyRequest) -> Response:
        """Judge a text with every check that generation applies."""
        verdict = await service.verify(body.mr, body.text, spec=body.spec)
        return reply({"ok": verdict.ok, "problems": [problem._asdict() for problem in verdict.problems]})

    @app.post("/rasa", response_model=messages.AnswerReply)
    async def rasa(body: messages.RasaRequest, spec: str | None = None) -> Response:
        """Rasa's NLG server protocol."""
        return reply(fields_of(await answer_rasa(service, metrics, body, spec)))


def _add_monitoring(app: FastAPI, service: Service, metrics: Metrics) -> None:
    @app.get("/health")
    async def health() -> Response:
        """The process answers."""
        return reply({"status": "ok"})

    @app.get("/ready")
    async def ready() -> Response:
        """Specs are loaded. A degraded server still answers, with an older spec or with templates."""
        specs = service.roster.specs.values()
        degraded = any(served.is_stale or (served.model and served.model.failing) for served in specs)
        return reply({"status": "degraded" if degraded else "ready"}) if specs else reply({"status": "loading"}, 503)

    @app.get("/specs")
    async def specs() -> Response:
        """What is in service."""
        return reply({name: served.status() for name, served in service.roster.specs.items()})

    @app.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        """Prometheus metrics."""
        for name, served in service.roster.specs.items():
            metrics.jobs.labels(name).set(served.model.jobs if served.model else 0)
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)


async def _faulty(_: Request, error: NlgcError) -> Response:
    return reply(fields_of(error), _STATUS.get(error.diagnostics[0].code, 422))


async def _unroutable(_: Request, error: HTTPException) -> Response:
    return refusal(error.status_code, "bad-route", f"{error.detail}: /openapi.json lists the routes", error.headers)
