"""The list of commands."""

from typing import Annotated

import typer

from zarr_metadata.cli.consolidate import consolidate
from zarr_metadata.cli.convert import convert
from zarr_metadata.cli.diff import diff
from zarr_metadata.cli.info import info
from zarr_metadata.cli.lines import say
from zarr_metadata.cli.repair import repair
from zarr_metadata.cli.schema import schema
from zarr_metadata.cli.usage import Commands
from zarr_metadata.cli.validate import validate

app = typer.Typer(
    cls=Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in validate, info, repair, consolidate, convert, diff, schema:
    app.command()(_command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        say(f"zarr-metadata {version('zarr-metadata')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Check, show, repair, convert and compare Zarr v2 and v3 metadata. No chunk is read or changed.

    \b
    Examples:
      zarr-metadata validate data.zarr
      zarr-metadata info s3://bucket/data.zarr --anonymous
      zarr-metadata repair data.zarr --write
      zarr-metadata convert data.zarr --write
      zarr-metadata diff old.zarr new.zarr
      zarr-metadata validate --help
    """
