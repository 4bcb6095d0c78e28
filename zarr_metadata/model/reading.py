"""What every reading has."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, Generic, TypeVar

from zarr_metadata.definition.bridge.plugin import Plugin
from zarr_metadata.definition.context import Context
from zarr_metadata.json_values.views import JSON, UNSET, Frozen, text_of, view
from zarr_metadata.model.fields import DocumentField
from zarr_metadata.model.read import amended, consolidated_in, read_tree, reading_from
from zarr_metadata.model.record import DocumentKind, Recorded
from zarr_metadata.model.reports import report_of_reading
from zarr_metadata.pickles import restore
from zarr_metadata.problems import Report, ValidationProblem
from zarr_metadata.wording import count

M_co = TypeVar("M_co", covariant=True)


# A dataclass, because FastAPI then takes it as a request's body.
@dataclass(init=False, repr=False, eq=False)
class Reading(Frozen, Recorded, Generic[M_co]):
    """Everything that one read found.

    As a pydantic field or a request's body, a reading collects problems where a model would raise.

    Attributes:
        problems: Every problem.
        metadata: The model, or None if there are problems.
    """

    problems: tuple[ValidationProblem, ...]
    metadata: M_co | None

    document_kind: ClassVar[DocumentKind[Any]]
    covers_entries = False  # whether it has what was found in a v3 group's consolidated entries
    remarks = None  # from a policy, for its report: warnings, and what was not checked
    # Where it came from, as far as `texts.py` has kept that.
    file_name = data = attributes_data = None

    @property
    def nodes(self) -> Mapping[str, Any]:
        """Each node's reading by its path: this one at the empty path, and a group's entries."""
        inner = consolidated_in(self.record)
        return MappingProxyType({**(inner.nodes if inner else {}), "": self})

    @property
    def document(self) -> JSON:
        """The document as it was read, read-only, or `UNSET` if it was not JSON."""
        return view(self.record.tree)

    def report(self) -> Report:
        """What the command would report of the document, a group's consolidated entries included.

        It has lines and columns if the document was read from bytes.
        """
        return report_of_reading(self)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return Plugin(DocumentField(cls.document_kind, None)).schema(handler)

    def _identity(self) -> tuple[object, ...]:
        tree = self.record.tree
        return type(self), self.problems, self.metadata or (tree is not UNSET and text_of(tree))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reading) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {count(len(self.problems), 'problem')}>"

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = type(self), self.record.tree, self.context, self.problems, self.metadata
        names = "covers_entries", "remarks", "file_name", "data", "attributes_data"
        state = {name: value for name in names if (value := getattr(self, name)) is not None}
        return restore, arguments, state

    @classmethod
    def __restore__(cls, tree: Any, context: Context, problems: Any, model: Any) -> Any:
        if model is not None:
            return reading_from(model.record, (), model)
        return amended(read_tree(cls.document_kind, tree, context), problems)
