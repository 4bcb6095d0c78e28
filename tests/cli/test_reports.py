"""`info`, folding, JSON, warnings and `--strict`."""

import json
from importlib.metadata import version

import pytest

from tests.helpers import GZIP, LITTLE, NAN, ZGROUP, array, envelope, group, shard, zarray
from zarr_metadata.problems import Report


def plate(name="p", **members):
    nodes = {}
    for row in "ABCD":
        nodes[row] = group()
        for column in range(1, 13):
            nodes[f"{row}/{column}"] = group(attributes={"well": column})
            nodes[f"{row}/{column}/0"] = array(**members)
    files = {f"{name}/{path}/zarr.json": node for path, node in nodes.items()}
    return files | {f"{name}/zarr.json": group(consolidated_metadata=envelope(nodes))}


def test_info_folds_siblings_that_are_alike(run):
    files = plate(dimension_names=["y", "x"], codecs=[shard(codecs=[LITTLE, GZIP])])
    assert run("info p", files)[1].splitlines()[:5] == [
        "p  v3 group",
        "└─ A, B, C, D (4 alike)  group",
        "   └─ 1, 2, 3, 4, ..., 12 (12 alike)  group",
        "      └─ 0  int16 (y: 20, x: 30)  chunks (5, 5)  shards (10, 15)  bytes, gzip  1.2 KiB",
        "53 groups and 48 arrays, 56.2 KiB uncompressed.",
    ]
    code, output = run("info p", {"p/C/7/0/zarr.json": array(data_type="uint8")})
    assert code == 0 and "A, B, D (3 alike)" in output and "uint8 (20, 30)" in output


def test_info_as_json(run):
    files = {
        ".zarray": zarray(compressor={"id": "zlib"}),
        ".zattrs": {"_ARRAY_DIMENSIONS": ["y", "x"]},
    }
    assert json.loads(run("info . --format json", files)[1])["nodes"] == [
        {"path": "", "zarr_format": 2, "node_type": "array", "valid": True, "shape": [20, 30]}
        | {"dimension_names": ["y", "x"], "data_type": "<i2", "chunks": [10, 15], "shards": None}
        | {"codecs": ["zlib"], "nbytes": 1200}
    ]


@pytest.mark.parametrize("wrong", [None, 5, "\x1b[2J", [None], {"name": 1}, [2**63] * 1000])
def test_info_survives_any_member(run, wrong):
    files = {f"s/{key}/zarr.json": array(**{key: wrong}) for key in [*array(), "dimension_names"]}
    files |= {f"s/v2{key}/.zarray": zarray(**{key: wrong}) for key in zarray()}
    files |= {"s/\x1b##[x/zarr.json": b"{"}
    for format in "text", "json":
        code, output = run(f"info s --format {format}", files)
        assert code == 0 and "\x1b" not in output and "##[" not in output


def test_repair_folds_repeats_and_lists_them_in_json(run):
    code, output = run("repair p", plate(dimension_names=None))
    assert code == 0 and len(output.splitlines()) < 30
    assert "[null_member] dimension_names: and 93 more like this" in output
    result = json.loads(run("repair p --format json")[1])
    assert len(result["repairs"]) == 96 and result["report"]["valid"] and not result["written"]
    assert result["repairs"][0]["before"] is None and "after" not in result["repairs"][0]
    assert run("repair p --skip null_member")[0] == run("repair p --only no_fill")[0] == 1
    code, output = run("repair p --only nonsense")
    assert code == 2 and "null_member" in output


def test_diff_folds_only_equal_changes(run):
    files = plate("a") | plate("b", fill_value=1)
    files["b/D/9/0/zarr.json"] = array(fill_value=1, attributes={"x": NAN})
    code, output = run("diff a b", files)
    assert code == 1 and "and 45 more like this" in output and "/D/9/0: attributes" in output
    text = run("diff a b --format json")[1]
    listed = json.loads(text[text.index("{") :], parse_constant=pytest.fail)["differences"]
    assert len(listed) == 49 and {"x": "NaN"} in [difference["b"] for difference in listed]


def test_strict_fails_on_warnings_and_on_what_was_not_checked(run):
    files = {"s/.zgroup": ZGROUP, "s/zmetadata": {}, "t/zarr.json": group()}
    code, output = run("validate s", files)
    assert code == 0 and "s/zmetadata:1:1: warning: [dotless_zmetadata]" in output
    assert "::warning file=s/zmetadata" in run("validate s --format github")[1]
    assert len(Report.model_validate_json(run("validate s --format json")[1]).warnings) == 1
    codes = [run(f"validate {rest} --strict")[0] for rest in ("s", "t", "t --depth 0")]
    assert codes == [1, 0, 1]


def test_a_folder_of_stores_names_each_verdict(run):
    files = {"f/a.zarr/zarr.json": group(), "f/b.zarr/.zarray": zarray(order="X")}
    code, output = run("validate f", files)
    assert code == 1 and output.splitlines()[-4:-2] == [
        "f/a.zarr: valid (1 node, no problems)",
        "f/b.zarr: invalid (1 node, 1 problem)",
    ]


def test_a_context_for_each_format(run):
    rules = b"from zarr_metadata.policy import Policy\nONLY = Policy(refuse_unclaimed=True)"
    line = "validate s --policy allow_list:ONLY --context core"
    assert run(line, {"allow_list.py": rules, "s/.zarray": zarray()})[0] == 1
    assert run(f"{line} --context v2")[0] == 0


def test_version_and_help(run):
    assert run("--version")[1] == f"zarr-metadata {version('zarr-metadata')}\n"
    for command in "", "validate", "info", "repair", "diff", "schema":
        assert f"Examples:\n    zarr-metadata {command}" in run(f"{command} --help")[1]
