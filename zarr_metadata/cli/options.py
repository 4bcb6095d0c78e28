"""The options that the commands share, and the objects that they name."""

import os
import sys
from enum import StrEnum
from importlib import import_module
from typing import Annotated, TypeVar, cast

import typer

from zarr_metadata.definition import Context
from zarr_metadata.model.hints import NAMED_CONTEXTS
from zarr_metadata.pickles import built_in
from zarr_metadata.policy import Policy
from zarr_metadata.store.settings import Settings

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


def settings_from(
    contexts: list[Context] | None,
    policies: list[Policy] | None = None,
    depth: int | None = None,
    *,
    conventions: bool = False,
    chunk_keys: bool = True,
) -> Settings:
    try:
        return Settings(
            contexts or None, policies, depth, conventions=conventions, chunk_keys=chunk_keys
        )
    except (TypeError, ValueError) as error:
        raise typer.BadParameter(str(error), param_hint="'--context'") from None


class Format(StrEnum):
    text = "text"
    json = "json"


Printing = Annotated[Format, typer.Option(help="Print for people, or for programs.")]
Targets = Annotated[
    list[str],
    typer.Argument(
        metavar="TARGET...", help="Files, directories, zip files or URLs. - is standard input."
    ),
]
Contexts = Annotated[
    list[Context] | None,
    typer.Option(
        parser=_context,
        metavar="NAME",
        help="Which codecs, data types and other names are known. For v3: core, extensions (the "
        "default) or zarr-python. For v2: v2. Or your own, as module:NAME. Give one for each format.",
    ),
]
Policies = Annotated[
    list[Policy] | None,
    typer.Option(
        parser=_policy,
        metavar="MODULE:NAME",
        help="Your own rules: a Policy in a Python module. It may be repeated.",
    ),
]
Depth = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Read only N levels below a store's root.")
]
Anonymous = Annotated[
    bool, typer.Option("--anonymous", help="Use no credentials for a cloud store.")
]
