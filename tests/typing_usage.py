"""What a user's strict mypy and pyright see. An ignore that is not needed is an error."""

# pyright: strict, reportUnnecessaryTypeIgnoreComment=true

from collections.abc import Iterator
from typing import assert_never, assert_type

import zarr_metadata as zm
from zarr_metadata.policy import Policy
from zarr_metadata.store import read_hierarchy
from zarr_metadata.v3.configurations import Blosc, Bytes, Gzip, Regular, Sharding
from zarr_metadata.v3.definition import BytesBytesCodecDefinition


def narrow(node: zm.ZarrV3NodeMetadata) -> None:
    match node.node_type:
        case "array":
            assert_type(node, zm.ZarrV3ArrayMetadata)
            assert_type(node.shape, tuple[int, ...])
            assert_type(node.codecs[0].name, str)
            assert_type(node.chunk_nbytes, int | None)
            assert_type(node.update(shape=[1], dimension_names=zm.UNSET), zm.ZarrV3ArrayMetadata)
            node.update(shpae=[1])  # type: ignore[call-arg]
            if node.dimension_names is not zm.UNSET:
                assert_type(node.dimension_names, tuple[str | None, ...])
        case "group":
            assert_type(node.consolidated(), zm.ZarrV3ConsolidatedMetadata | None)
        case _:
            assert_never(node)


def read(data: bytes) -> None:
    reading = zm.read_node_metadata_v3(data)
    if reading.node_type == "array":
        assert_type(Policy().check(reading).metadata, zm.ZarrV3ArrayMetadata | None)
    assert_type(zm.ZarrV2ArrayMetadata(data).chunks, tuple[int, ...])
    assert_type(
        zm.read_node_metadata_v2({}).metadata,
        zm.ZarrV2ArrayMetadata | zm.ZarrV2GroupMetadata | None,
    )
    assert_type(read_hierarchy("data.zarr").problems, tuple[zm.ValidationProblem, ...])


def codecs(array: zm.ZarrV3ArrayMetadata) -> None:
    blosc = array.find_codec(Blosc)
    assert_type(blosc, Blosc | None)
    if blosc is not None:
        assert_type(blosc.clevel, int)
        print(blosc.clevle)  # type: ignore[attr-defined]
    shard = Sharding(chunk_shape=[1], codecs=[Bytes(), Gzip(level=1)], index_codecs=["bytes"])
    array.update(codecs=[shard], chunk_grid=Regular(chunk_shape=(1,)))
    Sharding(chunk_shape=[1], codecs=[42], index_codecs=[])  # type: ignore[list-item]
    assert_type(array.attributes_as(dict[str, int]), dict[str, int])
    assert_type(array.attributes_as(dict[str, int] | None), dict[str, int] | None)


def write(old: zm.ZarrV2ArrayMetadata) -> None:
    new = zm.ZarrV3ArrayMetadata.create(shape=(4,), dtype=float, compressors=Gzip(level=1))
    assert_type(old.to_v3().diff(new)[0].breaks_chunks, bool)
    zm.ZarrV2ArrayMetadata.create(shape=4, dtype="<f4", shards=2)  # type: ignore[call-arg]


def of_gzip(codec: Gzip) -> Iterator[zm.ValidationProblem]:
    yield from ()


def definitions() -> None:
    good = BytesBytesCodecDefinition(name="ab", configuration=Gzip, rules=[of_gzip])
    assert_type(good, BytesBytesCodecDefinition[Gzip])
    BytesBytesCodecDefinition(name="ab", configuration=Blosc, rules=[of_gzip])  # type: ignore[list-item]
    BytesBytesCodecDefinition(name="ab", configuration=Gzip, chunk_rules=[of_gzip])  # type: ignore[list-item]


def nodes(path: str) -> None:
    node = read_hierarchy("data.zarr").nodes[path]
    if node.node_type == "array":
        assert_type(node, zm.ZarrV3ArrayMetadataReading | zm.ZarrV2ArrayMetadataReading)
        assert_type(node.shape, tuple[int, ...] | None)


def any_document(data: bytes) -> None:
    reading = zm.read_metadata(data, "zarr.json", policy=[Policy(), Policy()])
    assert_type(reading.report().problems[0].line, int | None)
    if reading.node_type == "array":
        assert_type(reading, zm.ZarrV3ArrayMetadataReading | zm.ZarrV2ArrayMetadataReading)
        assert_type(reading.grid_shape, tuple[int, ...] | None)
        assert_type(reading.chunk_key([0]), str | None)
