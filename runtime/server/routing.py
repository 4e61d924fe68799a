"""Reads a request's body into its model. FastAPI describes the routes, and this calls them."""

import json
from collections.abc import Callable, Coroutine
from inspect import signature
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError

from ...dsl.diagnostics import fault
from ...dsl.objects import unique_keys

_DECODER = json.JSONDecoder(parse_float=str, object_pairs_hook=unique_keys)  # as text, 12.50 keeps its last digit


class PlainRoute(APIRoute):
    """An endpoint takes a `body` and optional query strings, and returns a `Response`.

    FastAPI's general handler would round decimals, and takes longer than a stored answer does.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        parameters = dict(signature(self.endpoint).parameters)
        body = parameters.pop("body", None)

        async def handle(request: Request) -> Response:
            arguments: dict[str, Any] = {name: request.query_params.get(name) for name in parameters}
            if body:
                arguments["body"] = _validated(body.annotation, _decoded(await request.body()))
            return await self.endpoint(**arguments)

        return handle


def _decoded(content: bytes) -> Any:
    try:
        return _DECODER.decode(content.decode())
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise fault("bad-json", f"the body is not JSON in UTF-8: {error}") from None
    except (ValueError, RecursionError):
        raise fault("bad-json", "the body nests too deep, or holds too long a number") from None


def _validated(model: type[BaseModel], fields: Any) -> BaseModel:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problem = error.errors(include_input=False, include_url=False)[0]
        code = "too-large" if problem["type"].endswith("too_long") else "bad-request"
        raise fault(code, f"`{'.'.join(map(str, problem['loc'])) or 'body':.100}`: {problem['msg']}") from None
