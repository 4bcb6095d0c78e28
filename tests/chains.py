"""Generated chains of numcodecs codecs, and what really happens to a chunk that goes through one.

`python -m tests.chains [COUNT] [SEED]` lists each chain whose verdict disagrees with a round trip
through the installed numcodecs (v2) and zarr-python (v3). Its v3 half needs zarr-python 3.5.

A filter may lose precision or range on the dtype that it is made for. So the values are small whole
numbers that no filter here should change, and a filter on any other dtype is also tried on noise.
"""

import json
import random
import re
import sys
import warnings

import numcodecs
import numpy as np
import zarr
from numcodecs.compat import ensure_bytes, ensure_ndarray
from zarr.buffer import cpu, default_buffer_prototype

from tests.helpers import array, ext, grid, shard, zarray
from zarr_metadata import read_array_metadata_v2, read_node_metadata_v3
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT

NUMBERS = [
    "|i1",
    "|u1",
    "<i2",
    "<u2",
    "<i4",
    ">i4",
    "<u4",
    "<i8",
    "<u8",
    "<f2",
    "<f4",
    ">f4",
    "<f8",
]
DTYPES = [*NUMBERS, "|b1", "<c8", "<M8[ns]", "<m8[s]", "|S4", "<U2", "|V4"]
SHAPES = [(48,), (45,), (6, 8), (8, 6), (16, 3), (2, 2, 2, 2, 4)]
COMPRESSORS = ["zlib", "zstd", "crc32", "fletcher32", "jenkins_lookup3"]


def some_filter(rng, dtype, earlier):
    """A filter that is often, but not always, made for the dtype."""
    view = dtype if rng.random() < 0.6 else rng.choice(DTYPES)
    target = rng.choice(DTYPES if rng.random() < 0.15 else NUMBERS)
    if target[1] in "bSU" or view[1] in "SU":  # whether these work depends on the values
        target = view
    scaling = rng.choice([{"offset": 0, "scale": 1}, {"offset": 1, "scale": 2}])
    if "|b1" in (view, dtype) or any(c["id"] == "delta" or c.get("offset") for c in earlier):
        # The values may be 0 by now, so another step could take them out of range.
        target, scaling = view, {"offset": 0, "scale": 1}
    astype = {"astype": target} if rng.random() < 0.5 else {}
    return rng.choice(
        [
            {"id": "delta", "dtype": view, **astype},
            {"id": "delta", "dtype": view, **astype},
            {"id": "fixedscaleoffset", "dtype": view, **scaling, **astype},
            {"id": "astype", "decode_dtype": view, "encode_dtype": target},
            {"id": "quantize", "digits": 1, "dtype": view, **astype},
            {"id": "bitround", "keepbits": rng.choice([9, 10, 11, 23, 24])},
            {"id": "packbits"},
        ]
    )


def some_bytes_codec(rng):
    shuffle = {"id": "shuffle", "elementsize": rng.choice([1, 2, 3, 4, 8])}
    return rng.choice([shuffle, {"id": rng.choice(COMPRESSORS)}])


def output_of(codec, dtype):
    return codec.get("astype") or codec.get("encode_dtype") or codec.get("dtype") or dtype


def some_v2(rng):
    dtype = current = rng.choice(DTYPES)
    filters = []
    for _ in range(rng.choice([1, 1, 2, 2, 3])):
        other = {"id": rng.choice(["pcodec", "zfpy", "json2", "base64"])}
        choices = [some_filter(rng, current, filters), some_bytes_codec(rng), other]
        filters += rng.choices(choices, [6, 2, 1])
        current = output_of(filters[-1], current)
    shape = list(rng.choice(SHAPES))
    order = rng.choice("CCCF")
    return zarray(dtype=dtype, shape=shape, chunks=shape, order=order, filters=filters)


def some_v3(rng):
    dtype = current = rng.choice([t for t in DTYPES if t[0] != ">"])
    filters = []
    for _ in range(rng.choice([0, 1, 1, 1, 2, 2])):
        filters.append(some_filter(rng, current, filters))
        last, received, current = filters[-1], current, output_of(filters[-1], current)
        key = "decode_dtype" if "decode_dtype" in last else "dtype"
        if last["id"] != "delta" and last.get(key) == received and rng.random() < 0.3:
            del last[key]
    tail = [some_bytes_codec(rng) for _ in range(rng.choice([0, 0, 1, 2]))]
    if rng.random() < 0.2:
        tail.append({"id": "shuffle"})
    wrapped = [[ext(f"numcodecs.{c.pop('id')}", **c) for c in part] for part in (filters, tail)]
    serializer = rng.choices(
        [
            *(ext("bytes", endian=endian) for endian in ("little", "big")),
            *(ext(f"numcodecs.{name}") for name in ("pcodec", "zfpy")),
        ],
        [5, 2, 1, 1],
    )
    shape = list(rng.choice(SHAPES))
    codecs = [*wrapped[0], *serializer, *wrapped[1]]
    if rng.random() < 0.15:
        cut = rng.choice([0, len(filters)])
        codecs = [*codecs[:cut], shard(shape, codecs[cut:], [ext("bytes", endian="little")])]
    written = zarr.create_array({}, shape=(1,), dtype=dtype).metadata.to_buffer_dict(
        default_buffer_prototype()
    )
    plain = json.loads(written["zarr.json"].to_bytes())
    members = {key: plain[key] for key in ("data_type", "fill_value")}
    return array(shape=shape, chunk_grid=grid(*shape), codecs=codecs, **members), dtype


