"""Help for FastAPI, from the `fastapi` extra. Models and readings work in routes without it."""

from zarr_metadata.fastapi.bodies import json_body, uploaded_file
from zarr_metadata.fastapi.installing import install
from zarr_metadata.fastapi.responses import ZarrJSONResponse, validation_error_handler

__all__ = ["ZarrJSONResponse", "install", "json_body", "uploaded_file", "validation_error_handler"]
