"""Generated v2 arrays with real chunks, read back through `to_v3()`.

For a longer run than the tests make: `python -m tests.conversions COUNT SEED`.
"""

import base64
import itertools
import json
import random
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numcodecs
import numpy as np
import zarr

from zarr_metadata import MetadataValidationError, read_array_metadata_v2
from zarr_metadata.portability import opens_in

HAS_NEW_ZARR = tuple(map(int, zarr.__version__.split(".")[:2])) >= (3, 5)
CODES = [
    *("b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"),
    *("M8[s]", "m8[10ms]", "U3", "S3", "V2"),
]


def dtype_of(rng, order):
    if rng.random() > 0.12:
        return np.dtype(order + rng.choice(CODES))
    return np.dtype([(name, dtype_of(rng, order)) for name in "ab"])


def values_of(rng, dtype, shape):
    numbers = np.array([rng.randrange(100) for _ in range(int(np.prod(shape)))]).reshape(shape)
    if dtype.names:
        values = np.zeros(shape, dtype)
        for name in dtype.names:
            values[name] = values_of(rng, dtype[name], shape)
        return values
    if dtype.kind == "O":
        return numbers.astype(str).astype(object)
    if dtype.kind == "V":
        return numbers.astype("u2").view(dtype)
    scale = {"f": 0.37, "c": 0.37 + 1j}.get(dtype.kind, 1)
    return np.asarray(numbers % 2 if dtype.kind == "b" else numbers * scale).astype(dtype)


def fill_of(rng, dtype):
    if rng.random() < 0.25:
        return None
    value = values_of(rng, dtype, (1,))
    if dtype.kind in "SV":
        return base64.b64encode(value.tobytes()).decode()
    if dtype.kind == "f" and rng.random() < 0.3:
        return rng.choice(["NaN", "-Infinity"])
    if dtype.kind == "c":
        return [value.real.item(), value.imag.item()]
    return (value.astype("i8") if dtype.kind in "mM" else value).item()


def codecs_of(rng, dtype):
    """A chain that often fits, with the compressor last."""
    chain, typestr = [{"id": "vlen-utf8"}] if dtype.kind == "O" else [], dtype.str
    for _ in range(rng.choice([0, 1, 1, 2]) if dtype.kind in "biufmM" else 0):
        view = typestr if rng.random() < 0.8 else rng.choice("<>") + "i" + typestr[2]
        kinds = ["f4", "f8"] if view[1] == "f" else ["i4", "i8"]
        stored = rng.choice([view, rng.choice("<>") + rng.choice(kinds)])
        dtypes = {"dtype": view, "astype": stored}
        options = [
            {"id": "delta", **dtypes},
            {"id": "fixedscaleoffset", "offset": 0, "scale": 2, **dtypes},
            {"id": "astype", "decode_dtype": view, "encode_dtype": stored},
        ]
        if view[1] == "f":
            options += [
                {"id": "quantize", "digits": 1, **dtypes},
                {"id": "bitround", "keepbits": 4},
            ]
        chain.append({"id": "packbits"} if typestr == "|b1" else rng.choice(options))
        typestr = "|u1" if typestr == "|b1" else stored if "keepbits" not in chain[-1] else typestr
    of_bytes = [
        {"id": "blosc", "shuffle": rng.randrange(-1, 3), "cname": rng.choice(["lz4", "zstd"])},
        {"id": "gzip", "level": rng.randrange(-1, 10)},
        {"id": "zstd", "level": rng.choice([-3, 0, 5]), "checksum": rng.random() < 0.5},
        {"id": "crc32c"},
        {"id": "crc32c", "location": "start"},
        {"id": "shuffle"},
        {"id": "shuffle", "elementsize": 2},
        *(
            {"id": name}
            for name in ["zlib", "bz2", "lz4", "lzma", "crc32", "adler32", "fletcher32"]
        ),
        *({"id": name} for name in ("jenkins_lookup3", "pcodec", "zfpy")),
    ]
    weights = [6, 3, 3, 2] + [1] * (len(of_bytes) - 4)
    return chain + rng.choices(of_bytes, weights, k=rng.choice([0, 1, 1, 2]))


