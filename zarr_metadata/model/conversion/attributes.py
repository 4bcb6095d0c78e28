"""What xarray keeps in a v2 array's attributes and fill value, as it keeps that in v3.

https://docs.xarray.dev/en/stable/internals/zarr-encoding-spec.html
"""

import struct
from typing import Any

from zarr_metadata.definition.data_type import canonical_fill_value, fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.fills import to_base64
from zarr_metadata.json_values.views import UNSET, text_of
from zarr_metadata.model.conversion.refusal import refusal
from zarr_metadata.model.v2_facts import DIMENSIONS
from zarr_metadata.numbers import FLOAT64, Float, is_finite

_MASK = "_FillValue"


def is_nczarr(key: str) -> bool:
    """Whether a member or attribute is netCDF's own record of a v2 node, which xarray hides."""
    return key.lower() in ("_nczarr_array", "_nczarr_attr")


def dimension_names_of(tree: dict[str, Any], attributes: dict[str, Any]) -> list[Any] | None:
    """The names that xarray or else netCDF wrote, if there is one for each dimension."""
    names = attributes.get(DIMENSIONS)
    for key, value in (tree | attributes).items():
        if names is None and is_nczarr(key) and type(value) is dict:
            paths = value.get("dimension_references", value.get("dimrefs"))
            if type(paths) is list and all(type(path) is str for path in paths):
                names = [path.rpartition("/")[2] for path in paths]
    if type(names) is not list or len(names) != len(tree["shape"]):
        return None
    return names if all(name is None or type(name) is str for name in names) else None


def attributes_in_v3(attributes: dict[str, Any], data_type: Declaration, fill: Any) -> Any:
    """The attributes of an array that xarray opens. `fill` is in v3's spelling, or None for null.

    In v2 xarray masks the fill value, or if that is null, `_FillValue`. In v3 it masks only
    `_FillValue`, which it encodes in a way of its own.
    """
    kept = {k: v for k, v in attributes.items() if k != DIMENSIONS and not is_nczarr(k)}
    mask = kept.pop(_MASK, None)
    if mask is not None:
        declared = _as_fill(data_type, mask)
        if declared is UNSET:
            raise refusal(("attributes", _MASK), "a value of the array's dtype", mask)
        if fill is not None and text_of(declared) != text_of(canonical_fill_value(data_type, fill)):
            what = "the fill value, since xarray masks that and v3 has room for only one of them"
            raise refusal(("attributes", _MASK), what, mask)
    if fill is None and mask is None:
        return kept
    family, number = fact(data_type, "family"), fact(data_type, "number")
    value = declared if fill is None else fill
    if family == "float":
        # xarray does not round an attribute to the array's precision.
        is_exact = fill is None and type(mask) in (int, float) and is_finite(mask)
        return kept | {_MASK: _encoded(FLOAT64, mask) if is_exact else _encoded(number, value)}
    if family == "complex":
        return kept | {_MASK: [_encoded(number, part) for part in value]}
    if family in ("bool", "integer"):
        return kept | {_MASK: value}
    # xarray cannot open a v3 array of any other data type that has a `_FillValue`.
    if data_type.name in ("string", "fixed_length_utf32") and "missing_value" not in kept:
        return kept | {"missing_value": value}
    if fill is None:
        raise refusal(("attributes", _MASK), "none, since xarray reads none here in v3", mask)
    return kept


def _as_fill(data_type: Declaration, value: Any) -> Any:
    """An attribute as a fill value in its simplest spelling, or `UNSET` if it is none."""
    number = fact(data_type, "number")
    if type(value) is float and isinstance(number, Float):
        value = FLOAT64.spell(value)
    elif type(value) is float and value.is_integer():
        value = int(value)
    return canonical_fill_value(data_type, value)


def _encoded(number: Float, fill: Any) -> str:
    return to_base64(struct.pack("<d", number.value(fill)))
