"""The two types that every read is made of: the kind of document, and the record of what it found."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from msgspec import Struct, field

from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import (
    Declaration,
    Located,
    UnclaimedDeclaration,
    at_any_depth,
)
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.definition.layout import Layout
from zarr_metadata.definition.several import contexts_in
from zarr_metadata.json_values.views import EMPTY
from zarr_metadata.pickles import built_in
from zarr_metadata.problems import Collector, Loc, ValidationProblem
from zarr_metadata.v3.kinds import ExtraFieldDefinition

M = TypeVar("M", covariant=True)


class ReadingOf(Protocol[M]):
    """A `Reading`, for the files that lie below that class."""

    record: "Record"
    problems: tuple[ValidationProblem, ...]

    @property
    def metadata(self) -> M | None: ...


R = TypeVar("R", bound=ReadingOf[Any])


@dataclass(frozen=True, eq=False)
class Format:
    """A version of the Zarr format."""

    number: int
    context_class: type[Context]
    default_at: tuple[str, str]  # a module and a name, so that v2's codecs load only when used

    @cached_property
    def default_context(self) -> Context:
        context: Context = built_in(*self.default_at)
        return context

    def require_context(self, given: object) -> Context:
        """The context to read in, given the caller's one or several.

        Raises:
            TypeError: They are not contexts, or are all of the other format.
        """
        if given is None:
            return self.default_context
        if isinstance(given, self.context_class):
            return given
        contexts = contexts_in(given)
        if contexts and not any(isinstance(c, self.context_class) for c in contexts):
            raise TypeError(f"expected a {self.context_class.__name__}, found {contexts[0]!r}")
        return self.context_among(contexts)

    def context_among(self, contexts: Iterable[Context]) -> Context:
        """The first of the contexts that is of this format, or else its default."""
        own = (context for context in contexts if isinstance(context, self.context_class))
        return next(own, None) or self.default_context


@dataclass(eq=False, repr=False)
class DocumentKind(Generic[R]):
    """One kind of document. `kinds.py` has the table of them all.

    Attributes:
        file: The name of the file that holds it.
        node_type: `"array"` or `"group"`, if it is one of them.
        reading: The class of its readings.
        model: The class of its models.
        scan: Checks a record's tree, and fills in the rest of the record.
        describe: Gives its JSON Schema.
        choices: If it stands for several kinds: those.
        choose: Then also gives the kind that a tree is.
        inner: The kind of what it holds: a v3 group's consolidated metadata, or that one's entries.
    """

    format: Format
    file: str
    reading: type[R]
    node_type: str | None = None
    model: Any = None
    scan: Callable[["Record", Collector], None] = lambda record, problems: None
    describe: Callable[["DocumentKind[Any]", Components], JSONSchema] = lambda kind, components: {}
    choices: tuple["DocumentKind[Any]", ...] = ()
    choose: Callable[[Any], "DocumentKind[Any]"] | None = None
    inner: Any = None


class Record(Struct, eq=False):  # which is made faster than a dataclass
    """What one read found of a document. Its reading and its model share it, and nothing changes it.

    Attributes:
        tree: The document, or `UNSET` if it was not JSON.
        members: The model's fields, less those that could not be read.
        layout: For an array, its layout.
        extra_fields: For a v3 node, the declarations of the members that the spec does not define.
        entries: For consolidated metadata, each node's reading by its path.
        consolidated: For a v3 group, the reading of its entries, once `consolidated_in` has made it.
        stored_file: A `.zarray` as it was stored, if it has a stray member named `attributes`.
    """

    kind: DocumentKind[Any]
    tree: Any
    context: Context
    members: dict[str, Any] = field(default_factory=dict)
    layout: Layout | None = None
    extra_fields: Mapping[str, Declaration] = EMPTY
    entries: Mapping[str, Any] | None = None
    consolidated: Any = None
    stored_file: dict[str, Any] | None = None
    hash: int | None = None

    def declarations(self) -> Iterator[Located]:
        """Each declaration of a node at any depth. A group's consolidated entries are left out."""
        if self.layout is not None:
            yield from self.layout.declarations
        if self.extra_fields:
            yield from at_any_depth(((key,), found) for key, found in self.extra_fields.items())

    def unclaimed(self) -> Sequence[tuple[Loc, UnclaimedDeclaration]]:
        """Those of them that are unclaimed, and that a reader needs."""
        if self.extra_fields or (self.layout is not None and self.layout.has_unclaimed):
            return unclaimed_among(self.declarations())
        return ()


class Recorded:
    """What readings and models share: a record, and what it tells of declarations."""

    __slots__ = ()

    if TYPE_CHECKING:  # pydantic would take it for a field
        record: Record

    @property
    def context(self) -> Context:
        """The context that the document was read in."""
        return self.record.context

    def declarations(self) -> Iterator[tuple[Loc, Declaration]]:
        """Each declaration at any depth, with its location."""
        return self.record.declarations()

    @property
    def unclaimed_declarations(self) -> Mapping[Loc, UnclaimedDeclaration]:
        """By location, each declaration that the context does not claim and a reader needs.

        Extra fields that say `"must_understand": false` are left out.
        """
        return MappingProxyType(dict(self.record.unclaimed()))


def unclaimed_among(declarations: Iterator[Located]) -> list[tuple[Loc, UnclaimedDeclaration]]:
    """The unclaimed declarations, less the extra fields that a reader may ignore."""
    return [
        (loc, found)
        for loc, found in declarations
        if type(found) is UnclaimedDeclaration
        and not (
            issubclass(found.read_as, ExtraFieldDefinition)
            and found.configuration.get("must_understand") is False
        )
    ]
