"""The names of dimensions, and the lengths that must agree within a group and with those above."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from zarr_metadata.model.paths import key_of, named
from zarr_metadata.model.v2_facts import DIMENSIONS
from zarr_metadata.portability.verdicts import Reason
from zarr_metadata.portability.xarray.datasets import (
    NCZARR,
    Dataset,
    Document,
    attributes_of,
    is_characters,
    is_v2,
    typestr_of_array,
)
from zarr_metadata.problems import Loc
from zarr_metadata.wording import count, show

_V2_AT, _V3_AT = ("attributes", DIMENSIONS), ("dimension_names",)
_LIST_THEM = "list one name for each dimension"
_NO_NAMES: dict[Loc, Reason] = {
    at: Reason("refuses", at, "an array with no dimension names", _LIST_THEM)
    for at in (_V2_AT, _V3_AT)
}
_CONTAINERS = frozenset({list, dict})
_RENAME = "give one of the two dimensions another name"


class Dimension(NamedTuple):
    """A dimension's length, and the path of the first array that has it."""

    length: int
    path: str


def _given_names(document: Document) -> tuple[Loc, Any]:
    """Where xarray looks for an array's dimension names, and what is there, or None."""
    if not is_v2(document):
        return _V3_AT, document.get("dimension_names", None if document["shape"] else [])
    attributes = attributes_of(document)
    if DIMENSIONS not in attributes and type(nczarr := document.get(NCZARR)) is dict:
        paths = nczarr.get("dimrefs")
        if type(paths) is list and all(type(path) is str for path in paths):
            return (NCZARR, "dimrefs"), [path.rpartition("/")[2] for path in paths]
    return _V2_AT, attributes.get(DIMENSIONS)


def names_of(document: Document) -> Sequence[Hashable] | Reason:
    """The name of each dimension, or why there are none. To xarray, null is a name like any other."""
    at, names = _given_names(document)
    if names is None:
        return _NO_NAMES[at]
    if type(names) is str and len(names) == 1:
        names = [names]
    if type(names) is not list or not _CONTAINERS.isdisjoint(map(type, names)):
        return Reason("refuses", at, f"{show(names)} as dimension names", _LIST_THEM)
    if len(names) != (rank := len(document["shape"])):
        what = f"{count(len(names), 'name')} for {count(rank, 'dimension')}"
        return Reason("refuses", at, what, _LIST_THEM)
    return names


def dimension_reasons(datasets: Sequence[Dataset]) -> Iterator[tuple[str, Reason]]:
    """Each reason, with the path of its array. A dataset must come after its parent."""
    dimensions: dict[str, dict[Hashable, Dimension]] = {}
    for dataset in datasets:
        names: dict[str, Sequence[Hashable]] = {}
        for name, document in dataset.variables.items():
            found = names_of(document)
            if isinstance(found, Reason):
                yield key_of(dataset.path, name), found
            else:
                names[name] = found
        _join_characters(dataset, names)
        own = dimensions.setdefault(dataset.path, {})
        yield from _two_lengths(dataset, names, own)
        for name, given in names.items():
            if not given and name in own:
                what = f"a scalar with the name of a dimension of {named(own[name].path)}"
                reason = Reason("refuses", ("shape",), what, "give the dimension another name")
                yield key_of(dataset.path, name), reason
        yield from _unaligned(dataset, dimensions)


def _join_characters(dataset: Dataset, names: dict[str, Sequence[Hashable]]) -> None:
    """Drop each last dimension along which xarray joins single characters into strings."""
    texts = {name for name in names if names[name] and is_characters(dataset.variables[name])}
    if not texts:
        return
    kept: set[Hashable] = set(dataset.variables)
    for name, given in names.items():
        is_bytes = typestr_of_array(dataset.variables[name])[0] == "S"
        kept.update(set(given) - set(given[-1:]) if is_bytes else given)
    names.update({name: names[name][:-1] for name in texts if names[name][-1] not in kept})


def _two_lengths(
    dataset: Dataset, names: dict[str, Sequence[Hashable]], seen: dict[Hashable, Dimension]
) -> Iterator[tuple[str, Reason]]:
    """Fill in `seen`, and yield each array that disagrees with it."""
    agreeing = None  # the names and the shape of the last array, which the next one often shares
    for name, given in names.items():
        document = dataset.variables[name]
        if agreeing == (given, document["shape"]):
            continue
        agreeing = given, document["shape"]
        for dimension, length in zip(given, document["shape"], strict=False):
            if (first := seen.get(dimension)) is None:
                seen[dimension] = Dimension(length, key_of(dataset.path, name))
            elif first.length != length:
                agreeing = None
                what = f"one dimension with two lengths: {_both(dimension, length, first)}"
                reason = Reason("refuses", _given_names(document)[0], what, _RENAME)
                yield key_of(dataset.path, name), reason


def _unaligned(
    dataset: Dataset, dimensions: dict[str, dict[Hashable, Dimension]]
) -> Iterator[tuple[str, Reason]]:
    """A group inherits the dimensions and the coordinates of every group above it."""
    above = list(dataset.lineage())[1:]
    for name, own in dimensions[dataset.path].items():
        sharing = [other for other in above if name in dimensions[other.path]]
        if not sharing:
            continue
        if (first := dimensions[sharing[0].path][name]).length != own.length:
            what = f"a group that does not align with one above: {_both(name, own.length, first)}"
            at = _given_names(dataset.variables[own.path.rpartition("/")[2]])[0]
            yield own.path, Reason("refuses", at, what, f"{_RENAME}, or use xarray.open_groups")
        elif own.length and _has_index(dataset, name) and any(_has_index(d, name) for d in sharing):
            what = "a coordinate that a group above has too: it opens if their values are equal"
            yield key_of(dataset.path, str(name)), Reason("unknown", (), what)


def _has_index(dataset: Dataset, name: Hashable) -> bool:
    """Whether the dataset has an array of the dimension's name, along that dimension alone."""
    document = dataset.variables.get(name) if type(name) is str else None
    return document is not None and names_of(document) == [name]


def _both(name: Hashable, length: int, other: Dimension) -> str:
    return f"{show(name)} is {show(length)} here, and {show(other.length)} in {named(other.path)}"
