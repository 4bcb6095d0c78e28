"""Whole hierarchies, v2 or v3: checking, repairing, comparing, consolidating and converting them.

The code that writes is imported when it is used, since most runs only read.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from zarr_metadata.definition.several import Contexts
from zarr_metadata.hierarchy.plan import Plan, PlannedFile, RepairedFile, RepairedHierarchy
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.json_values.views import JSON
from zarr_metadata.model.differences import Difference
from zarr_metadata.pickles import publish
from zarr_metadata.policy import Policy
from zarr_metadata.store.formats import diff_hierarchies
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import Location, Source, StoreError
from zarr_metadata.store.target import store_at

__all__ = [
    "Difference",
    "Hierarchy",
    "Plan",
    "PlannedFile",
    "RepairedFile",
    "RepairedHierarchy",
    "Source",
    "StoreError",
    "consolidate_hierarchy",
    "convert_hierarchy",
    "diff_hierarchies",
    "read_hierarchy",
    "read_hierarchy_async",
    "repair_hierarchy",
]

publish(__name__, Difference, Hierarchy, Plan, PlannedFile, RepairedFile, RepairedHierarchy)
# `publish` would leave these in `sources`, which is not public.
Source.__module__ = StoreError.__module__ = __name__


def read_hierarchy(
    store: Location,
    context: Contexts = None,
    *,
    policy: Policy | Iterable[Policy] | None = None,
    conventions: bool = True,
    depth: int | None = None,
    anonymous: bool = False,
    storage_options: Mapping[str, Any] | None = None,
    progress: Callable[[int], object] | None = None,
) -> Hierarchy:
    """Read every node of a store, and check the whole. No chunk is read.

    Args:
        store: A directory or a URL; a zip file as a path, bytes or a file object; a store, group or
            array of zarr-python's, or an obstore store; a mapping from keys to bytes, or kerchunk's
            JSON references; or a `Source`.
        context: One or several, each for the nodes of its format. Where a store has both formats,
            v3 is read unless all the contexts are of v2.
        policy: One or several, for every node, every consolidated entry and the whole.
        conventions: Whether to check the conventions that the store declares and the names of
            its chunks, and to warn of what xarray will misread. If false, the verdict is that of
            the Zarr specs on the metadata alone.
        depth: How many levels below the root to read. 0 is the root alone.
        anonymous: Whether to send requests to a cloud store without credentials.
        storage_options: For a URL, such as a cloud's `endpoint` or `region`.
        progress: Called with the number of folders read so far.

    Raises:
        StoreError: The store could not be opened, or a read or a listing failed.
        TypeError: `context` is no context, or `policy` no policy.
    """
    settings = Settings(
        context, policy, depth, progress, conventions=conventions, chunk_keys=conventions
    )
    with store_at(store, anonymous, storage_options) as target:
        return target.read(settings)


async def read_hierarchy_async(
    store: Location, context: Contexts = None, **options: Any
) -> Hierarchy:
    """`read_hierarchy`, without blocking the event loop."""
    import asyncio

    return await asyncio.to_thread(read_hierarchy, store, context, **options)


def repair_hierarchy(
    store: Location,
    context: Contexts = None,
    *,
    write: bool = False,
    only: Iterable[str] | None = None,
    skip: Iterable[str] = (),
    null_fill: JSON = None,
    policy: Policy | Iterable[Policy] | None = None,
    anonymous: bool = False,
    storage_options: Mapping[str, Any] | None = None,
) -> RepairedHierarchy:
    """Work out the repairs of a store's files, and with `write` make them.

    Each file is replaced in one step. Consolidated copies are repaired too, also in groups above,
    and lost files are restored from them.
    `null_fill` takes the place of a null v3 fill value in each array whose data type it fits,
    unless the array or a copy of it has another value. `only` and `skip` choose repairs by their
    codes. `policy` applies to the `hierarchy` that is returned, and changes no repair.

    Raises:
        StoreError: A read or a write failed, or `write` was asked of a read-only store or
            of a file that a link leads out of the store to.
        TypeError: `context` is no context, or `policy` no policy.
        ValueError: `null_fill` is not a JSON value, or no repair has one of the codes.
    """
    from zarr_metadata.store.repair import choice_of
    from zarr_metadata.store.repairing import repair
    from zarr_metadata.store.sources.sinks import sink_for

    settings, choice = Settings(context, policy), choice_of(only, skip, null_fill)
    with store_at(store, anonymous, storage_options) as target:
        return repair(target, settings, choice, sink_for(store, target.source) if write else None)


def consolidate_hierarchy(
    store: Location,
    context: Contexts = None,
    *,
    write: bool = False,
    anonymous: bool = False,
    storage_options: Mapping[str, Any] | None = None,
) -> Plan:
    """Plan fresh consolidated metadata for a store of either format, and with `write` write it.

    Groups below the root that have consolidated metadata of their own get it refreshed too.

    Raises:
        MetadataValidationError: A node has problems, or an entry that would go may be the only copy
            of a node's metadata. Nothing was written. A location begins with the key of a file.
        StoreError: The store could not be read whole, or could not be written.
    """
    from zarr_metadata.store.consolidating import consolidate
    from zarr_metadata.store.sources.sinks import sink_for

    settings = Settings(context, chunk_keys=False)
    with store_at(store, anonymous, storage_options) as target:
        return consolidate(target, settings, sink_for(store, target.source) if write else None)


def convert_hierarchy(
    store: Location,
    context: Contexts = None,
    *,
    write: bool = False,
    remove_v2: bool = False,
    anonymous: bool = False,
    storage_options: Mapping[str, Any] | None = None,
) -> Plan:
    """Plan a `zarr.json` beside each v2 node's files, and with `write` write them, the root's last.

    No chunk is touched. With `remove_v2`, the v2 files go once the v3 store has been read back.

    Raises:
        MetadataValidationError: A node has problems or no v3 form, or a `zarr.json` that means
            something else. Nothing was written. A location begins with the key of a file.
        StoreError: The store could not be read whole, or could not be written.
    """
    from zarr_metadata.store.converting import convert
    from zarr_metadata.store.sources.sinks import sink_for

    with store_at(store, anonymous, storage_options) as target:
        sink = sink_for(store, target.source) if write else None
        return convert(target, Settings(context), sink, remove_v2=remove_v2)
