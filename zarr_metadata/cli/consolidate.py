"""`zarr-metadata consolidate`."""

from zarr_metadata.cli.options import Anonymous, Contexts, Format, Printing, settings_from
from zarr_metadata.cli.plans import Store, Write, run_plan
from zarr_metadata.hierarchy.plan import Plan
from zarr_metadata.store import consolidating
from zarr_metadata.store.sources.sinks import Sink
from zarr_metadata.store.target import Target


def consolidate(
    store: Store,
    write: Write = False,
    context: Contexts = None,
    anonymous: Anonymous = False,
    format: Printing = Format.text,
) -> None:
    """Write or refresh the consolidated metadata of a store.

    It shows the changes, and makes them only with --write. An entry that may be the only copy of a
    node's metadata is never discarded.

    \b
    Examples:
      zarr-metadata consolidate data.zarr
      zarr-metadata consolidate data.zarr --write

    \b
    Exit codes:
      0  The store is consolidated, or --write would do that.
      1  It has problems, and nothing was written.
      2  It could not be read whole, or not be written.
    """
    settings = settings_from(context, chunk_keys=False)

    def make(target: Target, sink: Sink | None) -> Plan:
        return consolidating.consolidate(target, settings, sink)

    run_plan(store, settings, make, format, write=write, anonymous=anonymous)
