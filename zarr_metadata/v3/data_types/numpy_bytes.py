"""The byte strings that zarr-python writes without a registered spec."""

from dataclasses import replace
from typing import Any

from zarr_metadata.definition import fills
from zarr_metadata.definition.bridge.configuration import Configuration, Natural
from zarr_metadata.v3.data_types.binary import BYTES
from zarr_metadata.v3.kinds import DataTypeDefinition


class NullTerminatedBytes(Configuration):
    length_bytes: Natural


class RawBytes(Configuration):
    length_bytes: Natural


def _fixed_bytes(name: str, configuration: Any, *, padded: bool) -> DataTypeDefinition:
    return DataTypeDefinition(
        name=name,
        configuration=configuration,
        family="other",
        item_size=lambda fixed: fixed.length_bytes,
        byte_order=False,
        **fills.binary(lambda fixed: fixed.length_bytes, padded=padded),
    )


DATA_TYPES = [
    _fixed_bytes("null_terminated_bytes", NullTerminatedBytes, padded=True),
    _fixed_bytes("raw_bytes", RawBytes, padded=False),
    replace(BYTES, name="variable_length_bytes"),
]
