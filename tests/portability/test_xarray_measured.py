"""Seeded stores, each judged by us and opened by the real xarray.

To measure on other stores: `python -m tests.portability.test_xarray_measured SEED COUNT`.
"""

import json
import random
import sys
import tempfile
import warnings
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import xarray

from zarr_metadata.portability import IMPLEMENTATIONS, opens_in
from zarr_metadata.store import read_hierarchy

# Before the version that was measured, xarray took fewer forms of `_FillValue` in v3.
IS_CURRENT = [int(part) for part in xarray.__version__.split(".")[:2]] >= [
    int(part) for part in IMPLEMENTATIONS["xarray"].split(".")[:2]
]
HAS_CFTIME = find_spec("cftime") is not None

LENGTHS = {"t": 2, "y": 3, "x": 4, "n": 1, "e": 0}
DTYPES = ["<f4", "<f8", "<f4", "<i2", "<i8", "|u1", "|i1", "|b1", "<c8", "|S1", "|S3", "<U2"]
NAN, ONE = "AAAAAAAA+H8=", "AAAAAAAA8D8="
FILLS = [NAN, ONE, "NaN", "-9999", "", [1], [NAN, ONE], {}]
FILLS += [None, -99, 255, 1.5, True, float("nan"), "a"] if IS_CURRENT else []
UNITS = ["days", "Hours", "second", "nanoseconds", "fortnights", "years", "ns"]
DATES = ["2000-01-01", "1970-1-1 0:0:0", "2000-01-01T00:00:00Z", "2000-13-01", "2000", "launch"]
DATES += ["1990-01", "19900101", "2000-01-01 24:00:00", "2000-01-01 00:00:00 +01:00"]
CALENDARS = ["standard", "Gregorian", "proleptic_gregorian", "lunar", "", 5, None]
if HAS_CFTIME:
    UNITS += ["d", "hrs", "s", "msec", "months", "common_years"]
    DATES += ["0001-01-01", "0000-01-01", "1-1-1", "2001-02-29", "2000-02-30", "1582-10-10"]
    DATES += ["1950-01-31", "1500-02-29", "-4713-01-01", "2000-01-01 UTC", "3000-01-01"]
    CALENDARS += ["noleap", "360_day", "julian", "all_leap", "365_day", "tai"]
SCALES = [0.5, 0.01, 2.0, 2, 1, "0.5", [0.5], [2], [1, 2], [], None, {}]
ATTRIBUTES = {
    "missing_value": [-99, 1e20, [1, 2], "none", None, [], {}, [[1], [1, 2]], float("nan")],
    "scale_factor": SCALES,
    "add_offset": SCALES,
    "_Unsigned": ["true", "false", True],
    "_Encoding": ["utf-8", "ascii", "runes"],
    "coordinates": ["x y", "absent", "", "a", ["x"], None],
    "grid_mapping": ["crs", 5],
    "bounds": ["a", "absent", ["a"]],
    "units": ["m", "days", 1, None, "years since planting"],
    "dtype": ["bool", "timedelta64[s]", "timedelta64", "float32"],
}


def random_attributes(rng, zarr_format, kind):
    attributes = {}
    if rng.random() < 0.15 and (IS_CURRENT or kind not in "SU"):
        attributes["_FillValue"] = rng.choice(FILLS)
    elif zarr_format == 3 and kind == "f" and rng.random() < 0.5:
        attributes["_FillValue"] = NAN
    if kind in "iuf" and rng.random() < 0.2:
        unit = rng.choice(UNITS) if rng.random() < 0.5 else "days"
        attributes["units"] = f"{unit} since {rng.choice(DATES[: rng.choice([3, 99])])}"
        if rng.random() < 0.5:
            attributes["calendar"] = rng.choice(CALENDARS)
    for key in rng.sample(sorted(ATTRIBUTES), rng.choice([0, 0, 0, 1, 1, 2])):
        if kind in "iuf" or key not in ("scale_factor", "add_offset"):
            attributes[key] = rng.choice(ATTRIBUTES[key])
    return attributes


