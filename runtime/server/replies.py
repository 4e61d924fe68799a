"""Answers and errors as JSON."""

import json
from collections.abc import Mapping
from typing import Any, get_args

from starlette.responses import Response

from ...dsl.diagnostics import NlgcError
from ..answers import Answer
from ..service.tickets import Fallback

_FALLBACKS = get_args(Fallback)


def reply(fields: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Returns JSON in ASCII, because an error may quote half of a surrogate pair."""
    return Response(json.dumps(fields), status, headers, "application/json")


def refusal(status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply({"error": message[:1000], "code": code}, status, headers)


def fields_of(result: Answer | NlgcError, candidates: bool = False) -> dict[str, Any]:
    if isinstance(result, NlgcError):
        return {"error": result.summary()[:1000], "code": result.diagnostics[0].code}
    fields = result.as_dict(candidates)
    return fields | {"fallback": result.decided_by} if result.decided_by in _FALLBACKS else fields
