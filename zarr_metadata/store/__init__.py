"""Whole hierarchies, v2 or v3: checking, repairing and comparing them."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.hierarchy.compare import Difference, diff_hierarchies
from zarr_metadata.hierarchy.plan import RepairedFile, RepairedHierarchy
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.json_values.views import JSON
from zarr_metadata.model.repairs.null_fill import chosen_fill
from zarr_metadata.pickles import publish
from zarr_metadata.policy import Policy
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import Location, StoreError
from zarr_metadata.store.target import store_at

__all__ = [
    "Difference",
    "Hierarchy",
    "RepairedFile",
    "RepairedHierarchy",
    "StoreError",
    "diff_hierarchies",
    "read_hierarchy",
    "read_hierarchy_async",
    "repair_hierarchy",
]

publish(__name__, Difference, Hierarchy, RepairedFile, RepairedHierarchy)
StoreError.__module__ = __name__  # `publish` would leave it in `sources`, which is not public


def read_hierarchy(
    store: Location,
    context: Context | None = None,
    *,
    policy: Policy | None = None,
    depth: int | None = None,
    anonymous: bool = False,
    storage_options: Mapping[str, Any] | None = None,
    progress: Callable[[int], object] | None = None,
) -> Hierarchy:
    """Read every node of a store, and check the whole. No chunk is listed or read.

    Args:
        store: A directory, a zip file, a mapping from keys to bytes, or a URL.
        context: The context for nodes of its format.
        policy: House rules for every node and every consolidated entry.
        depth: How many levels below the root to read. 0 is the root alone.
        anonymous: Whether to send requests to a cloud store without credentials.
        storage_options: Passed to `obstore.store.from_url`, such as `endpoint` or `region`.
        progress: Called with the number of folders read so far.

    Raises:
        StoreError: The store could not be opened, or a read or a listing failed.
        TypeError: `context` is no context, or `policy` no policy.
    """
    settings = Settings(context, [] if policy is None else [policy], depth, progress)
    with store_at(store, anonymous, storage_options) as target:
        return target.read(settings)


async def read_hierarchy_async(
    store: Location, context: Context | None = None, **options: Any
) -> Hierarchy:
    """`read_hierarchy`, without blocking the event loop."""
    return await asyncio.to_thread(read_hierarchy, store, context, **options)


def repair_hierarchy(
    store: Location,
    context: Context | None = None,
    *,
    write: bool = False,
    null_fill: JSON = None,
    anonymous: bool = False,
    storage_options: Mapping[str, Any] | None = None,
) -> RepairedHierarchy:
    """Work out the repairs of a store's files, and with `write` make them in a local directory.

    Each file is replaced in one step. Consolidated copies are repaired too, also in groups above.
    `null_fill` takes the place of a null v3 fill value in each array whose data type it fits,
    unless the array or a copy of it has another value.

    Raises:
        StoreError: A read or a write failed, or `write` was asked of a store that is not local or
            of a file that a link leads out of the store to.
        TypeError: `context` is no context.
        ValueError: `null_fill` is not a JSON value.
    """
    settings, null_fill = Settings(context), chosen_fill(null_fill)
    with store_at(store, anonymous, storage_options) as target:
        return target.repair(settings, write=write, null_fill=null_fill)
