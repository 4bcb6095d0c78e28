"""Dependencies that read a request's body with our parser, and stop at a limit."""

import email.message
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, Never

from fastapi import Header, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import HTTPException, RequestValidationError
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData
from starlette.types import Message

from zarr_metadata import limits
from zarr_metadata.definition.bridge.messages import validation_error
from zarr_metadata.definition.bridge.plugin import (
    JSONText,
    json_schema_within,
    plugins_of,
    takes_text,
)
from zarr_metadata.fastapi.annotations import RULE_REPLACED, replaces_a_rule, without_hierarchy
from zarr_metadata.fastapi.responses import safe_errors
from zarr_metadata.fastapi.routes import READS_AS, RouteChecker
from zarr_metadata.fastapi.stores import ZipReader, looks_zipped
from zarr_metadata.json_values.parse import parse
from zarr_metadata.model import ZarrV3NodeMetadata
from zarr_metadata.problems import MetadataValidationError, expected

_ON_THE_LOOP = 8 * 1024  # a body this small is read faster than a thread takes it over
_FORM_BYTES = 16 * 1024  # room for the multipart headers around a file
OPENAPI_MARK = "x-zarr-metadata-body"
_JSON, _ZIP = "application/json", "application/zip"


def json_body(
    of: Any = ZarrV3NodeMetadata, *, max_bytes: int = limits.HTTP_BODY_BYTES
) -> Callable[..., Awaitable[Any]]:
    """A dependency that reads the raw body with our parser, which catches duplicate keys.

    Like FastAPI, it refuses a body that was not sent as JSON: any site can have a browser post one.
    It raises `TypeError` if the parameter's annotation asks for more than `of` gives.

    Args:
        of: The type to read it as: a model, a reading, or a type of your own that holds them.
            `Hierarchy`, alone or in a union, takes a zipped store sent as `application/zip`.
            It may be `Annotated` with `InContext` and `Policy`.
        max_bytes: The largest body. The answer is 413 as soon as it is passed.
    """
    reader, checker = _Reader(of), RouteChecker()

    async def dependency(
        request: Request, content_type: Annotated[str, _Body(reader, None), Header()] = ""
    ) -> Any:
        routes = checker.check_request(request)
        if content_type or any(route.strict_content_type for route in routes):
            _require_type(content_type, reader.media_types)
        data = await _capped(request, max_bytes, max_bytes).body()
        return await reader.read(data, None, ("body",))

    setattr(dependency, READS_AS, of)
    return dependency


def uploaded_file(
    of: Any = ZarrV3NodeMetadata, *, field: str = "file", max_bytes: int = limits.HTTP_BODY_BYTES
) -> Callable[..., Awaitable[Any]]:
    """Like `json_body`, for a file in a `multipart/form-data` body.

    The file's name tells `ZarrNodeMetadata` its kind, and shows in a reading's report.

    Args:
        of: The type to read it as.
        field: The name of the form's field.
        max_bytes: The largest file.
    """
    reader, checker = _Reader(of), RouteChecker()

    async def dependency(
        request: Request, content_type: Annotated[str, _Body(reader, field), Header()] = ""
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
            return await reader.read(await file.read(), file.filename, ("body", field))
        finally:
            await form.close()

    setattr(dependency, READS_AS, of)
    return dependency


def _require_type(content_type: str, wanted: list[str]) -> None:
    header = email.message.Message()
    header["content-type"] = content_type
    given = header.get_content_type()
    if given.startswith("application/") and given.endswith("+json"):
        given = _JSON
    if given.replace("x-zip-compressed", "zip") not in wanted:  # which is how Windows names it
        what = f"the Content-Type {' or '.join(wanted)}"
        problem = expected(
            ("body",), "not_json" if _JSON in wanted else "bad_zip", what, content_type
        )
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


class _Reader:
    """Reads a body as a type: a document through pydantic, and a zip file as a store."""

    def __init__(self, of: Any) -> None:
        if replaces_a_rule(of):
            raise TypeError(RULE_REPLACED)
        documents = without_hierarchy(of)
        self.adapter = None if documents is Never else TypeAdapter[Any](documents)
        self.zips = ZipReader.of(of)
        self.media_types = [_JSON] * bool(self.adapter) + [_ZIP] * bool(self.zips)
        # A route that gets models relies on their being valid, and so would for a store.
        plugins = plugins_of(self.adapter) if self.adapter else ()
        self._must_be_valid = any(plugin.field.holds_model for plugin in plugins)

    async def read(self, data: bytes, name: str | None, loc: tuple[str, ...]) -> Any:
        """The value, or else `RequestValidationError` with its problems located under `loc`."""
        try:
            if self.zips and (self.adapter is None or looks_zipped(data, name)):
                return await run_in_threadpool(
                    self.zips.read, data, must_be_valid=self._must_be_valid
                )
            if len(data) <= _ON_THE_LOOP:
                return self._read_document(data, name)
            return await run_in_threadpool(self._read_document, data, name)
        except MetadataValidationError as error:
            errors = validation_error("body", error.problems).errors()
        except ValidationError as error:
            errors = error.errors(include_url=False)
        raise RequestValidationError(safe_errors([{**e, "loc": (*loc, *e["loc"])} for e in errors]))

    def _read_document(self, data: bytes, name: str | None) -> Any:
        assert self.adapter is not None
        value = JSONText(data, name) if takes_text(self.adapter) else parse(data)
        return self.adapter.validate_python(value)


@dataclass(frozen=True)
class _Body:
    """Carries a body's schema into OpenAPI on the Content-Type header, for `install` to move.

    FastAPI describes only a body that it reads itself, all at once and with its own parser.
    """

    reader: _Reader
    field: str | None

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        file = {
            "type": "string",
            "format": "binary",
            "contentMediaType": "application/octet-stream",
        }
        if self.field is None:
            content = {_ZIP: {"schema": file}} if self.reader.zips else {}
            if self.reader.adapter:
                body = json_schema_within(self.reader.adapter, handler)
                content = {_JSON: {"schema": body}} | content
            return {"type": "string", OPENAPI_MARK: content}
        form = {"type": "object", "properties": {self.field: file}, "required": [self.field]}
        return {"type": "string", OPENAPI_MARK: {"multipart/form-data": {"schema": form}}}
