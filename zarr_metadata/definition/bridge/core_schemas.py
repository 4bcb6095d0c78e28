"""Adjusting the core schemas that pydantic generates."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

from pydantic_core import core_schema

from zarr_metadata import limits
from zarr_metadata.json_values.views import copied, view

Schema: TypeAlias = Any  # a core schema, taken apart as the plain dict that it is

_CHILDREN = {"schema", "items_schema", "values_schema", "choices", "fields", "steps", "definitions"}
SLOT = "zarr_slot"  # marks a field that holds a declaration, with the kind to read it as
PLUGIN = "zarr_plugin"  # marks a field that holds a model or a reading, with its `Plugin`
_MAY_CHANGE_INPUT = {"function-before", "function-wrap", "function-plain"}
_FROM_TEXT = {"date", "datetime", "time", "timedelta", "uuid"}
_TYPES: dict[type, Callable[..., Schema]] = {
    bool: core_schema.bool_schema,
    int: core_schema.int_schema,
    str: core_schema.str_schema,
}


def rewrite(schema: Schema, change: Callable[[Schema], Schema], skip: str = "") -> Schema:
    """A copy with `change` applied to each node, leaves first, except under those marked `skip`."""
    if mark_of(schema, skip):
        return schema
    return change(with_children(schema, lambda child: rewrite(child, change, skip)))


def with_children(node: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy of a node with `change` applied to each schema directly in it."""

    def visit(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return type(part)(map(visit, part))
        if not isinstance(part, dict):
            return part
        if isinstance(part.get("type"), str):
            return change(part)
        return {key: visit(item) for key, item in part.items()}  # fields by name, or by tag

    return {
        key: visit(part) if key in _CHILDREN or _is_inner_schema(key) else part
        for key, part in node.items()
    }


def _is_inner_schema(key: str) -> bool:
    return key.endswith("_schema") and key != "json_schema_input_schema"


def nodes_of(
    schema: Schema, resolve: Callable[[Schema], Schema | None] = lambda reference: None
) -> Iterator[Schema]:
    """Each node of a schema once, with those behind the references that `resolve` follows."""
    pending, seen = [schema], set()
    while pending:
        node = pending.pop()
        if node is not None and id(node) not in seen:
            seen.add(id(node))
            yield node
            with_children(node, pending.append)
            if node["type"] == "definition-ref":
                pending.append(resolve(node))


def mark_of(schema: Schema, name: str) -> Any:
    """What `marked` put on a node under this name, or None."""
    return schema.get("metadata", {}).get(name)


def marked(schema: Schema, **marks: object) -> Schema:
    """A copy of a node with more metadata."""
    return {**schema, "metadata": {**schema.get("metadata", {}), **marks}}


def for_json(schema: Schema) -> Schema:
    """A strict schema, made to take JSON trees exactly and to give read-only values."""
    return marked(rewrite(schema, _for_json, skip="zarr_for_json"), zarr_for_json=True)


def read_only(schema: Schema) -> Schema:
    """A schema whose value is a view, and is dumped as plain JSON."""
    dump = core_schema.plain_serializer_function_ser_schema(lambda value: copied(value, list))
    return core_schema.no_info_after_validator_function(view, schema, serialization=dump)


def _as_last_step(chain: Schema, handler: Any) -> Any:
    return handler(chain["steps"][-1])


def _with_frozen_default(schema: Schema) -> Schema:
    def frozen(default: Any) -> Any:
        is_loose = schema["schema"]["type"] == "float" and type(default) is int
        return float(default) if is_loose else view(default)

    if make := schema.get("default_factory"):
        return {**schema, "default_factory": lambda *data: frozen(make(*data))}
    return {**schema, "default": frozen(schema.get("default"))}


def _for_json(schema: Schema) -> Schema:
    kind = schema["type"]
    if kind in ("tuple", "list"):
        # Strict tuples refuse lists. Without `fail_fast`, a million bad items take a gigabyte.
        schema = {**schema, "strict": False, "fail_fast": "max_length" not in schema}
        if kind == "tuple" and schema.get("max_length") == limits.LIST_LENGTH:
            # A tuple's own limit counts only the items that pass.
            short = core_schema.list_schema(max_length=limits.LIST_LENGTH, strict=False)
            chain = core_schema.chain_schema([short, schema])
            return marked(chain, pydantic_js_functions=[_as_last_step])
    if kind in ("list", "dict", "any") and not mark_of(schema, SLOT):
        return read_only(schema)
    if kind == "default":
        return _with_frozen_default(schema)
    if kind in _MAY_CHANGE_INPUT and not mark_of(schema, SLOT):
        inner = {key: value for key, value in schema.items() if key != "ref"}
        copy = partial(copied, array=list)
        return core_schema.no_info_before_validator_function(copy, inner, ref=schema.get("ref"))
    if kind in _FROM_TEXT:
        chain = core_schema.chain_schema([core_schema.str_schema(), {**schema, "strict": False}])
        return marked(chain, pydantic_js_functions=[_as_last_step])
    if kind in ("literal", "enum"):
        # `Literal[3]` would take 3.0, and `Literal[False]` would take 0.
        values = schema.get("expected") or [member.value for member in schema["members"]]
        types = {type(value) for value in values}
        if kind == "enum":
            schema = {**schema, "strict": False}
        if types != {str} and types <= _TYPES.keys():
            of_type = [make(strict=True) for cls, make in _TYPES.items() if cls in types]
            chain = core_schema.chain_schema([core_schema.union_schema(of_type), schema])
            choices = {"const": values[0]} if len(values) == 1 else {"enum": values}
            return marked(chain, pydantic_js_updates=choices)
    return schema
