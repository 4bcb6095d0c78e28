"""Whole hierarchies, v2 or v3: checking, repairing and comparing them."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.policy import Policy
from zarr_metadata.store.compare import Difference, diff_hierarchies
from zarr_metadata.store.hierarchy import Hierarchy
from zarr_metadata.store.repair import RepairedFile
from zarr_metadata.store.sources import Location, StoreError
from zarr_metadata.store.target import RepairedHierarchy, store_at
from zarr_metadata.store.walk import Settings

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
        policy: House rules for every node.
        depth: How many levels below the root to read. 0 is the root alone.
        anonymous: Whether to send requests to a cloud store without credentials.
        storage_options: Passed to `obstore.store.from_url`, such as `endpoint` or `region`.
        progress: Called with the number of folders read so far.

    Raises:
        StoreError: The store could not be opened, or a read or a listing failed.
    """
    if depth is not None and depth < 0:
        raise ValueError(f"expected a depth of at least 0, found {depth}")
    with store_at(store, anonymous, storage_options) as target:
        return target.read(Settings(context, [policy] if policy else [], depth, progress))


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
    anonymous: bool = False,
    storage_options: Mapping[str, Any] | None = None,
) -> RepairedHierarchy:
    """Work out the repairs of a store's files, and with `write` make them in a local directory.

    Each file is replaced in one step. Consolidated copies are repaired too, also in groups above.

    Raises:
        StoreError: A read or a write failed, or `write` was asked of a store that is not local.
    """
    with store_at(store, anonymous, storage_options) as target:
        return target.repair(Settings(context), write=write)
