"""Dependencies that read a request's body with our parser, and stop at a limit."""

import email.message
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Header, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import HTTPException, RequestValidationError
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData
from starlette.types import Message

from zarr_metadata import limits
from zarr_metadata.definition.bridge.messages import validation_error
from zarr_metadata.definition.bridge.plugin import JSONText, json_schema_within, takes_text
from zarr_metadata.fastapi.responses import safe_errors
from zarr_metadata.fastapi.routes import READS_AS, RouteChecker
from zarr_metadata.json_values.parse import parse
from zarr_metadata.model import ZarrV3NodeMetadata
from zarr_metadata.problems import MetadataValidationError, expected

_ON_THE_LOOP = 8 * 1024  # a body this small is read faster than a thread takes it over
_FORM_BYTES = 16 * 1024  # room for the multipart headers around a file
OPENAPI_MARK = "x-zarr-metadata-body"


def json_body(
    of: Any = ZarrV3NodeMetadata, *, max_bytes: int = limits.HTTP_BODY_BYTES
) -> Callable[..., Awaitable[Any]]:
    """A dependency that reads the raw body with our parser, which catches duplicate keys.

    Like FastAPI, it refuses a body that was not sent as JSON: any site can have a browser post one.
    It raises `TypeError` if the parameter's annotation asks for more than `of` gives.

    Args:
        of: The type to read it as: a model, a reading, or a type of your own that holds them.
            It may be `Annotated` with `InContext` and `Policy`.
        max_bytes: The largest body. The answer is 413 as soon as it is passed.
    """
    adapter: TypeAdapter[Any] = TypeAdapter(of)
    checker = RouteChecker()

    async def dependency(
        request: Request, content_type: Annotated[str, _Body(adapter, None), Header()] = ""
    ) -> Any:
        routes = checker.check_request(request)
        if content_type or any(route.strict_content_type for route in routes):
            _require_json(content_type)
        return await _read(adapter, await _capped(request, max_bytes, max_bytes).body(), ("body",))

    setattr(dependency, READS_AS, of)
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
    checker = RouteChecker()

    async def dependency(
        request: Request, content_type: Annotated[str, _Body(adapter, field), Header()] = ""
    ) -> Any:
        checker.check_request(request)
        form = await _form(_capped(request, max_bytes + _FORM_BYTES, max_bytes))
        try:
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
        finally:
            await form.close()

    setattr(dependency, READS_AS, of)
    return dependency


def _require_json(content_type: str) -> None:
    header = email.message.Message()
    header["content-type"] = content_type
    kind, subtype = header.get_content_maintype(), header.get_content_subtype()
    if kind != "application" or not (subtype == "json" or subtype.endswith("+json")):
        problem = expected(("body",), "not_json", "the Content-Type application/json", content_type)
        raise RequestValidationError(safe_errors(validation_error("body", (problem,)).errors()))


async def _form(request: Request) -> FormData:
    try:
        return await request.form()
    except (ValueError, LookupError) as error:  # malformed, or in a charset that does not exist
        raise HTTPException(400, "expected a multipart form, found a malformed body") from error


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
            return adapter.validate_python(JSONText(data) if takes_text(adapter) else parse(data))
        except MetadataValidationError as error:
            errors = validation_error("body", error.problems).errors()
        except ValidationError as error:
            errors = error.errors(include_url=False)
        raise RequestValidationError(safe_errors([{**e, "loc": (*loc, *e["loc"])} for e in errors]))

    return read() if len(data) <= _ON_THE_LOOP else await run_in_threadpool(read)


@dataclass(frozen=True)
class _Body:
    """Carries a body's schema into OpenAPI on the Content-Type header, for `install` to move.

    FastAPI describes only a body that it reads itself, all at once and with its own parser.
    """

    adapter: TypeAdapter[Any]
    field: str | None

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        if self.field is None:
            body = json_schema_within(self.adapter, handler)
            return {"type": "string", OPENAPI_MARK: {"application/json": {"schema": body}}}
        file = {
            "type": "string",
            "format": "binary",
            "contentMediaType": "application/octet-stream",
        }
        form = {"type": "object", "properties": {self.field: file}, "required": [self.field]}
        return {"type": "string", OPENAPI_MARK: {"multipart/form-data": {"schema": form}}}
