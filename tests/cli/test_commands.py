import json
import os
import subprocess
import sys

import pytest

from tests.helpers import (
    LITTLE,
    ROOT,
    ZGROUP,
    array,
    encoded,
    envelope,
    group,
    zarray,
    zmetadata,
)
from zarr_metadata.json_schema import (
    consolidated_metadata_json_schema_v2,
    node_metadata_json_schema_v3,
)


@pytest.mark.parametrize(
    ("name", "document", "code", "words"),
    [
        ("zarr.json", array(), 0, "Checked 1 node: no problems."),
        ("zarr.json", array(dimension_names=None), 1, "repair` fixes this"),
        ("zarr.json", array(fill_value=None), 1, "--null-fill VALUE`. GDAL reads it as nodata"),
        ("zarr.json", array(data_type="flaot32"), 3, "did you mean `float32`?"),
        ("zarr.json", array(dimension_name=[]), 3, "did you mean `dimension_names`?"),
        (
            "zarr.json",
            array(codecs=[LITTLE, "numcodecs.zlib"]),
            3,
            "`--context zarr-python` claims it",
        ),
        (
            "zarr.json",
            group(consolidated_metadata=envelope({"a": 1})),
            1,
            "consolidated_metadata.metadata.a",
        ),
        ("zarr.json", b'{\n "a": tru}', 1, "zarr.json:2:7: [invalid_json]"),
        ("zarr.json", "{}".encode("utf-16"), 1, "UTF-8"),
        ("zarr.json", b"", 1, "found no text"),
        (".zarray", zarray(order="K"), 1, ".zarray:14:12: [not_allowed] order"),
        (".zattrs", [], 1, ".zattrs:1:1: [wrong_type]"),
        ("copy.json", zarray(), 0, "no problems"),
        ("copy.json", zmetadata({".zgroup": ZGROUP, "a/.zarray": zarray()}), 0, "Checked 2 nodes"),
        ("s.zip", b"not a zip", 2, "cannot open s.zip"),
    ],
)
def test_validate_a_file(run, name, document, code, words):
    found, output = run(f"validate {name}", {name: document})
    assert found == code and words in output


def test_a_problem_is_marked_in_its_line(run):
    line = encoded(
        array(attributes={"名": 1}, x={"must_understand": False}, dimension_names=["名", 7]),
        ensure_ascii=False,
    )
    _, output = run("validate zarr.json", {"zarr.json": line})
    headline, source, marks, _, _ = output.splitlines()
    assert headline.startswith(
        f"zarr.json:1:{line.decode().index('7]') + 1}: [wrong_type] dimension_names[1]"
    )
    assert marks.index("^") == source.index("7]") + source.count("名")


def test_one_bad_input_does_not_hide_the_others(run):
    code, output = run("validate absent.json zarr.json", {"zarr.json": array(shape=1)})
    assert code == 2 and "cannot read absent.json" in output and "[wrong_type] shape" in output


