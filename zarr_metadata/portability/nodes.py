"""Judging one node, apart from its attributes."""

from collections.abc import Iterator
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.read import read_tree
from zarr_metadata.model.repairs.finding import REPAIR_HINT, repairs_of
from zarr_metadata.model.repairs.repair import Repair, applied
from zarr_metadata.pickles import built_in
from zarr_metadata.portability import measured
from zarr_metadata.portability.alike import without_contents
from zarr_metadata.portability.arrays import Array
from zarr_metadata.portability.rules import Implementation, Support, rules_for
from zarr_metadata.portability.verdicts import Reason
from zarr_metadata.wording import show

# Every node is judged in the widest context, so that a verdict does not depend on the caller's.
_CONTEXTS = {
    2: ("zarr_metadata.v2.definition", "CORE_V2_CONTEXT"),
    3: ("zarr_metadata.v3.definition", "ZARR_PYTHON_CONTEXT"),
}
# The list in a `Support` for each kind of name. Every implementation knows both key encodings.
_NAME_LISTS = {
    "v2 dtype": "data_types",
    "v2 codec": "codecs",
    "data type": "data_types",
    "codec": "codecs",
    "chunk grid": "chunk_grids",
}
_OTHER_FORMAT = {n: Reason("refuses", ("zarr_format",), f"Zarr v{n}") for n in (2, 3)}


def bug_name(repair: Repair) -> str:
    """The code of a repair, with the place where readers treat one place unlike another."""
    if repair.code in ("null_member", "quoted_number", "option_word"):
        return f"{repair.code}:{repair.loc[-1]}"
    is_inner = repair.code == "empty_chunk" and repair.loc[0] == "codecs"
    return "empty_chunk:inner" if is_inner else repair.code


def _context_for(given: Any) -> Context:
    """The widest context, which is slow to load, or the default if the node needs no more."""
    zarr_format = given.record.kind.format
    is_sound = not given.problems and not given.record.unclaimed()
    is_enough = is_sound and given.record.context is zarr_format.default_context
    context: Context = (
        given.record.context if is_enough else built_in(*_CONTEXTS[zarr_format.number])
    )
    return context


class Node:
    """One node, made ready for every implementation to judge."""

    def __init__(self, given: Any) -> None:
        kind, tree = given.record.kind, without_contents(given.record.tree)
        self.zarr_format: int = kind.format.number
        self.is_group = kind.node_type == "group"
        self._tried = measured.V2 if self.zarr_format == 2 else measured.V3
        self.bugs: list[Repair] = []
        self.array: Array | None = None
        # What was wrong with the bytes, or with which files there are, cannot be found again.
        self.faults = [
            problem
            for problem in given.problems
            if tree is UNSET or problem.kind == "invalid_json"
            if problem.loc[:2] != ("consolidated_metadata", "metadata")
        ]
        context = _context_for(given)
        is_read = kind.node_type == "array" and context is given.record.context
        reading = given if is_read and not given.problems else read_tree(kind, tree, context)
        if reading.problems and not self.faults:
            self.bugs = repairs_of(reading.record, reading.problems)
            if self.bugs:
                tree = applied(tree, self.bugs)
                reading = read_tree(kind, tree, context)
            self.faults = list(reading.problems)
        self._unclaimed = reading.record.unclaimed()
        self._claimed = [
            (loc, declaration, (names, declaration.definition.name))
            for loc, declaration in reading.declarations()
            if declaration.definition and (names := _NAME_LISTS.get(declaration.read_as.label))
        ]
        self._names = frozenset([name for _, _, name in self._claimed])
        if kind.node_type == "array" and not self.faults:
            self.array = Array(reading, tree)
        self._untried = self._reasons_by_rules(self._tried)
        self._by_support: dict[Support, list[Reason]] = {}  # xarray shares zarr-python's

    def reasons(self, implementation: Implementation) -> list[Reason]:
        """All that stands in the implementation's way, located in the node's document."""
        if self.is_group and not implementation.reads_groups:
            return []
        if (support := implementation.support(self.zarr_format)) is None:
            return [_OTHER_FORMAT[self.zarr_format]]
        if support not in self._by_support:
            found = self._name_reasons(support) + self._reasons_by_rules(support) + self._untried
            self._by_support[support] = found
        if self.faults or self.bugs:
            return [*self._problem_reasons(implementation), *self._by_support[support]]
        return self._by_support[support]

    def _problem_reasons(self, implementation: Implementation) -> Iterator[Reason]:
        for fault in self.faults[:1]:
            yield Reason("unknown", fault.loc, f"invalid metadata ({fault.message})")
        for bug in self.bugs:
            if bug_name(bug) not in implementation.tolerated_bugs:
                what = f"this bug of a writer ({bug.reason})"
                is_refused = bug_name(bug) in implementation.refused_bugs
                yield Reason("refuses" if is_refused else "unknown", bug.loc, what, REPAIR_HINT)

    def _name_reasons(self, support: Support) -> list[Reason]:
        reasons = [
            Reason("unknown", loc, f"the {found.read_as.label} {show(found.name)}")
            for loc, found in self._unclaimed
        ]
        if not self._names <= support.names:
            for loc, declaration, name in self._claimed:
                if name not in support.names:
                    what = f"the {declaration.read_as.label} {show(declaration.name or name[1])}"
                    is_lacking = name in self._tried.names
                    reasons.append(Reason("refuses" if is_lacking else "unknown", loc, what))
        return reasons

    def _reasons_by_rules(self, support: Support) -> list[Reason]:
        if (array := self.array) is None:
            return []
        return [
            Reason(rule.outcome, loc, rule.what, rule.hint)
            for rule in rules_for(support, array.codec_ids)
            if rule.outcome != "misreads" or not array.is_empty
            for loc in rule.find(array)
        ]
