"""`python -m zarr_metadata` is the command."""

from zarr_metadata.cli import main

main()
