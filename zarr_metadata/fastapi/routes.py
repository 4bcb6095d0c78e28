"""Refusing a route whose annotations promise a policy, a context or a type that nothing enforces.

FastAPI drops the extras of `Annotated` from a parameter whose default is `Body(...)`, and never
validates what a dependency returns.
"""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Annotated, Any, get_type_hints

from fastapi import Request, routing
from fastapi.dependencies.models import Dependant
from fastapi.dependencies.utils import get_typed_signature

from zarr_metadata.fastapi.annotations import (
    RULE_REPLACED,
    replaces_a_rule,
    rules_enforced_by,
    rules_in,
    satisfies,
)

READS_AS = "zarr_reads_as"
"""The attribute in which each of our dependencies keeps the type that it reads."""

# Newer versions of FastAPI keep an included router whole, where older ones copy its routes.
_flattened = getattr(routing, "iter_route_contexts", iter)


def routes_in(routes: Sequence[Any]) -> Iterator[Any]:
    """Each of FastAPI's routes as it is served, with those of included routers and mounted apps."""
    for route in _flattened(routes):
        if getattr(route, "dependant", None) is not None:
            yield route
        else:
            yield from routes_in(getattr(route, "routes", ()))


class RouteChecker:
    """Checks routes, each only until it has passed."""

    def __init__(self) -> None:
        # By id, since a dependant has no hash. Holding it keeps its id from being used again.
        self._passed: dict[int, Dependant] = {}

    def check(self, route: Any) -> bool:
        """Whether the route is new. Raises `TypeError` if a parameter would go unchecked."""
        dependant = route.dependant
        if id(dependant) in self._passed:
            return False
        _check(dependant, route.path)
        self._passed[id(dependant)] = dependant
        return True

    def check_request(self, request: Request) -> list[Any]:
        """Check and return the request's route, once for each time that its router is included."""
        own = request.scope["route"]
        served = routes_in(request.app.routes)
        routes = [route for route in served if getattr(route, "original_route", route) is own]
        for route in routes or [own]:
            self.check(route)
        return routes or [own]


def _check(dependant: Dependant, path: str) -> None:
    annotations = _annotations(dependant.call)

    def refuse(name: str, why: str) -> TypeError:
        owner = getattr(dependant.call, "__qualname__", dependant.call)
        return TypeError(f"route {path}, parameter {name!r} of {owner}: {why}")

    for field in (*dependant.body_params, *dependant.query_params, *dependant.header_params):
        if replaces_a_rule(_type_of(field)):
            raise refuse(field.name, RULE_REPLACED)
        written = annotations.get(field.name)
        if len(list(rules_in(_type_of(field)))) < len(list(rules_in(written))):
            raise refuse(
                field.name,
                "FastAPI drops a Policy or InContext when the default is Body(...). "
                "Write Annotated[YourType, Body(...)], or use a RootModel",
            )
    for inner in dependant.dependencies:
        _check(inner, path)
        if inner.name is None or inner.name not in annotations:
            continue
        asked = annotations[inner.name]
        if hasattr(inner.call, READS_AS):
            if not satisfies(getattr(inner.call, READS_AS), asked):
                raise refuse(
                    inner.name,
                    "the dependency does not enforce the type, Policy or InContext of this "
                    "annotation. Give it the same type: json_body(YourType), uploaded_file(YourType)",
                )
        elif rules := list(rules_in(asked)):
            enforced = [rule for read in _types_read(inner) for rule in rules_enforced_by(read)]
            if not all(rule in enforced for rule in rules):
                raise refuse(
                    inner.name,
                    "FastAPI does not validate what a dependency returns. Put the Policy or "
                    "InContext on the body that the dependency reads, or use a RootModel",
                )


def _annotations(call: Any) -> dict[str, Any]:
    """Each parameter's annotation, with names in quotes looked up where that is possible."""
    names = getattr(inspect.unwrap(call), "__globals__", {})
    annotations = {}
    for name, parameter in get_typed_signature(call).parameters.items():
        found = Any if parameter.annotation is parameter.empty else parameter.annotation
        with suppress(NameError, AttributeError, SyntaxError):
            holder = SimpleNamespace(__annotations__={name: found})
            found = get_type_hints(holder, names, include_extras=True)[name]
        annotations[name] = found
    return annotations


def _type_of(field: Any) -> Any:
    """The type that FastAPI validates a parameter with."""
    return Annotated[field.field_info.annotation, *field.field_info.metadata, None]


def _types_read(dependant: Dependant) -> Iterator[Any]:
    """The types that a dependency, or one below it, reads the request's body as."""
    if hasattr(dependant.call, READS_AS):
        yield getattr(dependant.call, READS_AS)
    yield from map(_type_of, dependant.body_params)
    for inner in dependant.dependencies:
        yield from _types_read(inner)
