"""House rules: what a service asks of a document or a store beyond the specs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal, TypeVar, overload

from pydantic import TypeAdapter

from zarr_metadata.conventions import with_conventions
from zarr_metadata.definition.bridge.plugin import HouseRules
from zarr_metadata.hierarchy.adding import extended, hierarchy_of, in_folder, place_of, place_of_any
from zarr_metadata.hierarchy.tree import Hierarchy, files_with_unread_nodes, opened_parts
from zarr_metadata.json_values.views import tree_of
from zarr_metadata.model import kinds
from zarr_metadata.model.allow_lists import format_not_allowed
from zarr_metadata.model.document import Document
from zarr_metadata.model.entries import place_in_entries
from zarr_metadata.model.nodes import parse_attributes
from zarr_metadata.model.paths import ZMETADATA, key_of
from zarr_metadata.model.read import (
    amended,
    consolidated_in,
    reading_from,
    with_entries,
    with_remarks,
)
from zarr_metadata.model.reading import Reading
from zarr_metadata.problems import Collector, ValidationProblem, changed, expected, under
from zarr_metadata.v3 import envelope

__all__ = ["Policy"]

R = TypeVar("R", bound=Reading[Any])
D = TypeVar("D", bound=Document)


@dataclass(frozen=True, kw_only=True)
class Policy(HouseRules):
    """House rules as a value. Call `check`, or put it in `Annotated` on a model or a reading.

    It applies in pydantic's validation context too, alone or among that context's values.
    The rules run even when the document breaks the spec, so that all problems come at once.

    Attributes:
        refuse_unclaimed: Whether each of `unclaimed_declarations` is a problem. That makes the
            context an allow-list. If only one format is given a context, the other is refused.
        rules: Functions that take a node's reading and yield problems, located in its document.
        hierarchy_rules: Functions that take a `Hierarchy` and yield problems, whose locations
            begin with a node's path or a file's key. For one document, the hierarchy is that
            document and its consolidated entries. In a folder of stores, each is a hierarchy.
        attributes: A pydantic type that the node's attributes must fit.
        opens_in: Names from `portability.IMPLEMENTATIONS`. Whatever one of them refuses, misreads
            or was not measured on is a problem.
        node_type: `"array"` or `"group"`, to apply `refuse_unclaimed`, `rules` and `attributes`
            to those alone.
        conventions: Whether one document must fit the conventions that it declares, such as
            OME-Zarr, as `validate` asks of one file. Its `report()` then has their warnings too.
            A store is checked for them without this.
    """

    refuse_unclaimed: bool = False
    rules: Sequence[Callable[[Any], Iterable[ValidationProblem] | None]] = ()
    hierarchy_rules: Sequence[Callable[[Hierarchy], Iterable[ValidationProblem] | None]] = ()
    attributes: Any = None
    opens_in: Sequence[str] = ()
    node_type: Literal["array", "group"] | None = None
    conventions: bool = False

    def __post_init__(self) -> None:
        if self.node_type not in ("array", "group", None):
            raise ValueError(f'expected "array", "group" or None, found {self.node_type!r}')
        object.__setattr__(self, "rules", tuple(self.rules))
        object.__setattr__(self, "hierarchy_rules", tuple(self.hierarchy_rules))
        names = [self.opens_in] if isinstance(self.opens_in, str) else self.opens_in
        object.__setattr__(self, "opens_in", tuple(map(_implementation, names)))

    @overload
    def check(self, reading: R) -> R: ...
    @overload
    def check(self, reading: D) -> Reading[D]: ...
    @overload
    def check(self, reading: Hierarchy) -> Hierarchy: ...

    def check(self, reading: Any) -> Any:
        """Apply the policy to a reading, a model or a hierarchy. It never raises for a problem.

        Each entry of consolidated metadata is checked too, by the specs and by the policy.

        Returns:
            For a reading, that reading with this policy's problems after its own, and so with no
            model if there are any. For a model, its reading, whose `metadata` is that model if it
            passes. For a hierarchy, that hierarchy with the problems added.
        """
        if isinstance(reading, Hierarchy):
            # What was not reached is left out, since its own read knows that better.
            more = self._with_conventions(reading)
            hierarchy = extended(_with_nodes_checked(self, reading), more.problems, more.warnings)
            return with_rules_of_the_whole(self, hierarchy)
        if isinstance(reading, Document):
            reading = reading_from(reading.record, (), reading)
        if not isinstance(reading, Reading):
            found = type(reading).__name__
            raise TypeError(f"expected a reading, a model or a hierarchy, found a {found}")
        whole = with_node_rules(self, reading)
        if self.opens_in:
            reasons = _new_among(_reasons(whole, self.opens_in), whole.problems)
            whole = amended(whole, chain(whole.problems, reasons))
        if not (self.hierarchy_rules or self.conventions):
            return whole
        hierarchy = self._with_conventions(hierarchy_of(whole, whole.record.kind.file))
        if hierarchy.warnings or hierarchy.unchecked:
            whole = with_remarks(whole, _in_document(hierarchy.warnings), hierarchy.unchecked)
        problems = chain(hierarchy.problems, _of_hierarchy_rules(self, hierarchy))
        return amended(whole, dict.fromkeys(_in_document(problems)))

    def _with_conventions(self, hierarchy: Hierarchy) -> Hierarchy:
        # Only a walk knows where it has looked, so no node counts as missing here.
        return beyond_the_specs(hierarchy, lambda path: False) if self.conventions else hierarchy

    @cached_property
    def attributes_adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.attributes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "attributes_adapter"}


def beyond_the_specs(hierarchy: Hierarchy, was_searched: Callable[[str], bool]) -> Hierarchy:
    """With what its conventions find, and the warnings for a store that is meant for xarray."""
    from zarr_metadata.portability.xarray.mistakes import xarray_warnings

    warnings = xarray_warnings(hierarchy, was_searched)
    hierarchy = extended(with_conventions(hierarchy, was_searched), warnings=warnings)
    # Past a depth limit there are only consolidated copies, which are checked as their file would be.
    files = files_with_unread_nodes(hierarchy) if hierarchy.depth is not None else ()
    alone = [beyond_the_specs(hierarchy_of(file, key), lambda path: False) for key, file in files]
    problems = (problem for each in alone for problem in each.problems)
    return extended(hierarchy, problems, (warning for each in alone for warning in each.warnings))


def _in_document(problems: Iterable[ValidationProblem]) -> list[ValidationProblem]:
    """The problems of the hierarchy of one document, less the key of its file."""
    return [changed(problem, loc=problem.loc[1:]) for problem in problems]


def with_node_rules(policy: Policy, reading: R) -> R:
    """A reading with the problems of each of its nodes. This is all but the rules of the whole."""
    whole: R = with_entries(reading)
    found = Collector()
    found.add(_problems_within(policy, reading))
    return amended(whole, dict.fromkeys([*whole.problems, *found]))


def _problems_within(policy: Policy, reading: Reading[Any]) -> Iterator[ValidationProblem]:
    """The problems of every node in a document, located in that document."""
    record = reading.record
    for path, node in (record.entries or {}).items():
        for problem in _problems_within(policy, node):
            yield changed(problem, loc=place_in_entries(path, node.record.kind, problem.loc))
    if _applies(policy, reading):
        yield from _problems_of_node(policy, reading)
    if entries := consolidated_in(record):
        yield from under((envelope.KEY,), _problems_within(policy, entries))


def _applies(policy: Policy, reading: Reading[Any]) -> bool:
    node_type = reading.record.kind.node_type
    is_node = node_type is not None and type(reading.record.tree) is dict
    return is_node and policy.node_type in (None, node_type)


def _problems_of_node(policy: Policy, node: Any) -> Iterator[ValidationProblem]:
    if policy.refuse_unclaimed:
        for loc, declaration in node.record.unclaimed():
            what = f"a supported {declaration.read_as.label}"
            yield expected(loc, "unclaimed", what, declaration.name)
    if policy.attributes is not None and node.attributes is not None:
        yield from parse_attributes(policy.attributes_adapter, tree_of(node.attributes))[1]
    yield from _of_rules(policy.rules, node)


def _of_rules(
    rules: Iterable[Callable[[Any], Any]], subject: object
) -> Iterator[ValidationProblem]:
    for rule in rules:
        for problem in rule(subject) or ():
            if not isinstance(problem, ValidationProblem):
                raise TypeError(
                    f"expected {rule!r} to yield a ValidationProblem, found {problem!r}"
                )
            yield problem


def _with_nodes_checked(policy: Policy, hierarchy: Hierarchy) -> Hierarchy:
    """What the walk would have found with the policy, in each node and each `.zmetadata`."""
    nodes = {path: with_node_rules(policy, node) for path, node in hierarchy.nodes.items()}
    problems = [
        changed(problem, loc=place_of(hierarchy, path, problem.loc, problem.code))
        for path, node in nodes.items()
        for problem in node.problems
    ]
    for path, copies in hierarchy.consolidated.items():
        if copies.record.kind is kinds.V2_CONSOLIDATED:
            found = with_node_rules(policy, copies).problems
            problems += under((key_of(path, ZMETADATA),), found)
    return extended(replace(hierarchy, nodes=nodes), problems)


def with_rules_of_the_whole(policy: Policy, hierarchy: Hierarchy) -> Hierarchy:
    """A hierarchy whose nodes have been checked, with the problems that no node alone can show."""
    if policy.refuse_unclaimed:
        hierarchy = extended(hierarchy, _past_the_allow_list(policy, hierarchy))
    if policy.opens_in:
        reasons = reasons_in(hierarchy, policy.opens_in)
        hierarchy = extended(hierarchy, _new_among(reasons, hierarchy.problems))
    return extended(hierarchy, _of_hierarchy_rules(policy, hierarchy))


def _implementation(name: str) -> str:
    from zarr_metadata.portability import IMPLEMENTATIONS

    if name not in IMPLEMENTATIONS:
        raise ValueError(f"expected one of {', '.join(IMPLEMENTATIONS)}, found {name!r}")
    return name


def _reasons(metadata: object, names: Iterable[str]) -> Iterator[ValidationProblem]:
    from zarr_metadata.portability import opens_in

    for verdict in opens_in(metadata, names).values():
        yield from verdict.problems


def reasons_in(hierarchy: Hierarchy, names: Sequence[str]) -> Iterator[ValidationProblem]:
    """What keeps these implementations from opening a hierarchy, located in its files."""
    for part, place in opened_parts(hierarchy):
        yield from (changed(reason, loc=place(reason.loc)) for reason in _reasons(part, names))


def _new_among(
    reasons: Iterable[ValidationProblem], known: Iterable[ValidationProblem]
) -> Iterator[ValidationProblem]:
    """The reasons, less those that are known, or only say that a known problem was not measured."""
    known = set(known)
    verdicts = "refused", "misread", "unmeasured"
    places = {problem.loc for problem in known if problem.code not in verdicts}
    for reason in reasons:
        if reason not in known and not (reason.code == "unmeasured" and reason.loc in places):
            yield reason


def _of_hierarchy_rules(policy: Policy, hierarchy: Hierarchy) -> Iterator[ValidationProblem]:
    if not policy.hierarchy_rules:
        return
    for root, store in (hierarchy.stores or {"": hierarchy}).items():
        for problem in _of_rules(policy.hierarchy_rules, store):
            yield in_folder(root, changed(problem, loc=place_of_any(store, problem.loc)))


def _past_the_allow_list(policy: Policy, hierarchy: Hierarchy) -> Iterator[ValidationProblem]:
    """Nodes of a format that has no allow-list, and what a reader of the other format would meet."""
    uncovered = hierarchy.uncovered_format
    for path, node in hierarchy.nodes.items():
        if uncovered and node.record.kind.format.number == uncovered and _applies(policy, node):
            yield format_not_allowed(place_of(hierarchy, path, ("zarr_format",)), uncovered)
    allow_list = Policy(refuse_unclaimed=True, node_type=policy.node_type)
    for key, reading in hierarchy.beside.items():
        if (number := reading.record.kind.format.number) != uncovered:
            # A file that we cannot read to its end could name anything.
            for problem in with_node_rules(allow_list, reading).problems:
                if problem.code == "unclaimed" or problem.kind in (
                    "invalid_json",
                    "limit_exceeded",
                ):
                    yield changed(problem, loc=(key, *problem.loc))
        elif reading.problems or any(n.node_type == "array" for n in reading.nodes.values()):
            yield format_not_allowed((key,), number)
