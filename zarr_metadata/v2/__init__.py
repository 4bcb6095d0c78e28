"""What the Zarr v2 spec and numcodecs say. The public names are in `zarr_metadata.v2.definition`."""
