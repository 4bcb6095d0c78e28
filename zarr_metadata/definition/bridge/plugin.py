"""The pydantic plugin: a field that is read in a Zarr context.

Models and readings get their core schemas from here. Pydantic hands over the value and its
validation context; the read files every error as a problem; the raising forms raise those.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeAlias

from pydantic import GetCoreSchemaHandler, GetPydanticSchema, TypeAdapter
from pydantic_core import PydanticSerializationUnexpectedValue, SchemaSerializer, core_schema

from zarr_metadata.definition.bridge.core_schemas import (
    PLUGIN,
    Schema,
    mark_of,
    marked,
    nodes_of,
    with_children,
)
from zarr_metadata.definition.bridge.non_finite import keep_non_finite
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.several import Contexts, contexts_in, one_or_several
from zarr_metadata.json_values.views import JSONObject
from zarr_metadata.problems import Report


class JSONText(NamedTuple):
    """JSON text for our parser. Bare bytes in a field are not JSON, as anywhere else in a tree."""

    data: bytes
    name: str | None = None  # of its file


class HouseRules:
    """What the plugin knows of a `Policy`, which is defined on a higher floor."""

    refuse_unclaimed: bool = False
    node_type: str | None = None

    def check(self, reading: Any) -> Any:
        """The reading with more problems, if the rules find any."""
        raise NotImplementedError

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Schema:
        def change(plugin: Plugin) -> Plugin:
            if self in plugin.policies:
                return plugin
            return replace(plugin, policies=(*plugin.policies, self))

        return _adjusted(source, handler, self, change)


Policies: TypeAlias = HouseRules | Iterable[HouseRules] | None
"""One `Policy` or several."""


def policies_in(given: object) -> tuple[HouseRules, ...]:
    """What a `policy` argument gives. Raises `TypeError` if that is anything but policies."""
    return one_or_several(given, HouseRules, "Policy")


class FieldType(Protocol):
    """What the plugin needs of a model or a reading as the type of a field: see `model/fields.py`."""

    @property
    def node_types(self) -> list[str]:
        """The values of `node_type` by which a user's discriminated union may choose it."""

    @property
    def holds_model(self) -> bool:
        """Whether the field's value is a model, and not a reading."""

    def takes(self, context: Context) -> bool:
        """Whether the context is of a format that it reads."""

    def read(self, value: Any, contexts: Sequence[Context]) -> Any:
        """The reading of a value, in the first of the contexts that is of its format."""

    def check(
        self, reading: Any, contexts: Sequence[Context], policies: Sequence[HouseRules]
    ) -> Any:
        """The reading with the problems that the policies find."""

    def result(self, reading: Any) -> Any:
        """The field's value. Where that is a model, problems raise pydantic's `ValidationError`."""

    def describe(self, contexts: Sequence[Context], handler: Any) -> Any:
        """The JSON Schema of the documents that it takes."""

    def dump(self, value: Any) -> Any:
        """A model's tree or a reading's report, or None if the value is neither."""


@dataclass(frozen=True)
class Plugin:
    """How one field is read, with the contexts and the policies that its annotations fix."""

    field: FieldType
    contexts: tuple[Context, ...] = ()
    policies: tuple[HouseRules, ...] = ()

    def validate(self, value: Any, handler: Any, info: core_schema.ValidationInfo) -> Any:
        contexts, policies = self.contexts, self.policies
        if info.context is not None:
            given = _held_by(info.context)
            contexts += tuple(c for c in given if isinstance(c, Context))
            policies += tuple(p for p in given if isinstance(p, HouseRules))
        reading = self.field.read(value, contexts)
        if policies:
            reading = self.field.check(reading, contexts, policies)
        return self.field.result(reading)

    def schema(self, handler: GetCoreSchemaHandler) -> Schema:
        keep_non_finite(handler)
        # A user's discriminated union looks inside a wrap validator for the tag.
        tags: list[Any] = self.field.node_types or [None]
        tag = core_schema.typed_dict_field(core_schema.literal_schema(tags))
        schema = core_schema.with_info_wrap_validator_function(
            self.validate,
            core_schema.typed_dict_schema({"node_type": tag}),
            serialization=core_schema.plain_serializer_function_ser_schema(
                self._dump, info_arg=True
            ),
        )
        return marked(schema, **{PLUGIN: self}, pydantic_js_functions=[self._json_schema])

    def _dump(self, value: Any, info: Any) -> Any:
        dumped = self.field.dump(value)
        if dumped is None:
            raise PydanticSerializationUnexpectedValue("another type")  # a union tries its next one
        if not self.field.holds_model:
            return dumped
        if info.include is not None or info.exclude is not None:
            anything = SchemaSerializer(core_schema.any_schema())
            dumped = anything.to_python(dumped, include=info.include, exclude=info.exclude)
        return JSONObject(dumped)  # whose own serializer keeps NaN, whatever the outer model's does

    def _json_schema(self, schema: Schema, handler: Any) -> Any:
        if not self.field.holds_model and handler.mode == "serialization":
            return json_schema_within(TypeAdapter(Report), handler)
        return self.field.describe(self.contexts, handler)


