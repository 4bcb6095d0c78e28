"""Models and readings as the types of pydantic fields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from zarr_metadata.definition.bridge.components import Components
from zarr_metadata.definition.bridge.messages import validation_error
from zarr_metadata.definition.bridge.plugin import HouseRules, JSONText
from zarr_metadata.definition.context import Context
from zarr_metadata.json_values.load import BYTES
from zarr_metadata.json_values.views import UNSET, HoldsTree
from zarr_metadata.model.read import (
    model_from,
    read,
    read_tree,
    reading_from,
    require_model,
    with_entries,
    with_load_problems,
)
from zarr_metadata.model.record import DocumentKind, Recorded
from zarr_metadata.model.texts import drop_needless_text, keep_text
from zarr_metadata.problems import ValidationProblem

# FastAPI passes on a body as bytes when it was not sent as JSON.
_BYTES = ValidationProblem(
    (),
    "expected parsed JSON, found bytes (is the Content-Type application/json?)",
    "invalid_json",
    "not_json",
)


@dataclass(frozen=True)
class DocumentField:
    """The plugin's `FieldType` for a kind of document.

    Attributes:
        model: The class of model that the field holds, or None if it holds the reading.
    """

    kind: DocumentKind[Any]
    model: Any

    @property
    def node_types(self) -> list[str]:
        kinds = (self.kind.choices or (self.kind,)) if self.kind.format.number == 3 else ()
        return [kind.node_type for kind in kinds if kind.node_type]

    @property
    def holds_model(self) -> bool:
        return self.model is not None

    def takes(self, context: Context) -> bool:
        return isinstance(context, self.kind.format.context_class)

    def read(self, value: Any, contexts: Sequence[Context]) -> Any:
        kind, context = self.kind, self.kind.format.context_among(contexts)
        if isinstance(value, Recorded):
            return read_again(value, kind, context)
        if isinstance(value, BYTES):
            return with_load_problems(read_tree(kind, UNSET, context), [_BYTES])
        if not isinstance(value, JSONText):
            return with_entries(read(kind, value, context))
        reading = read(kind, value.data, context)
        keep_text(reading, value.name, value.data)  # a policy may find something to place
        return with_entries(reading)

    def check(
        self, reading: Any, contexts: Sequence[Context], policies: Sequence[HouseRules]
    ) -> Any:
        for policy in policies:
            reading = policy.check(reading)
        return reading

    def result(self, reading: Any) -> Any:
        if self.model is None:
            drop_needless_text(reading)
            return reading
        if reading.problems:
            raise validation_error(self.model.__name__, reading.problems)
        return require_model(reading, self.model)

    def describe(self, contexts: Sequence[Context], handler: Any) -> Any:
        components = Components.within(self.kind.format.context_among(contexts), handler)
        return components.embed(self.kind.describe(self.kind, components), handler)

    def dump(self, value: Any) -> Any:
        if not isinstance(value, Recorded) or isinstance(value, HoldsTree) != self.holds_model:
            return None
        return value.record.tree if self.holds_model else value.report()  # type: ignore[attr-defined]


def read_again(value: Any, kind: DocumentKind[Any], context: Context) -> Any:
    """The reading of a model or a reading, as this kind in this context. It reads only if it must.

    A model is taken as its constructor made it, so a group's entries are not checked.
    """
    record = value.record
    is_model = isinstance(value, HoldsTree)
    if record.kind in (kind, *kind.choices) and record.context == context:
        return reading_from(record, (), value) if is_model else with_entries(value)
    reading = read_tree(kind, record.tree, context)
    if not is_model:
        # Its tree cannot show the parts that were not JSON.
        lost = [p for p in value.problems if p.kind == "invalid_json" or record.tree is UNSET]
        keep_text(reading, value.file_name, value.data, value.attributes_data)
        return with_entries(with_load_problems(reading, lost))
    if reading.problems or reading.record.kind is not record.kind:
        return reading
    reading.record.stored_file = record.stored_file
    return reading_from(reading.record, (), model_from(reading.record, type(value)))
