"""Validate Zarr metadata: v3 `zarr.json`, and v2 `.zarray`, `.zgroup`, `.zattrs` and `.zmetadata`."""

from zarr_metadata import model
from zarr_metadata.model import *  # noqa: F403

__all__ = []
__all__ += model.__all__
