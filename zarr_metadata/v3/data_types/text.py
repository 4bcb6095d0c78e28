"""Strings of any length, and of a fixed one."""

from typing import Annotated

from pydantic import Field

from zarr_metadata.definition import fills
from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import DataTypeDefinition

STRING = DataTypeDefinition(
    name="string",
    family="string",
    item_size="variable",
    fill_value=str,
    description=f"UTF-8 strings of any length. {specs.registry('data-types/string')}",
)


class FixedLengthUtf32(Configuration):
    length_bytes: Annotated[int, Field(ge=4, multiple_of=4)]


FIXED_LENGTH_UTF32 = DataTypeDefinition(
    name="fixed_length_utf32",
    configuration=FixedLengthUtf32,
    family="other",
    item_size=lambda utf32: utf32.length_bytes,
    byte_order=True,
    description=f"NumPy's fixed-width strings. {specs.registry('data-types/fixed_length_utf32')}",
    **fills.text(lambda utf32: utf32.length_bytes // 4),
)