def small_values(rng, dtype, shape):
    """Whole numbers from 1 to 40 that rise, so that their differences fit any dtype too."""
    count, top = int(np.prod(shape)), rng.randint(2, 40)
    values = np.array(sorted(rng.randint(1, top) for _ in range(count)))
    if dtype == "|b1":
        values = np.array([rng.random() < top / 50 for _ in range(count)])
    elif dtype == "<c8":
        values = values * (1 + 1j)
    return (values.astype("<i4").view(dtype) if dtype == "|V4" else values.astype(dtype)).reshape(
        shape
    )


def any_bytes(rng, dtype, shape):
    """Noise, or else the bytes that NaT and NaN are made of."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    data = rng.choice([rng.randbytes(size), bytes(rng.choices([0, 0x80, 0xFF], [8, 1, 1], k=size))])
    return np.frombuffer(data, dtype).reshape(shape)


def through_numcodecs(document, chunk):
    """The steps of zarr-python's v2 codec, which gives the same results in its releases 2 and 3."""
    codecs = [numcodecs.get_codec(settings) for settings in document["filters"]]
    data = np.asarray(chunk.ravel().reshape(chunk.shape, order=document["order"]))
    given = data.copy()
    for codec in codecs:
        data = codec.encode(data)
    data = np.frombuffer(ensure_bytes(data), "u1").copy()
    for codec in reversed(codecs):
        data = codec.decode(data)
    data = ensure_ndarray(data).view(chunk.dtype).reshape(-1, order="A")
    return given, data.reshape(chunk.shape, order=document["order"])


def through_zarr(document, chunk):
    store = {"zarr.json": cpu.Buffer.from_bytes(json.dumps(document).encode())}
    zarr.open_array(store, mode="r+")[...] = chunk
    return chunk, zarr.open_array(store, mode="r")[...]


def comes_back(round_trip, document, chunk):
    try:
        with warnings.catch_warnings(action="ignore"):
            given, read = round_trip(document, chunk)
    except Exception:
        return False
    return given.tobytes() == read.tobytes()


def casts_bits(document):
    """Whether a filter casts to another kind of dtype, to a smaller one, or from float16.

    On bytes of another dtype, that is refused unless it is exact. Some such chains work all the
    same: this processor wraps a float that is too large for an integer, or two casts cancel out.
    """
    text = json.dumps(document.get("filters") or document["codecs"])
    return any(
        view[1] != target[1] or int(target[2]) < int(view[2]) or view == "<f2"
        for view, target in re.findall(
            r'dtype": "(.{3})[^{}]*(?:astype|encode_dtype)": "(.{3})', text
        )
    )


def disagreements(zarr_format, count, seed):
    """Each generated document whose verdict is not what its round trips show."""
    rng = random.Random(seed)
    for _ in range(count):
        with warnings.catch_warnings(action="ignore"):
            if zarr_format == 2:
                document, round_trip = some_v2(rng), through_numcodecs
                dtype, problems = document["dtype"], read_array_metadata_v2(document).problems
            else:
                (document, dtype), round_trip = some_v3(rng), through_zarr
                problems = read_node_metadata_v3(document, ZARR_PYTHON_CONTEXT).problems
        shape = document["shape"]
        tries = 30 if problems else 3
        chunks = (small_values(rng, dtype, shape) for _ in range(tries))
        works = all(comes_back(round_trip, document, chunk) for chunk in chunks)
        if works and problems and dtype != "|b1":
            noise = (any_bytes(rng, dtype, shape) for _ in range(60))
            works = all(comes_back(round_trip, document, chunk) for chunk in noise)
        if works == bool(problems) and not (works and casts_bits(document)):
            yield dtype, document, problems


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[1:], *["2000", "0"][len(sys.argv) - 1 :]])
    for zarr_format in 2, 3:
        for dtype, document, problems in disagreements(zarr_format, count, seed):
            codecs = document.get("filters") or document["codecs"]
            verdict = f"refused, but works ({problems[0]})" if problems else "passed, but fails"
            print(
                f"v{zarr_format} {verdict}:",
                dtype,
                document["shape"],
                document.get("order", ""),
                codecs,
            )
