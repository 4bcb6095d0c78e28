"""A whole v2 array in v3."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from zarr_metadata.definition.context import Context
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.layout import Layout
from zarr_metadata.json_values.own import own
from zarr_metadata.model.conversion.attributes import (
    attributes_in_v3,
    dimension_names_of,
    is_nczarr,
)
from zarr_metadata.model.conversion.codecs import Codec, codecs_in_v3, named, transposition
from zarr_metadata.model.conversion.data_types import data_type_in_v3, fill_in_v3, stored_typestr
from zarr_metadata.model.conversion.refusal import no_v3_form
from zarr_metadata.model.dtypes import in_smallest_context
from zarr_metadata.model.read import read_tree, require_model
from zarr_metadata.model.record import Record
from zarr_metadata.model.v2_facts import DIMENSIONS
from zarr_metadata.model.v3_array import ZarrV3ArrayMetadata
from zarr_metadata.problems import Collector, Loc, MetadataValidationError, changed
from zarr_metadata.v2.layout import codecs_in_order


def array_in_v3(
    record: Record, dimension_names: Sequence[str | None] | None
) -> ZarrV3ArrayMetadata:
    """The v3 model of a valid v2 array, in the default context if that claims all of it."""
    problems = Collector()
    ignored = dict(record.members["extra_fields"])
    if record.stored_file is not None:
        ignored["attributes"] = record.stored_file["attributes"]
    what = "only members that v3 has a place for"
    problems.add(no_v3_form((key,), what, key) for key in ignored if not is_nczarr(key))
    try:
        model = _converted(record)
    except MetadataValidationError as error:
        problems.add(error.problems)
    if problems:
        raise MetadataValidationError(problems.listed())
    return model if dimension_names is None else model.update(dimension_names=dimension_names)


class _LayoutInV3(NamedTuple):
    """What a v2 layout becomes.

    Attributes:
        members: The members of the v3 layout, as a tree.
        origins: For each of its codecs, the place in the v2 document that it comes from.
    """

    members: dict[str, Any]
    data_type: Declaration
    origins: list[Loc]


# The arrays of a store share a few layouts. Each is converted once, for as long as it lives.
_CONVERTED: WeakKeyDictionary[Layout, _LayoutInV3] = WeakKeyDictionary()


def _converted(record: Record) -> ZarrV3ArrayMetadata:
    tree, layout = record.tree, record.layout
    assert layout is not None
    if layout not in _CONVERTED:
        _CONVERTED[layout] = _layout_in_v3(record)
    members, data_type, origins = _CONVERTED[layout]
    attributes = tree.get("attributes", {})
    document = {"zarr_format": 3, "node_type": "array", "shape": tree["shape"], **members}
    document["attributes"] = attributes
    if (names := dimension_names_of(tree, attributes)) is not None:
        document["dimension_names"] = names
        # xarray finds NCZarr's names only in the `.zarray`, where its first releases had them.
        if DIMENSIONS in attributes or "_NCZARR_ARRAY" in tree:
            mask = None if tree["fill_value"] is None else members["fill_value"]
            document["attributes"] = attributes_in_v3(attributes, data_type, mask)

    def read(context: Context | None) -> ZarrV3ArrayMetadata:
        kind = ZarrV3ArrayMetadata.document_kind
        reading = read_tree(kind, document, kind.format.require_context(context))
        model: ZarrV3ArrayMetadata = require_model(reading)
        return model

    try:
        return in_smallest_context(read)
    except MetadataValidationError as error:
        raise MetadataValidationError(
            [
                changed(
                    p, loc=_origin(p.loc, origins), message=f"in v3, {p.message}", code="no_v3_form"
                )
                for p in error.problems
            ]
        ) from None


def _layout_in_v3(record: Record) -> _LayoutInV3:
    members = record.members
    dtype, chain = members["dtype"], codecs_in_order(members)
    data_type = data_type_in_v3(dtype, chain[0][1].name if chain else None)
    fill = fill_in_v3(dtype, data_type, record.tree["fill_value"])
    codecs: list[tuple[Loc, Codec]] = list(codecs_in_v3(chain, stored_typestr(dtype)))
    if members["order"] == "F" and sum(n > 1 for n in members["chunks"]) > 1:
        codecs.insert(0, (("order",), transposition(len(members["chunks"]))))
    tree, problems = own(
        {
            "data_type": data_type,
            # Only an empty dimension has chunks of length 0, which v3 does not allow.
            "chunk_grid": named("regular", chunk_shape=[max(n, 1) for n in members["chunks"]]),
            "chunk_key_encoding": named("v2", separator=members["dimension_separator"]),
            "fill_value": fill,
            "codecs": [codec for _, codec in codecs],
        }
    )
    if problems:
        raise MetadataValidationError(problems)
    return _LayoutInV3(tree, data_type, [loc for loc, _ in codecs])


def _origin(loc: Any, origins: Sequence[Loc]) -> Loc:
    """The member of the v2 document that a place in the v3 one comes from."""
    if loc[:1] == ("codecs",):
        origin = origins[loc[1]] if len(loc) > 1 else ("dtype",)
        return ("filters",) if origin == ("dtype",) else origin
    renamed = {"data_type": "dtype", "chunk_grid": "chunks"}
    return tuple(renamed.get(key, key) for key in loc[:1])
