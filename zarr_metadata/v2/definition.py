"""Zarr v2's kinds of definition, its context, and the context that comes ready-made."""

from zarr_metadata.definition.ready_made import ready_made
from zarr_metadata.v2.codecs import CODECS
from zarr_metadata.v2.data_types import DATA_TYPES
from zarr_metadata.v2.kinds import ZarrV2CodecDefinition, ZarrV2Context, ZarrV2DataTypeDefinition

__all__ = ["CORE_V2_CONTEXT", "ZarrV2CodecDefinition", "ZarrV2Context", "ZarrV2DataTypeDefinition"]

CORE_V2_CONTEXT = ready_made(
    __name__, "CORE_V2_CONTEXT", ZarrV2Context(data_types=DATA_TYPES, codecs=CODECS)
)
"""Every dtype of the v2 spec, and every codec of numcodecs. It is the default."""