def _held_by(given: object) -> list[object]:
    """Pydantic's validation context, its values or attributes, and all in their containers."""
    if isinstance(given, Context | HouseRules):
        return [given]
    found: list[object] = [given, getattr(given, "__dict__", None)]
    if isinstance(given, Mapping):
        found = list(given.values())
    seen = set()
    for holder in found:  # which grows, so that the nearest come first
        if isinstance(holder, dict | list | tuple | set | frozenset) and id(holder) not in seen:
            seen.add(id(holder))
            inside: Iterable[object] = holder.values() if isinstance(holder, dict) else holder
            if not isinstance(holder, dict):  # contexts that are listed together are their union
                found.extend(contexts_in([c for c in inside if isinstance(c, Context)]))
            found.extend(inside)
    return found


def either(field: FieldType) -> GetPydanticSchema:
    """Annotates a union of models that one read tells apart, so that no tag shows in a location."""
    return GetPydanticSchema(lambda source, handler: Plugin(field).schema(handler))


def plugins_of(adapter: TypeAdapter[Any]) -> list[Plugin]:
    """The plugin of each Zarr field, at any depth, in the type that an adapter validates."""
    return [plugin for node in nodes_of(adapter.core_schema) if (plugin := mark_of(node, PLUGIN))]


def takes_text(adapter: TypeAdapter[Any]) -> bool:
    """Whether an adapter hands its input straight to a Zarr field, and so takes `JSONText`."""
    schema: Any = adapter.core_schema
    while mark_of(schema, PLUGIN) is None:
        is_root = schema.get("root_model") and not schema.get("custom_init")
        if not (is_root or schema["type"] == "function-after"):
            return False
        schema = schema["schema"]
    return True


def json_schema_within(adapter: TypeAdapter[Any], handler: Any) -> Any:
    """The JSON Schema of an adapter's type, as a part of the one that the handler is making."""
    return handler(core_schema.list_schema(adapter.core_schema))["items"]


def _adjusted(
    source: Any,
    handler: GetCoreSchemaHandler,
    annotation: object,
    change: Callable[[Plugin], Plugin],
) -> Schema:
    """The schema of a type with each Zarr field in it changed, for an annotation on the whole.

    A named type, such as an alias or a `TypedDict`, is copied, so that its other uses stay as they
    are. Raises `TypeError` where the change could not be enforced.
    """

    def refuse(where: str) -> TypeError:
        return TypeError(
            f"{annotation!r} cannot reach into {where}: annotate the Zarr field itself"
        )

    def resolve(reference: Schema) -> Schema:
        try:
            return handler.resolve_ref_schema(reference)
        except LookupError:  # the type is still being built, so its fields are not known
            raise refuse("a recursive type") from None

    def plugins_in(node: Schema) -> list[Plugin]:
        return [plugin for n in nodes_of(node, resolve) if (plugin := mark_of(n, PLUGIN))]

    def visit(node: Schema, within: tuple[str, ...] = ()) -> Schema:
        if all(change(plugin) == plugin for plugin in plugins_in(node)):
            return node
        if plugin := mark_of(node, PLUGIN):
            return change(plugin).schema(handler)
        if node["type"] in ("model", "dataclass"):
            # Pydantic takes their instances unchecked, and reuses the class's own validator.
            raise refuse(f"the class {node['cls'].__name__}")
        if node["type"] == "json-or-python" and not plugins_in(node["python_schema"]):
            raise refuse("InstanceOf, which takes an instance unchecked")
        if node["type"] == "definition-ref":
            if node["schema_ref"] in within:
                raise refuse("a recursive type")
            copy = visit(resolve(node), (*within, node["schema_ref"]))
            if "serialization" in node:
                copy["serialization"] = node["serialization"]
            return {**copy, "metadata": node.get("metadata", {}) | copy.get("metadata", {})}
        copy = with_children(node, lambda child: visit(child, within))
        copy.pop("ref", None)
        return copy

    schema = handler(source)
    if not plugins_in(schema):
        raise TypeError(f"{annotation!r} annotates a type that holds no such Zarr model or reading")
    return visit(schema)


@dataclass(frozen=True, init=False)
class InContext:
    """Reads a field in a context: `Annotated[ZarrV3NodeMetadata, InContext(context)]`.

    It takes one context or several. Those of one format act as their union, and each applies to the
    documents of its own format. It wins over pydantic's validation context.

    Attributes:
        context: The context, or a tuple of one for each format.
    """

    context: Context | tuple[Context, ...]

    def __init__(self, context: Contexts, *more: Context) -> None:
        contexts = contexts_in([*contexts_in(context), *more])
        if not contexts:
            raise TypeError("expected a context, found none")
        object.__setattr__(self, "context", contexts if len(contexts) > 1 else contexts[0])

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Schema:
        applied = []

        def change(plugin: Plugin) -> Plugin:
            own = [c for c in contexts_in(self.context) if plugin.field.takes(c)]
            applied.extend(own)
            others = [c for c in plugin.contexts if type(c) not in map(type, own)]
            contexts = (*own, *others)
            return replace(plugin, contexts=contexts) if own else plugin

        schema = _adjusted(source, handler, self, change)
        if not applied:
            raise TypeError(f"{self!r} annotates a type of the other Zarr format")
        return schema
