"""Where metadata opens: in reports, in the commands, and as a policy."""

import json

import pytest

from tests.helpers import LITTLE, ZGROUP, array, encoded, envelope, group, zarray, zmetadata
from zarr_metadata import read_metadata
from zarr_metadata.policy import Policy
from zarr_metadata.portability import IMPLEMENTATIONS
from zarr_metadata.store import read_hierarchy

V2, V3 = {"old/.zarray": zarray()}, {"new/zarr.json": array()}


def test_several_targets_get_the_worst_outcome(run):
    alone = json.loads(run("validate old --format json", V2 | V3)[1])["opens_in"]
    both = json.loads(run("validate new old --format json")[1])["opens_in"]
    assert (alone["zarr-python-2"], both["zarr-python-2"]) == ("opens", "refuses")
    assert list(alone) == list(IMPLEMENTATIONS) and alone == read_hierarchy("old").report().opens_in


def test_validate_has_one_line_and_info_the_reasons(run):
    code, output = run("validate new", V3)
    line, _ = output.splitlines()
    assert code == 0 and line.startswith("Opens in zarr-python") and "by zarr-python-2" in line
    assert "  zarr-python-2 refuses" in run("info new")[1]
    reasons = json.loads(run("info new --format json")[1])["reasons"]
    assert ("zarr.json", "refused") in {(reason["file"], reason["code"]) for reason in reasons}


def test_the_option_makes_problems(run):
    assert run("validate new --opens-in zarr-python", V3)[0] == 0
    code, output = run("validate new --opens-in zarr-python --opens-in zarr-python-2")
    assert code == 1 and output.startswith("new/zarr.json:2:") and "[refused]" in output
    code, output = run("validate new --opens-in napari")
    assert code == 2 and "expected one of zarr-python" in output


def test_no_conventions(run):
    assert run("validate old", V2 | {"old/0/0": b"x"})[0] == 1
    assert run("validate old --no-conventions")[0] == 0


def test_the_warnings_about_xarray_are_on_by_default(run):
    files = {"s/.zgroup": ZGROUP, "s/v/.zarray": zarray(fill_value=0)}
    code, output = run("validate s", files | {"s/v/.zattrs": {"_ARRAY_DIMENSIONS": ["y", "x"]}})
    assert code == 0 and "[masked_zeros]" in output
    assert "warning" not in run("validate s --no-conventions")[1]


def test_a_policy_on_documents_entries_and_hierarchies():
    policy, odd = Policy(opens_in=["zarr-python"]), array(codecs=[LITTLE, "unheard-of"])
    assert policy.check(read_metadata(array())).problems == ()
    (problem,) = policy.check(read_metadata(odd)).problems
    holder = group(consolidated_metadata=envelope({"a": odd}))
    in_entry = ("consolidated_metadata", "metadata", "a", *problem.loc)
    assert [p.loc for p in read_metadata(holder, policy=policy).problems] == [in_entry]
    store = {"zarr.json": encoded(holder), "a/zarr.json": encoded(odd)}
    whole = read_hierarchy(store, policy=policy)
    assert [p.loc for p in whole.problems] == [("a/zarr.json", *problem.loc)]
    assert policy.check(read_hierarchy(store)).problems == whole.problems
    shallow = read_hierarchy(store, policy=policy, depth=0)
    assert [p.loc for p in shallow.problems] == [("zarr.json", *in_entry)]
    folder = read_hierarchy({f"s.zarr/{key}": data for key, data in store.items()}, policy=policy)
    assert [p.loc[0] for p in folder.problems] == ["s.zarr/a/zarr.json"]


def test_v2_entries_past_the_depth_are_judged():
    entries = {".zgroup": ZGROUP, "a/.zarray": zarray(compressor={"id": "unheard-of"})}
    store = entries | {".zmetadata": zmetadata(entries)}
    hierarchy = read_hierarchy(store, policy=Policy(opens_in="zarr-python"), depth=0)
    assert [p.loc[:3] for p in hierarchy.problems] == [(".zmetadata", "metadata", "a/.zarray")]


def test_a_problem_is_not_repeated_as_unmeasured():
    reading = read_metadata(array(shape=1), policy=Policy(opens_in=["zarr-python"]))
    assert [problem.code for problem in reading.problems] == ["wrong_type"]


def test_an_unknown_name():
    with pytest.raises(ValueError, match="napari"):
        Policy(opens_in=["napari"])


@pytest.mark.parametrize(
    ("name", "document"),
    [("zarr.json", group()), (".zgroup", ZGROUP), (".zattrs", {}), (".zmetadata", zmetadata({}))],
)
def test_a_byte_order_mark_counts_in_a_file_as_in_its_store(run, name, document):
    files = {f"s/{name}": b"\xef\xbb\xbf" + json.dumps(document).encode()}
    files = files if name == "zarr.json" else {"s/.zgroup": ZGROUP} | files
    wanted = "opens" if name == ".zmetadata" else "refuses"
    for target in f"s/{name}", "s":
        report = json.loads(run(f"validate {target} --format json", files)[1])
        assert report["opens_in"]["zarrs"] == wanted
