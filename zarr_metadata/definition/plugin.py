"""The pydantic plugin: a field that is read in a Zarr context.

Models and readings get their core schemas from here. Pydantic hands over the value and its
validation context; the read files every error as a problem; the raising forms raise those.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic import GetCoreSchemaHandler, GetPydanticSchema
from pydantic_core import InitErrorDetails, PydanticCustomError, ValidationError, core_schema

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.core_schemas import Schema, mark_of, marked, rewrite
from zarr_metadata.problems import ValidationProblem, brief_loc


class Stored(NamedTuple):
    """JSON text for our parser. Bare bytes in a field are not JSON, as anywhere else in a tree."""

    data: bytes


@dataclass(frozen=True)
class Plugin:
    """How one field is read.

    Attributes:
        reading: The class of reading that does the work.
        model: The class of model that the field holds, or None if it holds the reading.
        context: The Zarr context, if the field fixes one.
        checks: House rules, each from a reading to a reading.
    """

    reading: Any
    model: Any
    context: Context | None = None
    checks: tuple[Callable[[Any], Any], ...] = ()

    def validate(self, value: Any, handler: Any, info: core_schema.ValidationInfo) -> Any:
        context = self.context or self._context_in(info.context)
        reading = self.reading._from_field(value, context)
        for check in self.checks:
            reading = check(reading)
        if self.model is None:
            return reading
        if reading.problems:
            raise validation_error(self.model.__name__, reading.problems)
        return self.model._adopt(reading.metadata)

    def _context_in(self, given: object) -> Context:
        """The Zarr context that pydantic's validation context is, or has among its values."""
        default: Context = self.reading._default_context
        candidates = given.values() if isinstance(given, Mapping) else (given,)
        return next((c for c in candidates if isinstance(c, type(default))), default)

    def schema(self) -> Schema:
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


def either(reading: type, model: type) -> GetPydanticSchema:
    """Annotates a union of models that one read tells apart, so that no tag shows in a location."""
    return GetPydanticSchema(lambda source, handler: Plugin(reading, model).schema())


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


def adjusted(schema: Schema, annotation: object, change: Callable[[Plugin], Plugin]) -> Schema:
    """A schema with each Zarr field in it changed, for an annotation on the whole."""
    found = False

    def visit(node: Schema) -> Schema:
        nonlocal found
        plugin = mark_of(node, "zarr_plugin")
        if plugin is None:
            return node
        found = True
        return change(plugin).schema()

    schema = rewrite(schema, visit)
    if not found:
        raise TypeError(f"{annotation!r} annotates a type that holds no such Zarr model or reading")
    return schema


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

        schema = adjusted(handler(source), self, change)
        if not applied:
            raise TypeError(f"{self!r} annotates a type of the other Zarr format")
        return schema
