"""The commands, and their exit codes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from typing import Annotated

import typer

from zarr_metadata import json_schema
from zarr_metadata.cli import output
from zarr_metadata.cli.lines import say, say_json, without_secrets_of
from zarr_metadata.cli.options import (
    Anonymous,
    ContextOption,
    Depth,
    NullFill,
    PolicyOption,
    Targets,
    null_fill_from,
)
from zarr_metadata.cli.output import Entry, Outcome
from zarr_metadata.cli.usage import Commands
from zarr_metadata.hierarchy.tree import NOT_READ, findings_by_file
from zarr_metadata.store import Hierarchy, StoreError, diff_hierarchies
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import without_secrets
from zarr_metadata.store.target import Target, file_or_store_at
from zarr_metadata.v2.kinds import ZarrV2Context
from zarr_metadata.wording import count

PROBLEMS, UNREADABLE, UNCLAIMED = 1, 2, 3

app = typer.Typer(
    cls=Commands,
    help="Check, repair and compare Zarr v2 and v3 metadata.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class Format(StrEnum):
    text = "text"
    json = "json"
    github = "github"


class Kind(StrEnum):
    node = "node"
    array = "array"
    group = "group"
    consolidated = "consolidated"


@contextmanager
def _trying(location: str, outcome: Outcome) -> Iterator[None]:
    """Note a failure and go on: with a store, or in a user's own definition or rule."""
    try:
        yield
    except Exception as error:
        name = "<stdin>" if location == "-" else without_secrets(location)
        message = (
            str(error) if isinstance(error, StoreError) else f"{type(error).__name__}: {error}"
        )
        message = without_secrets_of([location], message)
        is_named = re.search(rf" {re.escape(name.rstrip('/'))}[/: ]", message)
        if not (isinstance(error, StoreError) and is_named):
            message = f"cannot check {name}: {message}"
        outcome.errors.append(message)
        say(("error: ", "red"), outcome.errors[-1], error=True)


def _read(target: Target, settings: Settings) -> Hierarchy:
    if target.file is not None:
        return target.read(settings)
    with output.progress() as settings.progress:
        return _found(target, target.read(settings))


def _found(target: Target, hierarchy: Hierarchy) -> Hierarchy:
    if target.file is None and not hierarchy.nodes and not hierarchy.files:
        raise StoreError(f"cannot read {target.root}: it has no zarr.json, .zgroup or .zarray")
    return hierarchy


def _add(outcome: Outcome, target: Target, hierarchy: Hierarchy) -> None:
    outcome.nodes += len(hierarchy.nodes)
    name = target.name_of(target.file or "")
    for key, findings in findings_by_file(hierarchy, partial(target.bytes_of, hierarchy)):
        outcome.entries += (Entry(name, target.name_of(key), finding) for finding in findings)
    outcome.unclaimed |= {
        (target.name_of(str(loc[0])), loc[1:]) for loc in hierarchy.unclaimed_declarations
    }
    outcome.unchecked += [f"{target.root or '.'}: {note}" for note in hierarchy.unchecked]


@app.command()
def validate(
    targets: Targets,
    context: ContextOption = None,
    policy: PolicyOption = None,
    allow_unclaimed: Annotated[
        bool, typer.Option("--allow-unclaimed", help="Exit with 0 even if some names are unknown.")
    ] = False,
    depth: Depth = None,
    anonymous: Anonymous = False,
    format: Annotated[Format, typer.Option(help="How to print what is found.")] = Format.text,
) -> None:
    """Check files and stores.

    Exits with 0 if all is valid and claimed, 1 on problems, 2 if an input could not be read, and 3
    if there are no problems but some declarations are unclaimed.
    """
    outcome, settings = Outcome(), Settings(context, policy or (), depth)
    for location in targets:
        with _trying(location, outcome), file_or_store_at(location, anonymous) as target:
            _add(outcome, target, _read(target, settings))
    # A node's `.zarray` and `.zattrs` may both have been named, or a store and a part of it. Each
    # finding counts once, for the innermost target, so that folding cannot hide that target.
    innermost = sorted(outcome.entries, key=lambda entry: len(entry.target))
    kept = {(e.file, e.finding.problem): e for e in innermost}
    outcome.entries = [e for e in outcome.entries if kept[e.file, e.finding.problem] is e]
    {"text": output.as_text, "json": output.as_json, "github": output.as_github}[format](outcome)
    if outcome.errors or outcome.problems:
        raise typer.Exit(UNREADABLE if outcome.errors else PROBLEMS)
    raise typer.Exit(UNCLAIMED if outcome.entries and not allow_unclaimed else 0)


@app.command()
def repair(
    targets: Targets,
    write: Annotated[
        bool, typer.Option("--write", help="Make the changes in local files.")
    ] = False,
    null_fill: NullFill = None,
    context: ContextOption = None,
    anonymous: Anonymous = False,
) -> None:
    """Show, as a diff, the changes that undo known bugs of writers.

    Exits with 0 if no problem remains once they are made, 1 if some do, and 2 if an input could not
    be read or written.
    """
    outcome, settings = Outcome(), Settings(context)
    fill_value = null_fill_from(null_fill)
    files = repairs = 0
    for location in targets:
        with _trying(location, outcome), file_or_store_at(location, anonymous) as target:
            with output.progress() as settings.progress:
                result = target.repair(settings, write=write, null_fill=fill_value)
            for file in result.files:
                output.show_change(target.name_of(file.key), file)
                files, repairs = files + 1, repairs + len(file.repairs)
            _add(outcome, target, _found(target, result.hierarchy))
    done = f"{count(repairs, 'repair')} in {count(files, 'file')}"
    if repairs:
        say(f"Made {done}. After them:" if write else f"`--write` would make {done}. After them:")
    elif not outcome.errors:
        say("Nothing to repair.")
    output.as_text(outcome)
    raise typer.Exit(UNREADABLE if outcome.errors else PROBLEMS if outcome.problems else 0)


@app.command()
def diff(
    a: Annotated[str, typer.Argument(help="A file or a store.")],
    b: Annotated[str, typer.Argument(help="Another.")],
    context: ContextOption = None,
    depth: Depth = None,
    anonymous: Anonymous = False,
) -> None:
    """List where two documents or stores differ in meaning, whatever their spelling.

    Exits with 0 if they mean the same, 1 if they differ, and 2 if one could not be read.
    """
    outcome, sides = Outcome(), []
    for location in a, b:
        with _trying(location, outcome), file_or_store_at(location, anonymous) as target:
            sides.append(_side(without_secrets(location), target, Settings(context, (), depth)))
    if outcome.errors:
        raise typer.Exit(UNREADABLE)
    found = 0
    for difference in diff_hierarchies(*sides):
        say(str(difference))
        found += 1
    say(f"{count(found, 'difference')}." if found else "No differences.")
    raise typer.Exit(1 if found else 0)


def _side(name: str, target: Target, settings: Settings) -> Hierarchy:
    """One side of a comparison. It is refused if a part that was not read would seem to be missing."""
    side = _read(target, settings)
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
    for note in () if target.file else side.unchecked:
        say(f"not compared: {name}: {note}", error=True)
    return side


@app.command()
def schema(
    kind: Annotated[Kind, typer.Argument(help="The kind of document.")] = Kind.node,
    context: ContextOption = None,
) -> None:
    """Print the JSON Schema of a kind of document. For Zarr v2, give `--context v2`."""
    zarr_format = 2 if isinstance(context, ZarrV2Context) else 3
    generate = getattr(json_schema, f"{kind}_metadata_json_schema_v{zarr_format}")
    say_json(generate(context))
