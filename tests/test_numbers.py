import math
import random
from itertools import pairwise

import ml_dtypes
import numpy as np
import pytest

from zarr_metadata.numbers import FLOAT32, Integer
from zarr_metadata.v3.definition import CORE_AND_EXTENSIONS_CONTEXT, DataTypeDefinition

FLOATS = [
    d for d in CORE_AND_EXTENSIONS_CONTEXT.definitions(DataTypeDefinition) if d.family == "float"
]


@pytest.mark.parametrize("definition", FLOATS, ids=lambda d: d.name)
def test_floats_decode_and_round_as_numpy_and_ml_dtypes_do(definition):
    number, rng = definition.number, random.Random(0)
    dtype = np.dtype(getattr(ml_dtypes, definition.name, definition.name))
    patterns = [rng.getrandbits(number.bits) for _ in range(600)]
    with np.errstate(invalid="ignore"):
        values = np.array(patterns, f"u{dtype.itemsize}").view(dtype).astype("f8").tolist()
    assert [repr(number.value(hex(pattern))) for pattern in patterns] == list(map(repr, values))
    finite = sorted(v for v in values if math.isfinite(v) and 2**-126 <= abs(v) < 2**127)
    for low, high in pairwise(finite):
        between = float(np.float32(low + (high - low) * rng.choice([0.25, 0.5, 0.75])))
        if number.mantissa or between != 1.5 * low:  # with no mantissa, "even" means nothing
            assert number.value(between) == float(np.array(between, "f4").astype(dtype))


@pytest.mark.parametrize(
    ("rounding", "expected"),
    [
        ("nearest-even", [2, -2, 4]),
        ("nearest-away", [3, -3, 4]),
        ("towards-zero", [2, -2, 3]),
        ("towards-positive", [3, -2, 4]),
        ("towards-negative", [2, -3, 3]),
    ],
)
def test_roundings(rounding, expected):
    assert [Integer(8, True).cast(value, rounding) for value in (2.5, -2.5, 3.5)] == expected


def test_values_out_of_range():
    assert [Integer(8, True).cast(128, out_of_range=way) for way in (None, "clamp", "wrap")] == [
        None,
        127,
        -128,
    ]
    assert [FLOAT32.cast(-1e39, out_of_range=way) for way in (None, "clamp")] == [None, -math.inf]


def test_an_integer_is_rounded_once():
    assert FLOAT32.value(2**60 + 2**36 + 1) == 2**60 + 2**37
