"""The base class of configurations, and types for their settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, GetPydanticSchema
from pydantic_core import core_schema

from zarr_metadata import limits, pickles
from zarr_metadata.definition.bridge.core_schemas import (
    Schema,
    for_json,
    mark_of,
    marked,
    read_only,
    rewrite,
)
from zarr_metadata.definition.canonical import written_out
from zarr_metadata.json_values.views import JSON

T = TypeVar("T")

STRICT = ConfigDict(strict=True, allow_inf_nan=False)
OUTSIDE_A_READ = "zarr_outside_a_read"  # marks a check that a read makes in its own way


class Configuration(BaseModel):
    """The settings of an extension. Subclass it and list them as fields.

    It is frozen and strict, takes no unknown key, and takes a JSON array for a tuple. If one
    definition has the class, an instance may stand where its declaration would.
    """

    model_config = ConfigDict(
        **STRICT,
        frozen=True,
        extra="forbid",
        defer_build=True,
        protected_namespaces=(),
        serialize_by_alias=True,
    )

    # These have dunder names so as to leave every plain name free for a setting.
    __definitions__: ClassVar[tuple[Any, ...]] = ()
    """The definitions that have this class, one for each name."""
    __check__: ClassVar[Callable[[Any], Any] | None] = None
    """For a built-in class: returns an instance, or raises if its definition would refuse it."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__definitions__, cls.__check__ = (), None

    def __declaration__(self) -> JSON:
        """The declaration with these settings. If the class has no one name, the settings alone."""
        settings, definitions = written_out(self), self.__definitions__
        if len(definitions) != 1 or definitions[0].pattern:
            return settings
        syntax, name = definitions[0].syntax, definitions[0].name
        return syntax.join(name, settings, None)

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self.__definitions__ and self.__definitions__[0].home:  # whose class may be private
            return pickles.blank_configuration, (self.__definitions__[0],), self.__getstate__()
        return super().__reduce_ex__(protocol)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A copy with some settings replaced. For a built-in class, they are validated."""
        if not (update and type(self).__check__):
            return super().model_copy(update=update, deep=deep)
        return self.model_validate(
            {key: getattr(self, key) for key in self.model_fields_set} | {**update}
        )

    @classmethod
    def model_construct(cls, _fields_set: set[str] | None = None, **values: Any) -> Self:
        """Like pydantic's, but for a built-in class it validates: there is no invalid instance."""
        return cls(**values) if cls.__check__ else super().model_construct(_fields_set, **values)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Schema:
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
            return read_only(schema)

        schema = handler(source)
        try:
            schema = handler.resolve_ref_schema(schema)
        except LookupError:
            return schema
        if mark_of(schema, OUTSIDE_A_READ):  # the class was built before
            return schema
        schema = for_json(rewrite(schema, follow, skip="zarr_for_json"))
        if cls.__check__ is None:
            return schema
        reference = schema.pop("ref", None)
        checked = core_schema.no_info_after_validator_function(cls.__check__, schema, ref=reference)
        return marked(checked, zarr_for_json=True, **{OUTSIDE_A_READ: True})


def _without_null(source: Any, handler: GetCoreSchemaHandler) -> Schema:
    nullable: Schema = handler(source)
    return nullable["schema"]


def _is_absent(value: object) -> bool:
    return value is None


Omittable: TypeAlias = Annotated[
    T | None, GetPydanticSchema(_without_null), Field(exclude_if=_is_absent)
]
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


def two_or_three(*parts: Any) -> GetPydanticSchema:
    """Annotates a list of items of these three types, in which the last may be left out."""

    def schema(source: Any, handler: GetCoreSchemaHandler) -> Schema:
        items = [handler.generate_schema(part) for part in parts]
        return core_schema.tuple_schema(items, variadic_item_index=2, max_length=3)

    return GetPydanticSchema(schema)
