"""Seeded arrays with a known bug of a writer. The right values are those that a repair gives."""

from random import Random

import numpy as np

from measure.arrays import Array, written
from measure.codecs import named
from measure.data_types import DataType

_BYTES = named("bytes", endian="little")
_NAN = float("nan")


def _grid(*lengths: int) -> dict:
    return named("regular", chunk_shape=list(lengths))


def _spelled(key: str, right: object, wrong: object) -> tuple[dict, dict]:
    return {key: right}, {key: wrong}


def _blosc(shuffle: object) -> dict:
    return {"id": "blosc", "cname": "lz4", "clevel": 5, "shuffle": shuffle, "blocksize": 0}


def _shuffle(size: object) -> list:
    return [{"id": "shuffle", "elementsize": size}]


# The NumPy type and fill value, the members of the valid array, and what the writer put in their
# place. `...` removes a member.
_BUGS = {
    2: [
        ("<f4", _NAN, *_spelled("fill_value", "NaN", _NAN)),
        ("<f8", -np.inf, *_spelled("fill_value", "-Infinity", -np.inf)),
        ("<i4", None, *_spelled("fill_value", None, ...)),
        ("<i4", 7, *_spelled("fill_value", 7, "7")),
        ("|S2", b"na", *_spelled("fill_value", "bmE=", [110, 97])),
        ("<i4", 7, {"shape": [300], "chunks": [128]}, {"shape": 300, "chunks": 128}),
        ("<i4", 7, *_spelled("compressor", *({"id": "zlib", "level": n} for n in (4, "4")))),
        ("<i4", 7, *_spelled("filters", _shuffle(4), _shuffle("0"))),
        ("<i4", 7, *_spelled("compressor", _blosc(2), _blosc("BIT"))),
        ("<i4", 7, *_spelled("compressor", _blosc(1), _blosc(True))),
    ],
    3: [
        ("float32", _NAN, *_spelled("fill_value", "NaN", _NAN)),
        ("bool", True, *_spelled("fill_value", True, 1)),
        ("int32", 7, {}, {"dimension_names": None}),
        ("int32", 7, {}, {"storage_transformers": None}),
        ("int32", 7, {}, {"data_type": {"name": "int32"}}),
        ("int32", 7, {"shape": [0, 18]}, {"chunk_grid": _grid(0, 12)}),
        (
            "int32",
            7,
            *_spelled("codecs", *([named("transpose", order=o), _BYTES] for o in ([1, 0], "F"))),
        ),
        (
            "int32",
            7,
            *_spelled("codecs", *([named("scale_offset", scale=n), _BYTES] for n in (2, 2.0))),
        ),
    ],
}


def plain_array(
    rng: Random, zarr_format: int, dtype: str = "", fill: object = 7, **members: object
) -> Array:
    """An array that every reader of its format opens, unless the arguments change that."""
    document = {"zarr_format": zarr_format, "shape": [20, 18], "fill_value": fill}
    if zarr_format == 2:
        dtype = dtype or "<i4"
        document |= {"chunks": [16, 12], "dtype": dtype, "order": "C"}
        document |= {"filters": None, "compressor": None}
    else:
        dtype = dtype or "int32"
        document |= {"node_type": "array", "data_type": dtype, "codecs": [_BYTES]}
        document |= {"chunk_grid": _grid(16, 12), "chunk_key_encoding": {"name": "default"}}
    document |= members
    kind = DataType(dtype, fill, np.dtype(dtype), fill)
    return written(rng, document, kind, document.get("chunks", [16, 12]))


def buggy_array(rng: Random, zarr_format: int) -> Array:
    dtype, fill, right, wrong = rng.choice(_BUGS[zarr_format])
    array = plain_array(rng, zarr_format, dtype, fill, **right)
    array.document = {k: v for k, v in (array.document | wrong).items() if v is not ...}
    return array
