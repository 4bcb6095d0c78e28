"""From what a walk saw to a hierarchy: the rules of the tree, and staleness."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from zarr_metadata import limits
from zarr_metadata.definition.declarations import UnclaimedDeclaration
from zarr_metadata.hierarchy.chunk_keys import problem_of
from zarr_metadata.hierarchy.restoring import paths_with_attributes, restoring_hint
from zarr_metadata.hierarchy.survey import Survey
from zarr_metadata.hierarchy.tree import NOT_READ, Copies, Hierarchy, paths_below
from zarr_metadata.json_values.compare import differences
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model import paths
from zarr_metadata.model.differences import model_of, node_differences, shown, with_defaults_shown
from zarr_metadata.model.entries import place_in_entries
from zarr_metadata.model.paths import ZARR_JSON, ZATTRS, ZGROUP, ZMETADATA, key_of, place_in_files
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import TOO_MANY_PROBLEMS, Loc, ValidationProblem, changed
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import count, show

_MOST_STALE = 10 * limits.PROBLEMS  # in one file


def checked(survey: Survey) -> Hierarchy:
    """The hierarchy that a walk saw, with every problem."""
    folders = dict(sorted(survey.folders.items()))
    nodes = {path: f.node for path, f in folders.items() if f.node is not None}
    consolidated = {path: f.consolidated for path, f in folders.items() if f.consolidated}
    only_copies = tuple(_only_copies(survey, nodes, consolidated))
    node_paths, hint = list(nodes), _stale_hint(survey, nodes, consolidated, only_copies)
    problems, files = list(survey.problems), {}
    unclaimed: dict[Loc, UnclaimedDeclaration] = {}
    stores = survey.separate_stores()
    roots = {"", *stores}
    for path, folder in folders.items():
        if (node := folder.node) is not None:
            kind = node.record.kind
            for problem in node.problems:
                loc = place_in_files(path, kind, problem.loc, problem.code)
                problems.append(changed(problem, loc=loc))
            problems += _tree_problems(path, node, nodes) if path not in roots else ()
            if folder.misnamed:
                problems.append(problem_of(path, node, folder.misnamed))
            for loc, declaration in folder.unclaimed:
                unclaimed[place_in_files(path, kind, loc)] = declaration
        if (copies := folder.consolidated) is not None:
            is_v3 = folder.zarr_format == 3
            at = (key_of(path, ZARR_JSON), envelope.KEY) if is_v3 else (key_of(path, ZMETADATA),)
            stale = _stale(
                survey, path, copies, {p: nodes[p] for p in paths_below(node_paths, path)}
            )
            problems += (changed(p, loc=at + p.loc) for p in copies.problems)
            problems += (changed(p, loc=at + p.loc, hint=hint) for p in _capped(stale))
            unclaimed.update((at + loc, d) for loc, d in copies.unclaimed_declarations.items())
        files.update({key_of(path, name): data for name, data in folder.files.items()})
    for root in stores or [""]:
        if root not in nodes and not paths_below(node_paths, root):
            message = "expected zarr.json, .zgroup or .zarray in the store, found none"
            loc = (key_of(root, ZARR_JSON),)
            problems.append(ValidationProblem(loc, message, "missing_key", "no_node"))
    notes: dict[str, list[str]] = {}
    for path, note in survey.unchecked:
        notes.setdefault(survey.root_of(path), []).append(note)
    return Hierarchy(
        nodes,
        tuple(dict.fromkeys(problems)),  # a policy's reading of a group repeats its entries' ones
        unclaimed,
        tuple(note for _, note in survey.unchecked),
        tuple(survey.warnings),
        files=files,
        consolidated=consolidated,
        beside={key_of(p, name): r for p, f in folders.items() for name, r in f.beside.items()},
        only_copies=only_copies,
        stops=survey.stops,
        unlisted=tuple(survey.unlisted),
        depth=survey.depth,
        store_notes={root: (*notes.get(root, ()), *notes.get("", ())) for root in stores},
    )


def _capped(problems: Iterator[ValidationProblem]) -> Iterator[ValidationProblem]:
    """Every group above a node may lack its entry, so a small store could have millions of these."""
    yield from islice(problems, _MOST_STALE)
    if next(problems, None):
        yield TOO_MANY_PROBLEMS


def _tree_problems(
    path: str, node: NodeReading, nodes: Mapping[str, NodeReading]
) -> Iterator[ValidationProblem]:
    """What is wrong with where a node below the root is."""
    kind, above = node.record.kind, path.rpartition("/")[0]
    number = kind.format.number
    for problem in paths.problems_of_path(
        path, number, lambda at: nodes[at].node_type if at in nodes else UNSET
    ):
        group_file = key_of(above, ZARR_JSON if number == 3 else ZGROUP)
        key = group_file if problem.code == "missing_parent" else key_of(path, kind.file)
        yield changed(problem, loc=(key,))
    if above in nodes and (wanted := nodes[above].record.kind.format.number) != number:
        message = f"expected v{wanted}, like its group, found v{number}"
        hint = "`zarr-metadata convert` gives the v2 nodes a v3 form"
        yield ValidationProblem(
            (key_of(path, kind.file),), message, code="mixed_formats", hint=hint
        )


def _stale(
    survey: Survey, group: str, copies: Copies, below: Mapping[str, NodeReading]
) -> Iterator[ValidationProblem]:
    """Where a group's consolidated metadata does not say what the nodes below the group say."""
    tree, prefix, zarr_format = copies.record.tree, key_of(group, ""), copies.record.kind.format
    if type(tree) is not dict or type(tree.get("metadata")) is not dict:
        return
    actual = {
        p.removeprefix(prefix): n for p, n in below.items() if n.record.kind.format is zarr_format
    }
    if zarr_format.number == 2 and (own := survey.folders[group].node):
        actual[""] = own  # a `.zmetadata` lists its own group too
    for path, node in actual.items():
        if (copy := copies.nodes.get(path)) is None:
            message = f"expected an entry for the store's node {show(path, 200)}, found none"
            at = place_in_entries(path, node.record.kind, ())
            yield ValidationProblem(at, message, "missing_key", "missing_entry")
        elif model_of(node) is not None:  # else the node needs mending, and its problems say so
            for loc, stored, found in _written_differences(node, copy):
                message = f"expected {shown(stored)}, as the node itself has, found {shown(found)}"
                at = place_in_entries(path, copy.record.kind, loc)
                given = None if found is UNSET else found
                yield ValidationProblem(at, message, code="stale_entry", input=given)
    for path in copies.nodes:
        if path not in actual and survey.was_searched(prefix + path):
            message = f"expected an entry only for a node in the store, found {show(path, 200)}"
            at = place_in_entries(path, copies.nodes[path].record.kind, ())
            yield ValidationProblem(at, message, "unknown_key", "extra_entry")


