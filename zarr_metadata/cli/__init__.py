"""The `zarr-metadata` command."""

import io
import sys

from zarr_metadata.cli.commands import app


def main() -> None:
    """Run the command."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    app(prog_name="zarr-metadata")
