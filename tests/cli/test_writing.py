"""The commands that write."""

import json
from types import SimpleNamespace

import pytest
from rich.progress import Progress

from tests.helpers import ZGROUP, array, ext, group, struct, zarray
from tests.store.writing import consolidated, contents
from zarr_metadata.cli import running


def store(count=9):
    files = {".zgroup": ZGROUP} | {f"a{n}/.zarray": zarray(fill_value=1) for n in range(count)}
    return {f"s/{key}": value for key, value in consolidated(files).items()}


def test_convert_shows_a_folded_plan_and_writes_when_asked(run, tmp_path):
    code, output = run("convert s", store())
    assert code == 0 and len(contents(tmp_path)) == 11
    assert output.count("the array in v3") == 3 and "and 6 more" in output
    assert output.endswith("`--write` would create 10 files.\n")
    result = json.loads(run("convert s --write --format json")[1])
    assert result["written"] and result["opens_in"]["netcdf"]["after"] == "refuses"
    on_disk = contents(tmp_path)
    assert [on_disk[file["file"]].decode() == file["text"] for file in result["files"]] == [
        True
    ] * 10
    assert run("convert s --write --remove-v2")[1].endswith("Removed 11 files.\n")
    assert run("convert s --write") == (0, "Nothing to do.\n")


@pytest.mark.parametrize("command", ["convert", "consolidate"])
def test_a_refusal_names_the_node_and_is_escaped(run, command):
    code, output = run(f"{command} s --write", store() | {"s/\x1b[2J/.zarray": zarray(order="X")})
    assert code == 1 and "[2J/.zarray:" in output and "\x1b" not in output
    assert "Nothing was written" in output
    code, output = run(f"{command} s --write --format json")
    assert code == 1 and json.loads(output)["problems"] and not json.loads(output)["written"]
    code, output = run(f"{command} s/.zgroup")
    assert code == 2 and "name the store" in output


def test_the_hint_for_staleness_names_the_command_that_mends_it(run):
    code, output = run("validate s", store() | {"s/new/.zgroup": ZGROUP})
    assert code == 1 and "`zarr-metadata consolidate`" in output
    code, output = run("consolidate s --write")
    assert code == 0 and 'adds "new"' in output and run("validate s")[0] == 0


@pytest.mark.parametrize(
    ("data_type", "value", "why"),
    [
        ("float16", "-99999", "overflows float16"),
        ("complex64", "[0,1e39]", "overflows complex64"),
        (struct(x="float16"), '{"x":1e9}', "read as Infinity"),
        ("float16", "1e-30", "read as 0"),
        ("uint8", "-1", "at least 0 for uint8"),
    ],
)
def test_a_fill_value_that_does_not_fit_is_refused_with_the_reason(run, data_type, value, why):
    files = {"s/zarr.json": group(), "s/a/zarr.json": array(data_type=data_type, fill_value=None)}
    code, output = run(f"repair s --write --null-fill {value}", files)
    assert code == 1 and "No repair applies" in output
    assert why in output.partition("was not put here: ")[2]


def test_a_refused_write_says_what_happened(run, tmp_path):
    run("--version", {"blob": array(dimension_names=None), "s/chunk": b""})
    (tmp_path / "s/zarr.json").symlink_to("../blob")
    code, output = run("repair s --write")
    assert code == 2 and output.startswith("error: cannot write ") and "Checked" not in output


NESTED = {"s/.zarray": zarray(), "s/0/0": b"x"}


@pytest.mark.parametrize("choice", ["--skip nested_chunks", "--only null_member"])
@pytest.mark.parametrize(
    "files", [NESTED, {"s/zarr.json": array(codecs=[ext("endian", endian="little")])}]
)
def test_a_repair_that_was_left_out_is_not_denied(run, files, choice):
    output = run(f"repair s {choice} --skip old_codec_name", files)[1]
    assert output.startswith("None of the chosen repairs applies.\n") and "fixes this" in output


def test_the_report_of_a_repair_says_where_the_result_opens(run):
    planned = json.loads(run("repair s --format json", NESTED)[1])["report"]["opens_in"]
    run("repair s --write")
    assert planned == json.loads(run("validate s --format json")[1])["opens_in"]
    assert planned["tensorstore"] == "opens"


@pytest.mark.parametrize(
    ("command", "files", "total"),
    [
        ("convert", store(3), 4),
        ("consolidate", store(3) | {"s/new/.zgroup": ZGROUP}, 1),
        ("repair", NESTED, 1),
    ],
)
def test_a_terminal_sees_the_count_of_written_files(run, monkeypatch, command, files, total):
    shown, update = [], Progress.update

    def watched_update(bar, task, **changes):
        update(bar, task, **changes)
        shown.append(bar.columns[1].render(bar.tasks[0]).plain)

    monkeypatch.setattr(Progress, "update", watched_update)
    terminal = SimpleNamespace(stderr=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr(running, "sys", terminal)
    assert run(f"{command} s --write", files)[0] == 0
    assert shown[0] == "1 nodes read"
    counts = [f"{done} of {total} files written" for done in range(total + 1)]
    assert [words for words in shown if "read" not in words] == counts


def test_a_converted_store_passes_strict_until_its_v2_files_go_wrong(run):
    assert run("convert s --write", store(2))[0] == run("validate s --strict")[0] == 0
    whole = store(2)
    for change in {"s/a0/.zarray": zarray(order="X")}, {"s/.zmetadata": store(1)["s/.zmetadata"]}:
        code, output = run("validate s --strict", whole | change)
        assert code == 1 and "not checked: s: the v2 metadata beside the v3" in output
    for line in "validate s --context v2", "convert s":
        assert "`zarr-metadata consolidate --context v2` refreshes it" in run(line)[1]
    assert run("consolidate s --context v2 --write")[0] == run("validate s --strict")[0] == 0
    assert "the v2 metadata beside" in run("validate s --no-conventions")[1]


@pytest.mark.parametrize(("command", "fill"), [("convert", 1), ("repair", "7")])
def test_a_plan_says_if_it_could_not_be_written(run, tmp_path, command, fill):
    files = {"s/.zgroup": ZGROUP, "s/a/.zarray": zarray(fill_value=fill)}
    assert "will write nothing" not in run(f"{command} s", files)[1]
    (tmp_path / "s/a").rename(tmp_path / "outside")
    (tmp_path / "s/a").symlink_to(tmp_path / "outside")
    code, output = run(f"{command} s")
    assert code == (0 if command == "repair" else 2)  # the code of `repair` is about the problems
    assert "`--write` will write nothing" in output and "a link leads out" in output
    assert run(f"{command} s --write")[0] == 2
