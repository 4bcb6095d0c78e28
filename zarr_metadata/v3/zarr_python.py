"""What zarr-python 3 writes without a registered spec."""

import math
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pydantic import create_model

from zarr_metadata.definition import fills
from zarr_metadata.definition.configuration import Configuration, Natural, Omittable
from zarr_metadata.definition.context import ready_made
from zarr_metadata.definition.read import resolve
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.v2.codecs import CODECS
from zarr_metadata.v2.parameters import numpy_dtype
from zarr_metadata.v3.contexts import CORE_AND_EXTENSIONS_CONTEXT, HOME
from zarr_metadata.v3.data_types.binary import BYTES
from zarr_metadata.v3.kinds import (
    ArrayArrayCodecDefinition,
    ArrayBytesCodecDefinition,
    BytesBytesCodecDefinition,
    Chunk,
    CodecDefinition,
    DataTypeDefinition,
    ZarrV3Context,
)

_V2 = {definition.name: definition for definition in CODECS}


class FixedBytes(Configuration):
    length_bytes: Natural


def _fixed_bytes(name: str, *, padded: bool) -> DataTypeDefinition:
    return DataTypeDefinition(
        name=name,
        configuration=FixedBytes,
        family="other",
        item_size=lambda fixed: fixed.length_bytes,
        byte_order=False,
        **fills.binary(lambda fixed: fixed.length_bytes, padded=padded),
    )


def _codec(kind: type[CodecDefinition], name: str, **more: Any) -> CodecDefinition:
    """A v2 codec under its v3 name. Some releases of zarr-python also wrote its `id`."""
    v2: Any = _V2[name]
    own_id: Any = Omittable[Literal[name]]  # type: ignore[misc, valid-type]
    configuration = create_model(
        v2.configuration.__name__, __base__=v2.configuration, id=(own_id, None)
    )

    def without_id(settings: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in settings.items() if key != "id"}

    return kind(
        name=f"numcodecs.{name}",
        configuration=configuration,
        rules=v2.rules,
        simplify=lambda s, parsed: without_id(v2.simplify(s, parsed) if v2.simplify else s),
        to_numcodecs=lambda settings: v2.to_numcodecs(without_id(settings)),
        description=v2.description,
        **more,
    )


def _converted(key: str, codec: Any, chunk: Chunk) -> Chunk:
    """The chunk in the dtype that a parameter names. A null one stands for the `dtype` parameter."""
    dtype: Any = getattr(codec, key, UNSET)
    if dtype is None:
        dtype = getattr(codec, "dtype", UNSET)
    name = dtype and numpy_dtype(dtype).name
    known = name and CORE_AND_EXTENSIONS_CONTEXT.claimant(DataTypeDefinition, name)
    return Chunk(
        chunk.shape,
        resolve(name, DataTypeDefinition, CORE_AND_EXTENSIONS_CONTEXT) if known else None,
    )


def _packed(codec: Any, chunk: Chunk) -> Chunk:
    shape: Any = chunk.shape
    known = shape is not None and all(type(n) is int and n < 2**64 for n in shape)
    uint8 = resolve("uint8", DataTypeDefinition, CORE_AND_EXTENSIONS_CONTEXT)
    return Chunk((1 + (math.prod(shape) + 7) // 8 if known else None,), uint8)


_filter = partial(_codec, ArrayArrayCodecDefinition)
_astype = partial(_converted, "astype")

_unregistered = ZarrV3Context(
    name="ZarrPython",
    data_types=[
        _fixed_bytes("null_terminated_bytes", padded=True),
        _fixed_bytes("raw_bytes", padded=False),
        replace(BYTES, name="variable_length_bytes"),
    ],
    codecs=[
        _filter("delta", encodes=_astype),
        _filter("fixedscaleoffset", encodes=_astype, lossless=False),
        _filter("quantize", encodes=_astype, lossless=False),
        _filter("astype", encodes=partial(_converted, "encode_dtype"), lossless=False),
        _filter("bitround", encodes=lambda _, chunk: chunk, lossless=False, takes=("float",)),
        _filter("packbits", encodes=_packed, takes=("bool",)),
        *(_codec(ArrayBytesCodecDefinition, name) for name in ("pcodec", "zfpy")),
        *(
            _codec(BytesBytesCodecDefinition, name)
            for name in ("blosc", "bz2", "gzip", "lz4", "lzma", "zlib", "zstd")
        ),
        *(
            _codec(BytesBytesCodecDefinition, name, size="static")
            for name in ("adler32", "crc32", "crc32c", "fletcher32", "jenkins_lookup3", "shuffle")
        ),
    ],
)

ZARR_PYTHON_CONTEXT = ready_made(
    HOME, "ZARR_PYTHON_CONTEXT", CORE_AND_EXTENSIONS_CONTEXT.union(_unregistered)
)
"""The default context, with the data types and `numcodecs.*` codecs of zarr-python."""
