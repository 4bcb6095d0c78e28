"""The JSON Schemas of whole documents: a model's fields, and the rules between members."""

import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

from pydantic import BaseModel

from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.bridge.members import member_names, members_schema
from zarr_metadata.definition.data_type import TypeDefinition
from zarr_metadata.definition.keywords import JSONSchema, any_name, first_of, having, merged, when
from zarr_metadata.json_values.views import text_of
from zarr_metadata.model.record import DocumentKind
from zarr_metadata.v2.kinds import RECORD, ZarrV2DataTypeDefinition
from zarr_metadata.v3 import envelope, kinds, pipeline
from zarr_metadata.v3.codecs.bytes import BYTES
from zarr_metadata.v3.contexts import CORE_CONTEXT
from zarr_metadata.v3.syntax import any_of

_V3_ARRAY = {
    "zarr_format": 3,
    "node_type": "array",
    "shape": [1000, 1000],
    "data_type": "float32",
    "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [100, 100]}},
    "chunk_key_encoding": {"name": "default"},
    "fill_value": 0,
    "codecs": [{"name": "bytes", "configuration": {"endian": "little"}}],
    "dimension_names": ["y", "x"],
}
# It has a compressor and a filter because FastAPI drops each null from an example.
_V2_ARRAY = {
    "zarr_format": 2,
    "shape": [1000, 1000],
    "chunks": [100, 100],
    "dtype": "<f4",
    "compressor": {"id": "zlib", "level": 1},
    "fill_value": 0,
    "order": "C",
    "filters": [{"id": "shuffle", "elementsize": 4}],
}
_EXAMPLES = {
    "ZarrV3ArrayMetadata": _V3_ARRAY,
    "ZarrV3GroupMetadata": {"zarr_format": 3, "node_type": "group"},
    "ZarrV3ConsolidatedMetadata": {
        "kind": "inline",
        "must_understand": False,
        "metadata": {"image": _V3_ARRAY},
    },
    "ZarrV2ArrayMetadata": _V2_ARRAY,
    "ZarrV2GroupMetadata": {"zarr_format": 2},
    "ZarrV2ConsolidatedMetadata": {
        "zarr_consolidated_format": 1,
        "metadata": {".zgroup": {"zarr_format": 2}, "image/.zarray": _V2_ARRAY},
    },
}


def _example(components: Components, model: type[BaseModel]) -> JSONSchema:
    """A valid document for OpenAPI, whose viewers would otherwise make up an invalid one."""
    example = _EXAMPLES[model.__name__]
    return {"examples": [deepcopy(example)]} if components.use == "openapi" else {}


def _document(
    components: Components,
    model: type[BaseModel],
    more: Mapping[str, Any],
    *,
    fields_of: Any = None,
    untyped: str = "",
) -> JSONSchema:
    """A reference to a model's schema, described by its docstring."""

    def build() -> JSONSchema:
        about = model.__doc__ or ""
        names = member_names(model)
        schema = components.generate(members_schema(fields_of or model, names), "")
        schema["properties"].update({untyped: {}} if untyped else {})
        for name, text in re.findall(r"^ +(\w+): (.+)$", about, re.MULTILINE):
            if name in names:
                schema["properties"][name]["description"] = text
        summary = about.partition("\n")[0]
        return merged(schema, {"description": summary, **_example(components, model), **more})

    return components.ref(model.__name__, build)


def _all(rules: Iterable[JSONSchema]) -> JSONSchema:
    # Client generators take a bare `allOf` for inheritance, and skip a conditional.
    return {"if": {"type": "object"}, "then": {"allOf": list(rules)}}


def _fills(
    components: Components, kind: type[TypeDefinition]
) -> list[tuple[list[Any], JSONSchema]]:
    """Each schema of fill values, with the data types that have it."""
    groups: dict[str, tuple[list[Any], JSONSchema]] = {}
    for definition in components.context.definitions(kind):
        schema = components.generate(
            definition.fill_checker.schema, components.title(definition) + "Fill"
        )
        groups.setdefault(text_of(schema), ([], schema))[0].append(definition)
    return list(groups.values())


def _extra_fields(components: Components, kind: type[Definition]) -> list[JSONSchema]:
    claimed = components.context.definitions(kind)
    flag = {"properties": {"must_understand": {"type": "boolean"}}}
    return [
        {
            "properties": {
                d.name: components.configuration(d, flag if d.leaves_out_must_understand else None)
            }
        }
        for d in claimed
    ]


