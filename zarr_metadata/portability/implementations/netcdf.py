"""netCDF-C as PyPI's netCDF4 has it, with `#mode=zarr,file` and masking off."""

from collections.abc import Iterator

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.alike import attributes_holding
from zarr_metadata.portability.rules import Implementation, Support, misreads, names, refuses
from zarr_metadata.portability.subjects import Subject
from zarr_metadata.problems import Loc


def _bad_attributes(subject: Subject) -> Iterator[Loc]:
    for path, attributes in attributes_holding(subject.nodes, b"[]", b"_FillValue"):
        for key, value in attributes.items() if type(attributes) is dict else ():
            if key != "_ARRAY_DIMENSIONS" and (value == [] or key == "_FillValue"):
                yield subject.place(path, ("attributes", key))


def _two_lengths(subject: Subject) -> Iterator[Loc]:
    for path, node in subject.nodes.items():
        if node.record.kind.format.number == 2 and node.node_type == "array" and node.metadata:
            lengths: dict[str, int] = {}
            for name, length in zip(
                node.attributes.get("_ARRAY_DIMENSIONS", ()), node.shape, strict=False
            ):
                if lengths.setdefault(name, length) != length:
                    yield subject.place(path, ("attributes", "_ARRAY_DIMENSIONS"))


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
                "order F", find.member("order", lambda a: a.tree["order"] == "F" and a.rank > 1)
            ),
            misreads(
                "a big-endian fill value",
                find.fill(lambda a: a.typestr[0] == ">" and a.item_size > 1 and a.fill),
            ),
            misreads("a shuffle size that is not the item's", find.odd_shuffle),
            misreads(
                "the fill value of an `S` type", find.fill(lambda a: a.kind == "S" and a.fill)
            ),
        ],
    ),
    v3=None,
    store_rules=[
        refuses("this attribute", _bad_attributes),
        refuses("one dimension with two lengths", _two_lengths),
    ],
)
