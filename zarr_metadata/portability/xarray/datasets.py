"""A store as xarray sees it: a dataset for each group, with a variable for each array."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct, field

from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.entries import place_in_entries
from zarr_metadata.model.paths import ZARR_JSON, ZMETADATA, key_of
from zarr_metadata.portability.arrays import typestr_of
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.problems import Loc
from zarr_metadata.v3 import envelope

Document = dict[str, Any]
"""The JSON of an array whose shape and data type could be read. In v2 it includes `attributes`."""

NCZARR = "_NCZARR_ARRAY"

_V3_CHARACTER = {"name": "null_terminated_bytes", "configuration": {"length_bytes": 1}}
_V3_KINDS = {
    "string": "T",
    "fixed_length_utf32": "U",
    "null_terminated_bytes": "S",
    "bytes": "O",
    "variable_length_bytes": "O",
    "numpy.datetime64": "M",
    "numpy.timedelta64": "m",
}


class Dataset(Struct):
    """One group, with the arrays directly in it by their names."""

    path: str
    parent: "Dataset | None"
    variables: dict[str, Document] = field(default_factory=dict)

    def lineage(self) -> Iterator["Dataset"]:
        """This dataset, and then each one above it."""
        dataset: Dataset | None = self
        while dataset is not None:
            yield dataset
            dataset = dataset.parent


def datasets_of(nodes: Mapping[str, Any], roots: Mapping[str, object]) -> list[Dataset]:
    """The groups that can be reached from a root, each after its parent."""
    found: dict[str, Dataset] = {}
    for path in sorted(nodes):
        record = nodes[path].record
        above, _, name = path.rpartition("/")
        parent = None if path in roots else found.get(above)
        if record.kind.node_type == "group":
            if parent is not None or path in roots:
                found[path] = Dataset(path, parent)
        elif parent is not None and record.layout is not None and not nodes[path].problems:
            parent.variables[name] = record.tree
    return list(found.values())


def roots_of(hierarchy: Hierarchy | None) -> Mapping[str, object]:
    """Has the path of the root, or that of each store in a plain folder of stores."""
    return (hierarchy and hierarchy.store_notes) or {"": None}


class Store:
    """The nodes that xarray reads: consolidated copies where it finds them, and else their own."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.roots = roots_of(subject.hierarchy)
        self.nodes = dict(subject.nodes)
        # The consolidated metadata that is read, by the path of its group.
        self.copies: dict[str, Any] = {}
        consolidated = subject.hierarchy.consolidated if subject.hierarchy else {}
        for group, copies in sorted(consolidated.items()):
            is_looked_for = group in self.roots or copies.record.kind.format.number == 3
            if is_looked_for and copies.record.entries is not None and self.holder(group) is None:
                self.copies[group] = copies
        if "" in self.copies:
            self.nodes = {"": self.nodes[""]} if "" in self.nodes else {}
        elif self.copies:
            self.nodes = {p: node for p, node in self.nodes.items() if self.holder(p) is None}
        for group, copies in self.copies.items():
            prefix = f"{group}/" if group else ""
            self.nodes |= {prefix + p if p else group: node for p, node in copies.nodes.items()}

    def holder(self, path: str) -> str | None:
        """The group above a node, if any, whose consolidated metadata it is read from."""
        while path:
            path = path.rpartition("/")[0]
            if path in self.copies:
                return path
        return None

    def place(self, path: str, loc: Loc) -> Loc:
        """Where a user sees a place in a node. It is in the node's own file, if that is the same."""
        node, own = self.nodes[path], self._subject.nodes.get(path)
        if own is not None and (own is node or own.record.tree == node.record.tree):
            return self._subject.place(path, loc)
        group = path if path in self.copies else self.holder(path) or ""
        kind = node.record.kind
        inside = place_in_entries(path[len(group) :].lstrip("/"), kind, loc)
        if kind.format.number == 2:
            return key_of(group, ZMETADATA), *inside
        return key_of(group, ZARR_JSON), envelope.KEY, *inside


def attributes_of(document: Document) -> dict[str, Any]:
    attributes = document.get("attributes")
    return attributes if type(attributes) is dict else {}


def is_v2(document: Document) -> bool:
    return bool(document["zarr_format"] == 2)


def typestr_of_array(document: Document) -> str:
    """NumPy's letter for the data type, and then the size of a number, such as `f4`."""
    if is_v2(document):
        return document["dtype"][1:] if type(document["dtype"]) is str else "V"
    data_type = document["data_type"]
    return _v3_typestr(data_type if type(data_type) is str else data_type["name"])


@lru_cache
def _v3_typestr(name: str) -> str:
    return _V3_KINDS.get(name) or typestr_of(name)[1:]


def is_characters(document: Document) -> bool:
    """Whether each item is one byte of text."""
    if is_v2(document):
        return bool(document["dtype"] == "|S1")
    return bool(document["data_type"] == _V3_CHARACTER)
