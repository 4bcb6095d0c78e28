"""The `.zmetadata` of a v2 hierarchy: its model, and how it is scanned."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

from zarr_metadata.definition.bridge.members import members_checker
from zarr_metadata.definition.several import Contexts
from zarr_metadata.json_values.views import JSON, UNSET, JSONObject, tree_of
from zarr_metadata.model.document import Document, scan_members
from zarr_metadata.model.entries import ByPath, Consolidated, is_empty_envelope, scan_entries
from zarr_metadata.model.paths import V2_NODE_FILES, ZATTRS, bad_name_in, key_of
from zarr_metadata.model.record import Record
from zarr_metadata.model.v2_files import BOTH, files_of, read_joined
from zarr_metadata.model.v2_nodes import ZarrV2ArrayMetadata, ZarrV2GroupMetadata
from zarr_metadata.problems import Collector, ValidationProblem, expected, wrong_type
from zarr_metadata.v3 import envelope
from zarr_metadata.wording import count


class ConsolidatedMembers(TypedDict, total=False):
    """What `update` and `create_default` take."""

    zarr_consolidated_format: Literal[1]
    metadata: Mapping[str, JSON]


class ZarrV2ConsolidatedMetadata(Consolidated, Document):
    """The `.zmetadata` of a Zarr v2 hierarchy: copies of all of its metadata files.

    Attributes:
        zarr_consolidated_format: The version of this file's format.
        metadata: Each file's contents, by its key in the store.
    """

    zarr_consolidated_format: Literal[1]
    metadata: JSONObject

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Contexts = None) -> None: ...

    @property
    def nodes(self) -> Mapping[str, ZarrV2ArrayMetadata | ZarrV2GroupMetadata]:
        """Each node's model by its path. The root's path is empty."""
        readings = self.record.entries or {}
        return ByPath(readings, lambda path: readings[path].metadata)

    @classmethod
    def create_default(
        cls, *, context: Contexts = None, **members: Unpack[ConsolidatedMembers]
    ) -> Self:
        """Consolidated metadata with these members, and no entry unless they give some."""
        default = {"zarr_consolidated_format": 1, "metadata": {}}
        return cls._with_members(default, members, context)

    @classmethod
    def from_nodes(
        cls,
        nodes: Mapping[str, ZarrV2ArrayMetadata | ZarrV2GroupMetadata],
        context: Contexts = None,
    ) -> Self:
        """Consolidated metadata of models by their paths. The root's path is empty."""
        files = {
            key_of(path, file): tree
            for path in sorted(nodes, key=lambda path: (path.count("/"), path.split("/")))
            for file, tree in files_of(nodes[path].record).items()
        }
        return cls.create_default(context=context, metadata=files)

    def update(self, **members: Unpack[ConsolidatedMembers]) -> Self:
        """A model with these members replaced, read in this model's context."""
        return self._update(members)

    def _canonical(self) -> dict[str, Any]:
        files = {key: tree for key, tree in self.record.tree["metadata"].items() if tree}
        for path, node in self.nodes.items():
            files[key_of(path, node.document_kind.file)] = {
                k: v for k, v in node.to_canonical_json().items() if k != "attributes"
            }
        return {**self.record.tree, "metadata": files}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {count(len(self.nodes), 'node')}>"


_MEMBERS = members_checker(ZarrV2ConsolidatedMetadata)


def scan(record: Record, problems: Collector) -> None:
    scan_members(record, problems, _MEMBERS)
    trees, context = tree_of(record.members.get("metadata", {})), record.context
    kind_by_file = {kind.file: kind for kind in record.kind.inner.choices}
    kinds: dict[str, Any] = {}  # by path
    for key, tree in trees.items():
        path, _, file = key.rpartition("/")
        if problem := _problem_of_key(key, tree, kinds):
            problems.add([problem], ("metadata", key))
        elif file != ZATTRS:
            kinds[path] = kind_by_file[file]

    def read_node(path: str) -> Any:
        kind = kinds[path]
        file, attributes = trees[key_of(path, kind.file)], trees.get(key_of(path, ZATTRS), UNSET)
        # zarr-python 3 adds an empty v3 envelope to the copy of a group.
        if (
            kind.node_type == "group"
            and type(file) is dict
            and is_empty_envelope(file.get(envelope.KEY))
        ):
            file = {key: value for key, value in file.items() if key != envelope.KEY}
        return read_joined(kind, file, attributes, context)

    scan_entries(record, problems, ByPath(kinds, read_node))


def _problem_of_key(key: str, tree: Any, paths: Mapping[str, Any]) -> ValidationProblem | None:
    """What keeps an entry from being a node's file. `paths` has those of the nodes so far."""
    path, slash, file = key.rpartition("/")
    if file not in V2_NODE_FILES:
        return expected((), "bad_node_name", "a key that ends in .zarray, .zgroup or .zattrs", key)
    if slash and (problem := bad_name_in(path, 2)):
        return problem
    if file == ZATTRS:
        return None if type(tree) is dict else wrong_type((), "an object", tree)
    return BOTH if path in paths else None
