"""The list of commands."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from zarr_metadata.cli.lines import say
from zarr_metadata.cli.usage import SafeUsage

# Each is a function of that name, in a file of that name.
_NAMES = "validate", "info", "repair", "consolidate", "convert", "diff", "schema"


class _Commands(SafeUsage):
    """Loads only the command that is run, or else all of them, for the help to list."""

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        first = (sys.argv[1:] if args is None else args)[:1]
        for name in [name for name in first if name in _NAMES] or _NAMES:
            alone = typer.Typer(add_completion=False, rich_markup_mode=None)
            alone.command()(getattr(import_module(f"{__package__}.{name}"), name))
            self.add_command(typer.main.get_command(alone))
        return super().main(args, *more, **options)


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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
