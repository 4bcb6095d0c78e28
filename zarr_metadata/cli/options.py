"""The options that the commands share, and the objects that they name."""

import os
import sys
from importlib import import_module
from typing import Annotated, TypeVar, cast

import typer

from zarr_metadata.definition import Context
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.views import JSON
from zarr_metadata.model.hints import NAMED_CONTEXTS
from zarr_metadata.pickles import built_in
from zarr_metadata.policy import Policy

T = TypeVar("T")


def _imported(reference: str, of: type[T], choices: str = "") -> T:
    module, _, name = reference.partition(":")
    if not name.isidentifier():
        raise typer.BadParameter(f"expected {choices}module:NAME, found {reference!r}")
    if os.getcwd() not in sys.path:  # as `python -m` does, but behind what is installed
        sys.path.append(os.getcwd())
    try:
        found = getattr(import_module(module), name)
    except Exception as error:
        raise typer.BadParameter(
            f"cannot load {reference}: {type(error).__name__}: {error}"
        ) from None
    if not isinstance(found, of):
        raise typer.BadParameter(
            f"expected a {of.__name__} at {reference}, found a {type(found).__name__}"
        )
    return found


def _context(name: str) -> Context:
    if name in NAMED_CONTEXTS:
        return cast(Context, built_in(*NAMED_CONTEXTS[name]))
    return _imported(name, Context, ", ".join(NAMED_CONTEXTS) + " or ")


def _policy(name: str) -> Policy:
    return _imported(name, Policy)


def null_fill_from(text: str | None) -> JSON:
    """The value that `--null-fill` names: JSON, or else the text itself."""
    if text is None:
        return None
    value, problems = load(text.encode(errors="replace"))
    if value is None:
        raise typer.BadParameter("expected a value other than null", param_hint="'--null-fill'")
    return text if problems else value


NullFill = Annotated[
    str | None,
    typer.Option(
        metavar="VALUE",
        help="Put this JSON value in place of each null v3 fill value whose data type it fits. "
        "GDAL will read it as nodata.",
    ),
]
Targets = Annotated[
    list[str],
    typer.Argument(
        metavar="TARGET...", help="Files, directories, zip files or URLs. - is standard input."
    ),
]
ContextOption = Annotated[
    Context | None,
    typer.Option(
        parser=_context,
        metavar="NAME",
        help="core, extensions (the default), zarr-python, v2, or your own as module:NAME.",
    ),
]
PolicyOption = Annotated[
    list[Policy] | None,
    typer.Option(
        parser=_policy, metavar="MODULE:NAME", help="House rules. It may be given more than once."
    ),
]
Depth = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Read only N levels below a store's root.")
]
Anonymous = Annotated[
    bool, typer.Option("--anonymous", help="Use no credentials for a cloud store.")
]
