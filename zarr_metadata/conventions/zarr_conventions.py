"""The conventions listed in `zarr_conventions`, through zarr-cm.

https://github.com/zarr-conventions/zarr-conventions-spec
"""

from collections.abc import Iterator, Mapping
from typing import Any

from zarr_metadata.conventions.inspection import (
    Inspection,
    attributes_of,
    entries,
    member,
    objects,
)
from zarr_metadata.model.readings import NodeReading
from zarr_metadata.problems import Loc, ValidationProblem, expected
from zarr_metadata.wording import printable, show

KEYS = frozenset({"zarr_conventions"})
_AT: Loc = "attributes", "zarr_conventions"
_IDENTIFIERS = "uuid", "schema_url", "spec_url"
_LABELS = "name", *_IDENTIFIERS
_HINT = "see https://github.com/zarr-conventions/zarr-conventions-spec"


def check(inspection: Inspection, path: str) -> None:
    attributes = attributes_of(inspection.nodes[path])
    declarations = attributes["zarr_conventions"]
    if type(declarations) is dict:
        inspection.not_checked(path, "the early draft of zarr_conventions that is an object")
    elif type(declarations) is not list:
        problem = expected(_AT, "convention", "a list", declarations, "invalid_type")
        inspection.problem(path, problem, _HINT)
    elif faults := list(_problems_of_declarations(declarations)):
        inspection.problems(path, faults, _HINT)
    else:
        seen = set()
        for index, declaration in enumerate(declarations):
            if (convention := _convention_of(declaration)) is None:
                label = next(declaration[k] for k in _LABELS if k in declaration)
                inspection.not_checked(path, f"the convention {show(label, 200)}")
            elif convention not in seen:
                seen.add(convention)
                _check_convention(inspection, path, index, convention)


def _problems_of_declarations(declarations: list[Any]) -> Iterator[ValidationProblem]:
    for index, declaration in enumerate(declarations):
        if type(declaration) is not dict or declaration.keys().isdisjoint(_IDENTIFIERS):
            what = 'an object with "uuid", "schema_url" or "spec_url"'
            yield expected((*_AT, index), "convention", what, declaration)
            continue
        for key in (*_LABELS, "description"):
            if type(value := declaration.get(key, "")) is not str:
                yield expected((*_AT, index, key), "convention", "a string", value, "invalid_type")


def _convention_of(declaration: dict[str, Any]) -> Any:
    """zarr-cm's module for a declaration, or None."""
    from zarr_cm import license, multiscales, proj, spatial, stac, uom

    for convention in license, multiscales, proj, spatial, stac, uom:
        if "uuid" in declaration:
            if declaration["uuid"] == convention.UUID:
                return convention
        elif declaration.get("schema_url") in convention.REVISION_BY_SCHEMA_URL:
            return convention
    return None


def _check_convention(inspection: Inspection, path: str, index: int, convention: Any) -> None:
    node = inspection.nodes[path]
    attributes, name = attributes_of(node), convention.__name__.rpartition(".")[2]
    declaration = attributes["zarr_conventions"][index]
    url = declaration.get("schema_url")
    if url is not None and url not in convention.REVISION_BY_SCHEMA_URL:
        inspection.not_checked(path, f"the {name} convention in the version {show(url, 200)}")
        return
    dimensions = entries(attributes, "spatial:dimensions")
    # The drafts that were published under this tag differ, and some allow three dimensions.
    if name == "spatial" and len(dimensions) == 3 and "/tags/v1/" in (url or ""):
        inspection.not_checked(path, "the draft of the spatial convention with three dimensions")
        return
    own = {key: attributes[key] for key in convention.CONVENTION_KEYS if key in attributes}
    document = {
        "zarr_format": 3,  # zarr-cm takes no other, but the attributes mean the same in v2
        "node_type": node.node_type,
        "attributes": {"zarr_conventions": [declaration], **own},
    }
    hint = f"see {convention.SPEC_URL}"
    try:
        convention.validate_node_metadata(document)
    except (TypeError, ValueError) as error:  # it gives the first fault, and no location
        at: Loc = ("attributes", *own) if len(own) == 1 else (*_AT, index)
        message = f"expected what the {name} convention asks: {printable(str(error)[:300])}"
        inspection.problem(path, ValidationProblem(at, message, code="convention"), hint)
        return
    if name == "multiscales":
        for number, level in enumerate(own["multiscales"]["layout"]):
            at = "attributes", "multiscales", "layout", number, "asset"
            inspection.require(path, at, level["asset"], "a level", None)
    elif name == "spatial" and (names := member(node.record.tree, "dimension_names")):
        for number, dimension in enumerate(dimensions):
            if dimension not in names:
                at = "attributes", "spatial:dimensions", number
                problem = expected(at, "dimension_mismatch", f"one of {show(names)}", dimension)
                inspection.problem(path, problem, "use the names in the array's dimension_names")


def named_paths(path: str, nodes: Mapping[str, NodeReading]) -> Iterator[tuple[str, object]]:
    """Each group and relative name that a node's attributes lead to."""
    attributes = attributes_of(nodes[path])
    if "zarr_conventions" in attributes:
        for level in objects(attributes.get("multiscales"), "layout"):
            yield path, level.get("asset")
