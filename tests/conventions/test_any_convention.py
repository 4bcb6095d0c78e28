"""What holds for all conventions: named paths, costs, and any attributes at all."""

import json
import os
import random
import subprocess
import sys

import pytest

from tests.conventions import stores
from tests.conventions.stores import dataset, findings, image, read
from tests.helpers import INF, NAN, ROOT, envelope
from zarr_metadata import limits, read_metadata
from zarr_metadata.conventions import check_conventions, ome, paths_named_by
from zarr_metadata.hierarchy.adding import hierarchy_of
from zarr_metadata.model.paths import may_lead_out

STORES = [
    *(
        store(version)
        for version in ("0.4", "0.5")
        for store in (
            stores.labelled,
            stores.collection,
            lambda v: stores.collection(v, ["a", "b"]),
            lambda v: stores.plate(
                v, {"path": "0", "acquisition": 1}, acquisitions=[{"id": 1}, {"id": 2}]
            ),
        )
    ),
    stores.pyramid(),
    stores.annotated(),
]
VALUES = [
    *(None, True, 0, -1, 3, 1.0, 1e308, NAN, INF, 10**400, "", "0", "0.4", "0.5", "..", "/"),
    *("a/../..", "%2e%2e", "\x1b[2J", "scale", "dataframe", "csr_matrix", "nullable-integer"),
    *([], {}, [[]], [{}], [None], ["0"], [1, 1], {"path": "0"}, {"version": "0.4"}),
]


@pytest.mark.parametrize("files", STORES)
def test_named_paths_lead_to_every_node(files):
    nodes, reached, waiting = read(files).nodes, set(), [""]
    while waiting:
        if (path := waiting.pop()) in nodes and path not in reached:
            reached.add(path)
            waiting += [*paths_named_by(path, nodes), path.rpartition("/")[0]]
    unnamed = "layers/", "obsm/", "varp/"  # an AnnData mapping does not list its entries
    assert reached == {path for path in nodes if not path.startswith(unnamed)}


@pytest.mark.parametrize("name", ["../other", "a/%2e%2e/%2e%2e", "..\\other", ""])
def test_a_path_that_may_lead_out_is_neither_followed_nor_missed(name):
    files = image("0.4", datasets=[dataset(name, 1, 1)])
    assert paths_named_by("", read(files).nodes) == ["labels"]
    note = "paths in attributes that do not lead below their group, at the root"
    assert findings(files) == ((), (), (note,))


def test_the_nodes_of_one_file_are_located_in_it():
    entries = {"0": stores.level("0.5", 16, 16, dimension_names=["a", "b"])["zarr.json"]}
    root = image("0.5")["zarr.json"] | {"consolidated_metadata": envelope(entries)}
    hierarchy = hierarchy_of(read_metadata(root), "copy.json")
    assert [p.loc for p in check_conventions(hierarchy, lambda path: False).problems] == [
        ("copy.json", "consolidated_metadata", "metadata", "0", "dimension_names")
    ]


def test_a_node_has_a_limited_number_of_problems():
    names = [f"c{n}" for n in range(limits.PROBLEMS + 5)]
    files = stores.element("dataframe", "0.2.0", **{"_index": "i", "column-order": names})
    found = findings(files).problems
    assert (len(found), found[-1].code) == (limits.PROBLEMS + 1, "too_many_problems")


def test_equal_attributes_are_validated_once(monkeypatch):
    hierarchy, seen = read(stores.plate("0.5")), []
    monkeypatch.setattr(ome, "problems_of_members", lambda m, _: seen.extend(m) or [])
    check_conventions(hierarchy, lambda path: True)
    assert seen == ["plate", "well", "multiscales"]


def test_libraries_load_only_for_a_store_that_declares_their_convention():
    code = """
import sys
from tests.conventions import stores
stores.findings(stores.annotated() | stores.under("a", stores.v3_group({"multiscales": [1]})))
print("yaozarrs" in sys.modules, "zarr_cm" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "False False\n", done.stderr


def places(value):
    for key in list(value) if type(value) is dict else range(len(value)):
        yield value, key
        if type(value[key]) in (dict, list):
            yield from places(value[key])


@pytest.mark.filterwarnings("error")
def test_any_attributes_give_located_and_printable_findings():
    rng, refused = random.Random(int(os.environ.get("SEED", "0"))), 0
    for _ in range(int(os.environ.get("MUTATIONS", "600"))):
        files = json.loads(json.dumps(rng.choice(STORES)))
        attributes = [
            d if k.endswith(".zattrs") else d.get("attributes", {}) for k, d in files.items()
        ]
        spots = [spot for value in attributes for spot in places(value)]
        for holder, key in rng.sample(spots, rng.choice([1, 1, 2, 3])):
            if type(holder) is dict and rng.random() < 0.25:
                del holder[key]
            else:
                holder[key] = rng.choice(VALUES)
        hierarchy = read(files)
        found = check_conventions(hierarchy, lambda path: True)
        refused += bool(found.problems)
        for finding in found.problems + found.warnings:
            assert finding.loc[0] in files
            assert (finding.message + finding.hint).isprintable()
        assert all(note.isprintable() for note in found.unchecked)
        for path in hierarchy.nodes:
            assert not any(map(may_lead_out, paths_named_by(path, hierarchy.nodes)))
    assert refused > 100
