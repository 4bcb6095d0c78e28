"""Readings, and the one read that every reader, constructor and pydantic field ends in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import GetCoreSchemaHandler
from pydantic_core import (
    CoreSchema,
    PydanticSerializationUnexpectedValue,
    SchemaSerializer,
    core_schema,
)

from zarr_metadata._wording import count
from zarr_metadata.definition.checker import schema_of
from zarr_metadata.definition.components import Components
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.definition.plugin import Plugin, Stored
from zarr_metadata.json_values.load import BYTES, load
from zarr_metadata.json_values.views import JSON, UNSET, Frozen, JSONObject, text_of, view
from zarr_metadata.model.found import Found
from zarr_metadata.model.members import Fields
from zarr_metadata.model.repairs import marked_repairable
from zarr_metadata.problems import (
    Report,
    ValidationProblem,
    capped,
    report,
)

M_co = TypeVar("M_co", covariant=True)


# A dataclass, because FastAPI then takes it as a request's body.
@dataclass(init=False, repr=False, eq=False)
class Reading(Frozen, Found, Generic[M_co]):
    """Everything that one read found.

    As a pydantic field or a request's body, a reading collects problems where a model would raise.

    Attributes:
        problems: Every problem.
        metadata: The model, or None if there are problems.
    """

    problems: tuple[ValidationProblem, ...]
    metadata: M_co | None

    _model: ClassVar[Any]
    _default_context: ClassVar[Context]
    _node_types: ClassVar[list[str]] = []
    _covers_entries = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "_model" in vars(cls):
            # Only now can the model's schema be built. FastAPI warns if that is put off further.
            cls._model._reading = cls
            cls._model.model_config["defer_build"] = False
            cls._model.model_rebuild()

    @property
    def document(self) -> JSON:
        """The document as it was read, read-only, or `UNSET` if it was not JSON."""
        return view(self._tree)

    def report(self) -> Report:
        """A summary to send in a response. It covers a group's consolidated entries too."""
        whole = self._with_entries()
        return report(
            whole.problems, ((loc, d.name) for loc, d in whole.unclaimed_declarations.items())
        )

    def _with_entries(self) -> Self:
        """This reading, with what is found in the consolidated entries if it is of a v3 group."""
        return self

    @classmethod
    def _read(cls, value: object, context: Context | None) -> Self:
        """Read bytes or parsed JSON."""
        tree, problems = load(value)
        reading = cls._of(tree, cls._default_context if context is None else cls._checked(context))
        return reading._after(problems) if problems else reading

    @classmethod
    def _checked(cls, context: Context | None) -> Context:
        """The context to read in, given the caller's."""
        if context is not None and not isinstance(context, type(cls._default_context)):
            raise TypeError(f"expected a {type(cls._default_context).__name__}, found {context!r}")
        return context or cls._default_context

    @classmethod
    def _of(cls, tree: Any, context: Context) -> Self:
        """Read a tree that nothing will change. A union of kinds picks its kind here."""
        return cls._build(tree, context)

    @classmethod
    def _build(cls, tree: Any, context: Context) -> Self:
        fields, problems = cls._scan(tree, context)
        fields["_tree"] = tree
        fields["_context"] = context
        reading = object.__new__(cls)
        if problems:
            found = marked_repairable(capped(problems), fields, cls._scan)
            object.__setattr__(reading, "__dict__", {**fields, "problems": found, "metadata": None})
        else:
            model = object.__new__(cls._model)
            object.__setattr__(model, "__dict__", fields)
            object.__setattr__(reading, "__dict__", {**fields, "problems": (), "metadata": model})
        return reading

    @classmethod
    def _scan(cls, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        """Check a tree. Each kind of document has its own way."""
        raise NotImplementedError

    def _after(self, earlier: Sequence[ValidationProblem]) -> Self:
        """With the problems of parts that were not JSON, in place of what was made of those parts."""
        if not earlier:
            return self
        if self._tree is UNSET:
            return self._with(earlier)
        places = {problem.loc for problem in earlier}
        return self._with([*earlier, *(p for p in self.problems if p.loc not in places)])

    def _with(self, problems: Sequence[ValidationProblem]) -> Self:
        """The same reading with these problems for its own."""
        if not problems:
            return self
        reading = object.__new__(type(self))
        vars(reading).update(vars(self), problems=capped(problems), metadata=None)
        return reading

    @classmethod
    def _from_field(cls, value: Any, context: Context) -> Self:
        """Read what pydantic was given for a field. A model is taken as its constructor made it."""
        if isinstance(value, Found) and not isinstance(value, Reading):
            return value._reading_as(cls, context)  # type: ignore[attr-defined, no-any-return]
        return cls._from_data(value, context)._with_entries()

    @classmethod
    def _from_data(cls, value: Any, context: Context) -> Self:
        if isinstance(value, Stored):
            return cls._read(value.data, context)
        if isinstance(value, Reading):
            if isinstance(value, cls) and value.context == context:
                return value
            # Its tree cannot show the parts that were not JSON.
            lost = [p for p in value.problems if p.kind == "invalid_json" or value._tree is UNSET]
            return cls._of(value._tree, context)._after(lost)
        if isinstance(value, BYTES):
            # FastAPI passes on a body as bytes when it was not sent as JSON.
            message = "expected parsed JSON, found bytes (is the Content-Type application/json?)"
            return cls._of(UNSET, context)._after(
                [ValidationProblem((), message, "invalid_json", "not_json")]
            )
        return cls._read(value, context)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema: CoreSchema = Plugin(cls, None).schema(handler)
        return schema

    @classmethod
    def _serialization(cls, *, of_model: bool) -> Any:
        write = _serialize if of_model else Reading.report
        return core_schema.plain_serializer_function_ser_schema(write, info_arg=of_model)

    @classmethod
    def _describe(cls, components: Components) -> JSONSchema:
        """The JSON Schema of this kind of document."""
        raise NotImplementedError

    @classmethod
    def _json_schema(cls, context: Context, handler: Any, *, of_model: bool) -> Any:
        if not of_model and handler.mode == "serialization":
            return handler(core_schema.list_schema(schema_of(Report)))["items"]
        components = Components.within(context, handler)
        return components.embed(cls._describe(components), handler)

    def _identity(self) -> tuple[object, ...]:
        return (
            type(self),
            self.problems,
            self.metadata or (self._tree is not UNSET and text_of(self._tree)),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reading) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {count(len(self.problems), 'problem')}>"

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = type(self), self._tree, self._context, self.problems, self.metadata
        return _unpickle, arguments, {"_covers_entries": True} if self._covers_entries else None


def _serialize(model: Any, info: Any) -> JSONObject:
    """A model as its document."""
    if not isinstance(model, Found):
        raise PydanticSerializationUnexpectedValue("not a model")  # a union tries its next member
    tree = model._tree
    if info.include is not None or info.exclude is not None:
        anything = SchemaSerializer(core_schema.any_schema())
        tree = anything.to_python(tree, include=info.include, exclude=info.exclude)
    return JSONObject(tree)  # whose own serializer keeps NaN, whatever the outer model's does


def _unpickle(cls: Any, tree: Any, context: Context, problems: Any, metadata: Any) -> Any:
    return (
        cls._of(tree, context)._with(problems) if problems else metadata._reading_as(cls, context)
    )


class NodeReading(Reading[M_co]):
    """The reading of an array or a group.

    Attributes:
        attributes: The node's attributes, or None if they could not be read.
    """

    attributes: Mapping[str, JSON] | None = None
