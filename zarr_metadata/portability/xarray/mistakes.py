"""Warnings for a store that is meant for xarray: it opens, but probably not as its writer meant."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from typing import Any

from zarr_metadata.hierarchy.adding import place_of
from zarr_metadata.hierarchy.tree import Hierarchy
from zarr_metadata.model.paths import key_of
from zarr_metadata.portability.verdicts import Reason
from zarr_metadata.portability.xarray.datasets import (
    NCZARR,
    Dataset,
    Document,
    attributes_of,
    datasets_of,
    is_v2,
    roots_of,
    typestr_of_array,
)
from zarr_metadata.portability.xarray.dimensions import names_of
from zarr_metadata.problems import ValidationProblem
from zarr_metadata.wording import show

_ZERO_MASKS = "xarray takes a v2 fill value of 0 for missing data, and reads every zero as NaN"
_ZERO_HINT = (
    "if zeros are data, write null once every chunk is stored; "
    'if they are not, add the attribute "missing_value": 0'
)
# With one of these, a writer has said that 0 is no data.
_NO_DATA = ("_FillValue", "missing_value", "nodata")
# GDAL, rioxarray and netCDF leave one of these, and write a fill value of 0 only when told to.
_CAREFUL_WRITERS = frozenset({"_CRS", "AREA_OR_POINT", "_nczarr_array", "_NCZARR_ATTR"})
_MOST_NAMES = 20  # in one message


def xarray_warnings(
    hierarchy: Hierarchy, was_searched: Callable[[str], bool]
) -> list[ValidationProblem]:
    """Each fill value that masks real zeros, and each attribute that names an array in vain.

    Args:
        was_searched: Whether the walk would have found a node at a path.
    """
    datasets = datasets_of(hierarchy.nodes, roots_of(hierarchy))
    in_images: set[str] = set()
    warnings = []
    for dataset in datasets:
        if _is_image(hierarchy.nodes[dataset.path]) or (
            dataset.parent and dataset.parent.path in in_images
        ):
            in_images.add(dataset.path)
            continue
        for name, document in dataset.variables.items():
            if _masks_zeros(document) and _dimensions(document):
                loc = place_of(hierarchy, key_of(dataset.path, name), ("fill_value",))
                warnings.append(
                    ValidationProblem(loc, _ZERO_MASKS, code="masked_zeros", hint=_ZERO_HINT)
                )
        warnings += _dangling_names(hierarchy, dataset, was_searched)
    return warnings


def _is_image(group: Any) -> bool:
    """Whether a group is OME-Zarr's, whose writers name dimensions but mean it for other readers."""
    attributes = attributes_of(tree) if type(tree := group.record.tree) is dict else {}
    scales = attributes.get("multiscales")
    return "ome" in attributes or (
        type(scales) is list and any(type(scale) is dict and "axes" in scale for scale in scales)
    )


def _dimensions(document: Document) -> Sequence[Hashable]:
    """An array's dimension names. One that does not have them all is not meant for xarray."""
    names = names_of(document)
    return () if isinstance(names, Reason) or None in names else names


def _masks_zeros(document: Document) -> bool:
    if document["fill_value"] != 0 or not is_v2(document) or NCZARR in document:
        return False
    attributes = attributes_of(document)
    return (
        typestr_of_array(document)[0] in "biuf"
        and _CAREFUL_WRITERS.isdisjoint(attributes)
        and not any(attributes.get(key) in (0, [0]) for key in _NO_DATA)
    )


def _dangling_names(
    hierarchy: Hierarchy, dataset: Dataset, was_searched: Callable[[str], bool]
) -> Iterator[ValidationProblem]:
    @cache
    def absent_in(text: str) -> list[str]:
        """The names that are of no node in the group or above it, which is where CF looks."""
        # A grid mapping's long form is "crs: x y".
        names = dict.fromkeys(text.replace(": ", " ").replace(" :", " ").split())
        return [
            name
            for name in names
            if "/" not in name  # a path may lead out of the part of the store that was read
            and all(
                (path := key_of(group.path, name)) not in hierarchy.nodes and was_searched(path)
                for group in dataset.lineage()
            )
        ]

    for name, document in dataset.variables.items():
        attributes = attributes_of(document)
        for key in ("coordinates", "grid_mapping"):
            if type(text := attributes.get(key)) is not str or not absent_in(text):
                continue
            dimensions = _dimensions(document)
            if dimensions and (absent := [a for a in absent_in(text) if a not in dimensions]):
                yield ValidationProblem(
                    place_of(hierarchy, key_of(dataset.path, name), ("attributes", key)),
                    f"expected the names of arrays, found {_naming_none(absent)}",
                    code="dangling_name",
                    hint="add each array, or remove its name",
                )


def _naming_none(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    verb = "names" if len(names) == 1 else "name"
    return f"{', '.join(map(show, names[:_MOST_NAMES]))}{rest}, which {verb} none"
