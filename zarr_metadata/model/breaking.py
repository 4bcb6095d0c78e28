"""Whether a change to an array's metadata keeps its stored chunks from giving the same values."""

from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest
from typing import Any

from zarr_metadata.json_values.views import UNSET, text_of
from zarr_metadata.model.fill_values import built_in_name
from zarr_metadata.problems import Loc

DESCRIPTIVE = ("attributes", "dimension_names")
"""The members that have no bearing on chunks."""

# The settings that only a writer needs. A reader finds them in the chunk, or does without.
_FOR_WRITING = {
    "bitround": "keepbits",
    "blosc": "cname clevel shuffle typesize blocksize",
    "bz2": "level",
    "gzip": "level",
    "lz4": "acceleration",
    "lzma": "preset check",
    "pcodec": "level mode_spec delta_spec paging_spec delta_encoding_order equal_pages_up_to",
    "quantize": "digits",
    "zfpy": "mode tolerance rate precision",
    "zlib": "level",
    "zstd": "level checksum",
}
# The wrappers of numcodecs that read the same bytes as the registered codec of their name.
_ALIASES = {f"numcodecs.{name}": name for name in ("bitround", "blosc", "gzip", "zstd")}


class Change:
    """A change from one array model to another of its format, with their simplest spellings."""

    def __init__(self, old: Any, new: Any, spellings: tuple[Any, Any]) -> None:
        self._models, self._spellings = (old, new), spellings

    def breaks_chunks(self, loc: Loc) -> bool:
        """Whether the difference at this place does. Where we cannot tell, it does."""
        old, new = self._models
        member = loc[0]
        if member in DESCRIPTIVE:
            return False
        if member in old.extra_fields or member in new.extra_fields:
            return old.zarr_format == 3 and not all(
                value is UNSET or (type(value) is dict and value.get("must_understand") is False)
                for value in (spelled.get(member, UNSET) for spelled in self._spellings)
            )
        if len(old.shape) != len(new.shape):
            return True
        if member == "shape":
            # What lies past a shorter shape is lost, and an unknown grid may follow the shape.
            is_known = old.zarr_format == 2 or built_in_name(old.chunk_grid)
            return new.shape[loc[1]] < old.shape[loc[1]] or not is_known
        if member == "order":
            return sum(length > 1 for length in old.chunks) > 1
        if member == "dimension_separator":
            return len(old.shape) > 1
        if member == "chunk_key_encoding":
            index = range(len(old.shape))
            is_known = all(built_in_name(model.chunk_key_encoding) for model in self._models)
            return not is_known or old.chunk_key(index) != new.chunk_key(index)
        if member == "chunk_grid":
            return not self._only_adds_edges
        if member in ("codecs", "filters", "compressor"):
            return self._decodes_differently and not self._is_for_writing(loc)
        return True  # also a fill value, since writers leave out the chunks that hold nothing else

    @cached_property
    def _known_codecs(self) -> set[str]:
        """The names that, wherever either side has them, mean what they mean to us."""
        found = [declared for model in self._models for _, declared in model.declarations()]
        return {d.name for d in found} - {d.name for d in found if not built_in_name(d)}

    def _for_writing(self, name: str) -> list[str]:
        is_known = name in self._known_codecs
        return _FOR_WRITING.get(name.removeprefix("numcodecs."), "").split() if is_known else []

    def _is_for_writing(self, loc: Loc) -> bool:
        """Whether the place is a setting that a reader does not need."""
        codec = self._spellings[0]
        for step in loc[: -2 if loc[-2:-1] == ("configuration",) else -1]:
            codec = codec[step]
        name = codec.get("id", codec.get("name")) if type(codec) is dict else None
        return type(name) is str and loc[-1] in self._for_writing(name)

    @cached_property
    def _decodes_differently(self) -> bool:
        old, new = (text_of(list(self._decoders(_codecs_of(s)))) for s in self._spellings)
        return old != new

    def _decoders(self, codecs: Any) -> Iterator[Any]:
        """What a reader needs to know of each codec."""
        for codec in codecs:
            name, settings = _name_and_settings(codec)
            needless = self._for_writing(name)
            settings = {key: value for key, value in settings.items() if key not in needless}
            if name in self._known_codecs:
                name = _ALIASES.get(name, name)
                if name == "bitround":  # decoding leaves the values as they are
                    continue
                if name == "sharding_indexed":
                    settings["codecs"] = list(self._decoders(settings["codecs"]))
            yield [name, settings]

    @cached_property
    def _only_adds_edges(self) -> bool:
        """Whether both grids are rectilinear, and the new one goes on where the old one ends."""
        if any(built_in_name(model.chunk_grid) != "rectilinear" for model in self._models):
            return False
        old, new = (s["chunk_grid"]["configuration"]["chunk_shapes"] for s in self._spellings)
        return all(map(_starts_with, new, old))


def _codecs_of(spelled: Any) -> list[Any]:
    if spelled["zarr_format"] == 3:
        return list(spelled["codecs"])
    chain = [*(spelled["filters"] or ()), spelled["compressor"]]
    return [
        {"name": codec["id"], "configuration": {k: v for k, v in codec.items() if k != "id"}}
        for codec in chain
        if codec is not None
    ]


def _name_and_settings(codec: Any) -> tuple[str, dict[str, Any]]:
    return (codec, {}) if type(codec) is str else (codec["name"], codec.get("configuration", {}))


def _starts_with(new: Any, old: Any) -> bool:
    """Whether one dimension's edges begin with another's. Each is an edge or a run of them."""
    if type(old) is int or type(new) is int or not old:
        return bool(old == new or not old)
    runs = [[(e, 1) if type(e) is int else tuple(e) for e in edges] for edges in (old, new)]
    *whole, (last, in_new) = list(zip_longest(*runs, fillvalue=(0, 0)))[: len(old)]
    return all(a == b for a, b in whole) and last[0] == in_new[0] and last[1] <= in_new[1]
