"""Seeded lists of codecs. Most choices are the usual ones, so that one oddity rarely hides another."""

from random import Random

import numpy as np

from measure.data_types import DataType

_CHECKSUMS = "adler32", "crc32", "crc32c", "fletcher32", "jenkins_lookup3"


def _blosc(rng: Random) -> dict:
    names = "lz4", "lz4", "zstd", "zstd", "lz4hc", "blosclz", "zlib", "snappy"
    return {
        "cname": rng.choice(names),
        "clevel": rng.choice([5, 5, 9, 1, 0]),
        "shuffle": rng.choice([1, 1, 0, 2]),
        "blocksize": rng.choice([0, 0, 0, 256]),
    }


def _compressor(rng: Random, item_size: int) -> dict:
    """A compressor of numcodecs."""
    name = rng.choice(["blosc"] * 4 + ["zstd"] * 3 + ["zlib", "zlib", "gzip", "bz2", "lz4", "lzma"])
    settings = {
        "blosc": _blosc(rng),
        "zstd": {"level": rng.choice([0, 3, 3, 22, -5])},
        "zlib": {"level": rng.choice([1, 4, 9, 0, -1])},
        "gzip": {"level": rng.choice([1, 5, 9, 0, -1])},
        "bz2": {"level": 5},
        "lz4": {"acceleration": 1},
        "lzma": {"format": rng.choice([1, 1, 2]), "check": -1, "preset": 1, "filters": None},
    }[name]
    if rng.random() < 0.15:
        settings |= {
            "blosc": rng.choice([{"typesize": item_size or 1}, {"shuffle": -1}]),
            "zstd": {"checksum": rng.random() < 0.5},
        }.get(name, {})
    if rng.random() < 0.12:
        del settings[rng.choice(sorted(settings))]
    return {"id": name, **settings}


def _number_filter(rng: Random, dtype: np.dtype) -> dict:
    """A filter of numcodecs that keeps the values of `DataType.values`."""
    own, is_float = dtype.str, dtype.kind == "f"
    if dtype.kind == "b":
        return {"id": "packbits"}
    astype = rng.choice(["<i2", "<u2", "|u1", "<i4", "<u4", own])
    scaling = {
        "offset": 1 if dtype.kind == "u" else -10,
        "scale": 4 if is_float else rng.choice([1, 2]),
    }
    filters = [
        {"id": "delta", "dtype": own},
        {"id": "delta", "dtype": own, "astype": own},
        {"id": "fixedscaleoffset", **scaling, "dtype": own, "astype": astype},
        {"id": "fixedscaleoffset", **scaling, "dtype": own},
        {"id": "astype", "encode_dtype": "<f4" if is_float else "<i2", "decode_dtype": own},
    ]
    if is_float:
        filters.append({"id": "quantize", "digits": 2, "dtype": own, "astype": own})
        filters.append({"id": "quantize", "digits": 2, "dtype": own, "astype": "<f4"})
        filters.append({"id": "bitround", "keepbits": 9})
    elif dtype.kind == "i":
        filters.append({"id": "delta", "dtype": own, "astype": "<i2"})
    return rng.choice(filters)


def _byte_filter(rng: Random, item_size: int) -> dict:
    if rng.random() < 0.6:
        size = rng.choice([item_size or 1] * 4 + [2, 4, None])
        return {"id": "shuffle"} | ({"elementsize": size} if size else {})
    return {"id": rng.choice(_CHECKSUMS)}


def v2_codecs(rng: Random, data_type: DataType) -> tuple[list | None, dict | None]:
    """The filters and the compressor."""
    dtype, filters = data_type.dtype, []
    if dtype.kind == "O":
        others = ["vlen-utf8"] * 6 + ["json2", "msgpack2"]
        filters.append({"id": "vlen-bytes" if data_type.holds_bytes else rng.choice(others)})
    elif dtype.kind in "biuf" and rng.random() < 0.18:
        filters.append(_number_filter(rng, dtype))
    elif dtype.kind in "if" and dtype.itemsize > 2 and rng.random() < 0.02:
        return None, rng.choice([{"id": "pcodec", "level": 8}, {"id": "zfpy", "mode": 4}])
    if rng.random() < 0.14:
        filters.append(_byte_filter(rng, 0 if dtype.kind == "O" else dtype.itemsize))
    if rng.random() < 0.04:
        filters.append(rng.choice([{"id": "zlib", "level": 4}] * 3 + [{"id": "base64"}]))
    compressor = _compressor(rng, dtype.itemsize) if rng.random() < 0.75 else None
    return filters or ([] if rng.random() < 0.04 else None), compressor


def named(name: str, **settings: object) -> dict:
    return {"name": name, "configuration": settings}


