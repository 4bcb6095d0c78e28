"""What xarray makes of a store, as `xarray.open_datatree(store, engine="zarr").load()` does."""
