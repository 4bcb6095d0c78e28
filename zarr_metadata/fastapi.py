"""Help for FastAPI, from the `fastapi` extra. Models and readings work in routes without it."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import FastAPI, Header, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import TypeAdapter, ValidationError
from pydantic_core import core_schema
from starlette.types import Message

from zarr_metadata import limits
from zarr_metadata._wording import printable
from zarr_metadata.definition.core_schemas import mark_of
from zarr_metadata.definition.plugin import Stored, validation_error
from zarr_metadata.json_values.parse import parse
from zarr_metadata.json_values.views import Written
from zarr_metadata.model import ZarrV3NodeMetadata
from zarr_metadata.problems import LEFT_OUT, MetadataValidationError, brief_loc, short

__all__ = ["ZarrJSONResponse", "install", "json_body", "uploaded_file", "validation_error_handler"]

_ON_THE_LOOP = 8 * 1024  # a body this small is read faster than a thread takes it over
_FORM_BYTES = 16 * 1024  # room for the multipart headers around a file
_MARK = "x-zarr-metadata-body"


def json_body(
    of: Any = ZarrV3NodeMetadata, *, max_bytes: int = limits.HTTP_BODY_BYTES
) -> Callable[..., Awaitable[Any]]:
    """A dependency that reads the raw body with our parser, which catches duplicate keys.

    Args:
        of: The type to read it as: a model, a reading, or a type of your own that holds them.
            It may be `Annotated` with `InContext` and `Policy`.
        max_bytes: The largest body. The answer is 413 as soon as it is passed.
    """
    adapter: TypeAdapter[Any] = TypeAdapter(of)

    async def dependency(
        request: Request, content_type: Annotated[str, _Body(adapter, None), Header()] = ""
    ) -> Any:
        return await _read(adapter, await _capped(request, max_bytes, max_bytes).body(), ("body",))

    return dependency


def uploaded_file(
    of: Any = ZarrV3NodeMetadata, *, field: str = "file", max_bytes: int = limits.HTTP_BODY_BYTES
) -> Callable[..., Awaitable[Any]]:
    """Like `json_body`, for a file in a `multipart/form-data` body.

    Args:
        of: The type to read it as.
        field: The name of the form's field.
        max_bytes: The largest file.
    """
    adapter: TypeAdapter[Any] = TypeAdapter(of)

    async def dependency(
        request: Request, content_type: Annotated[str, _Body(adapter, field), Header()] = ""
    ) -> Any:
        async with _capped(request, max_bytes + _FORM_BYTES, max_bytes).form() as form:
            file = form.get(field)
            if file is None or isinstance(file, str):
                error = {
                    "type": "missing",
                    "loc": ("body", field),
                    "msg": "expected a file, found none",
                }
                raise RequestValidationError([error])
            if (file.size or 0) > max_bytes:
                raise _too_large(max_bytes)
            return await _read(adapter, await file.read(), ("body", field))

    return dependency


def _too_large(max_bytes: int) -> HTTPException:
    return HTTPException(413, f"expected at most {max_bytes:,} bytes, found more")


def _capped(request: Request, most: int, stated: int) -> Request:
    """The request with a body that stops as soon as it is too large."""
    length = request.headers.get("content-length", "")
    if length.isdecimal() and float(length) > most:
        raise _too_large(stated)
    # `stream` also gives a body that something else has read already.
    stream, size = request.stream(), 0

    async def receive() -> Message:
        nonlocal size
        chunk = await anext(stream, None)
        size += len(chunk or b"")
        if size > most:
            raise _too_large(stated)
        return {"type": "http.request", "body": chunk or b"", "more_body": chunk is not None}

    return Request(request.scope, receive)


async def _read(adapter: TypeAdapter[Any], data: bytes, loc: tuple[str, ...]) -> Any:
    def read() -> Any:
        try:
            is_ours = mark_of(adapter.core_schema, "zarr_plugin")
            return adapter.validate_python(Stored(data) if is_ours else parse(data))
        except MetadataValidationError as error:
            errors = validation_error("body", error.problems).errors()
        except ValidationError as error:
            errors = error.errors(include_url=False)
        raise RequestValidationError(_safe([{**e, "loc": (*loc, *e["loc"])} for e in errors]))

    return read() if len(data) <= _ON_THE_LOOP else await run_in_threadpool(read)


def _safe(errors: Any) -> list[dict[str, Any]]:
    """Errors that are few, short, and sure to be JSON."""
    if len(errors) > limits.PROBLEMS + 1:
        errors = [
            *errors[: limits.PROBLEMS],
            {"type": LEFT_OUT.code, "loc": ["body"], "msg": LEFT_OUT.message},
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

        def as_json(value: Any) -> Any:
            return value._tree if isinstance(value, Written) else jsonable_encoder(value)

        return json.dumps(content, separators=(",", ":"), default=as_json).encode()


async def validation_error_handler(request: Request, error: Exception) -> ZarrJSONResponse:
    """A 422 like FastAPI's own, which stays small and survives `NaN`, surrogates and bytes."""
    assert isinstance(error, RequestValidationError)
    return ZarrJSONResponse({"detail": _safe(error.errors())}, status_code=422)


@dataclass(frozen=True)
class _Body:
    """Carries a body's schema into OpenAPI on the Content-Type header, for `install` to move.

    FastAPI describes only a body that it reads itself, all at once and with its own parser.
    """

    adapter: TypeAdapter[Any]
    field: str | None

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        if self.field is None:
            body = handler(core_schema.list_schema(self.adapter.core_schema))["items"]
            return {"type": "string", _MARK: {"application/json": {"schema": body}}}
        file = {
            "type": "string",
            "format": "binary",
            "contentMediaType": "application/octet-stream",
        }
        form = {"type": "object", "properties": {self.field: file}, "required": [self.field]}
        return {"type": "string", _MARK: {"multipart/form-data": {"schema": form}}}


def install(app: FastAPI) -> None:
    """Set the app's 422 handler, and describe in its OpenAPI the bodies that our dependencies read."""
    app.add_exception_handler(RequestValidationError, validation_error_handler)
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        for operation in (o for path in document["paths"].values() for o in path.values()):
            for parameter in list(operation.get("parameters", ())):
                if content := parameter.get("schema", {}).get(_MARK):
                    operation["parameters"].remove(parameter)
                    operation["requestBody"] = {"required": True, "content": content}
                    operation["responses"].setdefault(
                        "413", {"description": "The body is too large"}
                    )
        return document

    app.openapi = openapi  # type: ignore[method-assign]
