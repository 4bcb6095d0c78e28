"""What `install` adds to an app."""

from dataclasses import dataclass, field
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.types import ASGIApp, Receive, Scope, Send

from zarr_metadata.fastapi.bodies import OPENAPI_MARK
from zarr_metadata.fastapi.responses import encode_untyped, validation_error_handler
from zarr_metadata.fastapi.routes import RouteChecker, routes_in


def install(app: FastAPI) -> None:
    """Make an app safe for Zarr metadata. It covers routes that are added before and after.

    - The app fails to start, with a `TypeError`, if FastAPI would skip a route's policy or context.
    - A route with no return type keeps `NaN`, and keys that begin with `_sa`.
    - The 422 handler is `validation_error_handler`.
    - OpenAPI describes the bodies that our dependencies read.
    """
    app.add_middleware(_PrepareRoutes, owner=app)
    app.add_exception_handler(RequestValidationError, validation_error_handler)
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        for operation in (o for path in document["paths"].values() for o in path.values()):
            for parameter in list(operation.get("parameters", ())):
                if content := parameter.get("schema", {}).get(OPENAPI_MARK):
                    operation["parameters"].remove(parameter)
                    operation["requestBody"] = {"required": True, "content": content}
                    operation["responses"].setdefault(
                        "413", {"description": "The body is too large"}
                    )
        return document

    app.openapi = openapi  # type: ignore[method-assign]


@dataclass
class _PrepareRoutes:
    """Middleware that prepares new routes: at start-up, and on each request for any added since."""

    app: ASGIApp
    owner: FastAPI
    checker: RouteChecker = field(default_factory=RouteChecker)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            for route in routes_in(self.owner.routes):
                if self.checker.check(route):
                    encode_untyped(route)
        except TypeError as error:
            if scope["type"] == "lifespan":  # or else the server would start all the same
                await receive()
                await send({"type": "lifespan.startup.failed", "message": str(error)})
            raise
        await self.app(scope, receive, send)
