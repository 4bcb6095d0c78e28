"""What the checks of all conventions share: looking nodes up, and collecting findings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from zarr_metadata import limits
from zarr_metadata.hierarchy.adding import place_of
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.paths import key_of, may_lead_out, named
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import TOO_MANY_PROBLEMS, Loc, ValidationProblem, changed
from zarr_metadata.wording import count


class Findings(NamedTuple):
    """What the conventions add to a hierarchy. A location begins with the key of a file."""

    problems: tuple[ValidationProblem, ...]
    warnings: tuple[ValidationProblem, ...]
    unchecked: tuple[str, ...]


def member(value: Any, key: str) -> Any:
    """A member of what should be an object, or None."""
    return value.get(key) if type(value) is dict else None


def entries(value: Any, key: str) -> list[Any]:
    """The entries of a member that should be a list."""
    found = member(value, key)
    return found if type(found) is list else []


def objects(value: Any, key: str) -> list[dict[str, Any]]:
    """Those entries of a member that are objects."""
    return [entry for entry in entries(value, key) if type(entry) is dict]


def attributes_of(node: NodeReading | None) -> dict[str, Any]:
    """A node's attributes as plain JSON, which is faster than a view. They must not be changed."""
    attributes = member(node.record.tree, "attributes") if node else None
    return attributes if type(attributes) is dict else {}


def shape_of(node: NodeReading | None) -> tuple[int, ...] | None:
    """The shape of a node, if it is an array."""
    return node.shape if node is not None and node.node_type == "array" else None


def is_integer_array(node: NodeReading) -> bool | None:
    """Whether an array holds integers, or None if its data type is not claimed."""
    layout = node.record.layout
    if layout is None or layout.data_type is None or layout.data_type.parsed is None:
        return None
    name = layout.data_type.name or ""
    return name.startswith(("int", "uint")) or (name[:1] in "<>|" and name[1:2] in ("i", "u"))


def path_below(group: str, name: str) -> str | None:
    """The path that a relative name in a group's attributes means, unless it may lead out of it."""
    if name.isalnum():  # as nearly every name is
        return key_of(group, name)
    # Readers take a backslash for a slash, and pass over empty steps.
    steps = [step for step in name.replace("\\", "/").split("/") if step not in ("", ".")]
    relative = "/".join(steps)
    return None if may_lead_out(relative) else key_of(group, relative)


class Inspection:
    """One check of one hierarchy. A location that it is given is in the node's document."""

    def __init__(self, hierarchy: Hierarchy, was_searched: Callable[[str], bool]) -> None:
        self.hierarchy, self.nodes, self.was_searched = hierarchy, hierarchy.nodes, was_searched
        # The problems of attributes by their fingerprint. A plate repeats them thousands of times.
        self.verdicts: dict[bytes, list[ValidationProblem]] = {}
        self._problems: list[ValidationProblem] = []
        self._warnings: list[ValidationProblem] = []
        self._problem_counts: Counter[str] = Counter()
        self._warning_counts: Counter[str] = Counter()
        self._unchecked: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def problem(self, path: str, problem: ValidationProblem, hint: str | None = None) -> None:
        self._problem_counts[path] += 1
        if self._problem_counts[path] <= limits.PROBLEMS:
            self._problems.append(self._located(path, problem, hint))
        elif self._problem_counts[path] == limits.PROBLEMS + 1:
            self._problems.append(self._located(path, TOO_MANY_PROBLEMS, None))

    def problems(self, path: str, problems: Iterable[ValidationProblem], hint: str) -> None:
        for problem in problems:
            self.problem(path, problem, hint)

    def warning(self, path: str, warning: ValidationProblem, hint: str) -> None:
        self._warning_counts[path] += 1
        if self._warning_counts[path] <= limits.PROBLEMS:
            self._warnings.append(self._located(path, warning, hint))

    def not_checked(self, path: str, what: str) -> None:
        self._unchecked[what][path] = None

    def _located(
        self, path: str, problem: ValidationProblem, hint: str | None
    ) -> ValidationProblem:
        return changed(problem, loc=place_of(self.hierarchy, path, problem.loc), hint=hint)

    def findings(self) -> Findings:
        notes = []
        for what, paths in self._unchecked.items():
            others = f" and {count(len(paths) - 1, 'other node')}" if len(paths) > 1 else ""
            notes.append(f"{what}, at {named(next(iter(paths)))}{others}")
        return Findings(tuple(self._problems), tuple(self._warnings), tuple(notes))

    def sound(self, path: str) -> NodeReading | None:
        """The node at a path, unless it has problems of its own, which are to be mended first."""
        node = self.nodes.get(path)
        return None if node is None or node.problems else node

    def require(
        self,
        path: str,
        at: Loc,
        name: str,
        what: str,
        node_type: str | None,
        group: str | None = None,
    ) -> str | None:
        """The path of a node that another one needs, if it is there and fit to be checked further.

        Args:
            path: The node that needs it, and gets the problem.
            at: The place that names it.
            name: Its path from the group.
            what: What it is, such as "a level".
            node_type: The type that it must have, or None for either.
            group: The group, if that is not the node that needs it.
        """
        target = path_below(path if group is None else group, name)
        if target is None:
            self.not_checked(path, "paths in attributes that do not lead below their group")
        elif (node := self.sound(target)) is not None:
            if node_type in (None, node.node_type):
                return target
            self.wrong_node(
                path, at, what, target, "a group" if node_type == "array" else "an array"
            )
        elif target in self.nodes or target in self._missing_parents:
            pass  # it has a problem already
        elif self.was_searched(target):
            message = f"expected {what} at {named(target)}, found no node"
            problem = ValidationProblem(at, message, "missing_key", "missing_node", name)
            self.problem(path, problem, "restore that node, or correct the attributes that need it")
        else:
            self.not_checked(target, "nodes that attributes name and the read did not reach")
        return None

    def wrong_node(self, path: str, at: Loc, what: str, target: str, found: str) -> None:
        """Report that a node needs one kind of node at the target, and another is there."""
        message = f"expected {what} at {named(target)}, found {found}"
        hint = "write that node again, or correct the attributes that need it"
        self.problem(path, ValidationProblem(at, message, code="wrong_node"), hint)

    @cached_property
    def _missing_parents(self) -> set[str]:
        keys = (p.loc[0] for p in self.hierarchy.problems if p.code == "missing_parent")
        return {str(key).rpartition("/")[0] for key in keys}
