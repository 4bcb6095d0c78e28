"""Validate Zarr metadata: v3 `zarr.json`, and v2 `.zarray`, `.zgroup`, `.zattrs` and `.zmetadata`."""

from typing import TYPE_CHECKING

from zarr_metadata import model

if TYPE_CHECKING:
    from zarr_metadata.model import *  # noqa: F403
else:
    __all__ = model.__all__

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(model, name)
        return globals()[name]

    def __dir__():
        return __all__
