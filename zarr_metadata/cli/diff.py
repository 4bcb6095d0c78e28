"""`zarr-metadata diff`."""

from collections.abc import Hashable
from typing import Annotated

import typer

from zarr_metadata.cli.folding import SHOWN, folded, more_like_this
from zarr_metadata.cli.lines import json_members, say, say_json
from zarr_metadata.cli.options import Anonymous, Contexts, Depth, Format, Printing, settings_from
from zarr_metadata.cli.running import UNREADABLE, read, trying
from zarr_metadata.hierarchy.tree import NOT_READ
from zarr_metadata.json_values.views import UNSET, text_of
from zarr_metadata.store import Difference, Hierarchy, StoreError, diff_hierarchies
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import without_secrets
from zarr_metadata.store.target import Target, file_or_store_at
from zarr_metadata.wording import count

_NODES_SHOWN = 10  # of those that one side lacks, whose names are all that there is to tell


def diff(
    a: Annotated[str, typer.Argument(help="A file or a store.")],
    b: Annotated[str, typer.Argument(help="Another.")],
    context: Contexts = None,
    depth: Depth = None,
    anonymous: Anonymous = False,
    format: Printing = Format.text,
) -> None:
    """List where two files or stores differ in meaning.

    Spelling does not count: the order of keys, spaces, or a default that is written out.
    Nor does the format: a v2 node is compared with a v3 node as `convert` would write it.

    \b
    Examples:
      zarr-metadata diff old.zarr new.zarr
      zarr-metadata diff data.zarr s3://bucket/data.zarr --format json

    \b
    Exit codes:
      0  They mean the same.
      1  They differ.
      2  One could not be read.
    """
    settings, sides = settings_from(context, None, depth, chunk_keys=False), []
    errors: list[str] = []
    unchecked: list[str] = []
    for location in a, b:
        with trying(location, errors), file_or_store_at(location, anonymous) as target:
            name = without_secrets(location)
            sides.append(side := _side(name, target, settings))
            unchecked += (f"{name}: {note}" for note in side.unchecked if not target.file)
    for note in unchecked:
        say(f"not compared: {note}", error=True)
    found = [] if errors else list(diff_hierarchies(*sides))
    if format == Format.json:
        listed = [
            {"path": d.path, "loc": d.loc, **json_members(a=d.a, b=d.b)}
            | {"consolidated_in": d.consolidated_in, "breaks_chunks": d.breaks_chunks}
            for d in found
        ]
        same = not (found or errors)
        say_json({"same": same, "differences": listed, "unchecked": unchecked, "errors": errors})
    elif not errors:
        for difference, more in folded(
            found, _likeness, lambda d: SHOWN if d.loc else _NODES_SHOWN
        ):
            say(str(difference))
            if more:
                say(f"  {more_like_this(more)}")
        say(f"{count(len(found), 'difference')}." if found else "No differences.")
    raise typer.Exit(UNREADABLE if errors else 1 if found else 0)


def _likeness(difference: Difference) -> Hashable:
    """The same for one change in many nodes. Changes to other values are never folded with it."""
    sides = difference.a, difference.b
    is_whole_node = not difference.loc and UNSET in sides
    values = (v is UNSET if is_whole_node or v is UNSET else text_of(v) for v in sides)
    return difference.loc, difference.consolidated_in is None, *values


def _side(name: str, target: Target, settings: Settings) -> Hierarchy:
    """One side of a comparison. It is refused if a part that was not read would seem to be missing."""
    side = read(target, settings)
    for problem in side.problems:
        key = str(problem.loc[0])
        is_unread = side.stops.get(key) == NOT_READ
        if is_unread or problem.kind == "invalid_json" or problem.code == "too_large":
            raise StoreError(f"cannot compare {target.name_of(key)}: {problem.message}")
    is_lone_group = side.nodes.keys() == {""} and side.nodes[""].node_type == "group"
    if is_lone_group and not (target.source.can_list or target.file or settings.depth == 0):
        raise StoreError(f"cannot compare {name}: plain HTTP needs consolidated metadata")
    if side.problems:
        note = f"{name} has problems, and a node that has some is compared as written"
        say(f"note: {note}", error=True)
    return side
