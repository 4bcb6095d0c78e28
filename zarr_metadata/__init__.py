"""Validate Zarr metadata: v3 `zarr.json`, and v2 `.zarray`, `.zgroup`, `.zattrs` and `.zmetadata`."""

from typing import TYPE_CHECKING

from zarr_metadata import model
from zarr_metadata.model import *  # noqa: F403

if not TYPE_CHECKING:  # type checkers follow the star, and could not follow this
    __all__ = model.__all__
