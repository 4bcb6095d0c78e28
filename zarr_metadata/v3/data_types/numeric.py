"""Booleans, integers, floats and complex numbers."""

from typing import Any

from zarr_metadata.definition import fills
from zarr_metadata.numbers import FLOAT16, FLOAT32, FLOAT64, Float, Integer, Number
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import DataTypeDefinition, Family


def _define(name: str, family: Family, number: Number, **more: Any) -> DataTypeDefinition:
    part = (number.bits + 7) // 8
    return DataTypeDefinition(
        name=name,
        family=family,
        number=number,
        item_size=part * (2 if family == "complex" else 1),
        byte_order=part > 1,
        **more,
    )


def _integers(*widths: int) -> list[DataTypeDefinition]:
    numbers = [Integer(bits, signed) for signed in (True, False) for bits in widths]
    return [
        _define(f"{'' if n.signed else 'u'}int{n.bits}", "integer", n, **fills.integer(n))
        for n in numbers
    ]


def _float(name: str, number: Float) -> DataTypeDefinition:
    return _define(name, "float", number, **fills.real(number, in_hex=True))


def _complex(name: str, number: Float, alias_of: str = "") -> DataTypeDefinition:
    canonical = (lambda _: alias_of) if alias_of else None
    return _define(
        name, "complex", number, canonical_name=canonical, **fills.pair(number, in_hex=True)
    )


CORE = [
    DataTypeDefinition(
        name="bool",
        family="bool",
        item_size=1,
        fill_value=bool,
        description=specs.core("data-types"),
    ),
    *_integers(8, 16, 32, 64),
    _float("float16", FLOAT16),
    _float("float32", FLOAT32),
    _float("float64", FLOAT64),
    _complex("complex64", FLOAT32),
    _complex("complex128", FLOAT64),
]

_SMALL_FLOATS = {
    "bfloat16": Float(8, 7, 127),
    "float8_e3m4": Float(3, 4, 3),
    "float8_e4m3": Float(4, 3, 7),
    "float8_e5m2": Float(5, 2, 15),
    "float8_e4m3fnuz": Float(4, 3, 8, "fnuz"),
    "float8_e4m3b11fnuz": Float(4, 3, 11, "fnuz"),
    "float8_e5m2fnuz": Float(5, 2, 16, "fnuz"),
    "float8_e8m0fnu": Float(8, 0, 127, "fnu"),
    "float6_e2m3fn": Float(2, 3, 1, "fn"),
    "float6_e3m2fn": Float(3, 2, 3, "fn"),
    "float4_e2m1fn": Float(2, 1, 1, "fn"),
}

REGISTERED = [
    *_integers(2, 4),
    *(_float(name, number) for name, number in _SMALL_FLOATS.items()),
    *(_complex(f"complex_{name}", number) for name, number in _SMALL_FLOATS.items()),
    _complex("complex_float16", FLOAT16),
    _complex("complex_float32", FLOAT32, alias_of="complex64"),
    _complex("complex_float64", FLOAT64, alias_of="complex128"),
]
