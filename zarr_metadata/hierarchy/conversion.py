"""The v3 form of a hierarchy's v2 nodes, and how it compares with v3 nodes that are there."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from zarr_metadata.json_values.views import fingerprint
from zarr_metadata.model.differences import Difference, model_of, node_differences, shown
from zarr_metadata.model.dtypes import zarr_python_context
from zarr_metadata.model.paths import ZARR_JSON, key_of
from zarr_metadata.model.read import read_tree
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import MetadataValidationError, ValidationProblem

FORMATS_DISAGREE = "formats_disagree"

Upgrade: TypeAlias = Callable[[str, Mapping[str, NodeReading]], dict[str, Any]]
"""From a v2 node's path and its store's nodes, to the arguments of its `to_v3`.

It is how a convention, which lies on a higher floor, has its say.
"""


def format_of(node: NodeReading) -> int:
    return node.record.kind.format.number


def in_v3(path: str, nodes: Mapping[str, NodeReading], upgrade: Upgrade) -> Any:
    """The v3 model of a v2 node, or the reading of a v3 node.

    Raises:
        MetadataValidationError: A v2 node has problems, or no v3 form.
    """
    node = nodes[path]
    if format_of(node) == 3:
        return node
    model: Any = model_of(node)
    if model is None:
        raise MetadataValidationError(node.problems)
    return model.to_v3(**upgrade(path, nodes))


def differences_across(a: Any, b: Any, path: str) -> Iterator[Difference]:
    """Where two results of `in_v3` differ."""
    if fingerprint(a.record.tree) != fingerprint(b.record.tree):
        yield from node_differences(_understood(a), _understood(b), path)


def _understood(node: Any) -> Any:
    """A conversion may name codecs of numcodecs, whose defaults only one context knows."""
    if not node.unclaimed_declarations:
        return node
    return read_tree(node.record.kind, node.record.tree, zarr_python_context())


def disagreement(difference: Difference) -> ValidationProblem:
    """The problem of a `zarr.json`, which is the second side, that differs from its v2 files."""
    message = f"expected {shown(difference.a)}, as the v2 files say, found {shown(difference.b)}"
    hint = (
        "readers of v2 and of v3 see different things: from the whole store, remove the metadata"
        " files of the format that is out of date (for v2, `.zmetadata` too)"
    )
    loc = key_of(difference.path, ZARR_JSON), *difference.loc
    return ValidationProblem(loc, message, code=FORMATS_DISAGREE, hint=hint)
