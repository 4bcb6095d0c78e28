"""Where the `zarr-metadata` command starts.

It lies outside the package so that it runs before the package is imported, which is most of the
time that the check of one file takes.
"""

import gc
import os


def start() -> None:
    gc.disable()  # importing makes almost no garbage; `main` turns the collector on again
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")  # or it searches every package
    from zarr_metadata.cli import main

    main()
