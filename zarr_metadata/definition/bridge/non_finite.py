"""Keeping a document's `NaN` and infinities when it is dumped as a member of a union.

Pydantic writes a union in two passes. The member's serializer makes plain values, and those are
then written with the settings of the outermost type, which turn `NaN` into `null`. The wrap
serializer of a `Sequence` does the same. A member cannot prevent this, so the union itself has to
be given a serializer.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import GetCoreSchemaHandler, RootModel
from pydantic_core import core_schema

from zarr_metadata.definition.bridge.core_schemas import PLUGIN, Schema, mark_of, marked, nodes_of
from zarr_metadata.definition.bridge.json_types import serializer_of
from zarr_metadata.json_values.views import HoldsTree


def keep_non_finite(handler: GetCoreSchemaHandler) -> None:
    """Have the schema that this handler is building adjusted once it is whole.

    Pydantic has no public hook for that. This uses the last step of this one build.
    """
    definitions: Any = getattr(getattr(handler, "_generate_schema", None), "defs", None)
    finalize = getattr(definitions, "finalize_schema", None)
    if finalize is not None and "finalize_schema" not in vars(definitions):
        definitions.finalize_schema = lambda schema: _adjust(finalize(schema))


def _adjust(schema: Schema) -> Schema:
    definitions = {node["ref"]: node for node in schema.get("definitions", ())}

    def holds_document(node: Schema) -> bool:
        inside = nodes_of(node, lambda reference: definitions.get(reference["schema_ref"]))
        return any(mark_of(inner, PLUGIN) for inner in inside)

    for node in nodes_of(schema):
        serializer = node.get("serialization")
        if serializer is None and node["type"] in ("union", "tagged-union"):
            serializer = core_schema.wrap_serializer_function_ser_schema(_as_usual)
        if (
            serializer is not None
            and serializer["type"] == "function-wrap"
            and "return_schema" not in serializer
            and not mark_of(node, "zarr_non_finite")
            and holds_document(node)
        ):
            function = partial(_dump, serializer["function"])
            node.update(
                marked(node, zarr_non_finite=True),
                serialization={**serializer, "function": function},
            )
    return schema


def _as_usual(value: Any, handler: Callable[[Any], Any]) -> Any:
    return handler(value)


def _dump(serialize: Callable[..., Any], value: Any, *arguments: Any) -> Any:
    dumped = serialize(value, *arguments)
    return _Verbatim(dumped) if _is_only_documents(value) else dumped


def _is_only_documents(value: Any) -> bool:
    """Whether a value has none of the user's own floats, which follow the user's settings."""
    if isinstance(value, RootModel):
        return _is_only_documents(value.root)
    if isinstance(value, dict | list | tuple):
        return all(map(_is_only_documents, value.values() if isinstance(value, dict) else value))
    return isinstance(value, HoldsTree | str | int | None)


class _Verbatim:
    """Plain values with a serializer of their own, which writes `NaN` as it is."""

    def __init__(self, value: Any) -> None:
        self.value = value

    __pydantic_serializer__ = serializer_of(lambda self: self.value)