def document_of(rng):
    dtype = np.dtype(object) if rng.random() < 0.08 else dtype_of(rng, rng.choice("<>"))
    shape = [rng.randrange(1, 6) for _ in range(rng.choice([0, 1, 2, 2, 3]))]
    chain = codecs_of(rng, dtype)
    return dtype, {
        "zarr_format": 2,
        "shape": shape,
        "chunks": [rng.randrange(1, 5) for _ in shape],
        "dtype": dtype.descr if dtype.names else dtype.str,
        "fill_value": fill_of(rng, dtype),
        "order": rng.choice("CF"),
        "dimension_separator": rng.choice("./"),
        "filters": chain[:-1] if len(chain) > 1 else chain,
        "compressor": chain[-1] if len(chain) > 1 else None,
    }


def write_chunks(rng, folder, dtype, model):
    """Write chunks with numcodecs alone. Only where the fill value is defined are some left out."""
    for index in itertools.product(*map(range, model.grid_shape)):
        if model.fill_value is None or rng.random() < 0.8:
            data = np.array(values_of(rng, dtype, model.chunks or (1,)), order=model.order)
            for codec in model.codecs:
                data = codec.to_numcodecs().encode(data)
            file = folder / model.chunk_key(index)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(numcodecs.compat.ensure_bytes(data))


def read_with_tensorstore(folder):
    import tensorstore

    spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": str(folder)}}
    return tensorstore.open(spec).result().read().result()


def assert_same(old, new):
    old, new = np.asarray(old), np.asarray(new)
    for name in old.dtype.names or ():
        assert_same(old[name], new[name])
    if not old.dtype.names:
        np.testing.assert_array_equal(old, new)


def needs_new_zarr(dtype, array):
    """zarr-python 3.1 lacks `struct`, and loses track of the data type after some filters."""
    wrapped = [codec for codec in array.codecs if codec.name.startswith("numcodecs.")]
    filters = [codec.configuration for codec in wrapped if codec.definition.takes_array]
    views = {f.get("dtype", f.get("decode_dtype")) for f in filters} - {None}
    is_odd = dtype.itemsize == 1 or any(view[1:] != dtype.str[1:] for view in views)
    return dtype.names or len(filters) > 1 or (views and is_odd)


def outcome(rng, folder, use_tensorstore):
    """What became of one generated array. A fault raises."""
    dtype, document = document_of(rng)
    model = read_array_metadata_v2(document).metadata
    if model is None:
        return "invalid"
    try:
        write_chunks(rng, folder, dtype, model)
        (folder / ".zarray").write_text(json.dumps(document))
        old = zarr.open_array(folder, mode="r", zarr_format=2)[...]
    except Exception:
        return "unreadable in v2"
    try:
        new = model.to_v3()
    except MetadataValidationError as error:
        assert {problem.code for problem in error.problems} == {"no_v3_form"}
        return "no v3 form"
    (folder / ".zarray").unlink()
    (folder / "zarr.json").write_bytes(new.to_key_value()["zarr.json"])
    try:
        assert model.diff(new) == [] and not new.unclaimed_declarations
        opens = opens_in(new, "tensorstore")["tensorstore"].outcome == "opens"
        if use_tensorstore and opens and dtype.kind in "biufc":
            assert_same(old, read_with_tensorstore(folder))
        if not HAS_NEW_ZARR and needs_new_zarr(dtype, new):
            return "needs zarr-python 3.5"
        assert_same(old, zarr.open_array(folder, mode="r")[...])
    except Exception as error:
        error.add_note(json.dumps(document))
        raise
    return "same values"


def outcomes(count, seed, use_tensorstore=False):
    found = Counter()
    for number in range(count):
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found[outcome(random.Random(f"{seed} {number}"), Path(folder), use_tensorstore)] += 1
    return found


if __name__ == "__main__":
    print(outcomes(int(sys.argv[1]), int(sys.argv[2])))
