"""From the reasons of each node and of the whole, to each implementation's verdict."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from zarr_metadata.hierarchy.tree import MISNAMED_CHUNKS, NOT_READ, Hierarchy
from zarr_metadata.json_values.views import fingerprint
from zarr_metadata.portability.alike import alike_nodes
from zarr_metadata.portability.nodes import Node
from zarr_metadata.portability.rules import Implementation
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.portability.verdicts import UNSEEN, Reason, Verdict, outcome_of
from zarr_metadata.problems import Loc, ValidationProblem

_BARE_NAN = "a bare NaN or Infinity, which JSON does not have"
_QUOTE_IT = 'write it as a string, such as "NaN", or remove it'
_ODD_ZIPS = {
    "zip_outer_folder": "a store that is not at the top of its zip file",
    "zip_duplicate_key": "a zip file that holds a key twice",
}
_BROKEN_TREE = {"no_node", "missing_parent", "child_of_array", "bad_node_name", "mixed_formats"}

Shared = tuple[Sequence[str], Sequence[Reason]]
"""The paths of some nodes, and the reasons that each of them has."""


def verdicts_on(subject: Subject, implementations: Sequence[Implementation]) -> dict[str, Verdict]:
    of_the_nodes = _reasons_of_the_nodes(subject, implementations)
    not_finite = _not_finite_attributes(subject)
    broken = [
        Reason("unknown", problem.loc, f"an invalid hierarchy ({problem.message})")
        for problem in subject.problems
        if problem.code in _BROKEN_TREE or not subject.nodes
    ]
    of_the_files = list(_reasons_of_the_files(subject.hierarchy)) if subject.hierarchy else []
    if subject.hierarchy and "" in subject.nodes and _has_unseen_nodes(subject.hierarchy):
        of_the_files.append(UNSEEN._replace(loc=subject.place("", ())))
    verdicts = {}
    for implementation, shared in of_the_nodes.items():
        for (zarr_format, node_type, _), (paths, reasons) in not_finite.items():
            support = implementation.support(zarr_format)
            is_read = implementation.reads_groups or node_type != "group"
            if support and is_read and not support.reads_bare_nan:
                shared.append((paths, reasons))
        whole = [reason for rule in implementation.store_rules for reason in rule.reasons(subject)]
        whole += broken if implementation.reads_groups or not subject.nodes else []
        whole = list(dict.fromkeys(whole + of_the_files))
        verdicts[implementation.name] = _verdict(implementation, subject, shared, whole)
    return verdicts


def _reasons_of_the_nodes(
    subject: Subject, implementations: Sequence[Implementation]
) -> dict[Implementation, list[Shared]]:
    found: dict[Implementation, list[Shared]] = {each: [] for each in implementations}
    for paths in alike_nodes(subject.nodes):
        node = Node(subject.nodes[paths[0]])
        for implementation, shared in found.items():
            if reasons := node.reasons(implementation):
                shared.append((paths, reasons))
    return found


def _has_unseen_nodes(hierarchy: Hierarchy) -> bool:
    """Whether there may be nodes that were not read, and that no consolidated metadata tells of."""
    stops = (path for path, below in hierarchy.stops.items() if below == NOT_READ)
    for path in *hierarchy.unlisted, *stops:
        while path and path not in hierarchy.consolidated:
            path = path.rpartition("/")[0]
        if path not in hierarchy.consolidated:
            return True
    return False


def _reasons_of_the_files(hierarchy: Hierarchy) -> Iterator[Reason]:
    """What is wrong with how the store lies in its files, whichever implementation reads it."""
    for found in (*hierarchy.problems, *hierarchy.warnings):
        if found.code == MISNAMED_CHUNKS:
            what = "chunks that are named otherwise than the metadata says"
            yield Reason("misreads", found.loc, what, found.hint)
        elif found.code == "extra_entry" and hierarchy.only_copies:
            yield Reason("unknown", found.loc, "a node that has lost its files", found.hint)
        elif found.code in _ODD_ZIPS:
            yield Reason("unknown", found.loc, _ODD_ZIPS[found.code])


def _verdict(
    implementation: Implementation, subject: Subject, shared: list[Shared], whole: list[Reason]
) -> Verdict:
    def problems() -> Iterator[ValidationProblem]:
        located = [(path, reason) for paths, found in shared for reason in found for path in paths]
        for path, reason in sorted(located, key=lambda pair: pair[0]):
            yield reason.problem(implementation.name, subject.place(path, reason.loc))
        yield from (reason.problem(implementation.name, reason.loc) for reason in whole)

    outcome = outcome_of([*whole, *(reason for _, found in shared for reason in found)])
    return Verdict(outcome, implementation.version, problems)


def _not_finite_attributes(subject: Subject) -> dict[Any, tuple[list[str], list[Reason]]]:
    """By format, node type and attributes: the nodes that have them, and each bare NaN in them."""
    found: dict[Any, tuple[list[str], list[Reason]]] = {}
    for path, attributes in subject.attributes_holding(b"null"):
        kind = subject.nodes[path].record.kind
        key = kind.format.number, kind.node_type, fingerprint(attributes)
        if key not in found:
            places = _not_finite(attributes, ("attributes",))
            found[key] = [], [Reason("refuses", loc, _BARE_NAN, _QUOTE_IT) for loc in places]
        found[key][0].append(path)
    return found


def _not_finite(value: Any, loc: Loc) -> Iterator[Loc]:
    if type(value) is float and not math.isfinite(value):
        yield loc
    elif type(value) in (dict, list):
        for key, item in value.items() if type(value) is dict else enumerate(value):
            yield from _not_finite(item, (*loc, key))