def random_array(rng, zarr_format, name):
    """The files of one array. Its one chunk holds ones."""
    names = rng.sample("tyxtyxtyxne", rng.choice([0, 1, 1, 2, 2, 3]))
    names = [name] if name in LENGTHS and rng.random() < 0.8 else names
    shape = [LENGTHS[dimension] + (rng.random() < 0.03) for dimension in names]
    dtype = np.dtype(rng.choice(DTYPES))
    attributes = random_attributes(rng, zarr_format, dtype.kind)
    if rng.random() < 0.05:
        names = rng.choice([None, [None] * len(shape), [*names, "z"], "x", names[1:]])
    chunks, data = [max(length, 1) for length in shape], np.ones(shape, dtype).tobytes()
    zero = {"b": False, "c": [0.0, 0.0], "S": "", "U": ""}.get(dtype.kind, 0)
    if zarr_format == 2:
        fill = rng.choice([None, None, zero, "NaN" if dtype.kind == "f" else zero])
        document = {"zarr_format": 2, "shape": shape, "chunks": chunks, "dtype": dtype.str}
        document |= {"compressor": None, "filters": None, "order": "C", "fill_value": fill}
        if type(names) is list and rng.random() < 0.05:
            document["_NCZARR_ARRAY"] = {"dimrefs": [f"/{name}" for name in names]}
        elif names is not None:
            attributes["_ARRAY_DIMENSIONS"] = names
        return {".zarray": document, ".zattrs": attributes, ".".join("0" * len(shape)) or "0": data}
    text = {"S": "null_terminated_bytes", "U": "fixed_length_utf32"}.get(dtype.kind)
    sized = {"name": text, "configuration": {"length_bytes": dtype.itemsize}}
    document = {
        "zarr_format": 3,
        "node_type": "array",
        "shape": shape,
        "data_type": sized if text else dtype.name,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": chunks}},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}},
        "fill_value": zero,
        "codecs": [{"name": "bytes", "configuration": {"endian": "little"}}],
        "attributes": attributes,
    }
    if type(names) is list and len(names) == len(shape):
        document["dimension_names"] = names
    return {"zarr.json": document, "c" + ".0" * len(shape): data}


def random_store(rng):
    """The files of a store, by key."""
    zarr_format = rng.choice([2, 3])
    if rng.random() < 0.02:
        return random_array(rng, zarr_format, "a")
    files = {}
    for group in ["", "g/", "g/h/"][: rng.choice([1, 1, 2, 3])]:
        if zarr_format == 2:
            files[f"{group}.zgroup"] = {"zarr_format": 2}
        else:
            files[f"{group}zarr.json"] = {"zarr_format": 3, "node_type": "group"}
        # A coordinate is in one group only: whether two are equal depends on their chunks.
        choices = {"": "abx", "g/": "aby", "g/h/": "abt"}[group]
        for name in rng.sample(choices, rng.choice([0, 1, 1, 2])):
            array = random_array(rng, zarr_format, name)
            files |= {f"{group}{name}/{key}": value for key, value in array.items()}
    if rng.random() < 0.4:
        consolidate(files, zarr_format)
        # Attributes that changed since then go unseen.
        for key in files:
            if key.endswith(".zattrs") and rng.random() < 0.2:
                files[key] = {}
            elif "/" in key and key.endswith("zarr.json") and rng.random() < 0.2:
                files[key] = files[key] | {"attributes": {"coordinates": 5}}
    return files


def consolidate(files, zarr_format):
    documents = {key: value for key, value in files.items() if type(value) is dict}
    if zarr_format == 2:
        files[".zmetadata"] = {"zarr_consolidated_format": 1, "metadata": documents}
        return
    entries = {key.rpartition("/")[0]: value for key, value in documents.items() if "/" in key}
    copies = {"kind": "inline", "must_understand": False, "metadata": entries}
    files["zarr.json"] = files["zarr.json"] | {"consolidated_metadata": copies}


def write(files, folder):
    for key, value in files.items():
        (folder / key).parent.mkdir(parents=True, exist_ok=True)
        (folder / key).write_bytes(value if type(value) is bytes else json.dumps(value).encode())


def error_of_xarray(folder):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            xarray.open_datatree(folder, engine="zarr").load()
        except Exception as error:
            return error
    return None


def measure(seed, count):
    """How often each pair of our outcome and xarray's came up, and a line for each that differ."""
    tally, differences = Counter(), []
    for number in range(count):
        files = random_store(random.Random(f"{seed}/{number}"))
        with tempfile.TemporaryDirectory() as folder:
            write(files, Path(folder))
            verdict = opens_in(read_hierarchy(folder), "xarray")["xarray"]
            error = error_of_xarray(folder)
        real = "opens" if error is None else "refuses"
        tally[verdict.outcome, real] += 1
        # A misread gives no error. test_xarray.py compares the values.
        if verdict.outcome.replace("misreads", "opens") != real:
            said = [problem.message for problem in verdict.problems]
            differences.append(f"{number}: {verdict.outcome} {said}, but {repr(error)[:200]}")
    return tally, differences


def test_verdicts_agree_with_xarray():
    tally, differences = measure("tests", 150)
    assert tally["opens", "refuses"] == 0, differences
    assert len(differences) <= 3, differences
    assert min(tally["opens", "opens"], tally["refuses", "refuses"]) >= 30


if __name__ == "__main__":
    tally, differences = measure(sys.argv[1], int(sys.argv[2]))
    print(*differences, f"xarray {xarray.__version__}: {dict(tally)}", sep="\n")
