"""What every model has: a document, the context it was read in, and ways to get another."""

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, ValidationError

from zarr_metadata.definition.bridge.checker import Checker
from zarr_metadata.definition.bridge.members import member_names
from zarr_metadata.definition.bridge.plugin import JSONText, Plugin
from zarr_metadata.definition.context import ScopeConflictError
from zarr_metadata.definition.several import Contexts
from zarr_metadata.json_values.own import own
from zarr_metadata.json_values.views import JSON, UNSET, HoldsTree, copied, text_of
from zarr_metadata.model.fields import DocumentField
from zarr_metadata.model.read import read, read_tree, require_model, with_load_problems
from zarr_metadata.model.record import DocumentKind, Record, Recorded
from zarr_metadata.model.writer import JSONWriter, write_tree
from zarr_metadata.pickles import restore
from zarr_metadata.problems import Collector, MetadataValidationError, changed, missing
from zarr_metadata.wording import place

Store: TypeAlias = Mapping[str, Any]
"""Keys such as `zarr.json`, each with its bytes."""

_DEFAULT_WRITER = JSONWriter()


def stored(store: Store, key: str) -> Any:
    """The value of a key that must be in the store."""
    if key not in store:
        raise MetadataValidationError([missing((key,), " in the store")])
    return store[key]


def scan_members(record: Record, problems: Collector, checker: Checker) -> None:
    """Start a record's members with those that the checker finds to be right."""
    try:
        record.members = checker.validate(record.tree)
    except ValidationError as error:
        found = checker.problems(error, record.tree)
        record.members = checker.salvage(record.tree, found, None)
        advice = " (pass JSON text as bytes)" if type(record.tree) is str else ""
        problems.add((changed(p, message=p.message + advice) for p in found) if advice else found)


class Document(Recorded, HoldsTree, BaseModel):
    """A valid document, read in a context. Nothing in it can be changed."""

    __slots__ = ("record",)
    model_config = ConfigDict(frozen=True, defer_build=True)

    document_kind: ClassVar[DocumentKind[Any]]
    _also_by_name: ClassVar[tuple[str, ...]] = ()  # what `update` takes besides the fields

    if not TYPE_CHECKING:
        # The read fills in `__dict__` and `record`, and nothing else.
        __pydantic_extra__ = __pydantic_private__ = None

        @property
        def __pydantic_fields_set__(self):
            return self.record.tree.keys() & self.__pydantic_fields__.keys()

        def __setattr__(self, name, value):
            # Pydantic itself lets a name with an underscore through.
            super().__setattr__(name.lstrip("_") or "name", value)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        # The read checks a document, so pydantic never sees what a subclass asks for.
        kind = getattr(cls, "document_kind", None)
        if kind and _checks_of(cls) != _checks_of(kind.model):
            raise TypeError(
                f"{cls.__name__} cannot add or change fields, validators or constraints: use a Policy"
            )

    def __init__(self, document: object, context: Contexts = None) -> None:
        """Read a document, given as parsed JSON or as bytes.

        Raises:
            MetadataValidationError: It has problems.
        """
        record = require_model(read(self.document_kind, document, context)).record
        vars(self).update(record.members)
        object.__setattr__(self, "record", record)

    @classmethod
    def from_json(cls, document: object, context: Contexts = None) -> Self:
        """The model of a document. Raises `MetadataValidationError` with all of its problems."""
        model: Self = require_model(read(cls.document_kind, document, context), cls)
        return model

    @classmethod
    def from_key_value(cls, store: Store, context: Contexts = None) -> Self:
        """The model of the document that a store holds, as `to_key_value` writes it."""
        return cls.from_json(stored(store, cls.document_kind.file), context)

    def to_json(self) -> dict[str, JSON]:
        """A copy of the document as it was written, with tuples for its arrays."""
        document: dict[str, JSON] = copied(self.record.tree)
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
        return {key: write_tree(writer, tree) for key, tree in self._files().items()}

    def with_context(self, context: Contexts) -> Self:
        """The same document, read in another context."""
        return self._from_tree(self.record.tree, context, self.record.stored_file)

    def refined_in(self, context: Contexts) -> Self:
        """The same document in a context that may claim more, and contradicts nothing.

        Raises:
            ScopeConflictError: A declaration would lose its definition or get another one.
            MetadataValidationError: A definition that is new finds problems.
        """
        context = self.document_kind.format.require_context(context)
        for loc, old in self.declarations():
            if old.definition and context.claimant(old.read_as, old.name or "") != old.definition:
                raise ScopeConflictError(
                    f"{context!r} would not read the {old.read_as.label} "
                    f"{old.name!r} at {place(loc)} as {self.context!r} does"
                )
        return self.with_context(context)

    def _canonical(self) -> dict[str, Any]:
        """The simplest spelling, which may share its parts with the document."""
        raise NotImplementedError

    def _files(self) -> dict[str, Any]:
        return {self.document_kind.file: self.record.tree}

    def _update(self, members: Mapping[str, Any]) -> Self:
        return self._with_members(self.record.tree, members, self.context, self.record.stored_file)

    @classmethod
    def _with_members(
        cls,
        tree: dict[str, Any],
        members: Mapping[str, Any],
        context: object,
        stored_file: dict[str, Any] | None = None,
    ) -> Self:
        """The model of a document with members replaced, as `update` takes them."""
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
        return cls._from_tree(kept | given, context, stored_file, problems)

    @classmethod
    def _from_tree(cls, tree: Any, context: object, stored_file: Any, earlier: Any = ()) -> Self:
        kind = cls.document_kind
        reading = read_tree(kind, tree, kind.format.require_context(context))
        reading.record.stored_file = stored_file
        model: Self = require_model(with_load_problems(reading, earlier), cls)
        return model

    __restore__ = _from_tree

    def __tree__(self) -> Any:
        return self.record.tree

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Document):
            return NotImplemented
        return self is other or (
            self.document_kind is other.document_kind
            and text_of(self._canonical()) == text_of(other._canonical())
        )

    def __hash__(self) -> int:
        if self.record.hash is None:
            self.record.hash = hash(text_of(self._canonical()))
        return self.record.hash

    def __str__(self) -> str:
        return repr(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (type(self), self.record.tree, self.context, self.record.stored_file)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object = None) -> Self:
        return self

    # Every way that pydantic has to make a model goes through the read.

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return Plugin(DocumentField(cls.document_kind, cls)).schema(handler)

    @classmethod
    def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
        """Like pydantic's, with our parser, which refuses a key that is there twice."""
        data = json_data.encode(errors="surrogatepass") if isinstance(json_data, str) else json_data
        return cls.model_validate(JSONText(bytes(data)), **options)

    @classmethod
    def model_construct(cls, _fields_set: set[str] | None = None, **values: Any) -> Self:
        """Unlike pydantic's, this validates: there is no invalid model."""
        return cls._with_members({}, values, None)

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
