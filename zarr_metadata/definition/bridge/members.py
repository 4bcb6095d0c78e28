"""Checking a document's members against the fields of its model."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel
from pydantic_core import core_schema

from zarr_metadata.definition.bridge.checker import Checker, schema_of
from zarr_metadata.definition.bridge.core_schemas import Schema


def member_names(model: type[BaseModel]) -> list[str]:
    """The members that the spec defines for a kind of document."""
    return [name for name in model.__pydantic_fields__ if name != "extra_fields"]


def members_schema(model: type[BaseModel], names: Collection[str], **settings: Any) -> Schema:
    """The core schema of an object with some of a model's fields."""
    fields = {}
    for name in names:
        field = model.__pydantic_fields__[name]
        schema = schema_of(field.rebuild_annotation())
        if not field.is_required():
            schema = core_schema.with_default_schema(schema, default=field.default)
        fields[name] = core_schema.typed_dict_field(schema, required=field.is_required())
    return core_schema.typed_dict_schema(fields, **settings)


def members_checker(
    model: type[BaseModel], names: Collection[str] = (), *, closed: bool = False
) -> Checker:
    """A checker of those members, or of all. Unless it is `closed`, it passes over any other."""
    config = {"strict": True, "extra_fields_behavior": "forbid" if closed else "ignore"}
    return Checker(lambda: members_schema(model, names or member_names(model), config=config))
