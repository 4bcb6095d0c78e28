"""What zarr-python 3 writes without a registered spec."""

from zarr_metadata.definition.ready_made import ready_made
from zarr_metadata.v3.contexts import CORE_AND_EXTENSIONS_CONTEXT, HOME
from zarr_metadata.v3.data_types.numpy_bytes import DATA_TYPES
from zarr_metadata.v3.kinds import ZarrV3Context
from zarr_metadata.v3.numcodecs import CODECS

_unregistered = ZarrV3Context(name="ZarrPython", data_types=DATA_TYPES, codecs=CODECS)

ZARR_PYTHON_CONTEXT = ready_made(
    HOME, "ZARR_PYTHON_CONTEXT", CORE_AND_EXTENSIONS_CONTEXT.union(_unregistered)
)
"""The default context, with the data types and `numcodecs.*` codecs of zarr-python."""
