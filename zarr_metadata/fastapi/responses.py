"""Responses that write a document as it came, and errors that are sure to be JSON."""

import dataclasses
import inspect
import json
from collections.abc import Awaitable
from functools import wraps
from typing import Any

from fastapi import Request, Response
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.utils import is_body_allowed_for_status_code
from pydantic import BaseModel

from zarr_metadata import limits
from zarr_metadata.json_values.huge import encoded
from zarr_metadata.json_values.views import HoldsTree, tree_of
from zarr_metadata.problems import TOO_MANY_PROBLEMS, brief_loc, short
from zarr_metadata.wording import printable

_RESPONSE = "_zarr_response"  # the argument in which FastAPI hands over status and headers
_ENCODED = "zarr_encodes_result"
_JSON_TYPES = (dict, list, tuple, str, int, float, type(None), HoldsTree)


def safe_errors(errors: Any) -> list[dict[str, Any]]:
    """Errors that are few, short, and sure to be JSON."""
    if len(errors) > limits.PROBLEMS + 1:
        errors = [
            *errors[: limits.PROBLEMS],
            {"type": TOO_MANY_PROBLEMS.code, "loc": ["body"], "msg": TOO_MANY_PROBLEMS.message},
        ]
    return [
        {
            "type": error["type"],
            "loc": brief_loc(tuple(error["loc"])),
            "msg": printable(error["msg"][:1000]),
            "input": short(error.get("input")),
        }
        for error in errors
    ]


class ZarrJSONResponse(JSONResponse):
    """A JSON response that writes `NaN` and the infinities as they came, where FastAPI's crashes."""

    def render(self, content: Any) -> bytes:
        """The bytes of JSON values, and of our models and views."""
        return encoded(json.JSONEncoder(separators=(",", ":"), default=_as_json), content).encode()


async def validation_error_handler(request: Request, error: Exception) -> ZarrJSONResponse:
    """A 422 like FastAPI's own, which stays small and survives `NaN`, surrogates and bytes."""
    assert isinstance(error, RequestValidationError)
    return ZarrJSONResponse({"detail": safe_errors(error.errors())}, status_code=422)


def _as_json(value: Any) -> Any:
    """Like `jsonable_encoder`, which drops each key that begins with `_sa` as SQLAlchemy's state."""
    if isinstance(value, HoldsTree):
        return tree_of(value)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True)
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {
            jsonable_encoder(key): _as_json(item)
            for key, item in value.items()
            if isinstance(item, _JSON_TYPES) or not str(key).startswith("_sa")
        }
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return jsonable_encoder(value)


def encode_untyped(route: Any) -> None:
    """If a JSON route has no return type, have its endpoint's result encoded by `_as_json`."""
    cls = getattr(route, "response_class", None)
    cls = getattr(cls, "value", cls)  # FastAPI wraps a default
    if not (isinstance(cls, type) and issubclass(cls, JSONResponse)) or route.response_field:
        return
    response_class = ZarrJSONResponse if cls is JSONResponse else cls
    dependant, endpoint = route.dependant, route.dependant.call
    if hasattr(endpoint, _ENCODED):  # a mounted app has an `install` of its own
        return
    dependant.response_param_name = name = dependant.response_param_name or _RESPONSE

    def respond(result: Any, so_far: Response) -> Any:
        status = so_far.status_code or route.status_code or 200
        is_stream = inspect.isgenerator(result) or inspect.isasyncgen(result)
        if is_stream or isinstance(result, Response) or not is_body_allowed_for_status_code(status):
            return result
        response = response_class(_as_json(result), status_code=status)
        response.headers.raw.extend(so_far.headers.raw)
        return response

    async def respond_later(result: Awaitable[Any], so_far: Response) -> Any:
        return respond(await result, so_far)

    @wraps(endpoint)
    def call(**arguments: Any) -> Any:
        so_far = arguments[name]
        arguments.pop(_RESPONSE, None)
        result = endpoint(**arguments)
        return (respond_later if inspect.isawaitable(result) else respond)(result, so_far)

    setattr(call, _ENCODED, True)
    dependant.call = call
