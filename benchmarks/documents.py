"""Seeded documents to time. Every side reads the same ones."""

import json
import random
from itertools import cycle

GROUP = {"zarr_format": 3, "node_type": "group"}
TYPES = ["uint8", "int16", "uint16", "int32", "int64", "float32", "float64"]
UNITS = ["K", "m s-1", "Pa", "mm", "1"]


def extension(name, **configuration):
    return {"name": name, "configuration": configuration}


def compressor(rng, unique):
    """With settings that writers use, or with `unique` ones that hardly ever come twice."""
    if rng.random() < 0.5:
        level = rng.randint(-5000 if unique else 0, 22)
        return extension("zstd", level=level, checksum=rng.random() < 0.5)
    return extension(
        "blosc",
        cname=rng.choice(["lz4", "zstd", "zlib"]),
        clevel=rng.randint(0, 9),
        shuffle=rng.choice(["shuffle", "bitshuffle"]),
        typesize=rng.choice([1, 2, 4, 8]),
        blocksize=rng.randrange(0, 2**20, 64) if unique else 0,
    )


def layout(rng, sharded, unique=False):
    rank, data_type = rng.randint(2, 4), rng.choice(TYPES)
    chunk = inner = [rng.randint(1, 500) for _ in range(rank)]
    little = extension("bytes", endian="little")
    codecs = [little, compressor(rng, unique)]
    if sharded:
        chunk = [n * rng.randint(1, 8) for n in inner]
        index = [little, {"name": "crc32c"}]
        shard = {"chunk_shape": inner, "codecs": codecs, "index_codecs": index}
        codecs = [extension("sharding_indexed", **shard, index_location="end")]
    return {
        "data_type": data_type,
        "chunk_grid": extension("regular", chunk_shape=chunk),
        "chunk_key_encoding": extension("default", separator="/"),
        "fill_value": "NaN" if "float" in data_type else 0,
        "codecs": codecs,
    }


def attributes(rng):
    return {"units": rng.choice(UNITS), "long_name": f"v{rng.random()}", "scale": rng.random()}


def array(rng, stored_as):
    rank = len(stored_as["chunk_grid"]["configuration"]["chunk_shape"])
    return {
        "zarr_format": 3,
        "node_type": "array",
        "shape": [rng.randint(1, 100_000) for _ in range(rank)],
        **stored_as,
        "attributes": attributes(rng),
        "dimension_names": ["t", "z", "y", "x"][-rank:],
    }


def store(rng, count):
    """A dozen layouts. Three arrays in ten are sharded."""
    plain, sharded = (
        [layout(rng, is_sharded) for _ in range(n)] for is_sharded, n in [(0, 8), (1, 4)]
    )
    return [array(rng, rng.choice(sharded if i % 10 < 3 else plain)) for i in range(count)]


def distinct(rng, count):
    """Every array has a chunk shape and codec settings of its own."""
    return [array(rng, layout(rng, i % 10 < 3, unique=True)) for i in range(count)]


def v2(rng, count, layout_count=12):
    def stored_as():
        return {
            "chunks": [rng.randint(1, 500) for _ in range(3)],
            "dtype": rng.choice(["<f4", "<f8", "<i2", "|u1"]),
            "compressor": {
                "id": "blosc",
                "cname": "lz4",
                "clevel": rng.randint(1, 9),
                "shuffle": 1,
            },
            "fill_value": 0,
            "order": "C",
            "filters": None,
        }

    layouts = [stored_as() for _ in range(layout_count)]
    shapes = ([rng.randint(1, 100_000) for _ in range(3)] for _ in range(count))
    return [
        {"zarr_format": 2, "shape": shape, **stored, "attributes": attributes(rng)}
        for shape, stored in zip(shapes, cycle(layouts))
    ]


def distinct_v2(rng, count):
    """Every array has a chunk shape of its own."""
    return v2(rng, count, layout_count=count)


def invalid(rng, count):
    return spoiled(rng, store(rng, count))


def invalid_and_distinct(rng, count):
    return spoiled(rng, distinct(rng, count))


def spoiled(rng, documents):
    """Each with one of six mistakes, and a wrong value of its own."""
    for document in documents:
        number = rng.randint(10, 10**6)
        document |= rng.choice(
            [
                {"fill_value": f"x{number}"},
                {"shape": [-number, *document["shape"][1:]]},
                {"dimension_names": [f"d{number}"]},
                {"codecs": [*document["codecs"], extension("gzip", level=number)]},
                {"chunk_grid": extension("regular", chunk_shape=[number])},
                {"chunk_key_encoding": extension("default", separator=f"{number}")},
            ]
        )
    return documents


def group(entries):
    member = {"kind": "inline", "must_understand": False, "metadata": entries}
    return {"zarr_format": 3, "node_type": "group", "consolidated_metadata": member}


def consolidated(rng, count):
    return [group({f"a{i}": document for i, document in enumerate(store(rng, count))})]


def heavy(rng, size):
    """An array with about so many bytes of attributes."""
    row = lambda: {"id": rng.randrange(10**6), "name": f"w{rng.random()}", "at": [rng.random(), 2]}  # noqa: E731
    rows = [row() for _ in range(size // len(json.dumps(row())))]
    return {**store(rng, 1)[0], "attributes": {"rows": rows}}


def attributes_of_200_kb(rng, count):
    return [heavy(rng, 200_000) for _ in range(count)]


def large_attributes(rng, size):
    return [heavy(rng, size)]


def ome_group(**members):
    return GROUP | {"attributes": {"ome": {"version": "0.5", **members}}}


def image(name, pixel):
    """An OME image with three levels, by their paths."""
    axes = [{"name": axis, "type": "space", "unit": "micrometer"} for axis in "yx"]
    scales = [{"type": "scale", "scale": [pixel * 2**level] * 2} for level in range(3)]
    levels = [{"path": str(i), "coordinateTransformations": [s]} for i, s in enumerate(scales)]
    nodes = {"": ome_group(multiscales=[{"name": name, "axes": axes, "datasets": levels}])}
    for level in range(3):
        nodes[f"{level}/"] = {
            "zarr_format": 3,
            "node_type": "array",
            "shape": [2048 >> level] * 2,
            "data_type": "uint16",
            "chunk_grid": extension("regular", chunk_shape=[512, 512]),
            "chunk_key_encoding": {"name": "default"},
            "fill_value": 0,
            "codecs": [extension("bytes", endian="little")],
            "dimension_names": ["y", "x"],
        }
    return nodes


def ome_images(rng, count):
    """The group of an OME image, each with a pixel size of its own."""
    return [image(f"i{i}", rng.random())[""] for i in range(count)]


def make(kind, count, seed):
    """The documents of one of the kinds above, as bytes."""
    return [json.dumps(d).encode() for d in globals()[kind](random.Random(seed), count)]
