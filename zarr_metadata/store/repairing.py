"""Repairing a target: restoring its lost files, and then mending the files that have repairs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from zarr_metadata.hierarchy.chunk_keys import separator_repairs
from zarr_metadata.hierarchy.plan import PlanError, RepairedFile, RepairedHierarchy
from zarr_metadata.hierarchy.restoring import LOST_FILE, restored_files
from zarr_metadata.hierarchy.tree import Hierarchy, depth_of
from zarr_metadata.json_values.views import JSON
from zarr_metadata.model.paths import METADATA_FILES, ZARR_JSON, ZMETADATA, key_of, may_lead_out
from zarr_metadata.model.repairs.null_fill import NULL_FILL, has_null_fill, why_unfit
from zarr_metadata.model.repairs.repair import entry_path
from zarr_metadata.problems import ValidationProblem, changed
from zarr_metadata.store.repair import Candidate, Choice, candidates_above, repaired_files
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.snapshot import Snapshot
from zarr_metadata.store.sources import Directory, failing_as
from zarr_metadata.store.sources.sinks import Sink
from zarr_metadata.store.target import Target
from zarr_metadata.store.write import write_plan
from zarr_metadata.wording import show


def repair(
    target: Target, settings: Settings, choice: Choice, sink: Sink | None
) -> RepairedHierarchy:
    """The repairs, which are made if there is somewhere to write them."""
    snapshot = Snapshot(target)
    current = snapshot.seen_through(snapshot.get)
    hierarchy = current.read(settings)
    restored: dict[str, RepairedFile] = {}
    if LOST_FILE in choice.codes and target.file is None:
        with failing_as("restore a file", PlanError):
            lost = snapshot.only_copies(hierarchy)
            restored = {file.key: file for file in restored_files(hierarchy, lost, snapshot.get)}
    if restored:  # a copy may have its writer's bugs too
        current = snapshot.seen_through(snapshot.with_files(restored.values()), restored)
        hierarchy = current.read(settings)
    mended = repaired_files(_candidates(current, hierarchy), settings, choice)
    by_key = dict(restored)
    for file in mended:
        if first := restored.get(file.key):
            file = replace(first, after=file.after, repairs=first.repairs + file.repairs)
        by_key[file.key] = file
    files = tuple(by_key.values())
    if sink:
        write_plan(sink, files, hierarchy.nodes if target.file is None else [""])
    if mended:
        hierarchy = current.read(settings, mended)
    # Problems are placed in the new text, which a dry run could not fetch again.
    new = {file.key: file.after for file in files if file.key in hierarchy.files}
    hierarchy = replace(hierarchy, files={**hierarchy.files, **new})
    if choice.null_fill is not None and NULL_FILL in choice.codes:
        hierarchy = _with_fills_explained(hierarchy, choice.null_fill)
    return RepairedHierarchy(files, hierarchy)


def _candidates(target: Target, hierarchy: Hierarchy) -> Iterator[Candidate]:
    """The files that may need repairs: nodes before the groups that have their copies."""
    source = target.source if target.file in (None, *METADATA_FILES) else None
    nested = separator_repairs(hierarchy)
    places = *(problem.loc for problem in hierarchy.problems), *hierarchy.unclaimed_declarations
    # A sound consolidated copy needs no repair, but may contradict that of its node.
    names = (ZARR_JSON, ZMETADATA) if nested else (ZARR_JSON,)
    with_copies = (key_of(path, name) for path in hierarchy.consolidated for name in names)
    wanted = {target.file, *with_copies, *(loc[0] for loc in places)}
    keys = {key: None for key in hierarchy.files if key in wanted}
    if isinstance(source, Directory) and target.file:  # the nodes that the one file has copies of
        nodes = {p: n for p, n in hierarchy.nodes.items() if not p or not may_lead_out(p)}
        keys = {key_of(p, node.record.kind.file): None for p, node in nodes.items()} | keys
    for key in sorted(keys, key=lambda key: -depth_of(key)):
        fetch = partial(target.bytes_of, hierarchy, key)
        yield Candidate(key, fetch, source, key.rpartition("/")[0], separators=nested)
    if isinstance(source, Directory):
        and_below = target.file is None or len(hierarchy.nodes) > 1
        above = candidates_above(source.root, nested, and_below=and_below)
        yield from (file for file in above if file.key not in keys)


def _with_fills_explained(hierarchy: Hierarchy, value: JSON) -> Hierarchy:
    """With the reason, at each null fill value that stays, why the user's did not go there."""
    reasons = {}
    for path, node in hierarchy.nodes.items():
        if node.record.kind.format.number == 3 and has_null_fill(node):
            why = why_unfit(node, value) or "another document of this array has another value"
            reasons[path] = f"{show(value)} was not put here: {why}"

    def explained(problem: ValidationProblem) -> ValidationProblem:
        if problem.loc[-1:] != ("fill_value",):
            return problem
        folder = "" if hierarchy.document else str(problem.loc[0]).rpartition("/")[0]
        path = key_of(folder, entry_path(problem.loc[1:])).rstrip("/")
        if path not in reasons:
            return problem
        return changed(problem, message=f"{problem.message} ({reasons[path]})")

    return replace(hierarchy, problems=tuple(map(explained, hierarchy.problems)))
