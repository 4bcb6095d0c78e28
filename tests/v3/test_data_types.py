import pytest

from tests.helpers import INF, LITTLE, NAN, ext, struct, v3
from zarr_metadata import UNSET
from zarr_metadata.definition import canonical_fill_value, resolve
from zarr_metadata.v3.definition import (
    CORE_AND_EXTENSIONS_CONTEXT,
    ZARR_PYTHON_CONTEXT,
    CodecDefinition,
    DataTypeDefinition,
)

TIME = ext("numpy.timedelta64", unit="s", scale_factor=1)
UTF32 = ext("fixed_length_utf32", length_bytes=8)
LEGACY = ext("structured", fields=[["a", "int16"]])


def test_the_whole_registry_is_claimed():
    counts = [
        len(CORE_AND_EXTENSIONS_CONTEXT.definitions(kind))
        for kind in (DataTypeDefinition, CodecDefinition)
    ]
    assert counts == [51, 17]


@pytest.mark.parametrize(
    ("data_type", "canonical", "spellings", "refused"),
    [
        ("bool", True, [], [1, "true", None]),
        ("int2", -2, [], [-3, 2]),
        ("uint64", 2**64 - 1, [], [2**64, -1, 1.0, True]),
        ("float32", "NaN", ["0x7FC00000"], [NAN, INF, "nan", "0x7fc0", True, None]),
        ("float32", "0x7fc00001", ["0x7FC00001"], []),
        ("float16", "Infinity", [65520, 10**400, "0x7c00"], ["+Infinity"]),
        ("float16", 2048.0, [2049, 2048], []),
        ("float64", -0.0, ["0x8000000000000000"], []),
        ("float8_e4m3fnuz", 0.0, [-0.0, "0x00"], ["Infinity"]),
        ("float4_e2m1fn", 6.0, [100, "0x07", "0xf7"], ["NaN"]),
        ("complex64", (1.0, "NaN"), [[1, "0x7fc00000"]], [1, [1], [1, 2, 3], [1, None]]),
        ("r16", (0, 255), [], [[0], [0, 256], "AP8="]),
        ("bytes", "AP8=", [[0, 255]], ["AP8", "AP_=", [256]]),
        ("string", "a\0", [], [0, None]),
        (UTF32, "a", ["a\0"], ["abc"]),
        (TIME, "NaT", [-(2**63)], [2**63, 1.0, "nat"]),
        (
            struct(a="float32"),
            {"a": 1.0},
            [{"a": 1}],
            [{}, {"a": 1, "b": 1}, {"a": None}, "AAAAAA=="],
        ),
        (LEGACY, "AAA=", ["AAB="], ["AA=="]),
        (ext("null_terminated_bytes", length_bytes=2), "YQ==", ["YQA="], ["YWJj"]),
        ("example.type", (1.0, None), [], []),
    ],
)
def test_fill_values(data_type, canonical, spellings, refused):
    declaration = resolve(data_type, DataTypeDefinition, ZARR_PYTHON_CONTEXT)
    for fill in canonical, *spellings:
        assert repr(canonical_fill_value(declaration, fill)) == repr(canonical)
    for fill in refused:
        assert canonical_fill_value(declaration, fill) is UNSET


@pytest.mark.parametrize(
    ("data_type", "fill", "expected"),
    [
        ("r12", [0], ["data_type out_of_range"]),
        (ext("r8", bits=8), [0], ["data_type wrong_type", "data_type.bits unknown_key"]),
        ("<i4", 0, ["data_type bad_name"]),
        (
            {"name": "int4", "must_understand": False},
            0,
            ["data_type.must_understand must_understand"],
        ),
        (
            ext("numpy.datetime64", unit="eon", scale_factor=1),
            "x",
            ["data_type.unit not_allowed", "fill_value not_allowed"],
        ),
        (struct(a="string"), {"a": ""}, ["data_type.fields.0.data_type variable_field"]),
        (
            ext("structured", fields=[["a", "int8"], ["a", "int8"]]),
            "AAA=",
            ["data_type.fields.1.0 duplicate_field"],
        ),
        (
            ext("struct", fields=[{"name": "a"}, {"name": "b", "data_type": "r7"}]),
            {},
            [
                "data_type.fields.0.data_type missing_key",
                "data_type.fields.1.data_type out_of_range",
            ],
        ),
        (struct(a="example.type", b="uint8"), {"a": None, "b": 256}, ["fill_value.b out_of_range"]),
    ],
)
def test_problems_of_data_types(data_type, fill, expected):
    assert v3(data_type=data_type, fill_value=fill, codecs=[LITTLE]) == expected