def _wrapped(codec: dict) -> dict:
    return named("numcodecs." + codec.pop("id"), **codec)


def v3_codecs(rng: Random, data_type: DataType, shape: list[int], depth: int = 0) -> list:
    """The codecs of a chunk of this shape."""
    dtype, codecs = data_type.dtype, []
    while rng.random() < 0.17:
        order = rng.sample(range(len(shape)), len(shape))
        codecs.append(named("transpose", order=order))
        shape = [shape[axis] for axis in order]
    if rng.random() < (0.3, 0.08, 0)[depth]:
        codecs.append(_shard(rng, data_type, shape, depth))
        return codecs + ([_bytes_codec(rng, 1)] if rng.random() < 0.08 else [])
    if dtype.kind in "iuf" and dtype.isbuiltin == 1 and rng.random() < 0.12:
        codecs += _number_codecs(rng, dtype)
    if dtype.kind == "O":
        codecs.append(named("vlen-bytes" if data_type.holds_bytes else "vlen-utf8"))
    elif dtype.kind == "b" and rng.random() < 0.2:
        codecs += rng.choice([[named("packbits")], [named("numcodecs.packbits"), named("bytes")]])
    elif dtype.name in ("float32", "int64") and not codecs and rng.random() < 0.02:
        codecs.append(rng.choice([named("numcodecs.pcodec"), named("numcodecs.zfpy", mode=4)]))
    elif dtype.itemsize == 1 and not codecs and rng.random() < 0.7:
        codecs.append(named("bytes"))
    else:
        codecs.append(named("bytes", endian="big" if rng.random() < 0.15 else "little"))
    for chance in 0.75, 0.15:
        if rng.random() < chance:
            codecs.append(_bytes_codec(rng, 1 if dtype.kind == "O" else dtype.itemsize))
    return [_respelled(rng, codec) for codec in codecs]


def _number_codecs(rng: Random, dtype: np.dtype) -> list:
    is_float = dtype.kind == "f"
    scaled = named("scale_offset", offset=-10 if is_float else 1, scale=4 if is_float else 2)
    return rng.choice(
        [
            [scaled],
            [named("scale_offset")],
            [named("cast_value", data_type="float64" if is_float else "int32")],
            [scaled, named("cast_value", data_type="int16", out_of_range="clamp")],
            [named("bitround", keepbits=9)],
            [named("reshape", shape=[-1])],
            *([_wrapped(_number_filter(rng, dtype))] for _ in range(5)),
        ]
    )


def _bytes_codec(rng: Random, item_size: int) -> dict:
    name = rng.choice(["zstd"] * 4 + ["blosc"] * 3 + ["gzip", "gzip", "crc32c", "numcodecs"])
    if name == "zstd":
        checksum = {} if rng.random() < 0.1 else {"checksum": rng.random() < 0.3}
        return named(name, level=rng.choice([0, 0, 0, 3, 3, 22, -5]), **checksum)
    if name == "blosc":
        settings = _blosc(rng) | {"typesize": item_size if rng.random() < 0.85 else 3}
        settings["shuffle"] = ["noshuffle", "shuffle", "bitshuffle"][settings["shuffle"]]
        if settings["shuffle"] == "noshuffle" and rng.random() < 0.5:
            del settings["typesize"]
        return named(name, **settings)
    if name == "numcodecs":
        codec = rng.choice([_compressor, _byte_filter])(rng, item_size)
        # With no size, numcodecs shuffles by 4 and zarr-python by the item's: neither is right.
        return _wrapped({"elementsize": 4} | codec if codec["id"] == "shuffle" else codec)
    return named(name, level=rng.choice([5, 1, 9, 0])) if name == "gzip" else named(name)


def _respelled(rng: Random, codec: dict) -> dict | str:
    if not codec["configuration"] and (roll := rng.random()) < 0.6:
        return codec["name"] if roll < 0.1 else {"name": codec["name"]}
    return codec | {"must_understand": True} if rng.random() < 0.01 else codec


def _shard(rng: Random, data_type: DataType, shape: list[int], depth: int) -> dict:
    inner = [length // 2 if length % 2 == 0 and rng.random() < 0.8 else length for length in shape]
    index = [named("bytes", endian="big" if rng.random() < 0.08 else "little")]
    if rng.random() < 0.06:
        index.insert(0, named("transpose", order=list(range(len(shape), -1, -1))))
    if rng.random() < 0.85:
        index.append({"name": "crc32c"})
    where = rng.choice([{}, {"index_location": "end"}, {"index_location": "start"}])
    codecs = v3_codecs(rng, data_type, inner, depth + 1)
    return named("sharding_indexed", chunk_shape=inner, codecs=codecs, index_codecs=index, **where)
