"""Two policies: `python examples/house_rules.py`. The second needs `pip install yaozarrs`."""

from yaozarrs import v05

from zarr_metadata import (
    ValidationProblem,
    ZarrV3ArrayMetadata,
    ZarrV3ArrayMetadataReading,
    read_node_metadata_v3,
)
from zarr_metadata.policy import Policy


def small_chunks(array: ZarrV3ArrayMetadataReading):
    size = array.chunk_nbytes  # None for strings, and where chunks differ in shape
    if size is not None and size > 64_000_000:
        yield ValidationProblem(
            ["chunk_grid"], "expected chunks of at most 64 MB", code="big_chunks"
        )


def named_dimensions(array: ZarrV3ArrayMetadataReading):
    if array.shape and not all(array.dimension_names or [None]):
        yield ValidationProblem(["dimension_names"], "expected a name for each dimension")


ARRAYS = Policy(node_type="array", refuse_unclaimed=True, rules=[small_chunks, named_dimensions])
OME_GROUPS = Policy(node_type="group", attributes=v05.OMEAttributes)

if __name__ == "__main__":
    array = ZarrV3ArrayMetadata.create_default(shape=[9000, 9000]).to_json() | {"fill_value": 256}
    plate = {"columns": [{"name": "1"}], "rows": [{"name": "A"}], "wells": "A/1"}
    ome = {"version": "0.5", "plate": plate}
    group = {"zarr_format": 3, "node_type": "group", "attributes": {"ome": ome}}
    for policy, document in (ARRAYS, array), (OME_GROUPS, group):
        for problem in policy.check(read_node_metadata_v3(document)).problems:
            print(problem)
