"""Answers Rasa: a response name and tracker slots become an MR, by the spec's `response` lines."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ...dsl.diagnostics import NlgcError, fault, suggest
from ...dsl.mr import MR, Quoted, Special, Value
from ...dsl.notations import read_mr
from ..answers import Answer
from ..service import Service
from ..service.events import log
from ..service.roster import Served
from .messages import RasaRequest
from .metrics import Metrics

DEFAULT_RESPONSE = "utter_default"

_RESPONSE_NAME = re.compile(r"utter_[\w/]{1,80}", re.ASCII)
_VARIABLE = re.compile(r"\$(\w+)")
_parsed = lru_cache(maxsize=4096)(read_mr)


async def answer_rasa(service: Service, metrics: Metrics, request: RasaRequest, spec: str | None) -> Answer:
    """Returns the response's answer or else the default response's, since on an error Rasa's user hears nothing."""
    specs = [service.roster.find(spec)] if spec else list(service.roster.specs.values())

    async def answer(served: Served, response: str, query: str | None) -> Answer:
        mr = mr_of(served.runtime.bundle.responses[response], request.slots)
        return await service.generate(mr, query, spec=served.name)

    owner = _mapping(specs, request.response)
    try:
        if owner is None:
            known = [name for served in specs for name in served.runtime.bundle.responses]
            message = f"no spec has a `response` line for `{request.response:.60}`"
            raise fault("unknown-response", message, hint=suggest(request.response, known))
        return await answer(owner, request.response, request.query)
    except NlgcError as error:
        metrics.rasa_misses.labels(error.diagnostics[0].code).inc()
        named = request.response if owner or _RESPONSE_NAME.fullmatch(request.response) else "a response"
        log.warning("can't answer Rasa's %s: %s", named, metrics.described(error))
        if default := _mapping([owner, *specs] if owner else specs, DEFAULT_RESPONSE):
            return await answer(default, DEFAULT_RESPONSE, None)  # the failed turn's query may hold a secret
        raise


def _mapping(specs: list[Served], response: str) -> Served | None:
    return next((served for served in specs if response in served.runtime.bundle.responses), None)


def mr_of(mapping: str, slots: Mapping[str, Any]) -> MR:
    """Returns the MR without its unset slots. Values go into the parsed tree, so none can change its structure."""
    mr = _filled(_parsed(mapping), slots)
    if not mr:
        raise fault("missing-slot", "none of the tracker slots that this response speaks of is set")
    return mr


def _filled(nodes: MR, slots: Mapping[str, Any]) -> MR:
    filled = []
    for node in nodes:
        if node.children:
            filled += [node._replace(children=children)] if (children := _filled(node.children, slots)) else []
        elif isinstance(node.value, tuple) and node.value:
            values = [_value(item, slots) for item in node.value]
            items = [item for value in values for item in (value if isinstance(value, tuple) else [value])]
            said = tuple(_text(item) for item in items if item is not None)
            filled += [node._replace(value=said)] if said else []
        elif not isinstance(node.value, str):
            filled.append(node)
        elif (value := _value(node.value, slots)) is not None:
            filled.append(node._replace(value=value))
    return tuple(filled)


def _value(written: str, slots: Mapping[str, Any]) -> Value:
    names = [] if isinstance(written, Quoted | Special) else _VARIABLE.findall(written)
    if not names:
        return written
    if any(slots.get(name) in (None, "", []) for name in names):
        return None
    if not _VARIABLE.fullmatch(written):
        return Quoted(_VARIABLE.sub(lambda variable: _text(slots[variable[1]]), written))
    value = slots[names[0]]
    if isinstance(value, list):
        return tuple(map(_text, value))
    return value if isinstance(value, bool) else _text(value)


def _text(value: Any) -> Quoted:
    """Returns the value quoted, because a user who types `none` or `?` means that text."""
    if not isinstance(value, str | int | float):
        raise fault("bad-value", "a tracker slot must hold text, a number, true, false or a list of these")
    return Quoted(str(value).lower() if isinstance(value, bool) else value)