def test_options(run, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    rules = b"from zarr_metadata.policy import Policy\n"
    rules += b"STRICT = Policy(refuse_unclaimed=True)\nBROKEN = Policy(rules=[len])"
    files = {
        "zarr.json": group(),
        "a/zarr.json": array(codecs=[LITTLE, "acme.lz4"]),
        "cli_rules.py": rules,
    }
    codes = {
        "": 3,
        "--allow-unclaimed": 0,
        "--depth 0": 0,
        "--context examples.custom_codec:CONTEXT": 0,
        "--policy cli_rules:STRICT": 1,
        "--policy cli_rules:BROKEN": 2,
        "--context cli_rules:STRICT": 2,
        "--context nope": 2,
    }
    assert {options: run(f"validate . {options}", files)[0] for options in codes} == codes


def test_repeats_are_folded_except_in_json(run):
    files = {
        "s/zarr.json": group(),
        **{f"s/a{i}/zarr.json": array(fill_value=f"{i}") for i in range(50)},
    }
    _, output = run("validate s", files)
    assert (
        output.count("[wrong_type]") == 3
        and "and 47 more" in output
        and "51 nodes: 50 problems" in output
    )
    report = json.loads(run("validate s --format json")[1])
    assert len(report["problems"]) == 50 and report["problems"][0]["file"] == "s/a0/zarr.json"


@pytest.mark.parametrize(
    "line", ["validate s", "validate s --format github", "repair s", "diff s t"]
)
def test_text_from_a_document_stays_text(run, line):
    nasty = "\x1b[2J\x9b\u202e[red]x[/]\n::error::%0A##[error]"
    document = encoded(array(fill_value=1, data_type="bool", **{nasty: 1}), ensure_ascii=False)
    _, output = run(
        line,
        {
            f"s/{nasty.replace('/', '')}/zarr.json": document,
            "s/zarr.json": group(),
            "t/zarr.json": group(),
        },
    )
    assert output.replace("\n", "").isprintable() and "[red]" in output
    assert "\n::error::" not in output and "##[" not in output


def test_github_annotations(run):
    _, output = run(
        "validate a,b/zarr.json --format github", {"a,b/zarr.json": group(zarr_format="5%")}
    )
    assert output.startswith(
        "::error file=a%2Cb/zarr.json,line=2,col=18,title=wrong_type::"
        'zarr_format: expected an integer, found "5%25"\n'
    )


def test_urls(run, http):
    assert run(f"validate {http}/zarr.json {http}", {"zarr.json": group()})[0] == 0
    assert [
        run(f"validate {http}/{path}")[0] for path in ("absent", "absent/zarr.json", "secret")
    ] == [2, 2, 2]


def test_s3_from_the_environment(run, s3, monkeypatch):
    for name in "endpoint", "region", "access_key_id", "secret_access_key":
        monkeypatch.setenv(f"AWS_{name.upper()}", s3[name])
    monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
    code, output = run(
        "validate s3://bucket/s",
        {"bucket/s/zarr.json": group(), "bucket/s/a/zarr.json": array(shape=0)},
    )
    assert code == 1 and output.startswith("s3://bucket/s/a/zarr.json:4:12:")


def test_repair(run, tmp_path):
    files = {
        "zarr.json": group(consolidated_metadata=envelope({"a": array(fill_value=None)})),
        "a/zarr.json": array(fill_value=None),
    }
    code, output = run("repair a/zarr.json --null-fill 0", files)
    assert code == 0 and '-  "fill_value": null,\n+  "fill_value": 0,' in output
    assert [
        run(line)[0]
        for line in ("validate .", "repair a/zarr.json --write --null-fill 0", "validate .")
    ] == [1, 0, 0]
    assert [run("repair zarr.json --write", files)[0], run("validate .")[0]] == [1, 1]
    assert [run("repair zarr.json --write --null-fill 0")[0], run("validate .")[0]] == [0, 0]
    assert run("repair zarr.json --write", {"zarr.json": array(codecs=["bytes"])})[0] == 1


def test_diff(run):
    files = {
        "a": array(),
        "same": array(attributes={}, chunk_key_encoding="default"),
        "other": array(fill_value=1),
        "torn": b"{",
    }
    assert run("diff a same", files) == (0, "No differences.\n")
    assert run("diff a other") == (1, "/: fill_value: 0 -> 1\n1 difference.\n")
    assert run("diff a torn")[0] == run("diff a absent")[0] == 2


def test_schema(run):
    assert json.loads(run("schema")[1]) == node_metadata_json_schema_v3()
    assert (
        json.loads(run("schema consolidated --context v2")[1])
        == consolidated_metadata_json_schema_v2()
    )


def test_a_file_says_that_its_copies_were_not_compared(run):
    code, output = run(
        "validate zarr.json", {"zarr.json": group(consolidated_metadata=envelope({"a": array()}))}
    )
    assert code == 0 and "not checked" in output


def test_diff_never_calls_an_unread_node_missing(run, http):
    assert run(f"diff {http} .", {"zarr.json": group(), "a/zarr.json": array()})[0] == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux")
@pytest.mark.parametrize(("to", "code"), [("| true", 0), ("> /dev/full", 2)])
def test_output_that_cannot_be_written(to, code):
    line = f"'{sys.executable}' -m zarr_metadata validate examples/sample {to}"
    done = subprocess.run(["bash", "-o", "pipefail", "-c", line], cwd=ROOT, capture_output=True)
    assert done.returncode == code and b"Traceback" not in done.stderr


def test_standard_input_and_an_ascii_pipe():
    command = [sys.executable, "-m", "zarr_metadata", "validate", "-"]
    data = encoded(array(fill_value="é"), ensure_ascii=False)
    done = subprocess.run(
        command, input=data, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, done.stderr) == (1, b"") and done.stdout.startswith(b"<stdin>:1:")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_it_declines(no_color):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "zarr_metadata",
        "validate",
        ROOT / "examples/broken/zarr.json",
    ]
    subprocess.run(command, stdout=theirs, env=os.environ | {"NO_COLOR": no_color, "TERM": "xterm"})
    assert (b"\x1b[" in os.read(ours, 10_000)) == (not no_color)
    os.close(ours), os.close(theirs)


def test_a_json_entry_has_its_place_and_hint(run):
    files = {"zarr.json": array(dimension_names=None), "torn.json": b'{\n "a": tru}'}
    report = json.loads(run("validate zarr.json torn.json --format json", files)[1])
    repairable, torn = report["problems"]
    keys = "file line column loc message kind code input repairable hint"
    assert repairable.keys() == set(keys.split()) and "repair" in repairable["hint"]
    assert repairable["repairable"] and (torn["line"], torn["column"]) == (2, 7)


def test_other_names_and_other_house_rules_are_not_folded(run, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    rules = (
        b"from zarr_metadata import ValidationProblem\nfrom zarr_metadata.policy import Policy\n"
    )
    rules += b"P = Policy(rules=[lambda _: [ValidationProblem((), m) for m in 'abcde']], node_type='group')"
    files = {f"s/a{i}/zarr.json": array(data_type=f"acme.t{i}") for i in range(5)}
    files |= {"s/zarr.json": group(), "fold_rules.py": rules}
    _, output = run("validate s --policy fold_rules:P", files)
    assert output.count("[unclaimed]") == output.count("[custom]") == 5
