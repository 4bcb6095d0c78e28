"""A valid array as the rules see it: its metadata as it was written, and what follows from that."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec import Struct

from zarr_metadata.problems import Loc
from zarr_metadata.v2 import typestrs
from zarr_metadata.v3.chunks import Stage

SHARD = "sharding_indexed"


class Codec(Struct, eq=False):
    """One codec, at any depth.

    Attributes:
        id: Its name, without `numcodecs.`.
        tree: Its JSON.
        settings: Its configuration, with no defaults filled in.
        chain: The codecs of the list that it is in. In v2, the filters and then the compressor.
        shape: The shape of the chunk that it receives, where that is known.
        typestr: The NumPy type of the numbers that it receives, or that the bytes last stood for.
    """

    loc: Loc
    name: str
    id: str
    tree: Any
    settings: dict[str, Any]
    chain: list["Codec"]
    shape: tuple[Any, ...] | None
    typestr: str

    def at(self, setting: str) -> Loc:
        """The place of a setting."""
        is_v3 = self.loc[0] == "codecs"
        return (*self.loc, "configuration", setting) if is_v3 else (*self.loc, setting)

    @property
    def before(self) -> list["Codec"]:
        return self.chain[: self.chain.index(self)]

    @property
    def after(self) -> list["Codec"]:
        return self.chain[self.chain.index(self) + 1 :]

    @property
    def dtype(self) -> Any:
        """The type that a filter is told to read. In v3 it may be left out, for what it receives."""
        return self.settings.get("dtype") or self.typestr

    @property
    def item_size(self) -> int:
        return typestrs.item_size(self.typestr)

    @property
    def is_in_shard(self) -> bool:
        return len(self.loc) > 2

    @property
    def is_in_index(self) -> bool:
        return "index_codecs" in self.loc


class Array:
    """An array, as its rules see it.

    One array is judged for all that differ from it only in their attributes and lengths. So a rule
    may ask whether a length is 0, but may use other lengths only where `alike.py` keeps them apart.

    Attributes:
        tree: Its document, without the attributes.
        data_type: The name of its data type. In v2, a structured one is named `structured`.
        typestr: Its NumPy type, such as `<f4`. In v3 it is little-endian, and any type that is no
            plain number is `|V` with its size.
        kind: The letter of that type.
        fill: Its fill value, as it was written.
        codecs: Each codec, at any depth.
    """

    def __init__(self, reading: Any, tree: dict[str, Any]) -> None:
        record = reading.record
        self.tree = tree
        self.rank, self.is_empty = len(self.tree["shape"]), 0 in self.tree["shape"]
        self.fill: Any = self.tree["fill_value"]
        self.data_type: str = record.layout.data_type.name or "structured"
        self.codecs: list[Codec] = []
        if record.kind.format.number == 2:
            self.typestr = (
                f"|V{reading.item_size or 0}" if self.data_type == "structured" else self.data_type
            )
            self._add_v2_codecs()
        else:
            self.typestr = _TYPESTRS.get(self.data_type) or f"|V{reading.item_size or 0}"
            self._add_v3_codecs(("codecs",), record.layout.pipeline, self.typestr)
        self.codec_ids = frozenset([codec.id for codec in self.codecs])
        self.kind = typestrs.kind(self.typestr)
        self.item_size = typestrs.item_size(self.typestr)

    def named(self, *ids: str) -> list[Codec]:
        """The codecs with one of these names, with or without `numcodecs.`."""
        return [codec for codec in self.codecs if codec.id in ids]

    def _add_v2_codecs(self) -> None:
        trees: list[tuple[Loc, Any]] = [
            (("filters", index), tree) for index, tree in enumerate(self.tree["filters"] or ())
        ]
        if self.tree["compressor"] is not None:
            trees.append((("compressor",), self.tree["compressor"]))
        shape, typestr = tuple(self.tree["chunks"]), self.typestr
        for loc, tree in trees:
            name, settings = tree["id"], {k: v for k, v in tree.items() if k != "id"}
            self.codecs.append(Codec(loc, name, name, tree, settings, self.codecs, shape, typestr))
            typestr = _typestr_after(self.codecs[-1])

    def _add_v3_codecs(self, at: Loc, stages: Sequence[Stage], typestr: str) -> None:
        chain: list[Codec] = []
        for index, (declaration, chunk, inner) in enumerate(stages):
            name, tree, settings = declaration.name or "", declaration.tree, declaration.settings
            short, shape = name.removeprefix("numcodecs."), chunk.shape if chunk else None
            codec = Codec((*at, index), name, short, tree, settings, chain, shape, typestr)
            chain.append(codec)
            self.codecs.append(codec)
            if name == SHARD:
                self._add_v3_codecs(codec.at("codecs"), inner["codecs"], typestr)
                self._add_v3_codecs(codec.at("index_codecs"), inner["index_codecs"], "<u8")
            typestr = _typestr_after(codec)


_TYPESTRS = {
    "bool": "|b1",
    "int8": "|i1",
    "uint8": "|u1",
    **{f"int{8 * size}": f"<i{size}" for size in (2, 4, 8)},
    **{f"uint{8 * size}": f"<u{size}" for size in (2, 4, 8)},
    **{f"float{8 * size}": f"<f{size}" for size in (2, 4, 8)},
    **{f"complex{8 * size}": f"<c{size}" for size in (8, 16)},
}


def typestr_of(name: object) -> str:
    """The NumPy type of a v3 name, or of a type as numcodecs' settings spell it."""
    if type(name) is not str:
        return "|V"
    order, rest = (name[0], name[1:]) if name[:1] in ("<", ">", "|") else ("<", name)
    for known, typestr in _TYPESTRS.items():
        if name == known or rest == typestr[1:]:
            return ">" + rest if order == ">" and typestr[0] == "<" else typestr
    return "|V"


def _typestr_after(codec: Codec) -> str:
    if codec.id in ("delta", "fixedscaleoffset", "quantize"):
        return typestr_of(codec.settings.get("astype") or codec.dtype)
    if codec.id in ("astype", "cast_value"):
        return typestr_of(codec.settings.get("encode_dtype") or codec.settings.get("data_type"))
    return codec.typestr


Finder = Callable[[Array], Iterable[Loc]]
"""Gives each place in an array at which a rule applies."""


class InCodecs(Struct, frozen=True):
    """A finder that looks at each codec with one of these ids. An array with none is not asked."""

    ids: frozenset[str]
    find: Callable[[Codec], Iterable[Loc]]

    def __call__(self, array: Array) -> list[Loc]:
        return [loc for codec in array.codecs if codec.id in self.ids for loc in self.find(codec)]
