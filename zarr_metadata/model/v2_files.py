"""A v2 node is stored as two files, and read as one value: its file plus `attributes`."""

from collections.abc import Mapping
from typing import Any

from zarr_metadata.definition.context import Context
from zarr_metadata.json_values.load import load
from zarr_metadata.json_values.views import UNSET
from zarr_metadata.model.paths import ZATTRS
from zarr_metadata.model.read import amended, read_tree, with_load_problems
from zarr_metadata.model.record import DocumentKind, R, Record
from zarr_metadata.model.texts import SMALL_BYTES, as_bytes, keep_text, needs_text
from zarr_metadata.problems import ValidationProblem, under, unknown_key, wrong_type

BOTH = ValidationProblem((), "expected .zarray or .zgroup, found both", code="two_nodes")


def read_files(kind: DocumentKind[R], files: Any, context: object) -> R:
    """The reading of a mapping from file names to bytes or to parsed JSON."""
    context = kind.format.require_context(context)
    if not isinstance(files, Mapping):
        what = "a mapping from .zarray or .zgroup, and .zattrs, to their contents"
        return amended(read_tree(kind, UNSET, context), [wrong_type((), what, files)])
    found = [choice for choice in kind.choices or (kind,) if choice.file in files]
    if len(found) != 1:
        return amended(read_tree(kind, UNSET, context), [BOTH] if found else [])
    tree, problems = load(files[found[0].file])
    attributes: Any = UNSET
    if ZATTRS in files:
        attributes, more = load(files[ZATTRS])
        problems = [*problems, *under(("attributes",), more)]
        attributes = None if attributes is UNSET else attributes
    reading: R = with_load_problems(read_joined(found[0], tree, attributes, context), problems)
    data, attributes_data = as_bytes(files[found[0].file]), as_bytes(files.get(ZATTRS))
    is_small = len(data or b"") + len(attributes_data or b"") <= SMALL_BYTES
    if is_small or needs_text(reading, data, attributes_data):
        keep_text(reading, found[0].file, data, attributes_data)
    return reading


def read_joined(kind: DocumentKind[Any], file: Any, attributes: Any, context: Context) -> Any:
    """The reading of the trees of a node's file and of its `.zattrs`, which may be `UNSET`."""
    if type(file) is not dict:
        return read_tree(kind, file, context)
    is_stray = "attributes" in file
    tree = {key: value for key, value in file.items() if key != "attributes"} if is_stray else file
    reading = read_tree(
        kind, tree if attributes is UNSET else {**tree, "attributes": attributes}, context
    )
    if is_stray and kind.node_type == "group":
        stray = unknown_key(("attributes",), file["attributes"], ["zarr_format"])
        return amended(reading, [*reading.problems, stray])
    if is_stray:  # a `.zarray` may have any member, so it is kept, and ignored
        reading.record.stored_file = file
    return reading


def files_of(record: Record) -> dict[str, Any]:
    """The trees of a node's files, by their names."""
    tree, stored = record.tree, record.stored_file or {}
    file = {key: value for key, value in stored.items() if key in tree or key == "attributes"}
    file.update((key, value) for key, value in tree.items() if key != "attributes")
    files = {record.kind.file: file}
    return files | {ZATTRS: tree["attributes"]} if "attributes" in tree else files
