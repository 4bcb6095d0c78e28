"""Converting a v2 store to v3, by writing `zarr.json` beside its files."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from zarr_metadata.conventions import check_conventions
from zarr_metadata.conventions.inspection import attributes_of
from zarr_metadata.conventions.ome.declared import MEMBERS
from zarr_metadata.hierarchy.consolidation import copies_at_risk, is_in_copies
from zarr_metadata.hierarchy.conversion import (
    differences_across,
    disagreement,
    format_of,
    in_v3,
)
from zarr_metadata.hierarchy.plan import Plan, PlanError, PlannedFile, spelled
from zarr_metadata.hierarchy.tree import Hierarchy, depth_of
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.views import text_of
from zarr_metadata.model import read_node_metadata_v3
from zarr_metadata.model.conversion.attributes import is_nczarr
from zarr_metadata.model.differences import node_differences, with_defaults_shown
from zarr_metadata.model.dtypes import zarr_python_context
from zarr_metadata.model.paths import (
    V2_NODE_FILES,
    ZARR_JSON,
    ZARRAY,
    ZATTRS,
    ZGROUP,
    ZMETADATA,
    key_of,
    place_in_files,
)
from zarr_metadata.model.v2_facts import DIMENSIONS
from zarr_metadata.problems import MetadataValidationError, ValidationProblem, changed, under
from zarr_metadata.store import ome
from zarr_metadata.store.consolidating import consolidation_of
from zarr_metadata.store.documents import Get
from zarr_metadata.store.effects import effects_of
from zarr_metadata.store.formats import in_writing_order
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.snapshot import Snapshot
from zarr_metadata.store.sources import Directory, StoreError, failing_as
from zarr_metadata.store.sources.sinks import Sink
from zarr_metadata.store.target import Target
from zarr_metadata.store.write import check_plan, is_in_v2_group, write_plan


def convert(target: Target, given: Settings, sink: Sink | None, *, remove_v2: bool) -> Plan:
    """The plan, which is carried out if there is somewhere to write it."""
    snapshot, contexts = Snapshot(target), [*given.contexts, zarr_python_context()]
    settings = Settings(contexts, chunk_keys=False)
    as_v2 = Settings(contexts, progress=given.progress)
    as_v2.first_format = 2
    before = snapshot.read_whole(as_v2, "convert", _preferring_v2(snapshot.get))
    if remove_v2 and isinstance(target.source, Directory) and is_in_v2_group(target.source.root):
        why = "the v2 group above would lose it. Convert the whole store"
        raise StoreError(f"cannot remove the v2 files of {target.name}: {why}")

    with failing_as("convert the store", PlanError):
        files = _node_files(before, snapshot, settings)
    if remove_v2:  # a `.zmetadata` may have attributes of a folder that is no node
        plain = snapshot.plain_folders(before.nodes)
        at_risk = copies_at_risk(before, (), plain, snapshot.get)
        if problems := [p for p in at_risk if str(p.loc[0]).endswith(ZMETADATA)]:
            raise MetadataValidationError(problems)
    get = _without_v2(snapshot.with_files(files.values()))
    after = snapshot.seen_through(get).read(settings)
    if problems := _new_problems(before, after):
        raise MetadataValidationError(problems)
    groups = before.consolidated if sink is None or sink.takes_consolidated_metadata else ()
    for file in consolidation_of(after, groups, snapshot, get, settings):
        node = files.get(file.key, replace(file, summary="the group"))
        summary = f"{node.summary}, with {file.summary}"
        files[file.key] = replace(node, after=file.after, summary=summary)
    keys = (key_of(path, ZARR_JSON) for path in in_writing_order(after.nodes))
    written = [files[key] for key in keys if key in files]
    removed = list(_removals(before, snapshot)) if remove_v2 else []

    if after.problems:  # all are in consolidated metadata, which the plan has since refreshed
        after = snapshot.seen_through(_without_v2(snapshot.with_files(written))).read(settings)
    notes, opens_in = effects_of(before, after, keeps_v2=not remove_v2)
    if sink:
        check_plan(sink, removed)
        write_plan(sink, written, after.nodes)
        if removed:
            _read_back(target, settings, after)
            write_plan(sink, removed, ())
    return Plan((*written, *removed), notes, opens_in)


def _preferring_v2(get: Get) -> Get:
    """Below the root, hides the `zarr.json` that an earlier run left beside a node's v2 files."""

    def get_v2_first(key: str) -> object:
        path, _, name = key.rpartition("/")
        if (
            path
            and name == ZARR_JSON
            and any(get(key_of(path, n)) is not None for n in (ZARRAY, ZGROUP))
        ):
            return None
        return get(key)

    return get_v2_first


def _without_v2(get: Get) -> Get:
    return lambda key: None if key.endswith((*V2_NODE_FILES, ZMETADATA)) else get(key)


