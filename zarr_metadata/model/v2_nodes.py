"""What v2 arrays and groups share: their attributes are stored in a file of their own."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from zarr_metadata.definition.components import Components
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.keywords import JSONSchema
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.document import Document, Store, model_of, stored
from zarr_metadata.model.members import Fields
from zarr_metadata.model.reading import NodeReading
from zarr_metadata.problems import ValidationProblem, expected, under, unknown_key
from zarr_metadata.v2.definition import CORE_V2_CONTEXT

if TYPE_CHECKING:
    from zarr_metadata.model.v2_array import ZarrV2ArrayMetadata  # noqa: F401
    from zarr_metadata.model.v2_group import ZarrV2GroupMetadata  # noqa: F401

ZATTRS = ".zattrs"


class V2Node(Document):
    """A v2 array or group. As one JSON value, it is its file plus `attributes`."""

    @classmethod
    def from_key_value(cls, store: Store, context: Context | None = None) -> Self:
        """The model of the `.zarray` or `.zgroup` that a store holds, with its `.zattrs` if any."""
        files = {cls._key: stored(store, cls._key)}
        if ZATTRS in store:
            files[ZATTRS] = store[ZATTRS]
        return cls._adopt(model_of(ZarrV2NodeMetadataReading._read_files(files, context)))

    def _besides(self) -> dict[str, Any]:
        # A `.zarray` may have a member named `attributes` too. It is kept, and ignored.
        return {"_file": vars(self)["_file"]} if "_file" in vars(self) else {}

    def _files(self) -> dict[str, Any]:
        file = {
            key: value
            for key, value in vars(self).get("_file", {}).items()
            if key in self._tree or key == "attributes"
        }
        file.update((key, value) for key, value in self._tree.items() if key != "attributes")
        has_attributes = "attributes" in self._tree
        return (
            {self._key: file, ZATTRS: self._tree["attributes"]}
            if has_attributes
            else {self._key: file}
        )

    def _canonical_rest(self, known: Any) -> dict[str, Any]:
        return {k: v for k, v in self._tree.items() if k not in known or (k == "attributes" and v)}


class ZarrV2NodeMetadataReading(NodeReading["ZarrV2ArrayMetadata | ZarrV2GroupMetadata"]):
    """The reading of a v2 array or group. Problems of its `.zattrs` are located under `attributes`.

    Attributes:
        node_type: `"array"`, `"group"`, or None if the files do not tell.
    """

    node_type: str | None = None

    _default_context = CORE_V2_CONTEXT
    _by_key: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._by_key[cls._model._key] = cls

    @classmethod
    def _of(cls, tree: Any, context: Context) -> Self:
        reading: Any = cls
        if cls is ZarrV2NodeMetadataReading and tree is not UNSET:
            # As one value, a group has no member but these two.
            is_array = type(tree) is dict and not tree.keys() <= {"zarr_format", "attributes"}
            reading = cls._by_key[".zarray" if is_array else ".zgroup"]
        return reading._build(tree, context)  # type: ignore[no-any-return]

    @classmethod
    def _scan(cls, tree: Any, context: Context) -> tuple[Fields, list[ValidationProblem]]:
        return {}, [
            ValidationProblem(
                (), "expected .zarray or .zgroup, found neither", "missing_key", "no_node"
            )
        ]

    @classmethod
    def _describe(cls, components: Components) -> JSONSchema:
        return {"anyOf": [reading._describe(components) for reading in cls._by_key.values()]}

    @classmethod
    def _read_files(cls, files: Any, context: Context | None) -> "ZarrV2NodeMetadataReading":
        """Read a mapping from file names to bytes or to parsed JSON."""
        context = cls._checked(context)
        if not isinstance(files, Mapping):
            what = "a mapping from .zarray or .zgroup, and .zattrs, to their contents"
            return cls._of(UNSET, context)._after(
                [expected((), "wrong_type", what, files, "invalid_type")]
            )
        keys = [key for key in cls._by_key if key in files]
        if len(keys) != 1:
            return cls._of(UNSET, context)._after([BOTH] if keys else [])
        tree, problems = load(files[keys[0]])
        attributes: Any = UNSET
        if ZATTRS in files:
            attributes, more = load(files[ZATTRS])
            problems += under(("attributes",), more)
            attributes = None if attributes is UNSET else attributes
        return cls._of_files(keys[0], tree, attributes, context)._after(problems)

    @classmethod
    def _of_files(
        cls, key: str, file: Any, attributes: Any, context: Context
    ) -> "ZarrV2NodeMetadataReading":
        kind: type[ZarrV2NodeMetadataReading] = cls._by_key[key]
        if type(file) is not dict:
            return kind._build(file, context)
        is_stray = "attributes" in file
        tree = (
            {name: value for name, value in file.items() if name != "attributes"}
            if is_stray
            else file
        )
        reading = kind._build(
            tree if attributes is UNSET else {**tree, "attributes": attributes}, context
        )
        if is_stray and key == ".zgroup":
            stray = unknown_key(("attributes",), file["attributes"], ["zarr_format"])
            return reading._with([*reading.problems, stray])
        if is_stray and reading.metadata is not None:
            vars(reading.metadata)["_file"] = file
        return reading


BOTH = ValidationProblem((), "expected .zarray or .zgroup, found both", code="two_nodes")
