"""One file for each implementation: its version, the names that it knows, and its rules.

One that is built on another is `dataclasses.replace` of it, with more `store_rules`.
"""

from zarr_metadata.portability.implementations.gdal import GDAL
from zarr_metadata.portability.implementations.netcdf import NETCDF
from zarr_metadata.portability.implementations.tensorstore import TENSORSTORE
from zarr_metadata.portability.implementations.xarray import XARRAY
from zarr_metadata.portability.implementations.zarr_python import ZARR_PYTHON
from zarr_metadata.portability.implementations.zarr_python_2 import ZARR_PYTHON_2
from zarr_metadata.portability.implementations.zarrita import ZARRITA
from zarr_metadata.portability.implementations.zarrs import ZARRS

_ALL = (
    ZARR_PYTHON,
    ZARR_PYTHON_2,
    TENSORSTORE,
    ZARRS,
    ZARRITA,
    GDAL,
    NETCDF,
    XARRAY,
)
BY_NAME = {implementation.name: implementation for implementation in _ALL}
