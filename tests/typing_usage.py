"""What a user's strict mypy and pyright see. An ignore that is not needed is an error."""

# pyright: strict, reportUnnecessaryTypeIgnoreComment=true

from typing import assert_never, assert_type

import zarr_metadata as zm
from zarr_metadata.policy import Policy
from zarr_metadata.store import read_hierarchy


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