def _written_differences(node: NodeReading, copy: NodeReading) -> list[tuple[Loc, Any, Any]]:
    """Where the two differ in meaning, with their values there, also if one spells out a default."""
    capped = islice(node_differences(node, copy), _MOST_STALE + 1)
    found = [(d.loc, d.a, d.b) for d in (with_defaults_shown(each, node, copy) for each in capped)]
    # A setting that both write alike may count in only one, because of another that differs.
    return [(loc, a, b) for loc, a, b in found if next(differences(a, b), None)] or found


def _only_copies(
    survey: Survey, nodes: Mapping[str, NodeReading], consolidated: Mapping[str, Copies]
) -> Iterator[str]:
    """The paths of the nodes of whose metadata a consolidated entry may be all that is left."""
    has_nodes_below_root = any(path for path in nodes)
    for group, copies in consolidated.items():
        if survey.stops.get(group, NOT_READ) != NOT_READ:
            continue  # a link back up, to a group that has had its turn
        with_attributes = paths_with_attributes(copies)
        for entry in *copies.nodes, *sorted(with_attributes.difference(copies.nodes)):
            path = key_of(group, entry).rstrip("/")
            folder = survey.folders.get(path)
            if entry not in copies.nodes and not (folder and folder.node):
                continue  # neither side has a node here, so the walk did not look for a `.zattrs`
            if folder is None:
                is_lost = not (has_nodes_below_root and survey.is_deleted(path))
            else:
                is_lost = (
                    folder.node is None
                    or folder.node.record.tree is UNSET
                    or any(problem.kind == "invalid_json" for problem in folder.node.problems)
                    or (
                        folder.zarr_format == 2
                        and ZATTRS not in folder.files
                        and entry in with_attributes
                    )
                )
            if is_lost:
                yield path


def _stale_hint(
    survey: Survey,
    nodes: Mapping[str, NodeReading],
    consolidated: Mapping[str, Copies],
    only_copies: tuple[str, ...],
) -> str:
    if not only_copies:
        root = survey.folders[""]
        option = " --context v2" if root.zarr_format == 2 and root.beside else ""
        return (
            f"the consolidated metadata is stale: `zarr-metadata consolidate{option}` refreshes it"
        )
    files = {
        key_of(path, name): UNSET if data is None else data  # None would say that it is absent
        for path, folder in survey.folders.items()
        for name, data in folder.files.items()
    }
    seen = Hierarchy(nodes, (), {}, (), files=files, consolidated=consolidated, stops=survey.stops)
    first, *rest = only_copies
    others = f" and {count(len(rest), 'other node')}" if rest else ""
    return (
        f"the consolidated metadata may be the only copy for {paths.named(first)}{others}: "
        f"keep it; {restoring_hint(seen, only_copies, files.get)}"
    )
