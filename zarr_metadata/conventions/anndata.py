"""AnnData: the parts that each encoding needs, and the lengths that must agree.

https://anndata.readthedocs.io/en/stable/fileformat-prose.html
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import Field, StrictBool, StrictInt
from typing_extensions import TypedDict

from zarr_metadata.conventions.inspection import (
    Inspection,
    attributes_of,
    entries,
    is_integer_array,
    path_below,
    shape_of,
)
from zarr_metadata.model.nodes import adapter_of, parse_attributes
from zarr_metadata.model.paths import key_of
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import Loc, ValidationProblem, changed, expected, missing
from zarr_metadata.wording import show

KEYS = frozenset({"encoding-type"})
_TYPE: Loc = "attributes", "encoding-type"
_SPEC_HINT = "see https://anndata.readthedocs.io/en/stable/fileformat-prose.html"
_SHAPE_HINT = "the parts may be from different writes: write the whole element again"

_Shape = tuple[int | None, ...]  # the first lengths of a shape, with None for one that is unknown
_Length = Annotated[StrictInt, Field(ge=0)]
_DataFrame = TypedDict("_DataFrame", {"_index": str, "column-order": list[str]})


class _Sparse(TypedDict):
    shape: Annotated[list[_Length], Field(min_length=2, max_length=2)]


class _Categorical(TypedDict):
    ordered: StrictBool


class _Awkward(TypedDict):
    length: _Length
    form: Any


def _check_anndata(inspection: Inspection, path: str) -> None:
    n_obs, n_var = _rows_of(inspection, path, "obs"), _rows_of(inspection, path, "var")
    _check_shape(inspection, key_of(path, "X"), (n_obs, n_var), "obs and var")
    _check_mapping(inspection, key_of(path, "layers"), (n_obs, n_var), "obs and var")
    for axis, length in ("obs", n_obs), ("var", n_var):
        _check_mapping(inspection, key_of(path, f"{axis}m"), (length,), axis)
        _check_mapping(inspection, key_of(path, f"{axis}p"), (length, length), axis)
    raw = key_of(path, "raw")
    if _encoding_name(inspection.sound(raw)) == "raw":  # it has its own variables
        n_var = _length(inspection, key_of(raw, "var"))
        _check_shape(inspection, key_of(raw, "X"), (n_obs, n_var), "obs and raw/var")
        _check_mapping(inspection, key_of(raw, "varm"), (n_var,), "raw/var")


def _rows_of(inspection: Inspection, path: str, name: str) -> int | None:
    """Require a dataframe, and give its length."""
    if (frame := inspection.require(path, _TYPE, name, "a dataframe", "group")) is None:
        return None
    if _encoding_name(inspection.nodes[frame]) == "dataframe":
        return _length(inspection, frame)
    inspection.wrong_node(path, _TYPE, "a dataframe", frame, "another kind of group")
    return None


def _check_dataframe(inspection: Inspection, path: str) -> None:
    attributes = attributes_of(inspection.nodes[path])
    if type(index := attributes.get("_index")) is str:
        inspection.require(path, ("attributes", "_index"), index, "the index", None)
    rows = _length(inspection, path)
    for number, name in enumerate(entries(attributes, "column-order")):
        at = "attributes", "column-order", number
        if type(name) is str and (column := inspection.require(path, at, name, "a column", None)):
            _check_shape(inspection, column, (rows,), "the index")


def _check_sparse(inspection: Inspection, path: str) -> None:
    values = _length(inspection, key_of(path, "data"))
    _check_shape(inspection, key_of(path, "indices"), (values,), "data")
    is_by_row = _encoding_name(inspection.nodes[path]) == "csr_matrix"
    shape = _shape(inspection, path)
    if shape and (length := shape[0 if is_by_row else 1]) is not None:
        source = f"the number of {'rows' if is_by_row else 'columns'} plus one"
        _check_shape(inspection, key_of(path, "indptr"), (length + 1,), source)


def _check_categorical(inspection: Inspection, path: str) -> None:
    codes = key_of(path, "codes")
    if (node := inspection.sound(codes)) and is_integer_array(node) is False:
        inspection.wrong_node(path, _TYPE, "integers", codes, "another data type")


def _check_nullable(inspection: Inspection, path: str) -> None:
    if (shape := shape_of(inspection.sound(key_of(path, "values")))) is not None:
        _check_shape(inspection, key_of(path, "mask"), shape, "values")


class _Encoding(NamedTuple):
    """One kind of group that AnnData writes."""

    versions: tuple[str, ...]
    attributes: Any = None  # the type of the attributes that it needs
    parts: tuple[str, ...] = ()  # the children that it needs
    check: Callable[[Inspection, str], None] = lambda inspection, path: None
    others: tuple[str, ...] = ()  # the children that it may have, or that `check` asks for


_SPARSE = _Encoding(("0.1.0",), _Sparse, ("data", "indices", "indptr"), _check_sparse)
_NULLABLE = _Encoding(("0.1.0",), None, ("values", "mask"), _check_nullable)
_SLOTS = "X", "obs", "var", "layers", "obsm", "varm", "obsp", "varp", "uns", "raw"
_ENCODINGS = {
    "anndata": _Encoding(("0.1.0",), check=_check_anndata, others=_SLOTS),
    "raw": _Encoding(("0.1.0",), others=("X", "var", "varm")),
    "dict": _Encoding(("0.1.0",)),
    "dataframe": _Encoding(("0.1.0", "0.2.0"), _DataFrame, check=_check_dataframe),
    "csr_matrix": _SPARSE,
    "csc_matrix": _SPARSE,
    "categorical": _Encoding(("0.2.0",), _Categorical, ("codes", "categories"), _check_categorical),
    "nullable-integer": _NULLABLE,
    "nullable-boolean": _NULLABLE,
    "nullable-string-array": _NULLABLE,
    "awkward-array": _Encoding(("0.1.0",), _Awkward),
}
# Words that another tool may well use for an `encoding-type` of its own, with no version.
_COMMON_WORDS = "raw", "dict", "categorical"


def _encoding_name(node: NodeReading | None) -> str:
    name = attributes_of(node).get("encoding-type")
    return name if type(name) is str else ""


def _known_name(node: NodeReading | None) -> str:
    """The name of a group's encoding, if we know both it and its version."""
    name, version = _encoding_name(node), attributes_of(node).get("encoding-version")
    return name if name in _ENCODINGS and version in _ENCODINGS[name].versions else ""