def _codecs_fit(components: Components) -> Iterable[JSONSchema]:
    """The codecs that a data type refuses, where no codec can have changed the type."""
    types = components.context.definitions(kinds.DataTypeDefinition)
    codecs = components.context.definitions(kinds.CodecDefinition)
    keep_type = [
        d
        for d in codecs
        if not isinstance(d, kinds.ArrayArrayCodecDefinition) or d.name == "transpose"
    ]

    def rule(data_types: Iterable[Definition], each_codec: JSONSchema) -> JSONSchema:
        condition = having(
            data_type=any_of(data_types), codecs={"type": "array", "items": any_of(keep_type)}
        )
        return when(condition, codecs={"type": "array", "items": each_codec})

    for codec in keep_type:
        if codec.takes:
            yield rule(
                (d for d in types if d.family not in (*codec.takes, None)), {"not": any_of([codec])}
            )
        elif codec is BYTES:
            yield rule((d for d in types if d.item_size == "variable"), {"not": any_of([codec])})
            endian = {"if": any_of([codec]), "then": having(configuration=having(endian={}))}
            yield rule((d for d in types if d.byte_order is True), endian)


def v3_array(kind: DocumentKind[Any], components: Components) -> JSONSchema:
    fills = _fills(components, kinds.DataTypeDefinition)
    if components.use == "openapi":  # with a case for every type, generators of test data give up
        core = set(CORE_CONTEXT.definitions())
        fills = [
            (kept, schema) for types, schema in fills if (kept := [d for d in types if d in core])
        ]
    rules = [
        {"properties": {"codecs": pipeline.json_schema(components)}},
        first_of(
            when(having(data_type=any_of(types)), fill_value=schema) for types, schema in fills
        ),
        *(() if components.use == "openapi" else _codecs_fit(components)),
        *_extra_fields(components, kinds.ArrayExtraFieldDefinition),
    ]
    return _document(components, kind.model, _all(rules))


def v3_group(kind: DocumentKind[Any], components: Components) -> JSONSchema:
    return _document(
        components, kind.model, _all(_extra_fields(components, kinds.GroupExtraFieldDefinition))
    )


def v3_node(kind: DocumentKind[Any], components: Components) -> JSONSchema:
    """An array or a group. Pydantic and OpenAPI have a discriminator; JSON Schema has conditions."""
    by_type = {
        str(choice.node_type): choice.describe(choice, components) for choice in kind.choices
    }
    if components.use != "standalone":
        mapping = {tag: schema["$ref"] for tag, schema in by_type.items()}
        return {
            "oneOf": list(by_type.values()),
            "discriminator": {"propertyName": "node_type", "mapping": mapping},
            # Swagger UI does not look for an example in a union that is inside another.
            **_example(components, kind.choices[0].model),
        }
    cases = [
        {"if": having(node_type={"const": tag}), "then": schema} for tag, schema in by_type.items()
    ]
    node = {**having(node_type={"enum": list(by_type)}), "allOf": cases}
    about = "The zarr.json of a Zarr v3 array or group."
    return components.ref("ZarrV3NodeMetadata", lambda: {"description": about, **node})


def v3_consolidated(kind: DocumentKind[Any], components: Components) -> JSONSchema:
    node = v3_node(kind.inner, components)
    more = {
        "properties": {"metadata": {"additionalProperties": node}},
        "additionalProperties": False,
    }
    return _document(components, kind.model, more, fields_of=envelope.Envelope)


def v2_array(kind: DocumentKind[Any], components: Components) -> JSONSchema:
    rules = []
    for types, schema in _fills(components, ZarrV2DataTypeDefinition):
        dtypes = [any_name([d]) if d.name != RECORD else {"type": "array"} for d in types]
        rules.append(
            when(
                having(dtype={"anyOf": dtypes}), fill_value={"if": {"type": "null"}, "else": schema}
            )
        )
    # In a `.zarray` file, a member named `attributes` may be anything.
    return _document(components, kind.model, first_of(rules), untyped="attributes")


def v2_group(kind: DocumentKind[Any], components: Components) -> JSONSchema:
    return _document(components, kind.model, {"additionalProperties": False})


def v2_node(kind: DocumentKind[Any], components: Components) -> JSONSchema:
    choices = [choice.describe(choice, components) for choice in kind.choices]
    return {"anyOf": choices, **_example(components, kind.choices[0].model)}


def v2_consolidated(kind: DocumentKind[Any], components: Components) -> JSONSchema:
    array = v2_array(kind.inner.choices[0], components)
    entries = {
        "type": "object",
        "patternProperties": {
            r"(^|/)\.zarray$": array,
            r"(^|/)\.zgroup$": having(zarr_format={"const": 2}),
            r"(^|/)\.zattrs$": {"type": "object"},
        },
        "additionalProperties": False,
    }
    return _document(components, kind.model, when(having(metadata={}), metadata=entries))
