"""Seeded arrays, with known values and one chunk left out."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from random import Random

import numpy as np

from measure import chunks
from measure.codecs import named, v2_codecs, v3_codecs
from measure.data_types import data_type
from measure.readers.serving import flat
from zarr_metadata import read_array_metadata_v2, read_array_metadata_v3
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT

# Shapes and their chunks. Each usual one has several chunks.
_USUAL = [
    ([20, 18], [16, 12]),
    ([32, 24], [16, 12]),
    ([300], [128]),
    ([5, 10, 9], [4, 6, 8]),
    ([8, 8, 8], [4, 4, 4]),
    ([3, 3, 9, 10], [1, 2, 8, 8]),
    ([2, 1, 3, 14, 10], [1, 1, 2, 12, 8]),
]
_ODD = [([], []), ([], []), ([0, 18], [16, 12]), ([3, 200], [1, 200]), ([15, 7], [5, 7])]
_ODD += [([1] * 32 + [6], [1] * 32 + [4])]


@dataclass
class Array:
    """An array's document, its chunks by key, and its values: None where any value is right."""

    document: dict
    chunks: dict[str, bytes]
    values: np.ndarray

    def selections(self) -> list[list[list[int]]]:
        """The whole array, a slice across its chunks, and a slice of its last chunk."""
        shape = self.values.shape
        if 0 in shape or not shape:
            return [[[0, length] for length in shape]]
        return [
            [[0, length] for length in shape],
            [[length // 3, length - (length > 2)] for length in shape],
            [[length - 1, length] for length in shape],
        ]

    def expected(self) -> list[list]:
        regions = ([slice(*bounds) for bounds in selection] for selection in self.selections())
        return [self.values[*region, ...].ravel().tolist() for region in regions]


def random_array(rng: Random, zarr_format: int) -> Array:
    """A valid array."""
    while True:
        shape, lengths = rng.choice(_USUAL if rng.random() < 0.9 else _ODD)
        kind = data_type(rng, zarr_format)
        document = {"zarr_format": zarr_format, "shape": shape, "fill_value": kind.spelled_fill}
        if zarr_format == 2:
            document |= _v2_members(rng, kind, lengths)
            reading = read_array_metadata_v2(document)
        else:
            document |= _v3_members(rng, kind, lengths)
            reading = read_array_metadata_v3(document, ZARR_PYTHON_CONTEXT)
        if not reading.problems:
            # numcodecs cannot write all that is valid: a shuffle of what a compressor happened to
            # give, or a scalar in msgpack2.
            with suppress(ValueError, AttributeError):
                return written(rng, document, kind, lengths)


def _v2_members(rng: Random, kind, lengths: list[int]) -> dict:
    filters, compressor = v2_codecs(rng, kind)
    members = {"chunks": lengths, "dtype": kind.spelled, "filters": filters}
    members |= {"compressor": compressor, "order": "F" if rng.random() < 0.15 else "C"}
    members |= rng.choice([{}, {"dimension_separator": "."}, {"dimension_separator": "/"}])
    return members | ({"acme": {"x": 1}} if rng.random() < 0.03 else {})


def _v3_members(rng: Random, kind, lengths: list[int]) -> dict:
    grid, keys = named("regular", chunk_shape=lengths), named("default", separator="/")
    if rng.random() < 0.03:
        grid = named("rectilinear", kind="inline", chunk_shapes=lengths)
    if rng.random() < 0.25:
        name = rng.choice(["default", "v2"])
        spelled = [named(name, separator=separator) for separator in "././"]
        keys = rng.choice([*spelled, named(name), {"name": name}, name])
    members = {"node_type": "array", "data_type": kind.spelled, "chunk_grid": grid}
    members |= {"chunk_key_encoding": keys, "codecs": v3_codecs(rng, kind, lengths)}
    if rng.random() < 0.4:
        odd = rng.choice(["x", None, ""]) if rng.random() < 0.2 else "d{}"
        members["dimension_names"] = [odd and odd.format(axis) for axis in range(len(lengths))]
    if rng.random() < 0.2:
        members["storage_transformers"] = []
    return members | ({"acme": {"must_understand": False}} if rng.random() < 0.03 else {})


def written(rng: Random, document: dict, kind, lengths: list[int]) -> Array:
    """The array of a valid document. Its last chunk is left out, or at times its only one."""
    shape = document["shape"]
    grid = [-(-length // step) for length, step in zip(shape, lengths, strict=True)]
    data = kind.values(rng, [count * step for count, step in zip(grid, lengths, strict=True)])
    values = np.fromiter(flat(data), object, data.size).reshape(data.shape)
    places, stored = list(product(*map(range, grid))), {}
    for at in places:
        region = (*(slice(i * n, (i + 1) * n) for i, n in zip(at, lengths, strict=True)), ...)
        if at == places[-1] and (len(places) > 1 or rng.random() < 0.5):
            fill = None if kind.fill is None else flat(np.array([kind.fill], kind.dtype))[0]
            values[region].fill(fill)
        elif document["zarr_format"] == 2:
            stored[_key(document, at)] = chunks.encode_v2(data[region], document)
        else:
            stored[_key(document, at)] = chunks.encode_v3(data[region], document["codecs"])
    return Array(document, stored, values[*map(slice, shape), ...])


def _key(document: dict, at: tuple[int, ...]) -> str:
    keys = document.get("chunk_key_encoding", "v2")
    keys = {"name": keys} if isinstance(keys, str) else keys
    separator = keys.get("configuration", {}).get("separator")
    if keys["name"] == "default":
        return (separator or "/").join(["c", *map(str, at)])
    return (separator or document.get("dimension_separator", ".")).join(map(str, at)) or "0"
