"""netCDF-C as PyPI's netCDF4 has it, with `#mode=zarr,file` and masking off."""

import struct
from collections.abc import Iterator
from typing import Any

from zarr_metadata.model.v2_facts import DIMENSIONS
from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.arrays import Array, typestr_of
from zarr_metadata.portability.rules import Implementation, Support, misreads, names, refuses
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.problems import Loc


def _swapped_fill(array: Array) -> bool:
    """Whether a big-endian fill value is another with its bytes reversed."""
    if array.typestr[0] != ">" or array.fill is None:
        return False
    if array.kind in "iu":
        data = int(array.fill).to_bytes(array.item_size, signed=array.kind == "i")
        return data != data[::-1]
    return array.kind == "f" and (array.fill != 0 or any(struct.pack("d", array.fill)))


def _order_f(array: Array) -> bool:
    return array.tree["order"] == "F" and sum(length > 1 for length in array.tree["chunks"]) > 1


def _bad_lists(subject: Subject) -> Iterator[Loc]:
    """It takes the type of a list from its first item, unless it keeps the whole list as JSON."""
    for path, attributes in subject.attributes_holding(rb'\[[^"]'):
        for key, value in attributes.items():
            if type(value) is list and key != DIMENSIONS:
                types = set(map(type, value))
                is_mixed = str in types and types <= {str, int, float, bool}
                if not value or (is_mixed and type(value[0]) is not str):
                    yield subject.place(path, ("attributes", key))


def _fits(value: Any, typestr: str) -> bool:
    if typestr[1] not in "iu" or type(value) not in (int, float):
        return type(value) is not str or typestr[1] not in "iuf"
    return find.is_in_range(value, typestr)


def _bad_fill_attributes(subject: Subject) -> Iterator[Loc]:
    for path, attributes in subject.attributes_holding(b'"_FillValue"'):
        dtype = subject.nodes[path].record.tree.get("dtype")
        if not _fits(attributes.get("_FillValue"), typestr_of(dtype)):
            yield subject.place(path, ("attributes", "_FillValue"))


def _bad_dimensions(subject: Subject) -> Iterator[Loc]:
    groups: dict[str, dict[str, int]] = {}  # for each, the length of each dimension
    last = None
    for path, attributes in subject.attributes_holding(DIMENSIONS.encode()):
        given, tree = attributes.get(DIMENSIONS), subject.nodes[path].record.tree
        shape = tree.get("shape") if "chunks" in tree else None
        if not given or type(given) is not list or type(shape) is not list:
            continue
        group = path.rpartition("/")[0]
        if (group, given, shape) == last:  # neighbours are mostly alike
            continue
        lengths = groups.setdefault(group, {})
        if len(given) == len(shape) and all(
            type(name) is str and lengths.setdefault(name, length) == length
            for name, length in zip(given, shape, strict=True)
        ):
            last = group, given, shape
        else:
            yield subject.place(path, ("attributes", DIMENSIONS))


def _root_array(subject: Subject) -> Iterator[Loc]:
    root = subject.nodes.get("") if subject.hierarchy and subject.hierarchy.is_walked else None
    if root is not None and root.node_type == "array" and root.record.kind.format.number == 2:
        yield subject.place("", ())


NETCDF = Implementation(
    name="netcdf",
    version="4.10.1",
    v2=Support(
        data_types=measured.V2_REALS | names("S*"),
        codecs=names("blosc bz2 zlib zstd fletcher32 shuffle"),
        rules=[
            refuses("a scalar", find.member("shape", lambda a: a.rank == 0)),
            refuses("a chunk length of 0", find.zero_chunk, find.POSITIVE_CHUNK),
            refuses("blosc's snappy", find.snappy),
            refuses(
                "an empty list of filters",
                find.member("filters", lambda a: a.tree["filters"] == []),
                "write null",
            ),
            refuses(
                "a codec with no level", find.left_out("bz2 zlib zstd", "level"), find.ANY_LEVEL
            ),
            refuses(
                "a negative level",
                find.setting("zlib zstd", "level", lambda level: level < 0),
                find.ANY_LEVEL,
            ),
            misreads(
                "a shuffled `S` type",
                find.codec("shuffle", lambda c: c.typestr[1] == "S" and c.item_size > 1),
            ),
            misreads("order F", find.member("order", _order_f)),
            misreads("a big-endian fill value", find.fill(_swapped_fill)),
            misreads("a shuffle size that is not the item's", find.odd_shuffle),
            misreads(
                "the fill value of an `S` type", find.fill(lambda a: a.kind == "S" and a.fill)
            ),
        ],
    ),
    v3=None,
    store_rules=[
        refuses("an array at the root of a store", _root_array, "open the group that holds it"),
        refuses("an attribute with an empty name", find.nameless_attributes, find.NAME_IT),
        refuses(
            "an attribute that is an empty list, or a list of numbers and then text", _bad_lists
        ),
        refuses(
            "a `_FillValue` that is not of the array's type",
            _bad_fill_attributes,
            "remove it, or write it as a number of that type",
        ),
        refuses(
            "a wrong number of dimension names, or one name for two lengths in a group",
            _bad_dimensions,
            "give each dimension a name, and each length a name of its own",
        ),
    ],
    tolerated_bugs=names(
        "bare_float bool_shuffle no_fill option_word:shuffle quoted_number:elementsize "
        "quoted_number:level"
    ),
    refused_bugs=names("bare_length byte_list quoted_fill"),
)
