"""The base class of configurations, and types for their settings."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, GetPydanticSchema
from pydantic_core import CoreSchema, core_schema

from zarr_metadata import limits
from zarr_metadata.definition.core_schemas import Schema, for_json, marked, rewrite
from zarr_metadata.json_values.views import view

T = TypeVar("T")

STRICT = ConfigDict(strict=True, allow_inf_nan=False)


class Configuration(BaseModel):
    """The settings of an extension. Subclass it and list them as fields.

    It is frozen and strict, takes no unknown key, and takes a JSON array for a tuple.
    """

    model_config = ConfigDict(
        **STRICT,
        frozen=True,
        extra="forbid",
        defer_build=True,
        protected_namespaces=(),
    )

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        def follow(schema: Schema) -> Schema:
            """Pydantic keeps named types aside, where `for_json` would not reach them."""
            try:
                target = handler.resolve_ref_schema(schema)
            except LookupError:  # a class that contains itself
                return schema
            model = target
            while model["type"].startswith("function-") and "schema" in model:  # its validators
                model = model["schema"]
            if target is schema or issubclass(model.get("cls", type), Configuration):
                return schema
            if target["type"] == "enum":
                return {key: value for key, value in target.items() if key != "ref"}
            if model["type"] in ("model", "dataclass", "typed-dict"):
                raise TypeError(
                    f"{model['cls'].__name__} in {cls.__name__} must subclass Configuration"
                )
            return core_schema.no_info_after_validator_function(view, schema)

        schema = handler(source)
        try:
            schema = handler.resolve_ref_schema(schema)
        except LookupError:
            return schema
        adjusted: CoreSchema = for_json(rewrite(schema, follow, skip="zarr_for_json"))
        return adjusted


def _without_null(source: Any, handler: GetCoreSchemaHandler) -> Schema:
    nullable: Schema = handler(source)
    return nullable["schema"]


Omittable: TypeAlias = Annotated[T | None, GetPydanticSchema(_without_null)]
"""A setting that may be left out but may not be `null`: `level: Omittable[int] = None`."""

Bounded: TypeAlias = Annotated[tuple[T, ...], Field(max_length=limits.LIST_LENGTH)]
"""A list of dimensions or of codecs."""

Natural: TypeAlias = Annotated[int, Field(ge=0)]
Positive: TypeAlias = Annotated[int, Field(ge=1)]


@dataclass(frozen=True)
class Matching:
    """Makes a string match a pattern, and says in words what that means."""

    pattern: str
    words: str

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Schema:
        pattern = f"^(?:{self.pattern})$"
        spelled = core_schema.custom_error_schema(
            core_schema.str_schema(pattern=pattern), "bad_spelling", custom_error_message=self.words
        )
        chain = core_schema.chain_schema([handler(source), spelled])
        return marked(chain, pydantic_js_updates={"pattern": pattern})
