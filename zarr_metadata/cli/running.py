"""What every command does with a target: open it, read it, and survive its failure."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from zarr_metadata.cli.lines import say, without_secrets_of
from zarr_metadata.store import Hierarchy, StoreError
from zarr_metadata.store.settings import Settings
from zarr_metadata.store.sources import without_secrets
from zarr_metadata.store.sources.sinks import Sink
from zarr_metadata.store.target import Target

PROBLEMS, UNREADABLE, UNCLAIMED = 1, 2, 3  # the exit codes


@contextmanager
def trying(location: str, errors: list[str]) -> Iterator[None]:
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
        is_write = message.startswith(("cannot write ", "cannot change ", "cannot remove "))
        if not (isinstance(error, StoreError) and (is_named or is_write)):
            message = f"cannot check {name}: {message}"
        errors.append(message)
        say(("error: ", "red"), message, error=True)


@contextmanager
def progress(settings: Settings, sink: Sink | None = None) -> Iterator[Sink | None]:
    """On a terminal, a count of the nodes read and then of the files written, which then goes away.

    It gives the sink to write to, for the files to be counted.
    """
    if not sys.stderr.isatty():
        yield sink
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (
        SpinnerColumn(),
        TextColumn("{task.completed:,} {task.description}"),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("nodes read", total=None)

        def show_written(done: int, total: int) -> None:
            bar.update(task, completed=done, description=f"of {total:,} files written")

        settings.progress = lambda done: bar.update(task, completed=done, description="nodes read")
        yield sink and replace(sink, progress=show_written)


def read(target: Target, settings: Settings) -> Hierarchy:
    if target.file is not None:
        return target.read(settings)
    with progress(settings):
        return require_store(target, target.read(settings))


def require_store(target: Target, hierarchy: Hierarchy) -> Hierarchy:
    """A folder with no metadata is more likely a wrong path than a broken store."""
    if target.file is None and not hierarchy.nodes and not hierarchy.files:
        raise StoreError(f"cannot read {target.name}: it has no zarr.json, .zgroup or .zarray")
    return hierarchy
