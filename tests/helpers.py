"""Short ways to write documents, and to say what a read should find."""

import json
from pathlib import Path

from zarr_metadata import UNSET, read_array_metadata_v2, read_node_metadata_v3

ROOT = Path(__file__).parent.parent
NAN, INF = float("nan"), float("inf")


def ext(name, /, **configuration):
    return {"name": name, "configuration": configuration}


LITTLE = ext("bytes", endian="little")
GZIP = ext("gzip", level=1)


def grid(*lengths):
    return ext("regular", chunk_shape=list(lengths))


def rectilinear(*edges):
    return ext("rectilinear", kind="inline", chunk_shapes=list(edges))


def shard(shape=(5, 5), codecs=(LITTLE,), index=(LITTLE, "crc32c"), **more):
    settings = {"chunk_shape": list(shape), "codecs": list(codecs), "index_codecs": list(index)}
    return ext("sharding_indexed", **settings, **more)


def struct(**fields):
    return ext("struct", fields=[{"name": k, "data_type": v} for k, v in fields.items()])


def _with(document, members):
    return {key: value for key, value in (document | members).items() if value is not UNSET}


def array(**members):
    default = {
        "zarr_format": 3,
        "node_type": "array",
        "shape": [20, 30],
        "data_type": "int16",
        "chunk_grid": grid(10, 15),
        "chunk_key_encoding": {"name": "default"},
        "fill_value": 0,
        "codecs": [LITTLE],
    }
    return _with(default, members)


def group(**members):
    return _with({"zarr_format": 3, "node_type": "group"}, members)


def envelope(entries):
    return {"kind": "inline", "must_understand": False, "metadata": entries}


def zarray(**members):
    default = {
        "zarr_format": 2,
        "shape": [20, 30],
        "chunks": [10, 15],
        "dtype": "<i2",
        "compressor": None,
        "fill_value": None,
        "order": "C",
        "filters": None,
    }
    return _with(default, members)


ZGROUP = {"zarr_format": 2}


def zmetadata(entries):
    return {"zarr_consolidated_format": 1, "metadata": entries}


def encoded(document, **options):
    return json.dumps(document, **options).encode()


def found(reading):
    """The problems as "place code", with "configuration" left out of the place."""
    return sorted(
        f"{'.'.join(str(step) for step in p.loc if step != 'configuration')} {p.code}".strip()
        for p in reading.problems
    )


def v3(context=None, **members):
    return found(read_node_metadata_v3(array(**members), context))


def v2(**members):
    return found(read_array_metadata_v2(zarray(**members)))


def write(root, files):
    for key, document in files.items():
        (root / key).parent.mkdir(parents=True, exist_ok=True)
        (root / key).write_bytes(
            document if isinstance(document, bytes) else encoded(document, indent=2)
        )
    return root
