"""The one read that every reader, constructor and pydantic field ends in."""

from collections.abc import Iterable, Sequence
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.record import DocumentKind, M, R, ReadingOf, Record
from zarr_metadata.model.repairs.finding import marked_repairable
from zarr_metadata.model.texts import SMALL_BYTES, as_bytes, keep_text, needs_text
from zarr_metadata.problems import Collector, MetadataValidationError, ValidationProblem, under
from zarr_metadata.v3 import envelope

# Models and readings are frozen, and only a read makes them.
_new, _set = object.__new__, object.__setattr__


def read(kind: DocumentKind[R], value: object, context: object) -> R:
    """The reading of bytes or of parsed JSON, in the context that a user gave."""
    tree, problems = load(value)
    reading = read_tree(kind, tree, kind.format.require_context(context))
    if problems:
        reading = with_load_problems(reading, problems)
    if type(value) is bytes and len(value) <= SMALL_BYTES:
        vars(reading)["data"] = value
    elif (data := as_bytes(value)) is not None and needs_text(reading, data):
        keep_text(reading, None, data)
    return reading


def read_tree(kind: DocumentKind[R], tree: Any, context: Context) -> R:
    """The reading of a tree that nothing will change."""
    if kind.choose is not None:
        kind = kind.choose(tree)
    record, problems = Record(kind, tree, context), Collector()
    kind.scan(record, problems)
    listed = marked_repairable(record, problems.listed()) if problems else ()
    reading: R = reading_from(record, listed, None if listed else model_from(record, kind.model))
    return reading


def reading_from(record: Record, problems: tuple[ValidationProblem, ...], model: Any) -> Any:
    reading = _new(record.kind.reading)
    _set(reading, "__dict__", {"record": record, "problems": problems, "metadata": model})
    return reading


def model_from(record: Record, cls: Any) -> Any:
    """The model of a record without problems. The class may be a user's subclass."""
    model = _new(cls)
    _set(model, "__dict__", record.members if cls is record.kind.model else record.members.copy())
    _set(model, "record", record)
    return model


def require_model(reading: ReadingOf[M], cls: Any = object) -> M:
    """A reading's model, as an instance of the class. Raises `MetadataValidationError`."""
    if (model := reading.metadata) is None:
        raise MetadataValidationError(reading.problems)
    wanted: M = model if isinstance(model, cls) else model_from(reading.record, cls)
    return wanted


def amended(reading: R, problems: Iterable[ValidationProblem]) -> R:
    """The same reading with these problems for its own, and so with no model if there are any."""
    found = Collector()
    found.add(problems)
    return _copy(reading, problems=found.listed(), metadata=None) if found else reading


def with_remarks(reading: R, warnings: Sequence[ValidationProblem], unchecked: Sequence[str]) -> R:
    """The same reading, with warnings and what was not checked, for its report."""
    return _copy(reading, remarks=(tuple(warnings), tuple(unchecked)))


def _copy(reading: R, **changes: object) -> R:
    copy = _new(type(reading))
    _set(copy, "__dict__", vars(reading) | changes)
    return copy


def with_load_problems(reading: R, earlier: Sequence[ValidationProblem]) -> R:
    """With the problems of the parts that were not JSON, in place of what was made of those parts."""
    if not earlier:
        return reading
    places = {problem.loc for problem in earlier}
    later = () if reading.record.tree is UNSET else reading.problems
    return amended(reading, [*earlier, *(p for p in later if p.loc not in places)])


def consolidated_in(record: Record) -> Any:
    """The reading of the entries in a v3 group's consolidated metadata, or None if it has none.

    The member need not be claimed: zarr-python reads the entries, whatever a context leaves out.
    """
    if record.consolidated is None and record.extra_fields and record.kind.node_type == "group":
        member = record.extra_fields.get(envelope.KEY)
        tree = None if member is None or member.problems else member.tree
        if type(tree) is dict and type(tree.get("metadata")) is dict:
            record.consolidated = read_tree(record.kind.inner, tree, record.context)
    return record.consolidated


def with_entries(reading: Any) -> Any:
    """The reading, with what is found in its consolidated entries if it is of a v3 group."""
    if reading.covers_entries or (entries := consolidated_in(reading.record)) is None:
        return reading
    known = {
        problem.loc for problem in reading.problems
    }  # a part that was not JSON is there already
    more = [p for p in under((envelope.KEY,), entries.problems) if p.loc not in known]
    return amended(_copy(reading, covers_entries=True), [*reading.problems, *more])
