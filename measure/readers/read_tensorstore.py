"""tensorstore, which has no groups, and reads a struct a field at a time."""

import json
from pathlib import Path

import numpy as np
import tensorstore as ts
from serving import serve


def fields_of(folder, zarr_format):
    if zarr_format == 2:
        dtype = json.loads((folder / ".zarray").read_bytes())["dtype"]
        return [field[0] for field in dtype] if isinstance(dtype, list) else []
    data_type = json.loads((folder / "zarr.json").read_bytes())["data_type"]
    settings = data_type.get("configuration", {}) if isinstance(data_type, dict) else {}
    return [f["name"] if isinstance(f, dict) else f[0] for f in settings.get("fields", [])]


def values(spec, selection):
    array = ts.open(spec, read=True).result()[selection]
    if array.dtype not in (ts.char, ts.byte):
        return array.read().result()
    # Bytes are one more dimension, of a type to which NumPy gives the size 0.
    result = array.read().result()
    layout = result.__array_interface__ | {"typestr": "|u1", "descr": [("", "|u1")]}
    layout["strides"] = result.strides
    octets = np.array(type("Octets", (), {"__array_interface__": layout}))
    return np.ascontiguousarray(octets).view(f"S{octets.shape[-1]}")


def read(root, zarr_format, groups, arrays):
    for path, selections in arrays.items():
        folder = Path(root, path)
        spec = {"driver": "zarr" if zarr_format == 2 else "zarr3", "kvstore": f"file://{folder}/"}
        fields = fields_of(folder, zarr_format)
        for selection in selections:
            parts = [values(spec | {"field": field}, selection).ravel() for field in fields]
            yield np.rec.fromarrays(parts) if parts else values(spec, selection)


serve(read)
