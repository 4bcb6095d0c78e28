"""The conventions listed in `zarr_conventions`."""

import pytest

from tests.conventions.stores import (
    PROJ,
    SPATIAL,
    findings,
    is_clean,
    problems,
    pyramid,
    v3_group,
    without,
)
from tests.helpers import ZGROUP

OLD_SPATIAL = "https://raw.githubusercontent.com/zarr-conventions/spatial/refs/tags/v1/schema.json"


def test_what_zarr_cm_writes_is_clean():
    import zarr_cm

    attributes = zarr_cm.create_many(
        {"proj": {"proj:code": "EPSG:4326"}, "license": {"spdx": "MIT"}}
    )
    assert is_clean(v3_group(attributes))
    assert is_clean({".zgroup": ZGROUP, ".zattrs": attributes})
    assert is_clean(pyramid())


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        (pyramid(code=4326), "proj:code convention"),
        (without(pyramid(), "0"), "multiscales.layout.0.asset missing_node"),
        (v3_group({"zarr_conventions": [PROJ]}), "zarr_conventions.0 convention"),
        (v3_group({"zarr_conventions": "proj"}), "zarr_conventions convention"),
        (v3_group({"zarr_conventions": [{"name": "a"}]}), "zarr_conventions.0 convention"),
        (v3_group({"zarr_conventions": [{"uuid": 1}]}), "zarr_conventions.0.uuid convention"),
    ],
)
def test_problems(files, problem):
    assert problems(files) == [f"zarr.json.attributes.{problem}"]


def test_spatial_dimensions_are_the_arrays():
    place = "0/zarr.json.attributes.spatial:dimensions.1"
    assert problems(pyramid(dimensions="yz")) == [f"{place} dimension_mismatch"]


@pytest.mark.parametrize(
    "declarations",
    [
        [{"uuid": "ours"}],
        [PROJ | {"schema_url": "https://example.org/v9.json"}],
        [SPATIAL | {"schema_url": OLD_SPATIAL}],
        {PROJ["uuid"]: {}},
    ],
)
def test_what_is_unknown_is_not_checked(declarations):
    attributes = {"zarr_conventions": declarations, "spatial:dimensions": list("zyx")}
    found = findings(v3_group(attributes))
    assert (found.problems, len(found.unchecked)) == ((), 1)
