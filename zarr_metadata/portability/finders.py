"""Finders that the rules of several implementations share."""

from collections.abc import Callable, Iterator
from typing import Any

from zarr_metadata.portability.arrays import SHARD, Array, Codec, Finder
from zarr_metadata.problems import Loc


def member(key: str, test: Callable[[Array], object]) -> Finder:
    """A member of the document, in the arrays that pass the test."""
    return lambda array: iter([(key,)] if test(array) else [])


def fill(test: Callable[[Array], object]) -> Finder:
    return member("fill_value", test)


def codec(ids: str, test: Callable[[Codec], object] = lambda _: True) -> Finder:
    """Each codec that has one of these names and passes the test."""
    return lambda array: (found.loc for found in array.named(*ids.split()) if test(found))


def setting(ids: str, key: str, test: Callable[[Any], object] = lambda _: True) -> Finder:
    """The setting of each codec that has one of these names, if it is there and passes the test."""
    return lambda array: (
        found.at(key)
        for found in array.named(*ids.split())
        if key in found.settings and test(found.settings[key])
    )


def left_out(ids: str, *keys: str) -> Finder:
    """Each of these settings that a codec with one of these names does not have."""
    return lambda array: (
        found.at(key)
        for found in array.named(*ids.split())
        for key in keys
        if key not in found.settings
    )


def is_hex(value: object) -> bool:
    return type(value) is str and value.startswith("0x")


snappy = setting("blosc", "cname", lambda cname: cname == "snappy")
empty_shape = member("shape", lambda array: array.is_empty)
zero_chunk = member("chunks", lambda array: 0 in array.tree["chunks"])
odd_shuffle = codec("shuffle", lambda c: c.settings.get("elementsize", 4) != c.item_size)

WRITE_OBJECT = 'write it as {"name": ...}'
POSITIVE_CHUNK = "write 1: the array is empty, so it has no chunks"
REMOVE_SETTING = "remove it: a chunk decodes without it"
ANY_LEVEL = "write 1: the level has no part in decoding"


def bare_names(array: Array) -> Iterator[Loc]:
    yield from (found.loc for found in array.codecs if type(found.tree) is str)
    if type(array.tree["chunk_key_encoding"]) is str:
        yield ("chunk_key_encoding",)


def after_shard(array: Array) -> Iterator[Loc]:
    return (later.loc for shard in array.named(SHARD) for later in shard.after)


def transposes(codecs: list[Codec]) -> list[Codec]:
    """Those of the codecs that move a dimension."""
    return [
        found
        for found in codecs
        if found.name == "transpose" and found.settings["order"] != sorted(found.settings["order"])
    ]
