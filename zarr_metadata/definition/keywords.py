"""Small pieces to build JSON Schemas from."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from zarr_metadata.definition.base import Definition
from zarr_metadata.json_values.views import copied

JSONSchema: TypeAlias = dict[str, Any]


_DATA = {"const", "default", "enum", "examples"}  # keywords whose values are not schemas


_NAMED = {"properties", "patternProperties", "dependentSchemas", "$defs"}


def each_schema(schema: Any, change: Callable[[JSONSchema], JSONSchema]) -> Any:
    """A copy with `change` applied to each subschema, leaves first."""
    if isinstance(schema, list | tuple):
        return [each_schema(item, change) for item in schema]
    if not isinstance(schema, Mapping):
        return schema
    copy = {}
    for key, value in schema.items():
        if key in _NAMED:
            copy[key] = {name: each_schema(item, change) for name, item in value.items()}
        else:
            copy[key] = copied(value, list) if key in _DATA else each_schema(value, change)
    return change(copy)


def merged(schema: Mapping[str, Any], more: Mapping[str, Any]) -> JSONSchema:
    """A schema with more keywords, at any depth."""
    result = dict(schema)
    for key, value in more.items():
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both else value
    return result


def having(**members: Any) -> JSONSchema:
    """An object that has these members."""
    return {"type": "object", "properties": members, "required": list(members)}


def when(condition: Any, **members: Any) -> JSONSchema:
    """Under the condition, these members fit their schemas if they are there."""
    return {"if": condition, "then": {"type": "object", "properties": members}}


def first_of(cases: Iterable[JSONSchema]) -> JSONSchema:
    """Conditionals that exclude each other, as one chain.

    In an `allOf`, tools that generate data would try every combination of them.
    """
    chain: JSONSchema = {}
    for case in reversed(list(cases)):
        chain = {**case, "else": chain} if chain else case
    return chain


def any_name(definitions: Iterable[Definition]) -> JSONSchema:
    """A string that one of the definitions claims."""
    definitions = tuple(definitions)
    names = [d.name for d in definitions if not d.pattern]
    choices: list[JSONSchema] = [{"enum": names}] if names else []
    for pattern in (d.pattern for d in definitions if d.pattern):
        choices.append(
            {"type": "string", "pattern": f"^(?:{re.sub(r'[?]P<[a-z_]+>', '', pattern)})$"}
        )
    return choices[0] if len(choices) == 1 else {"anyOf": choices} if choices else {"not": {}}
