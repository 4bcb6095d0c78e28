"""zarrs, through zarrista."""

import ml_dtypes  # noqa: F401 (it teaches NumPy the names of the small types)
import numpy as np
from serving import serve
from zarrista import Array, Group
from zarrista.store import FilesystemStore


def values(tensor):
    try:
        return tensor.to_numpy()
    except (TypeError, NotImplementedError):  # zarrs has read it, and the binding has no dtype
        name = tensor.dtype.name
        if name.startswith("complex_float"):
            return np.frombuffer(tensor.buffer(), f"<c{tensor.dtype.size}")
        if name == "fixed_length_utf32":
            return np.frombuffer(tensor.buffer(), f"<U{tensor.dtype.size // 4}")
        if name.startswith(("r", "|V")):
            return np.frombuffer(tensor.buffer(), f"V{tensor.dtype.size}")
        return np.frombuffer(tensor.buffer(), name)


def read(root, zarr_format, groups, arrays):
    store = FilesystemStore(root)
    for path in groups:
        dict(Group.open(store, "/" + path).attrs)
    for path, selections in arrays.items():
        array = Array.open(store, "/" + path)
        dict(array.attrs)
        yield from (values(array[selection]) for selection in selections)


serve(read)
