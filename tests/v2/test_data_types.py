import numpy as np
import pytest

from tests.helpers import NAN, v2, zarray
from zarr_metadata import ZarrV2ArrayMetadata

RECORD = [["a", "<i2"], ["b", [["c", "|u1"]], [2, 2]]]


def model(dtype, fill=None):
    return ZarrV2ArrayMetadata(zarray(dtype=dtype, fill_value=fill, filters=[{"id": "example"}]))


@pytest.mark.parametrize(
    ("dtype", "same", "refused"),
    [
        ("|b1", [True, 1], [2, 1.0, "true"]),
        ("<i8", [-(2**63), -(2.0**63)], [2**63, 2.0**63, 0.5, True, "0", NAN]),
        (">u1", [255, 255.0], [256, -1.0]),
        ("<f4", [0.1, 0.10000000149011612], [NAN, "0x7fc00000", "nan"]),
        ("<c8", [[1, "NaN"], [1.0, "NaN"]], [[1], "NaN"]),
        ("<M8[10s]", ["NaT", -(2**63)], ["2020-01-01"]),
        ("<U2", ["é", "é\0"], ["abc", 0]),
        ("|S2", ["YQ==", "YQA="], ["YWJj", "a", 0]),
        ("|V2", ["AAA="], ["AA=="]),
        ("|O", [[1, {}]], [NAN]),
        (RECORD, ["AAAAAAAA"], ["AAAA", 0]),
    ],
)
def test_fill_values(dtype, same, refused):
    assert len({model(dtype, fill) for fill in same}) == 1
    assert model(dtype) != model(dtype, same[0])
    for fill in refused:
        (problem,) = v2(dtype=dtype, fill_value=fill, filters=[{"id": "example"}])
        assert problem.startswith("fill_value")


@pytest.mark.parametrize("dtype", ["|b1", "<f2", ">c16", "<m8[us]", "<U3", "|S5", "|V7"])
def test_item_sizes_are_numpys(dtype):
    assert model(dtype).item_size == np.dtype(dtype).itemsize
    assert (
        model([["a", dtype, [2, 3]], ["", "|V1"], ["", "|V1"]]).item_size
        == 6 * np.dtype(dtype).itemsize + 2
    )


@pytest.mark.parametrize(
    ("a", "b"), [("<b1", "|b1"), ("<M8[1us]", "<M8[μs]"), ([["a", ">S1", []]], [["a", "|S1"]])]
)
def test_spellings_of_one_dtype(a, b):
    assert model(a) == model(b)


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        *(
            ({"dtype": name}, ["dtype bad_name"])
            for name in ["i4", "|i4", "<i3", "<M8", "structured"]
        ),
        ({"dtype": "<M8[eon]"}, ["dtype not_allowed"]),
        (
            {"dtype": [["a", "<i4"], ["a", "x"]]},
            ["dtype.1.0 duplicate_field", "dtype.1.1 bad_name"],
        ),
        ({"dtype": "|O"}, ["filters no_object_codec"]),
        ({"dtype": [["a", [["b", "|O"]]]]}, ["filters no_object_codec"]),
        ({"dtype": "|O", "filters": [{"id": "zlib"}]}, ["filters.0 no_object_codec"]),
        ({"dtype": "|O", "compressor": {"id": "vlen-utf8"}}, []),
        ({"chunks": [0, 0], "shape": [0, 1]}, ["chunks.1 out_of_range"]),
        ({"chunks": [1], "order": "K"}, ["chunks wrong_rank", "order not_allowed"]),
    ],
)
def test_problems(members, expected):
    assert v2(**members) == expected


def test_long_doubles_are_unclaimed():
    assert list(ZarrV2ArrayMetadata(zarray(dtype="<f16")).unclaimed_declarations) == [("dtype",)]
