"""What a release pickled opens in every later one. Add a file for each release; never change one."""

import pickle
import subprocess
import sys

import pytest

import zarr_metadata as zm
from tests.helpers import ROOT, ZGROUP, array, envelope, group, shard, zarray, zmetadata
from zarr_metadata.v3.definition import CORE_CONTEXT, ZarrV3Context

# A repair that 0.1.0 made unasked.
NULL_FILL = zm.Repair(
    ("fill_value",),
    "null_fill",
    "null stands for the data type's zero",
    ("GDAL", "zarrita.js 0.5"),
    None,
    0,
)


def values():
    model = zm.ZarrV3ArrayMetadata(
        array(codecs=[shard()], x=1), CORE_CONTEXT.union(ZarrV3Context())
    )
    return [
        model,
        model.context,
        model.codecs,
        model.pipeline,
        model.attributes,
        zm.ZarrV3GroupMetadata(group()),
        zm.ZarrV3ConsolidatedMetadata(envelope({"a": array()})),
        zm.ZarrV2ArrayMetadata(zarray()),
        zm.ZarrV2GroupMetadata(ZGROUP),
        zm.ZarrV2ConsolidatedMetadata(zmetadata({".zgroup": ZGROUP})),
        zm.read_node_metadata_v3(b"{"),
        zm.Repaired(zm.read_node_metadata_v3(array()), (NULL_FILL,)),
    ]


@pytest.mark.parametrize(
    "file", sorted((ROOT / "tests/stored").glob("*.pickle")), ids=lambda f: f.stem
)
def test_it_opens_whole(file):
    assert pickle.loads(file.read_bytes()) == values()
    subprocess.run([sys.executable, "-m", "pickle", file], check=True, capture_output=True)
