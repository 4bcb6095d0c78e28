"""Finders that the rules of several implementations share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from zarr_metadata.portability.arrays import SHARD, Array, Codec, Finder, InCodecs, typestr_of
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.problems import Loc
from zarr_metadata.v2 import typestrs


def member(key: str, test: Callable[[Array], object]) -> Finder:
    """A member of the document, in the arrays that pass the test."""
    return lambda array: [(key,)] if test(array) else ()


def fill(test: Callable[[Array], object]) -> Finder:
    return member("fill_value", test)


def in_codecs(ids: str, find: Callable[[Codec], Iterable[Loc]]) -> Finder:
    """The places that a function finds in each codec that has one of these names."""
    return InCodecs(frozenset(ids.split()), find)


def codec(ids: str, test: Callable[[Codec], object] = lambda _: True) -> Finder:
    """Each codec that has one of these names and passes the test."""
    return in_codecs(ids, lambda c: [c.loc] if test(c) else ())


def setting(ids: str, key: str, test: Callable[[Any], object] = lambda _: True) -> Finder:
    """The setting of each codec that has one of these names, if it is there and passes the test."""
    return in_codecs(
        ids, lambda c: [c.at(key)] if key in c.settings and test(c.settings[key]) else ()
    )


def left_out(ids: str, *keys: str) -> Finder:
    """Each of these settings that a codec with one of these names does not have."""
    return in_codecs(ids, lambda c: [c.at(key) for key in keys if key not in c.settings])


def is_hex(value: object) -> bool:
    return type(value) is str and value.startswith("0x")


snappy = setting("blosc", "cname", lambda cname: cname == "snappy")
empty_shape = member("shape", lambda array: array.is_empty)
zero_chunk = member("chunks", lambda array: 0 in array.tree["chunks"])
odd_shuffle = codec("shuffle", lambda c: c.settings.get("elementsize", 4) != c.item_size)

WRITE_OBJECT = 'write it as {"name": ...}'
POSITIVE_CHUNK = "write 1: the array is empty, so it has no chunks"
REMOVE_SETTING = "remove it: a chunk decodes without it"
NAME_IT = "give it a name, or remove it"
ANY_LEVEL = "write 1: the level has no part in decoding"


def bare_names(array: Array) -> list[Loc]:
    places = [found.loc for found in array.codecs if type(found.tree) is str]
    is_bare = type(array.tree["chunk_key_encoding"]) is str
    return [*places, ("chunk_key_encoding",)] if is_bare else places


def _unaligned(shard: Codec) -> Iterator[Loc]:
    """Inner chunks that do not divide the array's own chunks, as a transpose between them allows."""
    lengths = zip(shard.chain[0].shape or (), shard.settings["chunk_shape"], strict=False)
    if not shard.is_in_shard and any(type(n) is int and n % inner for n, inner in lengths):
        yield shard.at("chunk_shape")


after_shard = in_codecs(SHARD, lambda shard: [later.loc for later in shard.after])
unaligned_shards = in_codecs(SHARD, _unaligned)


def long_axes(order: Sequence[int], shape: Sequence[object] | None) -> list[int]:
    """An order of dimensions, less those of length 1, whose place changes no byte."""
    return [axis for axis in order if shape is None or shape[axis] != 1]


def moves_values(transpose: Codec) -> bool:
    axes = long_axes(transpose.settings["order"], transpose.shape)
    return axes != sorted(axes)


transposed_index = codec("transpose", lambda c: c.is_in_index and moves_values(c))


def changes_type(delta: Codec) -> bool:
    """Whether delta stores another type than it is told to read."""
    dtype = delta.dtype
    return typestr_of(delta.settings.get("astype") or dtype) != typestr_of(dtype)


def other_byte_order(array: Array) -> Iterator[Loc]:
    """Each v2 fixedscaleoffset that stores its numbers in another byte order than the array's."""
    for found in array.named("fixedscaleoffset"):
        stored = typestr_of(found.settings.get("astype") or found.dtype)
        if stored[0] != "|" and (stored[0] == ">") != (array.typestr[0] == ">"):
            yield found.loc


def is_in_range(number: float, typestr: str) -> bool:
    """Whether a number lies within the range of an integer type."""
    count = 1 << 8 * typestrs.item_size(typestr)
    return 0 <= number < count if typestr[1] == "u" else -count // 2 <= number < count // 2


def nameless_attributes(subject: Subject) -> Iterator[Loc]:
    for path, attributes in subject.attributes_holding(b'"":'):
        if "" in attributes:
            yield subject.place(path, ("attributes", ""))
