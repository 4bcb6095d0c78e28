"""What every model has: a document, the context it was read in, and ways to get another."""

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler
from pydantic_core import CoreSchema

from zarr_metadata._wording import place
from zarr_metadata.definition.context import Context, ScopeConflictError
from zarr_metadata.definition.plugin import Plugin, Stored
from zarr_metadata.json_values.own import own
from zarr_metadata.json_values.views import JSON, UNSET, Written, copied, text_of
from zarr_metadata.model.found import Found
from zarr_metadata.model.members import member_names
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.writer import JSONWriter
from zarr_metadata.problems import MetadataValidationError, missing

Store: TypeAlias = Mapping[str, Any]
"""Keys such as `zarr.json`, each with its bytes."""

M = TypeVar("M")

_DEFAULT_WRITER = JSONWriter()


def model_of(reading: Reading[M]) -> M:
    """A reading's model. Raises `MetadataValidationError` if it has problems."""
    if reading.metadata is None:
        raise MetadataValidationError(reading.problems)
    return reading.metadata


def stored(store: Store, key: str) -> Any:
    """The value of a key that must be in the store."""
    if key not in store:
        raise MetadataValidationError([missing((key,), " in the store")])
    return store[key]


class Document(Found, Written, BaseModel):
    """A valid document, read in a context. Nothing in it can be changed."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    _reading: ClassVar[type[Reading[Any]]]
    _key: ClassVar[str]  # in a store

    if not TYPE_CHECKING:
        # The read fills in `__dict__`, and nothing else.
        __pydantic_extra__ = __pydantic_private__ = None

        @property
        def __pydantic_fields_set__(self):
            return self._tree.keys() & self.__pydantic_fields__.keys()

        def __setattr__(self, name, value):
            # Pydantic itself lets a name with an underscore through.
            super().__setattr__(name.lstrip("_") or "name", value)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        # The read checks a document, so pydantic never sees what a subclass asks for.
        reading = getattr(cls, "_reading", None)
        if reading and _checks_of(cls) != _checks_of(reading._model):
            raise TypeError(
                f"{cls.__name__} cannot add or change fields, validators or constraints: use a Policy"
            )

    def __init__(self, document: object, context: Context | None = None) -> None:
        """Read a document, given as parsed JSON or as bytes.

        Raises:
            MetadataValidationError: It has problems.
        """
        vars(self).update(vars(model_of(self._reading._read(document, context))))

    @classmethod
    def from_json(cls, document: object, context: Context | None = None) -> Self:
        """The model of a document. Raises `MetadataValidationError` with all of its problems."""
        return cls._adopt(model_of(cls._reading._read(document, context)))

    @classmethod
    def from_key_value(cls, store: Store, context: Context | None = None) -> Self:
        """The model of the document that a store holds, as `to_key_value` writes it."""
        return cls.from_json(stored(store, cls._key), context)

    def to_json(self) -> dict[str, JSON]:
        """A copy of the document as it was written, with tuples for its arrays."""
        document: dict[str, JSON] = copied(self._tree)
        return document

    def to_canonical_json(self) -> dict[str, JSON]:
        """The document in its simplest spelling. Models are equal when these are, as JSON text."""
        document: dict[str, JSON] = copied(self._canonical())
        return document

    def to_key_value(
        self, writer: JSONWriter | Mapping[str, Any] | None = None
    ) -> dict[str, bytes]:
        """The document as it was written, as the keys and bytes that a store holds.

        Args:
            writer: How to spell the JSON: a `JSONWriter`, or a mapping of its settings.
        """
        if not isinstance(writer, JSONWriter):
            writer = _DEFAULT_WRITER if writer is None else JSONWriter.from_dict(writer)
        return {key: writer._write(tree) for key, tree in self._files().items()}

    def with_context(self, context: Context | None) -> Self:
        """The same document, read in another context."""
        return self._like_this(self._reading._read(self._tree, context))

    def refined_in(self, context: Context | None) -> Self:
        """The same document in a context that may claim more, and contradicts nothing.

        Raises:
            ScopeConflictError: A declaration would lose its definition or get another one.
            MetadataValidationError: A definition that is new finds problems.
        """
        reading = self._reading._read(self._tree, context)
        for loc, old in self.declarations():
            if (
                old.definition
                and reading.context.claimant(old.read_as, old.name or "") != old.definition
            ):
                raise ScopeConflictError(
                    f"{reading.context!r} would not read the {old.read_as.label} "
                    f"{old.name!r} at {place(loc)} as {self.context!r} does"
                )
        return self._like_this(reading)

    def _canonical(self) -> dict[str, Any]:
        raise NotImplementedError

    def _files(self) -> dict[str, Any]:
        return {self._key: self._tree}

    def _update(self, members: Mapping[str, Any]) -> Self:
        return self._like_this(self._changed(self._tree, members, self._context))

    @classmethod
    def _changed(
        cls, tree: dict[str, Any], members: Mapping[str, Any], context: Context | None
    ) -> Reading[Any]:
        """The reading of a document with members replaced, as `update` takes them."""
        changes = dict(members)
        extra = changes.pop("extra_fields", {}) if "extra_fields" in cls.__pydantic_fields__ else {}
        names = member_names(cls)
        for name in changes.keys() - {*names, *cls._also_by_name}:
            raise TypeError(
                f"{cls.__name__} has no member {name!r}; other members go in extra_fields"
            )
        for name in extra.keys() & {*names, *changes}:
            raise TypeError(f"{name!r} is given by its name, not in extra_fields")
        changes.update(extra)
        given, problems = own({key: value for key, value in changes.items() if value is not UNSET})
        kept = {key: value for key, value in tree.items() if changes.get(key) is not UNSET}
        return cls._reading._of(kept | given, cls._reading._checked(context))._after(problems)

    _also_by_name: ClassVar[tuple[str, ...]] = ()

    def _like_this(self, reading: Reading[Any]) -> Self:
        """A reading's model, with this one's class and whatever it has besides its tree."""
        return self._adopt(model_of(reading), self._besides())

    def _besides(self) -> dict[str, Any]:
        return {}

    @classmethod
    def _adopt(cls, model: "Document", besides: Mapping[str, Any] | None = None) -> Self:
        if isinstance(model, cls) and not besides:
            return model
        adopted = object.__new__(cls)
        vars(adopted).update(vars(model), **(besides or {}))
        return adopted

    def _reading_as(self, cls: type[Reading[Any]], context: Context) -> Reading[Any]:
        """This model's reading, if it will do, or else a new read of its document."""
        if issubclass(self._reading, cls) and context == self._context:
            reading = object.__new__(self._reading)
            vars(reading).update(vars(self), problems=(), metadata=self)
            return reading
        reading = cls._of(self._tree, context)
        if isinstance(reading, self._reading) and not reading.problems:
            vars(reading)["metadata"] = self._like_this(reading)
        return reading

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Document):
            return NotImplemented
        return self is other or (
            self._reading is other._reading
            and text_of(self._canonical()) == text_of(other._canonical())
        )

    def __hash__(self) -> int:
        if "_hash" not in vars(self):
            vars(self)["_hash"] = hash(text_of(self._canonical()))
        return int(vars(self)["_hash"])

    def __str__(self) -> str:
        return repr(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (type(self), self._tree, self._context, self._besides())

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object = None) -> Self:
        return self

    # Every way that pydantic has to make a model goes through the read.

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema: CoreSchema = Plugin(cls._reading, cls).schema(handler)
        return schema

    @classmethod
    def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
        """Like pydantic's, with our parser, which refuses a key that is there twice."""
        data = json_data.encode(errors="surrogatepass") if isinstance(json_data, str) else json_data
        return cls.model_validate(Stored(bytes(data)), **options)

    @classmethod
    def model_construct(cls, _fields_set: set[str] | None = None, **values: Any) -> Self:
        """Unlike pydantic's, this validates: there is no invalid model."""
        return cls._adopt(model_of(cls._changed({}, values, None)))

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """The same as `update`."""
        return self._update(update or {})

    def copy(self, *, update: Mapping[str, Any] | None = None) -> Self:  # type: ignore[override]
        """The same as `update`."""
        return self._update(update or {})


def _checks_of(cls: type[BaseModel]) -> tuple[object, ...]:
    """All by which a pydantic class can say what it accepts."""
    hooks, config = cls.__pydantic_decorators__, cls.model_config
    return (
        {
            name: (f.annotation, f.metadata, f.default, f.default_factory, f.validation_alias)
            for name, f in cls.__pydantic_fields__.items()
        },
        [
            *hooks.field_validators,
            *hooks.model_validators,
            *hooks.validators,
            *hooks.root_validators,
        ],
        inspect.unwrap(cls.model_post_init).__module__.startswith("pydantic."),  # not overridden
        config.get("extra") == "forbid",
        config.get("allow_inf_nan", True),
        {key: value for key, value in config.items() if key.startswith("str_")},
    )


def _unpickle(
    cls: type[Document], tree: Any, context: Context, besides: dict[str, Any]
) -> Document:
    return cls._adopt(model_of(cls._reading._of(tree, context)), besides)
