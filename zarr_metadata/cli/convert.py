"""`zarr-metadata convert`."""

from typing import Annotated

import typer

from zarr_metadata.cli.options import Anonymous, Contexts, Format, Printing, settings_from
from zarr_metadata.cli.plans import Store, Write, run_plan
from zarr_metadata.hierarchy.plan import Plan
from zarr_metadata.store import converting
from zarr_metadata.store.sources.sinks import Sink
from zarr_metadata.store.target import Target

RemoveV2 = Annotated[
    bool,
    typer.Option("--remove-v2", help="Remove the v2 files, once the v3 store has been read back."),
]


def convert(
    store: Store,
    write: Write = False,
    remove_v2: RemoveV2 = False,
    context: Contexts = None,
    anonymous: Anonymous = False,
    format: Printing = Format.text,
) -> None:
    """Convert a v2 store to v3, without touching a chunk.

    It shows the files that it would write beside the v2 files, and what readers will see
    differently. It writes them only with --write. If a run is interrupted, the next one finishes.

    \b
    Examples:
      zarr-metadata convert data.zarr
      zarr-metadata convert data.zarr --write
      zarr-metadata convert data.zarr --write --remove-v2

    \b
    Exit codes:
      0  The store is converted, or --write would do that.
      1  A node has problems or no v3 form, and nothing was written.
      2  The store could not be read whole, or not be written.
    """
    settings = settings_from(context)

    def make(target: Target, sink: Sink | None) -> Plan:
        return converting.convert(target, settings, sink, remove_v2=remove_v2)

    run_plan(store, settings, make, format, write=write, anonymous=anonymous)
