"""The `.zmetadata` of a v2 hierarchy, with every entry read."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

from zarr_metadata import limits
from zarr_metadata._wording import count
from zarr_metadata.definition.components import Components
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.json_values.views import JSON, UNSET, JSONObject
from zarr_metadata.model import schemas
from zarr_metadata.model.consolidated import ByPath, Consolidated, bad_parent, bad_path
from zarr_metadata.model.document import Document, model_of
from zarr_metadata.model.members import Fields, Members, member_names
from zarr_metadata.model.reading import Reading
from zarr_metadata.model.v2_array import ZarrV2ArrayMetadata, ZarrV2ArrayMetadataReading
from zarr_metadata.model.v2_group import ZarrV2GroupMetadata
from zarr_metadata.model.v2_nodes import BOTH, ZATTRS, ZarrV2NodeMetadataReading
from zarr_metadata.model.v3_consolidated import is_empty_envelope
from zarr_metadata.problems import Loc, ValidationProblem, changed, expected, under
from zarr_metadata.v2.definition import CORE_V2_CONTEXT
from zarr_metadata.v3 import envelope


class ConsolidatedMembers(TypedDict, total=False):
    """What `update` and `create_default` take."""

    zarr_consolidated_format: Literal[1]
    metadata: Mapping[str, JSON]


def key_of(path: str, file: str) -> str:
    """The key of a node's file."""
    return f"{path}/{file}" if path else file


def file_place(node_type: str | None, problem_loc: Loc, code: str = "") -> tuple[str, Loc]:
    """The file that a place in a v2 node is in, and the place in that file."""
    if problem_loc[:1] == ("attributes",) and code != "unknown_key":
        return ZATTRS, problem_loc[1:]
    return ".zgroup" if node_type == "group" else ".zarray", problem_loc


class _Entries(Consolidated):
    __slots__ = ()

    def _place(self, path: str, loc: Loc) -> Loc:
        return _place(path, self._nodes[path].node_type, loc)

    def _entry(self, path: str, node: Any) -> Loc:
        return _place(path, node.node_type, ())


def _place(path: str, node_type: str | None, loc: Loc, code: str = "") -> Loc:
    file, rest = file_place(node_type, loc, code)
    return ("metadata", key_of(path, file), *rest)


class ZarrV2ConsolidatedMetadata(_Entries, Document):
    """The `.zmetadata` of a Zarr v2 hierarchy: copies of all of its metadata files.

    Attributes:
        zarr_consolidated_format: The version of this file's format.
        metadata: Each file's contents, by its key in the store.
    """

    zarr_consolidated_format: Literal[1]
    metadata: JSONObject

    _key = ".zmetadata"

    if TYPE_CHECKING:

        def __init__(self, document: object, context: Context | None = None) -> None: ...

    @property
    def nodes(self) -> Mapping[str, ZarrV2ArrayMetadata | ZarrV2GroupMetadata]:
        """Each node's model by its path. The root's path is empty."""
        return ByPath(self._nodes, lambda path: self._nodes[path].metadata)

    @classmethod
    def create_default(
        cls, *, context: Context | None = None, **members: Unpack[ConsolidatedMembers]
    ) -> Self:
        """Consolidated metadata with these members, and no entry unless they give some."""
        default = {"zarr_consolidated_format": 1, "metadata": {}}
        return cls._adopt(model_of(cls._changed(default, members, context)))

    @classmethod
    def from_nodes(
        cls,
        nodes: Mapping[str, ZarrV2ArrayMetadata | ZarrV2GroupMetadata],
        context: Context | None = None,
    ) -> Self:
        """Consolidated metadata of models by their paths. The root's path is empty."""
        files = {
            key_of(path, file): tree
            for path in sorted(nodes, key=lambda path: (path.count("/"), path.split("/")))
            for file, tree in nodes[path]._files().items()
        }
        return cls.create_default(context=context, metadata=files)

    def update(self, **members: Unpack[ConsolidatedMembers]) -> Self:
        """A model with these members replaced, read in this model's context."""
        return self._update(members)

    def _canonical(self) -> dict[str, Any]:
        files = {key: tree for key, tree in self._tree["metadata"].items() if tree}
        for path, node in self.nodes.items():
            files[key_of(path, node._key)] = {
                k: v for k, v in node._canonical().items() if k != "attributes"
            }
        return {**self._tree, "metadata": files}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {count(len(self._nodes), 'node')}>"


