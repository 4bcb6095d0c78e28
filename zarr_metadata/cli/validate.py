"""`zarr-metadata validate`."""

from enum import StrEnum
from typing import Annotated

import typer

from zarr_metadata.cli import output
from zarr_metadata.cli.lines import say
from zarr_metadata.cli.options import Anonymous, Contexts, Depth, Policies, Targets, settings_from
from zarr_metadata.cli.outcome import Outcome
from zarr_metadata.cli.running import PROBLEMS, UNCLAIMED, UNREADABLE, read, trying
from zarr_metadata.store.target import file_or_store_at


class Format(StrEnum):
    text = "text"
    json = "json"
    github = "github"


AllowUnclaimed = Annotated[
    bool,
    typer.Option("--allow-unclaimed", help="Exit with 0 even if a codec or other name is unknown."),
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Fail on warnings, and on anything that was not checked.")
]


def validate(
    targets: Targets,
    context: Contexts = None,
    policy: Policies = None,
    allow_unclaimed: AllowUnclaimed = False,
    strict: Strict = False,
    depth: Depth = None,
    anonymous: Anonymous = False,
    format: Annotated[
        Format, typer.Option(help="Print for people, for programs, or for GitHub Actions.")
    ] = Format.text,
) -> None:
    """Check that files and stores are valid Zarr.

    \b
    Examples:
      zarr-metadata validate data.zarr upload.zip image/zarr.json
      zarr-metadata validate https://example.org/data.zarr --format json
      zarr-metadata validate folder-of-stores --strict

    \b
    Exit codes:
      0  All is valid.
      1  There are problems, or --strict found a warning or something not checked.
      2  An input could not be read.
      3  No problems, but a codec or other name is unknown ("unclaimed").
    """
    outcome, settings = Outcome(), settings_from(context, policy, depth)
    for location in targets:
        with trying(location, outcome.errors), file_or_store_at(location, anonymous) as target:
            outcome.add(target, read(target, settings))
    outcome.drop_repeats()
    {"text": output.as_text, "json": output.as_json, "github": output.as_github}[format](outcome)
    if outcome.errors or outcome.count("problem"):
        raise typer.Exit(UNREADABLE if outcome.errors else PROBLEMS)
    if strict and (outcome.count("warning") or outcome.unchecked):
        why = "there are warnings" if outcome.count("warning") else "not everything was checked"
        say((f"Failed by --strict: {why}.", "red"), error=True)
        raise typer.Exit(PROBLEMS)
    raise typer.Exit(UNCLAIMED if outcome.count("unclaimed") and not allow_unclaimed else 0)
