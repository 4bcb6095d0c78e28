"""Definitions, contexts and declarations: the machinery that both Zarr formats use."""

from zarr_metadata.definition.base import Definition
from zarr_metadata.definition.bridge.configuration import Configuration, Omittable
from zarr_metadata.definition.bridge.plugin import InContext
from zarr_metadata.definition.bridge.slots import ReadAs
from zarr_metadata.definition.context import Context, ScopeConflictError
from zarr_metadata.definition.data_type import canonical_fill_value
from zarr_metadata.definition.declarations import (
    AcceptedDeclaration,
    Declaration,
    RefusedDeclaration,
    UnclaimedDeclaration,
    canonical_of,
    with_problems,
)
from zarr_metadata.definition.read import resolve
from zarr_metadata.pickles import publish

__all__ = [
    "AcceptedDeclaration",
    "Configuration",
    "Context",
    "Declaration",
    "Definition",
    "InContext",
    "Omittable",
    "ReadAs",
    "RefusedDeclaration",
    "ScopeConflictError",
    "UnclaimedDeclaration",
    "canonical_fill_value",
    "canonical_of",
    "resolve",
    "with_problems",
]

publish(__name__, *(globals()[name] for name in __all__))
