"""What the Zarr v3 specs say. The public names are in `zarr_metadata.v3.definition`."""
