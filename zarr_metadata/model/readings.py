"""The reading of each kind of document.

A node's reading has its model's attributes, each None if it could not be read. The classes only
give their types: `kinds.py` makes each attribute a view of the record.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, TypeAlias

from zarr_metadata.definition.declarations import Declaration, UnclaimedDeclaration
from zarr_metadata.json_values.views import EMPTY, JSON, Unset
from zarr_metadata.model.entries import Consolidated
from zarr_metadata.model.nodes import NodeFacts
from zarr_metadata.model.read import consolidated_in
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.v2_consolidated import ZarrV2ConsolidatedMetadata
from zarr_metadata.model.v2_facts import V2ArrayFacts
from zarr_metadata.model.v2_nodes import ZarrV2ArrayMetadata, ZarrV2GroupMetadata
from zarr_metadata.model.v3_array import V3ArrayFacts, ZarrV3ArrayMetadata
from zarr_metadata.model.v3_group import ZarrV3ConsolidatedMetadata, ZarrV3GroupMetadata
from zarr_metadata.problems import Loc
from zarr_metadata.v3 import envelope


class ZarrV3NodeMetadataReading(NodeFacts, Reading[ZarrV3ArrayMetadata | ZarrV3GroupMetadata]):
    """The reading of a `zarr.json`: of an array, a group or an unknown node.

    Attributes:
        node_type: `"array"`, `"group"`, or None if the document says neither.
        attributes: The node's attributes, or None if they could not be read.
        extra_fields: The members that the spec does not define, by key.
    """

    node_type: str | None = None
    attributes: Mapping[str, JSON] | None = None
    extra_fields: Mapping[str, Declaration] = EMPTY


class ZarrV3ArrayMetadataReading(V3ArrayFacts, ZarrV3NodeMetadataReading):
    """The reading of a v3 array. It has the model's attributes, each None if it could not be read."""

    node_type: Literal["array"] = "array"
    metadata: ZarrV3ArrayMetadata | None
    shape: tuple[int, ...] | None
    data_type: Declaration | None
    chunk_grid: Declaration | None
    chunk_key_encoding: Declaration | None
    fill_value: JSON
    codecs: tuple[Declaration, ...] | None
    storage_transformers: tuple[Declaration, ...] | None
    dimension_names: tuple[str | None, ...] | Unset | None


class ZarrV3GroupMetadataReading(ZarrV3NodeMetadataReading):
    """The reading of a v3 group.

    Of its consolidated metadata, a reader checks only the envelope. A reading that comes from
    pydantic or from a policy covers the entries too, as `report()` always does.
    """

    node_type: Literal["group"] = "group"
    metadata: ZarrV3GroupMetadata | None

    @property
    def unclaimed_declarations(self) -> Mapping[Loc, UnclaimedDeclaration]:
        """By location, each declaration that the context does not claim and a reader needs."""
        found = dict(super().unclaimed_declarations)
        if self.covers_entries:
            inside = consolidated_in(self.record).unclaimed_declarations
            found.update(((envelope.KEY, *loc), declaration) for loc, declaration in inside.items())
        return MappingProxyType(found)


class ZarrV3UnknownNodeMetadataReading(ZarrV3NodeMetadataReading):
    """The reading of a document that is neither an array nor a group. It always has problems."""

    node_type: None = None
    metadata: None


class ZarrV2NodeMetadataReading(NodeFacts, Reading[ZarrV2ArrayMetadata | ZarrV2GroupMetadata]):
    """The reading of a v2 node. Problems of its `.zattrs` are located under `attributes`.

    Attributes:
        node_type: `"array"`, `"group"`, or None if the files do not tell.
        attributes: The node's attributes, or None if they could not be read.
    """

    node_type: str | None = None
    attributes: Mapping[str, JSON] | None = None


class ZarrV2ArrayMetadataReading(V2ArrayFacts, ZarrV2NodeMetadataReading):
    """The reading of a v2 array. It has the model's attributes, each None if it could not be read."""

    node_type: Literal["array"] = "array"
    metadata: ZarrV2ArrayMetadata | None
    shape: tuple[int, ...] | None
    chunks: tuple[int, ...] | None
    dtype: Declaration | None
    compressor: Declaration | None
    fill_value: JSON
    order: str | None
    filters: tuple[Declaration, ...] | None
    dimension_separator: str | None


class ZarrV2GroupMetadataReading(ZarrV2NodeMetadataReading):
    """The reading of a v2 group."""

    node_type: Literal["group"] = "group"
    metadata: ZarrV2GroupMetadata | None


class ZarrV2UnknownNodeMetadataReading(ZarrV2NodeMetadataReading):
    """The reading of files that are neither a v2 array nor a v2 group. It always has problems."""

    node_type: None = None
    metadata: None


V3NodeReading: TypeAlias = (
    ZarrV3ArrayMetadataReading | ZarrV3GroupMetadataReading | ZarrV3UnknownNodeMetadataReading
)
V2NodeReading: TypeAlias = (
    ZarrV2ArrayMetadataReading | ZarrV2GroupMetadataReading | ZarrV2UnknownNodeMetadataReading
)
NodeReading: TypeAlias = V3NodeReading | V2NodeReading
"""The reading of any node, as a union that a type checker narrows on `node_type`."""


class ZarrV3ConsolidatedMetadataReading(Consolidated, Reading[ZarrV3ConsolidatedMetadata]):
    """The reading of a group's consolidated metadata. Problems are located by path."""

    node_type: None = None

    @property
    def nodes(self) -> Mapping[str, V3NodeReading]:
        """Each entry's own reading by its path, whatever is wrong with the others."""
        return self.record.entries or {}


class ZarrV2ConsolidatedMetadataReading(Consolidated, Reading[ZarrV2ConsolidatedMetadata]):
    """The reading of a `.zmetadata`. Problems are located by key."""

    node_type: None = None

    @property
    def nodes(self) -> Mapping[str, V2NodeReading]:
        """Each node's own reading by its path, whatever is wrong with the others."""
        return self.record.entries or {}
