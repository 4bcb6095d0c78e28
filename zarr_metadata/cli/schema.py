"""`zarr-metadata schema`."""

from enum import StrEnum
from typing import Annotated

import typer

from zarr_metadata import json_schema
from zarr_metadata.cli.lines import say_json
from zarr_metadata.cli.options import Contexts, settings_from


class Kind(StrEnum):
    node = "node"
    array = "array"
    group = "group"
    consolidated = "consolidated"


def schema(
    kind: Annotated[Kind, typer.Argument(help="The kind of document.")] = Kind.node,
    context: Contexts = None,
) -> None:
    """Print a JSON Schema, for editors and other tools.

    \b
    Examples:
      zarr-metadata schema > zarr.schema.json
      zarr-metadata schema array --context v2
    """
    settings = settings_from(context)
    if len(context or ()) > 1:
        raise typer.BadParameter("a schema is of one context", param_hint="'--context'")
    generate = getattr(json_schema, f"{kind}_metadata_json_schema_v{settings.first_format}")
    say_json(generate(settings.context_for(settings.first_format)))
