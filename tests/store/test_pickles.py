import pickle
import pickletools
import tempfile
from importlib import import_module
from pathlib import Path

import pytest

from tests.helpers import NAN, ROOT, ZGROUP, array, encoded, envelope, group, zarray, zmetadata
from zarr_metadata import limits, pickles, store

BAD = array(data_type="float32", fill_value=NAN)
V3 = {
    "zarr.json": group(consolidated_metadata=envelope({"a": BAD})),
    "a/zarr.json": BAD,
    "b/zarr.json": array(data_type="acme.number"),
}
V2 = {".zgroup": ZGROUP, "a/.zarray": zarray(), ".zmetadata": zmetadata({".zgroup": ZGROUP})}


def values():
    """What `stored/0.1.0-store.pickle` holds, which this function made under 0.1.0."""
    v3, v2 = ({key: encoded(file) for key, file in files.items()} for files in (V3, V2))
    one, other = (store.read_hierarchy({"zarr.json": encoded(array(fill_value=n))}) for n in (1, 2))
    most, limits.DOCUMENT_BYTES = limits.DOCUMENT_BYTES, 10
    try:
        with tempfile.TemporaryDirectory() as folder:  # a mapping's files are never left unloaded
            Path(folder, "zarr.json").write_bytes(encoded(group()))
            oversized = store.read_hierarchy(folder)
    finally:
        limits.DOCUMENT_BYTES = most
    return {
        "v3": store.read_hierarchy(v3),
        "v2": store.read_hierarchy(v2),
        "oversized": oversized,
        "repaired": store.repair_hierarchy(v3),
        "differences": list(store.diff_hierarchies(one, other)),
        "error": store.StoreError("cannot read"),
    }


def gist(hierarchy):
    problems = [(problem.loc, problem.code) for problem in hierarchy.problems]
    return list(hierarchy.nodes), problems, list(hierarchy.unclaimed_declarations)


def assert_same(found, wanted):
    for name in "v3", "v2", "oversized":
        assert wanted[name].problems and gist(found[name]) == gist(wanted[name])
    assert found["v3"].nodes["b"] == wanted["v3"].nodes["b"]
    assert not list(store.diff_hierarchies(found["v3"], found["v3"]))
    assert gist(found["repaired"].hierarchy) == gist(wanted["repaired"].hierarchy)
    files = [
        [(f.key, f.before, f.after, [r.code for r in f.repairs]) for f in side["repaired"].files]
        for side in (found, wanted)
    ]
    assert files[0] == files[1] and len(files[0]) == 2
    assert found["differences"] == wanted["differences"] != []
    assert type(found["error"]) is store.StoreError and str(found["error"]) == "cannot read"


def old_values():
    data = (ROOT / "tests/stored/0.1.0-store.pickle").read_bytes()
    assert b"_Oversized" in data
    return pickles.loads(data)


def test_pickles_of_0_1_open():
    assert_same(old_values(), values())


@pytest.mark.parametrize("make", [values, old_values])
def test_a_new_pickle_names_only_what_is_public(make):
    assert_same(pickle.loads(pickle.dumps(make())), values())
    steps = pickletools.genops(pickle.dumps(make(), protocol=3))
    names = {tuple(name.split()) for step, name, _ in steps if step.name == "GLOBAL"}
    assert ("zarr_metadata.store", "Hierarchy") in names
    for module, name in names:
        if module.startswith("zarr_metadata") and module != "zarr_metadata.pickles":
            assert name in import_module(module).__all__ and module != "zarr_metadata.store.sources"
