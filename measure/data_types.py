"""Seeded data types, each with a fill value and a way to make values."""

import base64
import struct
from dataclasses import dataclass
from random import Random

import ml_dtypes  # noqa: F401 (it teaches NumPy the names of the small types)
import numpy as np

from zarr_metadata.portability.measured import SMALL_NUMBERS

_COMMON = "uint8", "uint16", "int16", "int32", "int64", "float32", "float32", "float64"
_RARE = "bool int8 uint32 uint64 float16 complex64 complex128 string string bytes U5 S5 S1 V3"
_RARE += " M8[ns] M8[10s] m8[s] struct small"
_PAIR = np.dtype([("x", "<i4"), ("y", "<f8")])


@dataclass
class DataType:
    """A data type and a fill value as a document spells them, and as NumPy does."""

    spelled: object
    spelled_fill: object
    dtype: np.dtype
    fill: object  # None if the fill value is null
    holds_bytes: bool = False  # for objects: bytes, and not text

    def values(self, rng: Random, shape: list[int]) -> np.ndarray:
        """Values that each lossy codec in `codecs.py` keeps exactly."""
        numbers = np.random.default_rng(rng.getrandbits(32)).integers(1, 50, shape)
        dtype, numbers = self.dtype, np.asarray(numbers)
        if dtype.name in SMALL_NUMBERS:
            return np.asarray(numbers % 2 if "int" in dtype.name else 2.0 ** (numbers % 3), dtype)
        if dtype.names:
            return np.array([(n, n / 4) for n in numbers.ravel()], dtype).reshape(shape)
        if dtype.kind in "OUSV":
            is_text = dtype.kind == "U" or (dtype.kind == "O" and not self.holds_bytes)
            texts = [f"é{n}" if is_text else b"%d\xff" % n for n in numbers.ravel()]
            if dtype.kind in "SV":
                texts = [(b"%03d" % n)[-dtype.itemsize :] for n in numbers.ravel()]
            return np.array(texts, dtype).reshape(shape)
        scaled = {"b": numbers % 2, "f": numbers / 4, "c": numbers / 4 - 1j * numbers}
        return np.asarray(scaled.get(dtype.kind, numbers)).astype(dtype)


def data_type(rng: Random, zarr_format: int) -> DataType:
    name = rng.choice(_COMMON if rng.random() < 0.65 else _RARE.split())
    if name == "small":
        name = rng.choice(sorted(SMALL_NUMBERS)) if zarr_format == 3 else "uint8"
    dtype = _PAIR if name == "struct" else np.dtype("O" if name in ("string", "bytes") else name)
    if zarr_format == 2 and rng.random() < 0.15:
        dtype = dtype.newbyteorder(">")
    spelled_fill, fill = _fill(rng, dtype, zarr_format, name == "bytes")
    if zarr_format == 2:
        spelled = [list(field) for field in dtype.descr] if dtype.names else dtype.str
        if dtype.str[0] == "|" and dtype.kind in "biuS" and rng.random() < 0.1:
            spelled = rng.choice("<>") + dtype.str[1:]
        if rng.random() < 0.15:
            spelled_fill = fill = None
    elif dtype.names and rng.random() < 0.5:
        fields = [{"name": "x", "data_type": "int32"}, {"name": "y", "data_type": "float64"}]
        spelled, spelled_fill = _named("struct", fields=fields), {"x": 7, "y": 1.5}
    elif dtype.str == "|V3" and rng.random() < 0.5:
        spelled, spelled_fill = "r24", list(fill)
    else:
        spelled = _v3_name(rng, name, dtype)
    return DataType(spelled, spelled_fill, dtype, fill, name == "bytes")


def _named(name: str, **settings: object) -> dict:
    return {"name": name, "configuration": settings}


def _v3_name(rng: Random, name: str, dtype: np.dtype) -> object:
    if dtype.names:
        return _named("structured", fields=[["x", "int32"], ["y", "float64"]])
    if dtype.kind in "mM":
        unit, scale = np.datetime_data(dtype)
        return _named(f"numpy.{dtype.type.__name__}", unit=unit, scale_factor=scale)
    sized = {"U": "fixed_length_utf32", "S": "null_terminated_bytes", "V": "raw_bytes"}
    if name[0] in sized:
        return _named(sized[name[0]], length_bytes=dtype.itemsize)
    aliases = {
        "bytes": "variable_length_bytes",
        "complex64": "complex_float32",
        "complex128": "complex_float64",
    }
    return aliases.get(name, name) if rng.random() < 0.25 else name


def _fill(rng: Random, dtype: np.dtype, zarr_format: int, holds_bytes: bool) -> tuple:
    """A fill value as it is spelled, and as NumPy takes it."""

    def same(*choices: object) -> tuple:
        return (rng.choice(choices),) * 2

    if dtype.name in SMALL_NUMBERS:
        return same(1)
    if dtype.names:
        return base64.b64encode(np.array((7, 1.5), dtype).tobytes()).decode(), (7, 1.5)
    if dtype.kind in "SV" or holds_bytes:
        size = 3 if holds_bytes else dtype.itemsize
        short = [] if dtype.kind == "V" else [b"", b"na"[:size]]
        data = rng.choice([b"\0" * size, b"abcde"[:size], *short])
        if holds_bytes and zarr_format == 2:
            return None, None
        return base64.b64encode(data).decode(), data
    if dtype.kind in "OU":
        return same("", "", "n/a")
    if dtype.kind == "b":
        return same(False, True)
    if dtype.kind in "mM":
        return same(0, 7, "NaT", -(2**63))
    if dtype.kind in "iu":
        least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        if zarr_format == 2 and rng.random() < 0.05:
            return 7.0, 7
        return same(0, 0, 0, 7, 7, least, most, least + 2, -1 if least else 1)
    if dtype.kind == "c":
        parts = rng.choice([[0.0, 0.0], [1.5, -2.0], ["NaN", "NaN"]])
        return parts, complex(*map(float, parts))
    if zarr_format == 3 and rng.random() < 0.1:
        number = rng.choice([0.0, 1.5, float("nan")])
        return "0x" + struct.pack(">" + dtype.char, number).hex(), number
    large = 9.969209968386869e36 if dtype.itemsize > 2 else 1000.0
    spelled = rng.choice([0.0, 0, 7.0, -9999.0, 0.1, -0.0, large, "NaN", "NaN", "-Infinity"])
    return spelled, float(spelled)
