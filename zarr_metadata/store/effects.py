"""What programs will see differently once a store has been converted."""

from collections.abc import Iterator, Mapping

from zarr_metadata.conventions.inspection import attributes_of
from zarr_metadata.conventions.ome.declared import declared_at
from zarr_metadata.hierarchy.consolidation import listed
from zarr_metadata.hierarchy.conversion import format_of
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.kinds import V3
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.model.v2_facts import DIMENSIONS
from zarr_metadata.wording import show


def effects_of(
    before: Hierarchy, after: Hierarchy, *, keeps_v2: bool
) -> tuple[tuple[str, ...], dict[str, tuple[str, str]]]:
    """The notes of a conversion's plan, and each implementation's outcome before and after it."""
    old = {path: node for path, node in before.nodes.items() if format_of(node) == 2}
    if not old:
        return (), {}
    # These take a while to load, and a program that only reads stores does not need them.
    from zarr_metadata.portability import opens_in
    from zarr_metadata.portability.verdicts import CODES

    was, now = opens_in(before), opens_in(after)
    notes = []
    for name, verdict in now.items():
        if was[name].outcome == "opens" and verdict.outcome != "opens":
            reason = next(p for p in verdict.problems if p.code == CODES[verdict.outcome])
            if reason.loc[1:] != ("zarr_format",):
                where = listed([str(reason.loc[0]).rpartition("/")[0]])
                notes.append(f"{name} opens the v2 store, but in v3 {reason.message} (in {where})")
            elif keeps_v2:
                notes.append(f"{name} cannot read v3, and will go on reading the v2 files")
            else:
                notes.append(f"{name} cannot read v3, and will no longer open the store")
    notes += _seen_differently(old, after.nodes)
    return tuple(notes), {name: (was[name].outcome, now[name].outcome) for name in now}


def _seen_differently(
    old: Mapping[str, NodeReading], new: Mapping[str, NodeReading]
) -> Iterator[str]:
    arrays = [path for path, node in old.items() if node.node_type == "array"]
    if paths := [path for path in arrays if _gains_nodata(old[path], new[path])]:
        yield (
            f"gdal will take 0 for nodata in {listed(paths)}: v3 needs a fill value where v2 had"
            " none, and other readers gave 0 for absent chunks"
        )
    if paths := [path for path in arrays if _is_renamed(old[path], new[path])]:
        yield f"xarray will see OME's axes as the dimensions of {listed(paths)}"
    if paths := [path for path in arrays if _loses_its_mask(old[path], new[path])]:
        yield (
            f"xarray will no longer mask the fill value of {listed(paths)}: in v3 it can mask none"
            " for bytes, times or records"
        )
    if paths := [path for path in arrays if type(old[path].record.tree["dtype"]) is list]:
        yield f"zarr-python 3.1 will refuse the records of {listed(paths)} in v3: 3.5 reads them"
    if paths := [path for path in arrays if DIMENSIONS in attributes_of(old[path])]:
        yield (
            "a program that reads the attributes itself will find xarray's v3 spelling of dimension"
            f" names and masks in {listed(paths)}"
        )
    versions: dict[str, list[str]] = {}
    for path in old:
        if ome := declared_at(path, old):
            versions.setdefault("" if ome.is_known else show(ome.version), []).append(path)
    for version, paths in versions.items():
        if version:
            yield (
                f"readers of OME-Zarr may not open {listed(paths)} in v3: only 0.4 is upgraded, so"
                f" the attributes of the version {version} stay as they are"
            )
        else:
            yield f"readers of OME-Zarr will find the version 0.5 in {listed(paths)}"
    if paths := [path for path in arrays if _needs_numcodecs(new[path])]:
        yield (
            f"v3 has only zarr-python's names for the codecs or data types of {listed(paths)}:"
            " check the store with `--context zarr-python`"
        )


def _gains_nodata(old: NodeReading, new: NodeReading) -> bool:
    return old.record.tree["fill_value"] is None and new.record.tree["fill_value"] in (0, [0, 0])


def _loses_its_mask(old: NodeReading, new: NodeReading) -> bool:
    # A time that is NaT is missing to xarray with no mask.
    has_mask = old.record.tree["fill_value"] not in (None, "NaT", -(2**63))
    keeps_it = attributes_of(new).keys() & {"_FillValue", "missing_value"}
    return DIMENSIONS in attributes_of(old) and has_mask and not keeps_it


def _is_renamed(old: NodeReading, new: NodeReading) -> bool:
    names = attributes_of(old).get(DIMENSIONS)
    return names is not None and new.record.tree.get("dimension_names", names) != names


def _needs_numcodecs(node: NodeReading) -> bool:
    claimant = V3.default_context.claimant
    return not all(claimant(found.read_as, found.name or "") for _, found in node.declarations())
