"""The kinds of v3 definition, and the context that holds them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, TypeAlias, get_args

from zarr_metadata.definition.base import C, Definition
from zarr_metadata.definition.bridge.configuration import Bounded, Configuration
from zarr_metadata.definition.bridge.slots import ReadAs
from zarr_metadata.definition.context import Context
from zarr_metadata.definition.data_type import TypeDefinition, fact
from zarr_metadata.definition.declarations import Declaration
from zarr_metadata.definition.rules import Problems
from zarr_metadata.json_values.views import JSON
from zarr_metadata.numbers import Number
from zarr_metadata.pickles import publish
from zarr_metadata.v3.chunks import Chunk, Length, Stage
from zarr_metadata.v3.syntax import (
    DEFAULT_CONTEXT,
    NAME,
    NAME_WORDS,
    DataTypeSyntax,
    Extension,
    Member,
)

Family: TypeAlias = Literal[
    "bool", "integer", "float", "complex", "time", "string", "bytes", "record", "other"
]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DataTypeDefinition(TypeDefinition[C]):
    """A data type.

    Attributes:
        family: Its sort, by which codecs take or refuse it. With None, they all take it.
        number: The arithmetic of a number, or of each part of a complex one.
        byte_order: Whether the `bytes` codec needs an `endian` for it, or a function from the parsed
            configuration to that. By default it does if an element has several bytes.
    """

    family: Family | None = None
    number: Number | None = None
    byte_order: bool | Callable[[C], bool] | None = None

    label = "data type"
    syntax = DataTypeSyntax()


def needs_byte_order(data_type: Declaration | None) -> bool:
    """Whether the data type is known to need an `endian`."""
    needs = fact(data_type, "byte_order")
    if needs is None:
        size = fact(data_type, "item_size")
        return type(size) is int and size > 1
    return bool(needs)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ChunkGridDefinition(Definition[C]):
    """A chunk grid.

    Attributes:
        per_dimension: The key of the setting that has one entry for each dimension.
        chunk_shape: Takes the parsed configuration, and returns the shape of a `Chunk`.
        chunk_count: Takes the parsed configuration and the array's shape, and counts the chunks.
        grid_shape: Takes the same, and counts the chunks along each dimension.
        shape_rules: Checks that take the parsed configuration and the array's shape.
    """

    per_dimension: str | None = None
    chunk_shape: Callable[[C], tuple[Length, ...]] | None = None
    chunk_count: Callable[[C, tuple[int, ...]], int] | None = None
    grid_shape: Callable[[C, tuple[int, ...]], tuple[int, ...]] | None = None
    shape_rules: Sequence[Callable[[C, tuple[int, ...]], Problems | None]] = ()

    label = "chunk grid"
    syntax = Extension(waivable=False)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ChunkKeyEncodingDefinition(Definition[C]):
    """A chunk key encoding.

    Attributes:
        chunk_key: Takes the parsed configuration and a chunk's index, and returns its key.
    """

    chunk_key: Callable[[C, tuple[int, ...]], str] | None = None

    label = "chunk key encoding"
    syntax = Extension(waivable=False)


class StorageTransformerDefinition(Definition[C]):
    """A storage transformer."""

    label = "storage transformer"
    syntax = Extension(waivable=True)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CodecDefinition(Definition[C]):
    """What the three kinds of codec share. Define a codec with one of them.

    Attributes:
        size: `"static"` if the size of its output follows from that of its input.
        lossless: Whether decoding gives back the input, or a function from the parsed
            configuration and the `Chunk` to that.
        takes: The families of data type that it takes. With None, it takes any.
        chunk_rules: Checks that take the parsed configuration and the `Chunk` it receives.
        simplify_for: Like `simplify`, after it, with the `Chunk` as a third argument. A
            bytes-to-bytes codec gets the chunk that the array-to-bytes codec received.
        pipelines: For each setting that is a list of codecs, a function from the parsed
            configuration and the `Chunk` to the chunk that the list receives, or None for bytes.
        pipeline_rules: Checks that take the parsed configuration and those lists' stages, by key.
        to_numcodecs: Takes the settings as written, and returns the live numcodecs codec.
        chain_rule: For the built-in `numcodecs.*` codecs: what numcodecs needs and passes on.
    """

    size: Literal["static", "dynamic"] = "dynamic"
    lossless: bool | Callable[[C, Chunk], bool] = True
    takes: tuple[Family, ...] | None = None
    chunk_rules: Sequence[Callable[[C, Chunk], Problems | None]] = ()
    simplify_for: Callable[[Any, C, Chunk], JSON] | None = None
    pipelines: Mapping[str, Callable[[C, Any], Chunk | None]] | None = None
    pipeline_rules: Sequence[Callable[[C, Mapping[str, tuple[Stage, ...]]], Problems | None]] = ()
    to_numcodecs: Callable[[Any], Any] | None = None
    chain_rule: Callable[[C, Any, Chunk], Any] | None = None

    label = "codec"
    syntax = Extension(waivable=True)
    takes_array: ClassVar[bool] = True
    gives_array: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if type(self) is CodecDefinition:
            raise TypeError("use ArrayArrayCodecDefinition, ArrayBytes... or BytesBytes... instead")
        if self.size not in ("static", "dynamic"):
            raise ValueError(f'expected the size "static" or "dynamic", found {self.size!r}')
        if not set(self.takes or ()) <= set(get_args(Family)):
            raise ValueError(f"expected a tuple of {get_args(Family)}, found takes={self.takes!r}")
        if not self.takes_array and (self.takes or self.chunk_rules):
            raise TypeError("a bytes-to-bytes codec receives no array for `takes` or `chunk_rules`")
        super().__post_init__()


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ArrayArrayCodecDefinition(CodecDefinition[C]):
    """A codec from an array to an array.

    Attributes:
        encodes: Takes the parsed configuration and the `Chunk` it receives, and returns the chunk
            it passes on. Without it, the next codec's chunk is unknown.
    """

    size: Literal["static", "dynamic"] = "static"
    encodes: Callable[[C, Chunk], Chunk] | None = None

    gives_array = True


class ArrayBytesCodecDefinition(CodecDefinition[C]):
    """A codec from an array to bytes. A pipeline has exactly one."""


class BytesBytesCodecDefinition(CodecDefinition[C]):
    """A codec from bytes to bytes, such as a compressor or a checksum."""

    takes_array = False


class ExtraFieldDefinition(Definition[C]):
    """A top-level member that the spec does not define. Its name is the member's key.

    Its configuration is the member's value, so it may be any pydantic type.
    """


class ArrayExtraFieldDefinition(ExtraFieldDefinition[C]):
    """An extra field of an array."""

    label = "array extra field"
    syntax = Member()


class GroupExtraFieldDefinition(ExtraFieldDefinition[C]):
    """An extra field of a group."""

    label = "group extra field"
    syntax = Member()


Declared: TypeAlias = str | Mapping[str, Any] | Configuration | Declaration
"""What a user may give for a declaration."""

# Types for settings that hold declarations.
DataType: TypeAlias = Annotated[Declaration, ReadAs(DataTypeDefinition)]
Codecs: TypeAlias = Bounded[Annotated[Declaration, ReadAs(CodecDefinition)]]


class ZarrV3Context(Context):
    """The definitions that a v3 document is read with, in a slot for each kind.

    Raises:
        ScopeConflictError: Two different definitions claim one name.
    """

    def __init__(
        self,
        *,
        data_types: Iterable[DataTypeDefinition] = (),
        chunk_grids: Iterable[ChunkGridDefinition] = (),
        chunk_key_encodings: Iterable[ChunkKeyEncodingDefinition] = (),
        codecs: Iterable[CodecDefinition] = (),
        storage_transformers: Iterable[StorageTransformerDefinition] = (),
        array_extra_fields: Iterable[ArrayExtraFieldDefinition] = (),
        group_extra_fields: Iterable[GroupExtraFieldDefinition] = (),
        name: str = "",
    ) -> None:
        self._fill_slots(
            name,
            (DataTypeDefinition, data_types),
            (ChunkGridDefinition, chunk_grids),
            (ChunkKeyEncodingDefinition, chunk_key_encodings),
            (CodecDefinition, codecs),
            (StorageTransformerDefinition, storage_transformers),
            (ArrayExtraFieldDefinition, array_extra_fields),
            (GroupExtraFieldDefinition, group_extra_fields),
        )
        for d in self.definitions():
            if not (d.pattern or isinstance(d, ExtraFieldDefinition) or re.fullmatch(NAME, d.name)):
                raise ValueError(f"expected {NAME_WORDS}, found {d.name!r}")


publish(
    DEFAULT_CONTEXT[0],
    *(cls for cls in globals().values() if getattr(cls, "__module__", "") == __name__),
)
