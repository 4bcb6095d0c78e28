"""Two policies: `python examples/house_rules.py`."""

from pydantic import BaseModel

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


class Credited(BaseModel):
    creator: str
    license: str


ARRAYS = Policy(node_type="array", refuse_unclaimed=True, rules=[small_chunks, named_dimensions])
GROUPS = Policy(node_type="group", attributes=Credited)

if __name__ == "__main__":
    array = ZarrV3ArrayMetadata.create_default(shape=[9000, 9000]).to_json() | {"fill_value": 256}
    group = {"zarr_format": 3, "node_type": "group", "attributes": {"creator": "The lab"}}
    for policy, document in (ARRAYS, array), (GROUPS, group):
        for problem in policy.check(read_node_metadata_v3(document)).problems:
            print(problem)
