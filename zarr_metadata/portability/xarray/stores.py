"""All that xarray has against a store, beyond what zarr-python has."""

from collections.abc import Iterator

from zarr_metadata import limits
from zarr_metadata.model.read import consolidated_in
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.portability.verdicts import UNSEEN, Reason
from zarr_metadata.portability.xarray.datasets import Dataset, Store, datasets_of, is_v2
from zarr_metadata.portability.xarray.decoding import decoding_reasons, stale_decoding
from zarr_metadata.portability.xarray.dimensions import dimension_reasons

_ROOT_ARRAY = Reason("refuses", (), "a store whose root is an array", "open the group above it")


def store_reasons(subject: Subject) -> Iterator[Reason]:
    """Each reason, up to the limit on refusals: an image store has one for every array."""
    store, refusals = Store(subject), 0
    for path, reason in _reasons_by_path(subject, store):
        loc = store.place(path, reason.loc)
        refusals += reason.outcome == "refuses"
        if refusals > limits.PROBLEMS:
            yield Reason("refuses", loc, f"more than the {limits.PROBLEMS} things that are listed")
            return
        yield Reason(reason.outcome, loc, reason.what, reason.hint)


def _reasons_by_path(subject: Subject, store: Store) -> Iterator[tuple[str, Reason]]:
    hierarchy = subject.hierarchy
    is_walked = hierarchy is not None and hierarchy.is_walked
    datasets = datasets_of(store.nodes, store.roots)
    for root in store.roots:
        if (node := store.nodes.get(root)) is None:
            continue
        if is_walked and node.record.kind.node_type == "array":
            yield root, _ROOT_ARRAY
        elif not _is_all_seen(subject, store, root):
            yield root, UNSEEN
    lone = None if is_walked else store.nodes.get("")
    if lone is not None and lone.record.layout is not None and not lone.problems:
        # It is judged as the only array of a group. A `.zarray` alone does not show its names.
        document = lone.record.tree
        if not is_v2(document) or "attributes" in document:
            datasets = [Dataset("", None, {"": document})]
    yield from dimension_reasons(datasets)
    yield from decoding_reasons(datasets)
    for path, copy in store.nodes.items() if store.copies else ():
        own = subject.nodes.get(path)
        if own is not None and own.record.layout is not None and copy.record.layout is not None:
            yield from (
                (path, reason) for reason in stale_decoding(own.record.tree, copy.record.tree)
            )


def _is_all_seen(subject: Subject, store: Store, root: str) -> bool:
    """Whether every node that xarray would read is among those that were read."""
    hierarchy = subject.hierarchy
    if hierarchy is not None and hierarchy.is_walked:
        # Such a note says that the walk ended at a depth, or that the store cannot be listed.
        has_gaps = any(note.startswith("nodes ") for note in hierarchy.unchecked)
        return root in store.copies or not (has_gaps or hierarchy.stops)
    # One document is enough only if it is consolidated, since xarray then reads no other.
    return len(store.nodes) > 1 or consolidated_in(store.nodes[root].record) is not None
