"""What `consolidate` and `convert` share: making a plan, showing it, and telling how it went."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from zarr_metadata.cli import output
from zarr_metadata.cli.folding import folded, more_like_this
from zarr_metadata.cli.lines import say, say_json
from zarr_metadata.cli.options import Format
from zarr_metadata.cli.outcome import Outcome
from zarr_metadata.cli.running import PROBLEMS, UNREADABLE, progress, trying
from zarr_metadata.hierarchy.plan import Plan, PlannedFile
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.paths import METADATA_FILES
from zarr_metadata.problems import MetadataValidationError
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import Directory, StoreError
from zarr_metadata.store.sources.sinks import Sink, sink_for
from zarr_metadata.store.target import Target, file_or_store_at
from zarr_metadata.store.write import check_plan
from zarr_metadata.wording import count

Store = Annotated[str, typer.Argument(help="A directory. Without --write, also a zip file or URL.")]
Write = Annotated[bool, typer.Option("--write", help="Make the changes in local files.")]

_MARKS = {"create": ("+", "green"), "change": ("~", "yellow"), "remove": ("-", "red")}


class _Refusal(Outcome):
    """What keeps a plan from being made."""

    def summary(self) -> str:
        return f"Nothing was written: {count(len(self.entries), 'problem')}."


def run_plan(
    location: str,
    settings: Settings,
    make: Callable[[Target, Sink | None], Plan],
    format: Format,
    *,
    write: bool,
    anonymous: bool,
) -> None:
    """Make a plan for a store, which `make` carries out if it is given a sink, and print it."""
    outcome, plan = _Refusal(), Plan(())
    files: list[tuple[str, PlannedFile]] = []
    in_the_way: list[str] = []
    with trying(location, outcome.errors), file_or_store_at(location, anonymous) as target:
        try:
            sink = sink_for(location, target.source) if write else None
            with progress(settings, sink) as counted:
                plan = make(target, counted)
        except MetadataValidationError as refusal:
            keys = (str(problem.loc[0]) for problem in refusal.problems)
            unread = {key: None for key in keys if key.endswith(METADATA_FILES)}
            outcome.add(target, Hierarchy({}, refusal.problems, {}, (), files=unread))
        files = [(target.name_of(file.key), file) for file in plan.files]
        if not write:
            outcome.errors += (in_the_way := obstacles(location, target, plan.files))
    code = UNREADABLE if outcome.errors else PROBLEMS if outcome.entries else 0
    if format == Format.json:
        report = outcome.report().model_dump(mode="json")
        result = {"written": write and not code, **_as_json(plan, files)}
        say_json(result | {"problems": report["problems"], "errors": report["errors"]})
    elif code == PROBLEMS:
        output.as_text(outcome)
    elif in_the_way or not code:
        show_whole_files(files)
        for note in plan.notes:
            say(("note: ", "yellow"), note)
        if in_the_way:
            say(("error: ", "red"), *in_the_way, error=True)
        else:
            say(_conclusion(plan, write))
    raise typer.Exit(code)


def obstacles(location: str, target: Target, files: Sequence[PlannedFile]) -> list[str]:
    """Why `--write` would refuse these files in a local folder, if it would."""
    try:
        if isinstance(target.source, Directory) and target.file != "-":
            check_plan(sink_for(location, target.source), files)
    except StoreError as error:
        return [f"as things stand, `--write` will write nothing: {error}"]
    return []


def show_whole_files(files: Sequence[tuple[str, PlannedFile]]) -> None:
    """A line for each file that is written whole or removed. Of those that are alike, the first few."""
    whole = [(name, file) for name, file in files if not file.hunks]
    for (name, file), more in folded(whole, lambda named: _likeness(named[1])):
        say(_MARKS[file.action], f" {name}: {file.summary}")
        if more:
            say(f"  {more_like_this(more)}")


def _likeness(file: PlannedFile) -> object:
    """A store's own files are never folded with those of its nodes."""
    return file.action, "/" in file.key, file.summary.partition(" of ")[0]


def _as_json(plan: Plan, files: Sequence[tuple[str, PlannedFile]]) -> dict[str, Any]:
    listed = [
        {"file": name, "action": file.action, "summary": file.summary}
        | {"text": file.after and file.after.decode()}
        for name, file in files
    ]
    opens_in = {name: {"before": a, "after": b} for name, (a, b) in plan.opens_in.items()}
    return {"files": listed, "notes": plan.notes, "opens_in": opens_in}


def _conclusion(plan: Plan, write: bool) -> str:
    actions = Counter(file.action for file in plan.files)
    if not actions:
        return "Nothing to do."
    parts = ", ".join(f"{verb}{'d' * write} {count(n, 'file')}" for verb, n in actions.items())
    return f"{parts.capitalize()}." if write else f"`--write` would {parts}."
