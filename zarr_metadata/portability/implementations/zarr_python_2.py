"""zarr-python 2, with numcodecs 0.15.2."""

from zarr_metadata.portability import finders as find
from zarr_metadata.portability import measured
from zarr_metadata.portability.rules import Implementation, Support, names, refuses
from zarr_metadata.portability.store_rules import REFUSES_BOM

ZARR_PYTHON_2 = Implementation(
    name="zarr-python-2",
    version="2.18.7",
    v2=Support(
        data_types=measured.V2.data_types,
        codecs=measured.V2.codecs,
        rules=[
            refuses("blosc's snappy", find.snappy),
            refuses("blosc's typesize", find.setting("blosc", "typesize"), find.REMOVE_SETTING),
            refuses("a chunk length of 0", find.zero_chunk, find.POSITIVE_CHUNK),
        ],
    ),
    v3=None,
    store_rules=[REFUSES_BOM],
    tolerated_bugs=names(
        "bare_float bool_shuffle option_word:shuffle quoted_fill quoted_number:level"
    ),
    refused_bugs=names("bare_length byte_list no_fill quoted_number:elementsize"),
)
