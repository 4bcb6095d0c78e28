"""Consolidating a store."""

from collections.abc import Collection

from zarr_metadata import limits
from zarr_metadata.hierarchy.consolidation import consolidated_files, copies_at_risk, is_in_copies
from zarr_metadata.hierarchy.plan import Plan, PlanError, PlannedFile
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.problems import MetadataValidationError
from zarr_metadata.store.documents import Get, read_file
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.snapshot import Snapshot
from zarr_metadata.store.sources import StoreError, failing_as
from zarr_metadata.store.sources.sinks import Sink
from zarr_metadata.store.target import Target
from zarr_metadata.store.write import write_plan


def consolidate(target: Target, settings: Settings, sink: Sink | None) -> Plan:
    """The plan, which is carried out if there is somewhere to write it."""
    snapshot, name = Snapshot(target), target.root or "the store"
    hierarchy = snapshot.read_whole(settings, "consolidate")
    if (root := hierarchy.nodes.get("")) and root.node_type == "array":
        raise StoreError(f"cannot consolidate {name}: it is an array, not a group")
    if sink and not sink.takes_consolidated_metadata:
        raise StoreError(f"cannot consolidate {name}: this kind of store does not allow it")
    files = consolidation_of(hierarchy, [""], snapshot, snapshot.get, settings)
    if sink:
        write_plan(sink, files, hierarchy.nodes)
    return Plan(tuple(files))


def consolidation_of(
    hierarchy: Hierarchy, groups: Collection[str], snapshot: Snapshot, get: Get, settings: Settings
) -> list[PlannedFile]:
    """The new consolidated metadata of these groups and of all that have some.

    Raises:
        MetadataValidationError: A node has problems, or an only copy would be lost.
    """
    problems = [problem for problem in hierarchy.problems if not is_in_copies(problem.loc)]
    if hierarchy.consolidated or len(problems) < len(hierarchy.problems):
        lost, plain = snapshot.only_copies(hierarchy), snapshot.plain_folders(hierarchy.nodes)
        problems += copies_at_risk(hierarchy, lost, plain, get)
    if problems:
        raise MetadataValidationError(problems)
    with failing_as("consolidate the store", PlanError):
        files = consolidated_files(hierarchy, groups, get)  # type: ignore[arg-type]
    # Faithful copies of valid nodes are valid, unless they are too many for one document.
    layouts = (node.record.layout for node in hierarchy.nodes.values())
    parts = sum(1 + (layout.declaration_count if layout else 0) for layout in layouts)
    for file in files if parts > limits.ENTRIES else ():
        for problem in read_file(file.key.rpartition("/")[2], file.after, settings).problems:
            raise StoreError(f"cannot write {file.key}, which would not be valid: {problem}")
    return files
