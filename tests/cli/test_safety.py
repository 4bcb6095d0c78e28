"""The command never advises harm, hides a target, leaks a secret or prints a workflow command."""

import json
import shutil
import zipfile

import pytest

from tests.helpers import NAN, ZGROUP, array, encoded, envelope, group, zarray, zmetadata
from zarr_metadata import limits
from zarr_metadata.cli.lines import escaped
from zarr_metadata.store import walk

AGAIN = "`zarr-metadata consolidate`"


@pytest.mark.parametrize(
    ("data_type", "given", "written"),
    [
        ("int16", "-9999", -9999),
        ("float32", "NaN", "NaN"),
        ("float32", "-Infinity", "-Infinity"),
        ("complex64", "[NaN, 0]", ["NaN", 0]),
        ("bool", "false", False),
        ("string", "no data", "no data"),
        ("string", '"0"', "0"),
        ("string", "", ""),
        ("int16", "NaN", None),
    ],
)
def test_null_fill_takes_json_or_words(run, tmp_path, data_type, given, written):
    codecs = {"codecs": ["vlen-utf8"]} if data_type == "string" else {}
    files = {"zarr.json": array(data_type=data_type, fill_value=None, **codecs)}
    assert "--null-fill" in run("validate .", files)[1]
    assert run(["repair", ".", "--write", "--null-fill", given])[0] == (written is None)
    assert json.loads((tmp_path / "zarr.json").read_text())["fill_value"] == written
    assert run("repair . --null-fill null")[0] == 2


def stale_store():
    """`b` has changed since it was consolidated."""
    files = {".zgroup": ZGROUP, "b/.zarray": zarray(), "g/.zgroup": ZGROUP}
    files |= {"g/a/.zarray": zarray(), "g/a/.zattrs": {"units": "m"}}
    files |= {".zmetadata": zmetadata(dict(files)), "b/.zarray": zarray(order="F"), "g/a/0.0": b"0"}
    return {f"s/{key}": value for key, value in files.items()}


@pytest.mark.parametrize("target", ["s", "s.zip", "s --depth 1", "{http}/s"])
@pytest.mark.parametrize("harm", ["lose .zarray", "lose .zattrs", "tear .zarray", "tear .zattrs"])
def test_no_hint_discards_an_only_copy(run, tmp_path, http, harm, target):
    files, (how, name) = stale_store(), harm.split()
    del files[f"s/g/a/{name}"]
    run("validate s", files | ({f"s/g/a/{name}": b"{"} if how == "tear" else {}))
    shutil.make_archive(tmp_path / "s", "zip", tmp_path / "s")
    code, output = run(f"validate {target.format(http=http)}")
    assert code == 1 and AGAIN not in output and 'only copy for "g/a"' in output


def test_consolidating_is_advised_where_it_loses_nothing(run, tmp_path):
    assert AGAIN in run("validate s", stale_store())[1]
    shutil.rmtree(tmp_path / "s/g")
    assert run("validate s")[1].count(AGAIN) == 3
    shutil.rmtree(tmp_path / "s/b")  # now the store has no other metadata
    assert AGAIN not in run("validate s")[1]


@pytest.mark.parametrize("line", ["validate", "validate --format github", "repair"])
@pytest.mark.parametrize("suffix", ["", "/zarr.json"])
def test_folding_hides_no_target(run, line, suffix):
    files = {f"s/a{n}/zarr.json": array(shape=1) for n in range(6)} | {"s/zarr.json": group()}
    targets = " ".join(f"s/a{n}{suffix}" for n in range(6))
    for arguments in targets, f"{targets} s", f"s {targets}":
        output = run(f"{line} {arguments}", files)[1]
        assert all(f"s/a{n}/zarr.json" in output for n in range(6))


def test_an_error_names_its_target(run, tmp_path):
    with zipfile.ZipFile(tmp_path / "s.zip", "w") as archive:
        archive.writestr("zarr.json", encoded(group()))
    (tmp_path / "s.zip").write_bytes((tmp_path / "s.zip").read_bytes().replace(b"group", b"GROUP"))
    code, output = run("validate s.zip --format github")
    assert code == 2 and "s.zip" in output.partition("::error::")[2]


