"""The Python packages behind well-known codecs that no built-in context claims."""

from zarr_metadata.definition.base import Definition
from zarr_metadata.v2.kinds import ZarrV2CodecDefinition
from zarr_metadata.v3.kinds import CodecDefinition

# By id or name. One that ends in "_" or "." stands for all that begin with it.
_V2 = {
    "FITSAscii": "kerchunk",
    "FITSVarBintable": "kerchunk",
    "fill_hdf_strings": "kerchunk",
    "grib": "kerchunk",
    "record_member": "kerchunk",
    "gribscan.": "gribscan",
    "rawgrib": "gribscan",
    "imagecodecs_": "imagecodecs",
    "jpeg2k": "zarr-jpeg2k",
    "wavpack": "wavpack-numcodecs",
}
_V3 = {
    "any-numcodecs.": "zarr-any-numcodecs",
    "gribberish": "gribberish",
    "imagecodecs_": "imagecodecs",
    "omfiles.": "omfiles",
    "virtual_tiff.": "virtual-tiff",
}


def package_hint(kind: type[Definition], name: str) -> str | None:
    """Which package has a codec, and what a reader must do about it."""
    is_v2 = kind is ZarrV2CodecDefinition
    if not is_v2 and kind is not CodecDefinition:
        return None
    if not is_v2 and name.startswith("numcodecs."):  # a v2 id, as zarr-python wraps it
        is_v2, name = True, name.removeprefix("numcodecs.")
    for known, package in (_V2 if is_v2 else _V3).items():
        if name == known or (known[-1] in "_." and name.startswith(known)):
            hint = f"the Python package `{package}` has this codec. Each reader must install it"
            if package != "imagecodecs":
                return f"{hint}, and have the codec registered"
            module = "numcodecs" if is_v2 else "zarr"
            return f"{hint}, and register it with `imagecodecs.{module}.register_codecs()`"
    return None
