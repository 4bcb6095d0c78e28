"""Raw bits, and byte strings of any length."""

import base64
from typing import Annotated, Any

from pydantic import Field

from zarr_metadata.definition import fills
from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.definition.rules import Problems
from zarr_metadata.problems import expected
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import DataTypeDefinition
from zarr_metadata.wording import count

Octets = tuple[Annotated[int, Field(ge=0, le=255)], ...]


class Raw(Configuration):
    bits: Annotated[int, Field(ge=8, multiple_of=8)]


def _one_entry_a_byte(raw: Raw, fill: list[int]) -> Problems:
    if len(fill) != raw.bits // 8:
        yield expected((), "fill_size", f"a list of {count(raw.bits // 8, 'byte')}", fill)


RAW = DataTypeDefinition(
    name="r*",
    pattern="r(?P<bits>0|[1-9][0-9]*)",
    configuration=Raw,
    family="other",
    item_size=lambda raw: raw.bits // 8,
    byte_order=False,
    fill_value=Octets,
    fill_rules=[_one_entry_a_byte],
    description=f"Raw bits. {specs.core('data-types')}",
)


def _as_base64(_: Configuration, fill: Any) -> str:
    return fills.to_base64(base64.b64decode(fill) if isinstance(fill, str) else bytes(fill))


BYTES = DataTypeDefinition(
    name="bytes",
    family="bytes",
    item_size="variable",
    fill_value=Octets | fills.Base64,
    canonical_fill=_as_base64,
    description=f"Byte strings of any length. {specs.registry('data-types/bytes')}",
)
