"""`zarr-metadata info`."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from zarr_metadata.cli.folding import folded
from zarr_metadata.cli.lines import say, say_json
from zarr_metadata.cli.options import Anonymous, Contexts, Depth, Format, Printing, settings_from
from zarr_metadata.cli.output import where_it_opens
from zarr_metadata.cli.running import UNREADABLE, read, trying
from zarr_metadata.hierarchy.outline import Branch, Summary, outline, summary_of
from zarr_metadata.hierarchy.places import loc_in_node
from zarr_metadata.hierarchy.tree import outcomes_in
from zarr_metadata.model.hints import Finding
from zarr_metadata.model.reports import report_of
from zarr_metadata.policy import reasons_in
from zarr_metadata.problems import ValidationProblem, changed
from zarr_metadata.store import Hierarchy
from zarr_metadata.store.target import file_or_store_at
from zarr_metadata.wording import WIDTH, count, place


def info(
    target: Annotated[
        str, typer.Argument(help="A file, a directory, a zip file or a URL. - is standard input.")
    ],
    context: Contexts = None,
    depth: Depth = None,
    anonymous: Anonymous = False,
    format: Printing = Format.text,
) -> None:
    """Show a store as a tree, with shapes, types, chunks and sizes, and where it opens.

    Siblings that differ only in their names and attributes share a line. Sizes are uncompressed.

    \b
    Examples:
      zarr-metadata info data.zarr
      zarr-metadata info s3://bucket/plate.zarr --anonymous --depth 2

    \b
    Exit codes:
      0  It was read, even if it has problems.
      2  It could not be read.
    """
    settings = settings_from(context, None, depth, conventions=True)
    hierarchy, name = Hierarchy({}, (), {}, ()), ""
    errors: list[str] = []
    with trying(target, errors), file_or_store_at(target, anonymous) as opened:
        hierarchy, name = read(opened, settings), opened.name
    summaries = {path: summary_of(node) for path, node in hierarchy.nodes.items()}
    outcomes = {} if errors else outcomes_in(hierarchy)
    reasons = list(reasons_in(hierarchy, [n for n in outcomes if outcomes[n] != "opens"]))
    if format == Format.json:
        nodes = [{"path": path, **summary._asdict()} for path, summary in summaries.items()]
        valid, unchecked = hierarchy.valid and not errors, hierarchy.unchecked
        shown = {"valid": valid, "nodes": nodes, "unchecked": unchecked, "errors": errors}
        say_json(shown | {"opens_in": outcomes, "reasons": _as_json(reasons)})
    elif not errors:
        root = outline(hierarchy)
        say((name, "cyan"), "  ", _described(root.summary, None))
        _show_below(root, "")
        for note in hierarchy.unchecked:
            say(("not shown: ", "yellow"), note)
        say(_totals(list(summaries.values())))
        say(where_it_opens(outcomes))
        _show_reasons(reasons)
        if hierarchy.problems:
            problems = count(len(hierarchy.problems), "problem")
            say((f"It has {problems}: see `zarr-metadata validate`.", "red"))
    raise typer.Exit(UNREADABLE if errors else 0)


def _as_json(reasons: Sequence[ValidationProblem]) -> object:
    """In the shape of a report's problems."""
    findings = ((str(r.loc[0]), Finding(changed(r, loc=r.loc[1:]), False)) for r in reasons)
    return report_of(findings, nodes=0, opens_in={}).model_dump(mode="json")["problems"]


def _show_reasons(reasons: Sequence[ValidationProblem]) -> None:
    """Each reason once, at its first place."""

    def likeness(reason: ValidationProblem) -> object:
        return reason.message.partition(" (")[0], loc_in_node(reason.loc[1:])

    for reason, more in folded(reasons, likeness, lambda reason: 1):
        key, *loc = reason.loc
        where = f"{key}: {place(tuple(loc))}" if loc else str(key)
        others = f" and {count(more, 'other place')}" if more else ""
        say("  ", reason.message, f", at {where}{others}" if where else "")
        if reason.hint:
            say("    ", ("hint: ", "cyan"), reason.hint)


def _show_below(parent: Branch, indent: str) -> None:
    for branch in parent.below:
        joint, rail = ("└─ ", "   ") if branch is parent.below[-1] else ("├─ ", "│  ")
        alike = f" ({len(branch.names):,} alike)" if len(branch.names) > 1 else ""
        facts = _described(branch.summary, parent.summary)
        say(indent, joint, (_listed(branch.names), "cyan"), alike, "  ", facts)
        _show_below(branch, indent + rail)


def _listed(names: Sequence[str], most: int = 8) -> str:
    shown = names if len(names) <= most else [*names[: most // 2], "...", names[-1]]
    return ", ".join(name if len(name) <= WIDTH else name[: WIDTH - 3] + "..." for name in shown)


def _described(node: Summary | None, parent: Summary | None) -> str:
    if node is None:
        return "no metadata"
    is_as_parent = parent is not None and parent.zarr_format == node.zarr_format
    version = "" if is_as_parent else f"v{node.zarr_format} "
    facts = list(_array_facts(node)) if node.node_type == "array" else [node.node_type or "node"]
    return version + "  ".join(facts if node.valid else [*facts, "(has problems)"])


def _array_facts(array: Summary) -> Iterator[str]:
    data_type = _listed([array.data_type or "array"])
    if array.shape is None:
        yield data_type
    else:
        names = array.dimension_names or ()
        lengths = [
            f"{names[axis]}: {length}" if axis < len(names) and names[axis] else str(length)
            for axis, length in enumerate(array.shape)
        ]
        yield f"{data_type} ({_listed(lengths, 16)})"
    for label, shape in ("chunks", array.chunks), ("shards", array.shards):
        if shape:
            yield f"{label} ({_listed([str(length) for length in shape], 16)})"
    # Shards are shown already.
    if codecs := [c for c in array.codecs or () if not (array.shards and c == "sharding_indexed")]:
        yield _listed(codecs)
    if array.nbytes is not None:
        yield _size(array.nbytes)


def _totals(nodes: Sequence[Summary]) -> str:
    arrays = [node for node in nodes if node.node_type == "array"]
    groups = sum(node.node_type == "group" for node in nodes)
    sizes = [array.nbytes for array in arrays if array.nbytes is not None]
    least = "at least " if len(sizes) < len(arrays) else ""
    size = f", {least}{_size(sum(sizes))} uncompressed" if sizes else ""
    return f"{count(groups, 'group')} and {count(len(arrays), 'array')}{size}."


def _size(nbytes: int) -> str:
    units = "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"
    power = min(max(nbytes.bit_length() - 1, 0) // 10, len(units) - 1)
    return f"{nbytes / 1024**power:,.1f} {units[power]}" if power else f"{nbytes} B"
