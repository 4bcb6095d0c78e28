"""Rules about files and consolidated metadata that several implementations share."""

from collections.abc import Iterator

from zarr_metadata.model.paths import ZATTRS, ZMETADATA, key_of
from zarr_metadata.portability.rules import misreads, refuses, unknown
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.problems import Loc

_AGAIN = "run `zarr-metadata consolidate`"


def _with_bom(subject: Subject) -> list[Loc]:
    return subject.with_bom


def _stale_members(subject: Subject) -> Iterator[tuple[Loc, object]]:
    """The place of each stale value in consolidated metadata, and the member that it is in."""
    for problem in subject.problems:
        if problem.code == "stale_entry":
            key, *inside = problem.loc[problem.loc.index("metadata") + 1 :]
            member = inside[0] if inside else None
            yield problem.loc, "attributes" if str(key).endswith(ZATTRS) else member


def _stale_values(subject: Subject) -> Iterator[Loc]:
    return (loc for loc, member in _stale_members(subject) if member in ("shape", "fill_value"))


def _stale_layouts(subject: Subject) -> Iterator[Loc]:
    others = "shape", "fill_value", "attributes", "dimension_names"
    return (loc for loc, member in _stale_members(subject) if member not in others)


def _missing_entries(subject: Subject) -> Iterator[Loc]:
    return (problem.loc for problem in subject.problems if problem.code == "missing_entry")


def _deleted_nodes(subject: Subject) -> Iterator[Loc]:
    """A reader still shows them, with only the fill value. Lost files have a reason of their own."""
    if subject.hierarchy and not subject.hierarchy.only_copies:
        yield from (problem.loc for problem in subject.problems if problem.code == "extra_entry")


def _broken_copies(subject: Subject) -> Iterator[Loc]:
    """The `.zmetadata` files that are not JSON, or whose entries cannot all be read."""
    for path, copies in subject.hierarchy.consolidated.items() if subject.hierarchy else ():
        tree = copies.record.tree
        entries = tree.get("metadata") if type(tree) is dict else None
        is_read = type(entries) is dict and all(type(entry) is dict for entry in entries.values())
        if copies.record.kind.format.number == 2 and not (
            is_read and copies.record.entries is not None
        ):
            yield (key_of(path, ZMETADATA),)


REFUSES_BOM = refuses("a byte order mark", _with_bom, "save the file as UTF-8 without one")

# For the implementations that read consolidated metadata unasked, in place of the nodes' own.
TRUSTS_CONSOLIDATED = (
    refuses("a node that consolidated metadata lacks", _missing_entries, _AGAIN),
    misreads(
        "a shape or a fill value that is stale in consolidated metadata", _stale_values, _AGAIN
    ),
    unknown("a layout that is stale in consolidated metadata", _stale_layouts, _AGAIN),
    unknown("a deleted node that consolidated metadata still has", _deleted_nodes, _AGAIN),
    unknown("consolidated metadata that cannot be read", _broken_copies, _AGAIN),
)
