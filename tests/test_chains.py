"""The chain's verdicts against real round trips, and what checking it may not cost."""

import subprocess
import sys

import pytest
import zarr
from packaging.version import Version

from tests.chains import disagreements
from tests.helpers import LITTLE, array, ext, zarray
from zarr_metadata import ZarrV3ArrayMetadata
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT


def test_v2_verdicts_agree_with_numcodecs():
    assert list(disagreements(2, count=1500, seed=0)) == []


def test_v3_verdicts_agree_with_zarr_python():
    found = list(disagreements(3, count=300, seed=0))
    if Version(zarr.__version__) < Version("3.5"):  # it fails on some chains that 3.5 reads
        found = [(dtype, document, problems) for dtype, document, problems in found if problems]
    assert found == []


def test_codecs_without_a_dtype_are_checked_without_numpy():
    documents = [
        zarray(compressor={"id": name}, filters=filters)
        for name in ("blosc", "zstd", "zlib")
        for filters in (None, [{"id": "shuffle", "elementsize": 2}])
    ]
    program = f"""
import sys, zarr_metadata
assert not any(zarr_metadata.read_array_metadata_v2(d).problems for d in {documents!r})
assert not {{"numpy", "numcodecs"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_setting_that_follows_the_data_type_is_built_from_the_canonical_form():
    document = array(codecs=[LITTLE, ext("numcodecs.shuffle")])
    model = ZarrV3ArrayMetadata(document, ZARR_PYTHON_CONTEXT)
    with pytest.raises(ValueError, match="depends on the array's data type"):
        model.codecs[1].to_numcodecs()
    spelled_out = ZarrV3ArrayMetadata(model.to_canonical_json(), ZARR_PYTHON_CONTEXT)
    assert spelled_out.codecs[1].to_numcodecs().elementsize == 2