_MEMBERS = Members(ZarrV2ConsolidatedMetadata, member_names(ZarrV2ConsolidatedMetadata))


class ZarrV2ConsolidatedMetadataReading(_Entries, Reading[ZarrV2ConsolidatedMetadata]):
    """The reading of a `.zmetadata`. Problems are located by key."""

    _model = ZarrV2ConsolidatedMetadata
    _default_context = CORE_V2_CONTEXT

    @property
    def nodes(self) -> Mapping[str, ZarrV2NodeMetadataReading]:
        """Each node's own reading by its path, whatever is wrong with the others."""
        return self._nodes

    @classmethod
    def _scan(cls, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        fields, problems = _MEMBERS.read(tree)
        entries = fields["metadata"]._tree if "metadata" in fields else {}
        kinds: dict[str, str] = {}
        for key, value in entries.items():
            path, _, file = key.rpartition("/")
            if problem := _key_problem(key, value, kinds):
                if len(problems) <= limits.PROBLEMS:
                    problems.append(problem)
            elif file != ZATTRS:
                kinds[path] = file

        def read(path: str) -> ZarrV2NodeMetadataReading:
            file, attributes = (
                entries[key_of(path, kinds[path])],
                entries.get(key_of(path, ZATTRS), UNSET),
            )
            if (
                kinds[path] == ".zgroup"
                and type(file) is dict
                and is_empty_envelope(file.get(envelope.KEY))
            ):
                file = {key: value for key, value in file.items() if key != envelope.KEY}
            return ZarrV2NodeMetadataReading._of_files(kinds[path], file, attributes, context)

        fields["_nodes"] = nodes = ByPath(kinds, read)
        arrays = {path for path, file in kinds.items() if file == ".zarray"}
        for path in kinds:
            if len(problems) > limits.PROBLEMS:
                break
            node = nodes[path]
            if (parent := _array_above(path, arrays)) is not None:
                problems.append(bad_parent(_place(path, node.node_type, ()), parent, is_array=True))
            problems += [
                changed(p, loc=_place(path, node.node_type, p.loc, p.code))
                for p in node.problems
                if (p.loc, p.code) != (("attributes",), "wrong_type")  # its key has told that
            ]
        return fields, problems

    @classmethod
    def _describe(cls, components: Components) -> JSONSchema:
        array = ZarrV2ArrayMetadataReading._describe(components)
        return schemas.v2_consolidated(components, ZarrV2ConsolidatedMetadata, array)


def _key_problem(key: str, value: Any, kinds: Mapping[str, str]) -> ValidationProblem | None:
    loc = ("metadata", key)
    path, slash, file = key.rpartition("/")
    if file not in (".zarray", ".zgroup", ZATTRS):
        return expected(loc, "bad_node_name", "a key that ends in .zarray, .zgroup or .zattrs", key)
    if slash and (problem := bad_path(path, 2, loc)):
        return problem
    if file == ZATTRS:
        return (
            None
            if type(value) is dict
            else expected(loc, "wrong_type", "an object", value, "invalid_type")
        )
    return under(loc, [BOTH])[0] if path in kinds else None


def _array_above(path: str, arrays: set[str]) -> str | None:
    """The nearest array above a path. Groups between them may be missing."""
    for _ in range(min(path.count("/") + bool(path), limits.LIST_LENGTH)):
        path = path.rpartition("/")[0]
        if path in arrays:
            return path
    return None
