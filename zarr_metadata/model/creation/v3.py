"""The members of a new v3 array."""

from collections.abc import Mapping
from typing import Any

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.read import resolve
from zarr_metadata.model.conversion.codecs import bytes_codec, named, transposition
from zarr_metadata.model.conversion.data_types import data_type_in_v3, stored_typestr
from zarr_metadata.model.creation import arguments as given
from zarr_metadata.model.creation.fills import fill_for
from zarr_metadata.model.dtypes import OBJECT_TYPES
from zarr_metadata.model.fill_values import zero_of
from zarr_metadata.pickles import built_in
from zarr_metadata.problems import MetadataValidationError, under
from zarr_metadata.v2.kinds import DEFAULT_CONTEXT, ZarrV2DataTypeDefinition
from zarr_metadata.v3.kinds import CodecDefinition, DataTypeDefinition, needs_byte_order

_LITTLE = bytes_codec("<")
_VLEN = {family: codec for codec, family in OBJECT_TYPES.items()}


def data_type_for(dtype: Any, context: Context) -> tuple[Declaration, str]:
    """The data type that a declaration or a NumPy dtype stands for, and the byte order to store."""
    order = "<"
    is_name = isinstance(dtype, str) and context.claimant(DataTypeDefinition, dtype)
    if not (is_name or isinstance(dtype, Mapping | Configuration | Declaration)):
        native = given.numpy_dtype(dtype)
        if codec := given.vlen_codec(native):
            dtype = OBJECT_TYPES[codec]
        elif native.isbuiltin == 2:  # a type from another package, such as ml_dtypes' bfloat16
            dtype = native.name
        else:
            in_v2 = resolved_v2(given.v2_dtype(native))
            dtype, order = data_type_in_v3(in_v2, None), stored_typestr(in_v2)[0]
    data_type = resolve(dtype, DataTypeDefinition, context)
    if data_type.problems:
        raise MetadataValidationError(list(under(("dtype",), data_type.problems)))
    return data_type, order if needs_byte_order(data_type) or not data_type.definition else "|"


def resolved_v2(dtype: Any) -> Declaration:
    """A v2 dtype's declaration, which has no problems."""
    declaration = resolve(dtype, ZarrV2DataTypeDefinition, built_in(*DEFAULT_CONTEXT))
    if declaration.problems:
        raise MetadataValidationError(list(under(("dtype",), declaration.problems)))
    return declaration


def layout_members(
    context: Context,
    *,
    shape: Any,
    dtype: Any,
    chunks: Any,
    shards: Any,
    filters: Any,
    serializer: Any,
    compressors: Any,
    fill_value: Any,
    order: Any,
) -> dict[str, Any]:
    """The shape, data type, grid, fill value and codecs that `create` was asked for."""
    if not isinstance(order, str | None) or order not in ("C", "F", None):
        raise given.wrong_argument(("order",), "not_allowed", '"C" or "F"', order)
    if given.is_auto(shards):
        raise given.wrong_argument(("shards",), "not_allowed", "a shape or None", shards)
    data_type, byte_order = data_type_for(dtype, context)
    shape, chunks, shards = map(given.lengths, (shape, chunks, shards))
    if given.is_auto(chunks):
        size = fact(data_type, "item_size")
        chunks = given.automatic_chunks(shards or shape, size, must_divide=shards is not None)
    if given.is_auto(serializer):
        vlen = _VLEN.get(fact(data_type, "family"))
        serializer = named(vlen) if vlen else bytes_codec(byte_order)
    if given.is_auto(compressors):
        zstd = named("zstd", level=given.ZSTD_LEVEL, checksum=False)
        compressors = zstd if context.claimant(CodecDefinition, "zstd") else named("gzip", level=5)
    filters = [] if given.is_auto(filters) else given.several(filters)
    if order == "F" and isinstance(shape, list) and len(shape) > 1:
        filters.insert(0, transposition(len(shape)))
    codecs = [*map(given.declared, (*filters, serializer, *given.several(compressors)))]
    if shards is not None:
        index = [_LITTLE, {"name": "crc32c"}]
        settings = {"codecs": codecs, "index_codecs": index, "index_location": "end"}
        codecs = [named("sharding_indexed", chunk_shape=chunks, **settings)]
    return {
        "shape": shape,
        "data_type": data_type,
        "chunk_grid": named("regular", chunk_shape=chunks if shards is None else shards),
        "fill_value": zero_of(data_type) if fill_value is None else fill_for(data_type, fill_value),
        "codecs": codecs,
    }
