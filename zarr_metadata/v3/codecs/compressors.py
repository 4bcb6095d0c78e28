"""The compressors `gzip`, `zstd` and `blosc`, and the checksum `crc32c`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from zarr_metadata.definition.bridge.configuration import Configuration, Natural, Omittable
from zarr_metadata.definition.keywords import having
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import expected, missing
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import BytesBytesCodecDefinition


class Gzip(Configuration):
    level: Annotated[int, Field(ge=0, le=9)]


class Zstd(Configuration):
    level: Annotated[int, Field(ge=-131072, le=22)]
    checksum: bool = False


class Blosc(Configuration):
    cname: Literal["lz4", "lz4hc", "blosclz", "zstd", "snappy", "zlib"]
    clevel: Annotated[int, Field(ge=0, le=9)]
    shuffle: Literal["noshuffle", "shuffle", "bitshuffle"]
    typesize: Omittable[int] = None
    blocksize: Natural


class Crc32c(Configuration):
    """It has no settings."""


def _shuffle_has_stride(blosc: Blosc) -> Problems:
    if blosc.shuffle == "noshuffle":
        return
    if blosc.typesize is None:
        yield missing(("typesize",), f", since shuffle is {blosc.shuffle}")
    elif blosc.typesize < 1:
        yield expected(("typesize",), "out_of_range", "at least 1", blosc.typesize)


def _without_unused_stride(settings: dict[str, Any], blosc: Blosc) -> dict[str, Any]:
    return {k: v for k, v in settings.items() if k != "typesize" or blosc.shuffle != "noshuffle"}


GZIP = BytesBytesCodecDefinition(
    name="gzip", configuration=Gzip, description=f"Gzip compression. {specs.core('codecs/gzip')}"
)
ZSTD = BytesBytesCodecDefinition(
    name="zstd", configuration=Zstd, description=f"Zstandard. {specs.registry('codecs/zstd')}"
)
BLOSC = BytesBytesCodecDefinition(
    name="blosc",
    configuration=Blosc,
    rules=[_shuffle_has_stride],
    simplify=_without_unused_stride,
    schema={
        "if": having(shuffle={"enum": ["shuffle", "bitshuffle"]}),
        "then": having(typesize={"type": "integer", "minimum": 1}),
    },
    description=f"Blosc compression. {specs.core('codecs/blosc')}",
)
CRC32C = BytesBytesCodecDefinition(
    name="crc32c",
    configuration=Crc32c,
    size="static",
    description=f"Appends a checksum. {specs.core('codecs/crc32c')}",
)
