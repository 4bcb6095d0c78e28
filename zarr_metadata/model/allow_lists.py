"""An allow-list for one format must not be passed by writing in the other."""

from collections.abc import Sequence
from typing import Any

from zarr_metadata.definition.bridge.plugin import HouseRules
from zarr_metadata.definition.context import Context
from zarr_metadata.model.entries import place_in_entries
from zarr_metadata.model.read import amended
from zarr_metadata.problems import Loc, ValidationProblem
from zarr_metadata.v3 import envelope


def format_not_allowed(loc: Loc, zarr_format: int) -> ValidationProblem:
    """The problem of a node whose format was given no context, where a context is an allow-list."""
    message = f"expected a format that the allow-list covers, found v{zarr_format}"
    hint = f"to allow it, give a v{zarr_format} context too"
    return ValidationProblem(loc, message, code="format_not_allowed", input=zarr_format, hint=hint)


def with_format_checked(
    reading: Any, contexts: Sequence[Context], policies: Sequence[HouseRules]
) -> Any:
    """The reading with a problem at each node that an allow-list of the other format refuses."""
    kind = reading.record.kind
    if not contexts or any(isinstance(c, kind.format.context_class) for c in contexts):
        return reading
    allow_lists = [policy for policy in policies if policy.refuse_unclaimed]
    problems = []
    for path, node in reading.nodes.items() if allow_lists else ():
        if node.node_type and any(p.node_type in (None, node.node_type) for p in allow_lists):
            loc: Loc = ("zarr_format",)
            if node is not reading:
                member = (envelope.KEY,) if kind.node_type == "group" else ()
                loc = *member, *place_in_entries(path, node.record.kind, loc)
            problems.append(format_not_allowed(loc, kind.format.number))
    return amended(reading, dict.fromkeys([*reading.problems, *problems])) if problems else reading
