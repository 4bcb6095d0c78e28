"""What the readers share: a job for each line of input, and an answer for each line of output.

A job has a store's `root` and `zarr_format`, the paths of its `groups`, and its `arrays`: for each
path, some selections, each a start and a stop for every dimension. The answer has `values`, a flat
list for each selection in turn, or `error`.
"""

import json
import sys
import warnings

import numpy as np


def flat(array):
    """An array's values in C order, spelled so that equal values of any two readers compare equal."""
    array = np.asarray(array)
    if array.dtype.kind in "mM":
        array = array.astype(np.int64)
    return [_plain(value) for value in array.ravel().tolist()]


def _plain(value):
    if isinstance(value, complex):
        value = value.real, value.imag
    if isinstance(value, tuple | list):
        return [_plain(part) for part in value]
    if isinstance(value, bytes):
        return value.rstrip(b"\0").decode("latin-1")
    return str(value) if isinstance(value, float) and not np.isfinite(value) else value


def serve(read):
    """Answer each job with a function that yields an array for each of its selections."""
    warnings.simplefilter("ignore")
    print("ready", flush=True)
    for line in sys.stdin:
        job = json.loads(line)
        job["arrays"] = {
            path: [tuple(slice(*bounds) for bounds in selection) for selection in selections]
            for path, selections in job["arrays"].items()
        }
        try:
            answer = {"values": [flat(array) for array in read(**job)]}
        except BaseException as error:  # a panic in Rust is no `Exception`
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer, default=repr), flush=True)
