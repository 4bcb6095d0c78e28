"""Records: `struct`, and `structured`, its legacy form."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from zarr_metadata.definition import fills
from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.definition.data_type import fact, fill_problems, simplest_fill
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.rules import Problems, run_rules
from zarr_metadata.json_values.views import JSON, JSONObject
from zarr_metadata.problems import expected, missing, under, unknown_key
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import DataType, DataTypeDefinition, Declared, needs_byte_order

FieldName = Annotated[str, Field(min_length=1)]


class StructField(Configuration):
    """One part of a `struct` data type.

    Attributes:
        name: Its name, which no other field of the struct has.
        data_type: The declaration of its data type.
    """

    name: FieldName
    data_type: DataType

    if TYPE_CHECKING:

        def __init__(self, *, name: str, data_type: Declared) -> None: ...


class Struct(Configuration):
    fields: Annotated[tuple[StructField, ...], Field(min_length=1)]

    def pairs(self) -> Sequence[tuple[str, Declaration]]:
        return [(field.name, field.data_type) for field in self.fields]


class Structured(Configuration):
    fields: Annotated[tuple[tuple[FieldName, DataType] | StructField, ...], Field(min_length=1)]

    def pairs(self) -> Sequence[tuple[str, Declaration]]:
        return [f if isinstance(f, tuple) else (f.name, f.data_type) for f in self.fields]


Record = Struct | Structured


def _fields_fit(record: Record) -> Problems:
    seen = set()
    for index, (name, data_type) in enumerate(record.pairs()):
        at, is_pair = ("fields", index), isinstance(record.fields[index], tuple)
        name_key, type_key = (0, 1) if is_pair else ("name", "data_type")
        if name in seen:
            yield expected((*at, name_key), "duplicate_field", "a name not used yet", name)
        seen.add(name)
        if fact(data_type, "item_size") == "variable":
            what = "a data type of fixed size"
            yield expected((*at, type_key), "variable_field", what, data_type.name)


def _item_size(record: Record) -> int | None:
    sizes = [fact(data_type, "item_size") for _, data_type in record.pairs()]
    return sum(sizes) if all(type(size) is int for size in sizes) else None


_PACKED = fills.binary(_item_size)


def _fill_fits(record: Record, fill: Any) -> Problems:
    if isinstance(fill, str):
        yield from run_rules(_PACKED["fill_rules"], record, fill)
        return
    fields = dict(record.pairs())
    for name, data_type in fields.items():
        if name in fill:
            yield from under((name,), fill_problems(data_type, fill[name]))
        else:
            yield missing((name,))
    yield from (unknown_key((key,), fill[key]) for key in fill if key not in fields)


def _simplest_fill(record: Record, fill: Any) -> JSON:
    if isinstance(fill, str):
        return _PACKED["canonical_fill"](record, fill)
    return {name: simplest_fill(data_type, fill[name]) for name, data_type in record.pairs()}


def _define(name: str, **differences: Any) -> DataTypeDefinition:
    return DataTypeDefinition(
        name=name,
        rules=[_fields_fit],
        family="record",
        item_size=_item_size,
        fill_rules=[_fill_fits],
        canonical_fill=_simplest_fill,
        description=f"Records of named fields. {specs.registry(f'data-types/{name}')}",
        **differences,
    )


STRUCT = _define(
    "struct",
    configuration=Struct,
    fill_value=JSONObject,
    byte_order=lambda struct: any(needs_byte_order(field.data_type) for field in struct.fields),
)
STRUCTURED = _define(
    "structured",
    configuration=Structured,
    fill_value=JSONObject | fills.Base64,
    byte_order=False,  # its spec takes a missing one as little-endian
)