def commands_in(output):
    return [line for line in output.splitlines() if "##[" in line or line.lstrip().startswith("::")]


@pytest.mark.parametrize(
    ("pieces", "safe"),
    [
        (["a#", "#", "[b"], ["a#", "#", "\\x5bb"]),
        (["##vso["], ["##vso\\x5b"]),
        ([" \t", ":", ":x"], ["  ", "\\x3a", ":x"]),
        (["a::b #["], ["a::b #["]),
    ],
)
def test_the_finished_line_is_escaped(pieces, safe):
    assert escaped(pieces) == safe


@pytest.mark.parametrize("text", ["##[error]x", "::error::x"])
def test_text_that_is_cut_spells_no_command(run, text):
    for shift in range(70):
        members = {"fill_value": "x" * shift + text, "dimension_names": None}
        document = encoded(array(attributes={"a": text + " " * shift}, **members))
        for line in "validate zarr.json", "repair zarr.json":
            assert commands_in(run(line, {"zarr.json": document})[1]) == []
    assert commands_in(run("validate zarr.json", {"zarr.json": b'{"a": ##[x]}'})[1]) == []


@pytest.mark.parametrize("name", [" ::error::x", "::error::x", "a\n::error::x", "##[error]x"])
def test_an_argument_spells_no_command(run, name):
    run("schema", {f"{name}/zarr.json": array(dimension_names=None)})
    for arguments in (
        [name],
        ["validate", name, f"{name}/absent"],
        ["validate", name, "--format", "json"],
        ["validate", f"--{name}"],
        ["validate", ".", "--context", name],
        ["repair", name],
        ["diff", name, name],
        ["diff", ".", ".", name],
    ):
        assert commands_in(run(arguments)[1]) == []


@pytest.mark.parametrize("path", ["s", "s/zarr.json", "absent/zarr.json", "secret", "s.zip", "g"])
def test_no_output_has_a_urls_secrets(run, http, path):
    bad = array(dimension_names=None)
    root = group(consolidated_metadata=envelope({"a": bad}))
    run("schema", {"s/zarr.json": root, "s/a/zarr.json": bad, "g/zarr.json": group()})
    url = f"{http.replace('//', '//me:HUSH@')}/{path}?sig=HUSH"
    for line in (
        *(f"validate {url} --format {format}" for format in ("text", "json", "github")),
        f"validate . --context {url}",
        f"validate . --depth={url}",
        f"validate {url.replace('://', ':/')}",
        f"repair {url}",
        f"repair {url} --write",
        f"diff {url} s",
        f"diff s s {url}",
        url,
    ):
        assert "HUSH" not in run(line)[1], line


def test_a_backslash_never_leads_a_repair_out_of_the_store(run, tmp_path):
    bad = zarray(dtype="<f4", fill_value=NAN)
    entries = {f"{path}/.zarray": bad for path in ("..\\out", "../out", tmp_path / "out")}
    files = {"s/.zmetadata": zmetadata(entries), "out/.zarray": encoded(bad)}
    code, output = run("repair s/.zmetadata --write", files)
    assert code == 1 and output.count("[bad_node_name]") == 3
    assert (tmp_path / "out/.zarray").read_bytes() == encoded(bad)


def test_a_file_that_was_not_kept_is_still_placed_and_repaired(run, monkeypatch):
    monkeypatch.setattr(walk, "KEPT_BYTES", 0)
    files = {"zarr.json": b'\n{"dimension_names": null,\n' + encoded(array(shape=1))[1:]}
    assert "./zarr.json:2:21: [wrong_type] dimension_names" in run("validate .", files)[1]
    assert "./zarr.json:2:51: [wrong_type] shape" in run("repair .")[1]


def test_diff_refuses_a_store_that_it_could_not_read_whole(run, monkeypatch):
    monkeypatch.setattr(limits, "STORE_DEPTH", 1)
    code, output = run("diff . .", {f"{path}zarr.json": group() for path in ("", "a/", "a/b/")})
    assert code == 2 and "cannot compare ./a: expected at most 1 level" in output
