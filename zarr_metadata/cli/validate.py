"""`zarr-metadata validate`."""

from enum import StrEnum
from typing import Annotated

import typer

from zarr_metadata.cli import output
from zarr_metadata.cli.lines import say
from zarr_metadata.cli.options import Anonymous, Contexts, Depth, Policies, Targets, settings_from
from zarr_metadata.cli.outcome import Outcome
from zarr_metadata.cli.running import PROBLEMS, UNCLAIMED, UNREADABLE, read, trying
from zarr_metadata.policy import Policy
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

NoConventions = Annotated[
    bool,
    typer.Option(
        "--no-conventions",
        help="Check by the Zarr specs alone: not OME-Zarr, AnnData or other conventions, nor the "
        "names of chunks.",
    ),
]
OpensIn = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="Fail unless it opens in this implementation, such as zarr-python, tensorstore, gdal "
        "or xarray. It may be repeated.",
    ),
]


def validate(
    targets: Targets,
    context: Contexts = None,
    policy: Policies = None,
    opens_in: OpensIn = None,
    no_conventions: NoConventions = False,
    allow_unclaimed: AllowUnclaimed = False,
    strict: Strict = False,
    depth: Depth = None,
    anonymous: Anonymous = False,
    format: Annotated[
        Format, typer.Option(help="Print for people, for programs, or for GitHub Actions.")
    ] = Format.text,
) -> None:
    """Check that files and stores are valid Zarr, and say where they open.

    \b
    Examples:
      zarr-metadata validate data.zarr upload.zip image/zarr.json
      zarr-metadata validate https://example.org/data.zarr --format json
      zarr-metadata validate folder-of-stores --strict
      zarr-metadata validate data.zarr --opens-in xarray --opens-in gdal

    \b
    Exit codes:
      0  All is valid.
      1  There are problems, or --strict found a warning or something not checked.
      2  An input could not be read.
      3  No problems, but a codec or other name is unknown ("unclaimed").
    """
    try:
        policies = [*(policy or ()), *([Policy(opens_in=opens_in)] if opens_in else ())]
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="'--opens-in'") from None
    beyond = not no_conventions
    settings = settings_from(context, policies, depth, conventions=beyond, chunk_keys=beyond)
    outcome = Outcome()
    for location in targets:
        with trying(location, outcome.errors), file_or_store_at(location, anonymous) as target:
            hierarchy = read(target, settings)
            outcome.add(target, hierarchy)
            outcome.judge(hierarchy)
    outcome.drop_repeats()
    {"text": output.as_text, "json": output.as_json, "github": output.as_github}[format](outcome)
    if outcome.errors or outcome.count("problem"):
        raise typer.Exit(UNREADABLE if outcome.errors else PROBLEMS)
    if strict and (outcome.count("warning") or outcome.unchecked):
        why = "there are warnings" if outcome.count("warning") else "not everything was checked"
        say((f"Failed by --strict: {why}.", "red"), error=True)
        raise typer.Exit(PROBLEMS)
    raise typer.Exit(UNCLAIMED if outcome.count("unclaimed") and not allow_unclaimed else 0)
