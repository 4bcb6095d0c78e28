"""Opening the models and readings that 0.1.0 pickled, some of which it was wrong to accept."""

from functools import partial
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.model.read import read_tree, require_model
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.repairs.repairing import repaired
from zarr_metadata.pickles import restore
from zarr_metadata.v3.chunks import Stage

stage_of_0_1 = partial(restore, Stage)


def model_of_0_1(cls: Any, tree: Any, context: Context, besides: dict[str, Any]) -> Any:
    """The model, repaired if it must be. A codec that no repair mends is left unclaimed.

    If the document still has problems, the result is its reading, which has the whole document.
    """
    reading = read_tree(cls.document_kind, tree, context)
    if reading.problems:
        reading = repaired(reading).reading
    while reading.problems and (definition := _definition_at(reading)):
        kept = [other for other in reading.context.definitions() if other is not definition]
        narrower = restore(type(context), context.name, kept)
        reading = read_tree(cls.document_kind, reading.record.tree, narrower)
    reading.record.stored_file = besides.get("_file")
    return reading if reading.problems else require_model(reading, cls)


def _definition_at(reading: Any) -> Any:
    """The definition of the innermost declaration in which a reading's first problem lies."""
    loc = reading.problems[0].loc
    around = [found for at, found in reading.declarations() if loc[: len(at)] == at]
    return around[-1].definition if around else None


def reading_of_0_1(cls: Any, tree: Any, context: Context, problems: Any, model: Any) -> Any:
    return model if isinstance(model, Reading) else restore(cls, tree, context, problems, model)
