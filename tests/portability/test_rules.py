"""The rules say what the real implementations did.

Each line of `measured.jsonl` is a store that `python -m measure` wrote, with what each
implementation did with it. For some implementation, one rule alone explains it.
"""

import json
from pathlib import Path

import pytest

from zarr_metadata import ZarrV2ArrayMetadata, ZarrV3ArrayMetadata
from zarr_metadata.portability import opens_in
from zarr_metadata.store import read_hierarchy
from zarr_metadata.v3.definition import CORE_CONTEXT, ZARR_PYTHON_CONTEXT

CASES = list(map(json.loads, Path(__file__).with_name("measured.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("case", CASES)
def test_measured_store_in_any_context(case):
    store = {key: text.encode() for key, text in case["files"].items()}
    verdicts = opens_in(read_hierarchy(store), case["outcomes"])
    assert {name: verdict.outcome for name, verdict in verdicts.items()} == case["outcomes"]
    for verdict in verdicts.values():
        assert bool(verdict.problems) == (verdict.outcome != "opens")
        assert all(problem.loc[0] in store for problem in verdict.problems)
    for context in (CORE_CONTEXT, ZARR_PYTHON_CONTEXT) if "zarr.json" in store else ():
        assert opens_in(read_hierarchy(store, context=context), case["outcomes"]) == verdicts


def v2(**members):
    return ZarrV2ArrayMetadata.create_default(**{"shape": [4, 4], "dtype": "<f4"} | members)


def scaled(astype):
    codec = {"id": "fixedscaleoffset", "offset": 0, "scale": 4, "dtype": ">f4", "astype": astype}
    return v2(dtype=">f4", filters=[codec])


def scaled_in_v3(**settings):
    codecs = [
        {
            "name": "numcodecs.fixedscaleoffset",
            "configuration": {"offset": 0, "scale": 2} | settings,
        },
        {"name": "bytes", "configuration": {"endian": "little"}},
    ]
    return ZarrV3ArrayMetadata.create_default(data_type="float32", codecs=codecs)


def bitround(fill):
    codecs = [
        {"name": "bitround", "configuration": {"keepbits": 2}},
        {"name": "bytes", "configuration": {"endian": "little"}},
    ]
    return ZarrV3ArrayMetadata.create_default(data_type="float32", fill_value=fill, codecs=codecs)


@pytest.mark.parametrize(
    ("name", "good", "bad", "outcome"),
    [
        *(
            (name, v2(shape=[0], chunks=[1]), v2(shape=[0], chunks=[0]), "refuses")
            for name in ("zarr-python-2", "tensorstore", "zarrs", "netcdf")
        ),
        ("tensorstore", v2(dtype="|b1", fill_value=True), v2(dtype="|b1", fill_value=1), "refuses"),
        ("zarrs", scaled_in_v3(dtype="<f4"), scaled_in_v3(), "refuses"),
        ("zarrs", scaled(">u2"), scaled("<u2"), "misreads"),
        ("zarrita", *(v2(dtype=dtype, fill_value="") for dtype in ("|S5", ">S5")), "misreads"),
        ("zarrs", *(v2(dtype=dtype, fill_value="AAAA") for dtype in ("|V3", "<V3")), "refuses"),
        (
            "netcdf",
            v2(dtype=">S5"),
            v2(dtype=">S5", filters=[{"id": "shuffle", "elementsize": 5}]),
            "misreads",
        ),
        ("zarrs", bitround(7), bitround(15), "misreads"),
        ("netcdf", v2(order="F", chunks=[1, 4]), v2(order="F", chunks=[2, 4]), "misreads"),
        ("netcdf", v2(dtype=">i2", fill_value=-1), v2(dtype=">i2", fill_value=1), "misreads"),
        ("gdal", *(v2(dtype="<u8", fill_value=2**63 + n) for n in (-1, 0)), "misreads"),
        ("zarrita", *(v2(dtype="<i8", fill_value=2**53 + n) for n in (0, 1)), "misreads"),
        ("tensorstore", v2(shape=[1] * 32), v2(shape=[1] * 33), "refuses"),
    ],
)
def test_both_sides_of_a_rule(name, good, bad, outcome):
    assert [opens_in(array)[name].outcome for array in (good, bad)] == ["opens", outcome]