def check(inspection: Inspection, path: str) -> None:
    node = inspection.nodes[path]
    name, attributes = _encoding_name(node), attributes_of(node)
    if (encoding := _ENCODINGS.get(name)) is None:
        return
    if "encoding-version" not in attributes:
        if name in _COMMON_WORDS:
            return
        problem = missing(("attributes", "encoding-version"))
        inspection.problem(path, changed(problem, code="convention"), _SPEC_HINT)
    elif not _known_name(node):
        version = show(attributes["encoding-version"])
        inspection.not_checked(path, f"version {version} of AnnData's {name} encoding")
        return
    if node.node_type != "group":
        problem = expected(_TYPE, "convention", "the encoding of an array", name)
        inspection.problem(path, problem, _SPEC_HINT)
        return
    if encoding.attributes:
        faults = parse_attributes(adapter_of(encoding.attributes), attributes)[1]
        inspection.problems(path, (changed(p, code="convention") for p in faults), _SPEC_HINT)
    for part in encoding.parts:
        # Categories may have an encoding of their own, such as nullable strings.
        node_type = None if part == "categories" else "array"
        inspection.require(path, _TYPE, part, f"the {name}'s {part} array", node_type)
    encoding.check(inspection, path)


def named_paths(path: str, nodes: Mapping[str, NodeReading]) -> Iterator[tuple[str, object]]:
    """Each group and relative name that a node's attributes lead to."""
    name, attributes = _known_name(nodes[path]), attributes_of(nodes[path])
    if name == "dataframe":
        columns = attributes.get("_index"), *entries(attributes, "column-order")
        yield from ((path, column) for column in columns)
    elif name:
        yield from ((path, part) for part in _ENCODINGS[name].parts + _ENCODINGS[name].others)


def _shape(inspection: Inspection, path: str) -> _Shape | None:
    """The shape of an element in any encoding, or None if it is not known."""
    node = inspection.sound(path)
    name, attributes = _known_name(node), attributes_of(node)
    if (shape := shape_of(node)) is not None:
        return None if _encoding_name(node) == "null" else shape
    if name in ("csr_matrix", "csc_matrix"):
        lengths = entries(attributes, "shape")
        is_valid = len(lengths) == 2 and all(type(n) is int and n >= 0 for n in lengths)
        return tuple(lengths) if is_valid else None
    if name == "awkward-array" and type(attributes.get("length")) is int:
        return attributes["length"], None
    if name == "dataframe" and type(attributes.get("_index")) is str:
        index = path_below(path, attributes["_index"])
        return None if index is None else (_length(inspection, index), None)
    if name == "categorical" or name.startswith("nullable-"):
        return shape_of(inspection.sound(key_of(path, _ENCODINGS[name].parts[0])))
    return None


def _length(inspection: Inspection, path: str) -> int | None:
    shape = _shape(inspection, path)
    return shape[0] if shape else None


def _check_shape(inspection: Inspection, path: str, wanted: _Shape, source: str) -> None:
    """Check the first lengths of an element, if it is there. `source` is what decides them."""
    if (shape := _shape(inspection, path)) is None:
        return
    pairs = zip(wanted, shape, strict=False)
    if len(shape) >= len(wanted) and all(a is None or b is None or a == b for a, b in pairs):
        return
    node = inspection.nodes[path]
    at = ("attributes", "shape") if "shape" in attributes_of(node) else _TYPE
    message = (
        f"expected a shape that begins {_shown(wanted)}, to match {source}, found {_shown(shape)}"
    )
    at = ("shape",) if node.node_type == "array" else at
    inspection.problem(path, ValidationProblem(at, message, code="shape_mismatch"), _SHAPE_HINT)


def _shown(shape: _Shape) -> str:
    return show(shape).replace("null", "any")


def _check_mapping(inspection: Inspection, path: str, wanted: _Shape, source: str) -> None:
    # A later version of `dict` keeps its keys in a child, which has another length.
    if _known_name(inspection.sound(path)) == "dict":
        for child in inspection.hierarchy.children(path):
            _check_shape(inspection, child, wanted, source)
