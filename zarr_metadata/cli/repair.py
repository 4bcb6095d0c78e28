"""`zarr-metadata repair`."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import typer

from zarr_metadata.cli import output
from zarr_metadata.cli.lines import json_members, say, say_json
from zarr_metadata.cli.options import Anonymous, Contexts, Format, Printing, Targets, settings_from
from zarr_metadata.cli.outcome import Outcome
from zarr_metadata.cli.plans import Write, obstacles, show_whole_files
from zarr_metadata.cli.running import PROBLEMS, UNREADABLE, progress, require_store, trying
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.views import JSON
from zarr_metadata.store import RepairedFile, StoreError, repairing
from zarr_metadata.store.repair import Choice, choice_of
from zarr_metadata.store.sources.sinks import sink_for
from zarr_metadata.store.target import file_or_store_at
from zarr_metadata.wording import count

Only = Annotated[
    list[str] | None,
    typer.Option(metavar="CODE", help="Make only this kind of repair. It may be repeated."),
]
Skip = Annotated[
    list[str] | None,
    typer.Option(metavar="CODE", help="Leave out this kind of repair. It may be repeated."),
]
NullFill = Annotated[
    str | None,
    typer.Option(
        metavar="VALUE",
        help="Put this JSON value in place of each null v3 fill value whose data type it fits. "
        "GDAL will read it as nodata.",
    ),
]


def repair(
    targets: Targets,
    write: Write = False,
    only: Only = None,
    skip: Skip = None,
    null_fill: NullFill = None,
    context: Contexts = None,
    anonymous: Anonymous = False,
    format: Printing = Format.text,
) -> None:
    """Undo known bugs of the programs that write Zarr, and restore lost metadata files.

    It shows the changes, each with its code in brackets, and makes them only with --write.

    \b
    Examples:
      zarr-metadata repair data.zarr
      zarr-metadata repair data.zarr --only null_member --write
      zarr-metadata repair data.zarr --null-fill -9999 --write

    \b
    Exit codes:
      0  No problem remains once the changes are made.
      1  Some do.
      2  An input could not be read or written.
    """
    outcome, settings = Outcome(), settings_from(context)
    choice = _choice_from(only, skip, null_fill)
    files: list[tuple[str, RepairedFile]] = []
    for location in targets:
        with trying(location, outcome.errors), file_or_store_at(location, anonymous) as target:
            if write and target.file == "-":
                raise StoreError("cannot write to <stdin>: expected a file in a local directory")
            sink = sink_for(location, target.source) if write else None
            with progress(settings, sink) as counted:
                result = repairing.repair(target, settings, choice, counted)
            named = [(target.name_of(file.key), file) for file in result.files]
            if format == Format.text:
                show_whole_files(named)
                output.show_changes(named)
                for note in () if write else obstacles(location, target, result.files):
                    say(("note: ", "yellow"), note)
            files += named
            outcome.add(target, require_store(target, result.hierarchy))
            if format == Format.json:
                outcome.judge(result.hierarchy)
    if format == Format.json:
        report = output.report_json(outcome)
        say_json(
            {
                "written": write and bool(files or not outcome.errors),
                "repairs": _as_json(files),
                "report": report,
            }
        )
    else:
        _conclude(files, outcome, write, is_choice=bool(only or skip))
    raise typer.Exit(UNREADABLE if outcome.errors else PROBLEMS if outcome.count("problem") else 0)


def _choice_from(only: list[str] | None, skip: list[str] | None, null_fill: str | None) -> Choice:
    value: JSON = None
    if null_fill is not None:  # it is JSON, or else the text itself
        value, problems = load(null_fill.encode(errors="replace"))
        if value is None:
            raise typer.BadParameter("expected a value other than null", param_hint="'--null-fill'")
        value = null_fill if problems else value
    try:
        return choice_of(only or None, skip or (), value)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _as_json(files: Sequence[tuple[str, RepairedFile]]) -> list[Mapping[str, object]]:
    return [
        {"file": name, "loc": made.loc, "code": made.code, "reason": made.reason}
        | {"writers": made.writers, **json_members(before=made.before, after=made.after)}
        for name, file in files
        for made in file.repairs
    ]


def _conclude(
    files: Sequence[tuple[str, RepairedFile]], outcome: Outcome, write: bool, *, is_choice: bool
) -> None:
    repairs = sum(len(file.repairs) for _, file in files)
    done = f"{count(repairs, 'repair')} in {count(len(files), 'file')}"
    if repairs:
        say(f"Made {done}. After them:" if write else f"`--write` would make {done}. After them:")
    elif is_choice and outcome.nodes:
        say("None of the chosen repairs applies.")
    elif outcome.count("problem"):
        say("No repair applies to these problems.")
    elif not outcome.errors:
        say("Nothing to repair.")
    if outcome.errors and not (outcome.nodes or outcome.entries):
        return  # the errors have said what happened
    output.as_text(outcome)
