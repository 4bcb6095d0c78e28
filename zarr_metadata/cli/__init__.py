"""The `zarr-metadata` command."""

import gc
import io
import os
import signal
import sys

from zarr_metadata.cli.app import app
from zarr_metadata.cli.running import UNREADABLE

__all__ = ["app", "main"]


def main() -> None:
    """Run the command."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # An exit, unlike the signal's own action, lets `repair` remove its unfinished file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # What is imported stays, and so does nearly all that is read. To search them for garbage as
    # often as Python does would take a fifth of the time.
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    try:
        app(prog_name="zarr-metadata")
    except OSError as error:
        print(f"error: cannot write the output: {error}", file=sys.stderr, flush=True)
        os._exit(UNREADABLE)  # an ordinary exit would try the write again
    finally:
        gc.freeze()  # or Python would search all of it once more on its way out
