"""Seeded stores: one array of any kind in a group, or a tree with attributes and consolidation."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from measure.arrays import Array, random_array
from measure.bugs import buggy_array, plain_array
from zarr_metadata.model.paths import key_of

_USUAL_ATTRIBUTES = [{}, {}, {"units": "K", "long_name": "température"}, {"scale_factor": 0.01}]
_ODD_ATTRIBUTES = [
    {"missing_value": float("nan")},
    {"valid_range": [float("-inf"), float("inf")]},
    {"a": {"b": [{"c": 1}]}, "flag": True},
    {"a": {"b": [], "c": float("nan")}},
    *({"a": value} for value in ([], "", None, {}, 2**70, 2**63, [1, 2.5, None], [1, "b"])),
    *({"a": value} for value in (["a", "b"], ["a", 1], [[1, 2], [3]], [[]], [True], [None], [{}])),
    *({"_FillValue": value} for value in ("AAAAAAAA+H8=", 7, 7.5, -9999, None)),
    {"a/b": 1},
    {"": 1},
]


@dataclass
class Store:
    zarr_format: int
    groups: list[str] = field(default_factory=list)
    arrays: dict[str, Array] = field(default_factory=dict)
    documents: dict[str, dict] = field(default_factory=dict)  # by key
    has_bom: bool = False

    def add(self, path: str, array: Array | None, attributes: dict) -> None:
        """Add an array, or else a group."""
        if array:
            self.arrays[path] = array
        else:
            self.groups.append(path)
        if self.zarr_format == 3:
            own = array.document if array else {"zarr_format": 3, "node_type": "group"}
            own = own | ({"attributes": attributes} if attributes else {})
            self.documents[key_of(path, "zarr.json")] = own
            return
        name, own = (".zarray", array.document) if array else (".zgroup", {"zarr_format": 2})
        self.documents[key_of(path, name)] = own
        if attributes:
            self.documents[key_of(path, ".zattrs")] = attributes

    def consolidate(self) -> dict[str, dict]:
        """Consolidate at the root. Returns the entries."""
        if self.zarr_format == 2:
            entries = dict(self.documents)
            self.documents[".zmetadata"] = {"zarr_consolidated_format": 1, "metadata": entries}
        else:
            entries = {k.rpartition("/")[0]: v for k, v in self.documents.items() if "/" in k}
            member = {"kind": "inline", "must_understand": False, "metadata": entries}
            self.documents["zarr.json"]["consolidated_metadata"] = member
        return entries

    def write(self, root: Path) -> None:
        files = {key: json.dumps(tree).encode() for key, tree in self.documents.items()}
        if self.has_bom:
            files = {key: b"\xef\xbb\xbf" + text for key, text in files.items()}
        for path, array in self.arrays.items():
            files |= {key_of(path, key): data for key, data in array.chunks.items()}
        for key, data in files.items():
            (root / key).parent.mkdir(parents=True, exist_ok=True)
            (root / key).write_bytes(data)

    def job(self, root: str) -> dict:
        """What a reader is asked: see `readers/serving.py`."""
        arrays = {path: array.selections() for path, array in self.arrays.items()}
        return dict(root=root, zarr_format=self.zarr_format, groups=self.groups, arrays=arrays)  # noqa: C408

    def expected(self) -> list[list]:
        return [values for array in self.arrays.values() for values in array.expected()]


def random_store(seed: int, number: int) -> Store:
    rng = Random(f"{seed}/{number}")
    store, roll = Store(rng.choice([2, 3])), rng.random()
    if roll < 0.15:
        _add_tree(rng, store)
    else:
        array = (buggy_array if roll < 0.19 else random_array)(rng, store.zarr_format)
        store.add("", None, {})
        store.add("a", array, _attributes(rng, 0.08) | _dimensions(rng, store, array))
    store.has_bom = rng.random() < 0.002
    return store


def _attributes(rng: Random, odd: float) -> dict:
    return rng.choice(_ODD_ATTRIBUTES if rng.random() < odd else _USUAL_ATTRIBUTES)


def _dimensions(rng: Random, store: Store, array: Array) -> dict:
    if store.zarr_format == 3 or rng.random() < 0.5:
        return {}
    names = [f"d{axis}" for axis in range(array.values.ndim)]
    odd = rng.choice([["x"] * len(names), names[1:], [*names, "z"]])
    return {"_ARRAY_DIMENSIONS": odd if rng.random() < 0.1 else names}


def _add_tree(rng: Random, store: Store) -> None:
    zarr_format = store.zarr_format
    if rng.random() < 0.05:
        store.add("", plain_array(rng, zarr_format), {})
        return
    for path in "", "g", "g/h":
        store.add(path, None, _attributes(rng, 0.12))
    for path in "a", "g/b", rng.choice(["c", "g/h/c", "g/é 1", "g/0"]):
        members = {"shape": [20, 18 if rng.random() < 0.85 else 24]}
        if zarr_format == 3 and rng.random() < 0.5:
            members["dimension_names"] = ["d0", "d1"]
        array = plain_array(rng, zarr_format, **members)
        store.add(path, array, _attributes(rng, 0.12) | _dimensions(rng, store, array))
    roll = rng.random()
    if roll < 0.55:
        entries = store.consolidate()
        key = "a" if zarr_format == 3 else "a/.zarray"
        if roll < 0.06:
            entries[key] = entries[key] | rng.choice([{"fill_value": 9}, {"shape": [10, 18]}])
        elif roll < 0.1:
            del entries[key]
            entries.pop("a/.zattrs", None)
    elif roll < 0.7 and zarr_format == 3:
        odd = [{"consolidated_metadata": None}, {"acme": {"must_understand": False}}]
        store.documents[rng.choice(["zarr.json", "g/zarr.json"])] |= rng.choice(odd)