def _node_files(
    before: Hierarchy, snapshot: Snapshot, settings: Settings
) -> dict[str, PlannedFile]:
    """By key, the `zarr.json` of each v2 node that lacks one."""
    # The problems of a store that is partly v3 already are looked at once all of it is.
    problems = [
        problem
        for problem in before.problems
        if problem.code != "mixed_formats"
        and not (is_in_copies(problem.loc) and str(problem.loc[0]).endswith(ZARR_JSON))
    ]
    files = {}
    for path, node in before.nodes.items():
        if format_of(node) == 3 or node.problems:
            continue
        key, kind = key_of(path, ZARR_JSON), node.record.kind
        there = snapshot.get(key)
        try:
            if there in (None, b""):  # a power cut may leave a new file empty
                text = spelled(in_v3(path, before.nodes, ome.upgrade).record.tree)
                summary, origin = f"the {node.node_type} in v3", key_of(path, kind.file)
                files[key] = PlannedFile(key, there, text, summary=summary, origin=origin)
            elif (existing := read_node_metadata_v3(there, settings.context_for(3))).problems:
                problems += under((key,), existing.problems)
            else:
                model = in_v3(path, before.nodes, ome.upgrade)
                problems += (
                    disagreement(with_defaults_shown(difference, model, existing))
                    for difference in differences_across(model, existing, path)
                )
        except MetadataValidationError as error:
            problems += (changed(p, loc=place_in_files(path, kind, p.loc)) for p in error.problems)
    if problems:
        raise MetadataValidationError(problems)
    return files


def _new_problems(before: Hierarchy, after: Hierarchy) -> list[ValidationProblem]:
    """What v3 forbids and v2 allowed: some names, and some things in OME-Zarr."""
    problems = [problem for problem in after.problems if not is_in_copies(problem.loc)]
    broken = check_conventions(after, lambda path: True).problems
    if broken and not check_conventions(before, lambda path: True).problems:
        problems += broken

    def at_its_v2_file(problem: ValidationProblem) -> ValidationProblem:
        path = str(problem.loc[0]).rpartition("/")[0]
        if (node := before.nodes.get(path)) is None or format_of(node) == 3:
            return problem
        loc, message = (key_of(path, node.record.kind.file),), f"in v3, {problem.message}"
        return changed(problem, loc=loc, message=message, code="no_v3_form")

    return [at_its_v2_file(problem) for problem in problems]


def _removals(before: Hierarchy, snapshot: Snapshot) -> Iterator[PlannedFile]:
    """The v2 files, in an order that leaves a valid part of the v2 store after every step."""
    keys = [key_of(path, ZMETADATA) for path in sorted(before.consolidated, key=depth_of)]
    keys = [key for key in keys if key in before.files]
    # Without its `.zattrs`, a node would differ from its v3 form. So that file goes second.
    nodes = [key for key in before.files if key.endswith((ZARRAY, ZGROUP))]
    attributes = [key for key in before.files if key.endswith(ZATTRS)]
    for path, node in before.nodes.items():
        key = key_of(path, ZATTRS)
        if format_of(node) == 3 and _is_carried_over(snapshot.get(key), attributes_of(node)):
            attributes.append(key)
    keys += sorted(nodes + attributes, key=lambda k: (-depth_of(k), k.endswith(ZATTRS), k))
    for key in keys:
        yield PlannedFile(key, snapshot.get(key), None, summary="v2 metadata")


def _is_carried_over(data: object, attributes: Mapping[str, Any]) -> bool:
    """Whether a `.zattrs` that has no v2 node is just what an interrupted removal left."""
    tree, problems = load(data)
    if type(tree) is not dict or problems:
        return False
    respelled: Iterable[str] = (DIMENSIONS, "_FillValue", *(MEMBERS if "ome" in attributes else ()))
    return all(
        key in respelled
        or is_nczarr(key)
        or (key in attributes and text_of(value) == text_of(attributes[key]))
        for key, value in tree.items()
    )


def _read_back(target: Target, settings: Settings, planned: Hierarchy) -> None:
    """Raise a `StoreError` unless the store itself now holds the v3 hierarchy that was planned."""
    snapshot = Snapshot(target)
    found = snapshot.read_whole(settings, "convert", _without_v2(snapshot.get))
    differing = (
        path
        for path in {*found.nodes, *planned.nodes}
        if path not in found.nodes
        or path not in planned.nodes
        or next(node_differences(planned.nodes[path], found.nodes[path]), None)
    )
    unconverted = (
        path
        for path in snapshot.plain_folders(found.nodes)
        if any(snapshot.get(key_of(path, name)) is not None for name in (ZARRAY, ZGROUP))
    )
    if found.problems or next(differing, None) is not None or next(unconverted, None) is not None:
        why = "the v3 store does not read back as it was written. Run it again"
        raise StoreError(f"cannot remove the v2 files of {target.root or 'the store'}: {why}")
