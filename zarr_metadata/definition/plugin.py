"""The pydantic plugin: a field that is read in a Zarr context.

Models and readings get their core schemas from here. Pydantic hands over the value and its
validation context; the read files every error as a problem; the raising forms raise those.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic import GetCoreSchemaHandler, GetPydanticSchema
from pydantic_core import InitErrorDetails, PydanticCustomError, ValidationError, core_schema

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.core_schemas import Schema, mark_of, marked, nodes_of, with_children
from zarr_metadata.definition.non_finite import keep_non_finite
from zarr_metadata.problems import ValidationProblem, brief_loc


class Stored(NamedTuple):
    """JSON text for our parser. Bare bytes in a field are not JSON, as anywhere else in a tree."""

    data: bytes


class HouseRules:
    """What the plugin knows of a `Policy`, which is defined on a higher floor."""

    def check(self, reading: Any) -> Any:
        """The reading with more problems, if the rules find any."""
        raise NotImplementedError

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Schema:
        def change(plugin: Plugin) -> Plugin:
            if self in plugin.policies:
                return plugin
            return replace(plugin, policies=(*plugin.policies, self))

        return _adjusted(source, handler, self, change)


@dataclass(frozen=True)
class Plugin:
    """How one field is read.

    Attributes:
        reading: The class of reading that does the work.
        model: The class of model that the field holds, or None if it holds the reading.
        context: The Zarr context, if the field fixes one.
        policies: The house rules that the field fixes.
    """

    reading: Any
    model: Any
    context: Context | None = None
    policies: tuple[HouseRules, ...] = ()

    def validate(self, value: Any, handler: Any, info: core_schema.ValidationInfo) -> Any:
        context, policies = self.reading._default_context, self.policies
        if info.context is not None:
            given = _held_by(info.context)
            context = next((c for c in given if isinstance(c, type(context))), context)
            policies += tuple(p for p in given if isinstance(p, HouseRules))
        reading = self.reading._from_field(value, self.context or context)
        for policy in policies:
            reading = policy.check(reading)
        if self.model is None:
            return reading
        if reading.problems:
            raise validation_error(self.model.__name__, reading.problems)
        return self.model._adopt(reading.metadata)

    def schema(self, handler: GetCoreSchemaHandler) -> Schema:
        keep_non_finite(handler)
        # A user's discriminated union looks inside a wrap validator for the tag.
        tags = self.reading._node_types
        tag = core_schema.typed_dict_field(core_schema.literal_schema(tags or [None]))
        schema = core_schema.with_info_wrap_validator_function(
            self.validate,
            core_schema.typed_dict_schema({"node_type": tag}),
            serialization=self.reading._serialization(of_model=self.model is not None),
        )
        return marked(schema, zarr_plugin=self, pydantic_js_functions=[self._json_schema])

    def _json_schema(self, schema: Schema, handler: Any) -> Any:
        context = self.context or self.reading._default_context
        return self.reading._json_schema(context, handler, of_model=self.model is not None)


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
            found.extend(inside)
    return found


def either(reading: type, model: type) -> GetPydanticSchema:
    """Annotates a union of models that one read tells apart, so that no tag shows in a location."""
    return GetPydanticSchema(lambda source, handler: Plugin(reading, model).schema(handler))


def validation_error(title: str, problems: tuple[ValidationProblem, ...]) -> ValidationError:
    """Problems as pydantic errors that any handler can write as JSON."""
    return ValidationError.from_exception_data(
        title,
        [
            InitErrorDetails(
                type=PydanticCustomError(p.code, p.message), loc=brief_loc(p.loc), input=p.input
            )
            for p in problems
        ],
    )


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
        return [plugin for n in nodes_of(node, resolve) if (plugin := mark_of(n, "zarr_plugin"))]

    def visit(node: Schema, within: tuple[str, ...] = ()) -> Schema:
        if all(change(plugin) == plugin for plugin in plugins_in(node)):
            return node
        if plugin := mark_of(node, "zarr_plugin"):
            return change(plugin).schema(handler)
        if node["type"] in ("model", "dataclass"):
            # Pydantic takes their instances unchecked, and reuses the class's own validator.
            raise refuse(f"the class {node['cls'].__name__}")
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


@dataclass(frozen=True)
class InContext:
    """Reads a field in a context: `Annotated[ZarrV3NodeMetadata, InContext(context)]`.

    It wins over pydantic's validation context. In a union of both formats, it applies to its own.
    """

    context: Context

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Schema:
        applied = []

        def change(plugin: Plugin) -> Plugin:
            if not isinstance(self.context, type(plugin.reading._default_context)):
                return plugin
            applied.append(plugin)
            return replace(plugin, context=self.context)

        schema = _adjusted(source, handler, self, change)
        if not applied:
            raise TypeError(f"{self!r} annotates a type of the other Zarr format")
        return schema
