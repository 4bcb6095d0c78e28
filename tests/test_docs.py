"""The manual's examples run, and its tables say what the code does."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT
from zarr_metadata import limits
from zarr_metadata.definition.bridge import messages
from zarr_metadata.hierarchy.chunk_keys import NESTED_CHUNKS
from zarr_metadata.hierarchy.restoring import LOST_FILE
from zarr_metadata.model.repairs.bugs import BUGS
from zarr_metadata.portability import verdicts
from zarr_metadata.v2 import definition as v2
from zarr_metadata.v3 import definition as v3

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")


def text_of(name):
    return (DOCS / name).read_text("utf-8")


def blocks(text):
    return re.findall(r"^```(\w+)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples_print_what_the_page_says(page, capsys):
    found, names = blocks(page.read_text("utf-8")), {"__name__": "example"}
    for (language, code), after in zip(found, [*found[1:], ("", "")], strict=True):
        if language == "python":
            exec(code, names)
            assert capsys.readouterr().out == (after[1] if after[0] == "text" else "")
        elif language == "console":
            for command, output in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", code, re.MULTILINE):
                done = subprocess.run(command, shell=True, capture_output=True, text=True)
                assert (done.stdout, done.stderr) == (output, "")


def test_the_workflow_is_whole_and_its_command_and_the_hook_run():
    workflow = next(code for language, code in blocks(text_of("ci.md")) if language == "yaml")
    assert {"on", "jobs"} <= set(re.findall(r"^(\w+):", workflow, re.MULTILINE))
    hook = dict(re.findall(r"(\w+): (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text()))
    file = f"{shutil.copytree('examples/sample', 'data/a.zarr')}/zarr.json"
    assert re.search(hook["files"], file) and hook["require_serial"].startswith("true")
    for command in re.findall(r"run: (zarr-metadata .*)", workflow)[0], f"{hook['entry']} {file}":
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert done.returncode == 0 and done.stdout.endswith("no problems.\n")


def codes_in_the_source():
    codes = {code for code, _ in messages._VALUES.values()} | {
        "custom",
        "missing_parent",
        "child_of_array",
        *verdicts.CODES.values(),
    }
    position = {"expected": 1, "past_limit": 1, "Notice": 2, "ValidationProblem": 3}
    package = (ROOT / "zarr_metadata").rglob("*.py")
    nodes = [node for file in package for node in ast.walk(ast.parse(file.read_bytes()))]
    constants = {
        ast.unparse(node.targets[0]): node.value
        for node in nodes
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).isupper()
    }
    for call in nodes:
        # What a source could not check is reported as a sentence, with no code.
        if isinstance(call, ast.Call) and not is_unchecked_notice(call):
            at = position.get(getattr(call.func, "id", ""), 99)
            given = [*call.args[at : at + 1], *(k.value for k in call.keywords if k.arg == "code")]
            values = [constants.get(getattr(node, "id", ""), node) for node in given]
            codes |= {node.value for node in values if isinstance(node, ast.Constant)}
    return codes


def is_unchecked_notice(call):
    return getattr(call.func, "id", "") == "Notice" and ast.unparse(call.args[0]) == "'unchecked'"


CODES = re.findall(
    r"^### `(\w+)`\n\n(.+)\n\n```diff\n- (.+)\n\+ (.+)\n", text_of("problems.md"), re.MULTILINE
)


def test_every_code_is_described():
    assert sorted(code for code, *_ in CODES) == sorted(codes_in_the_source())


@pytest.mark.parametrize(("code", "sentence", "failing", "fixed"), CODES, ids=[c[0] for c in CODES])
def test_each_code_has_a_failing_example_and_its_fix(code, sentence, failing, fixed):
    names = {}
    exec(blocks(text_of("problems.md"))[-1][1], names)
    before, after = eval(failing, names), eval(fixed, names)
    if sentence.startswith("A warning:"):
        assert (before.problems, [warning.code for warning in before.warnings]) == ((), [code])
    else:
        assert before.problems[-1].code == code
    assert (after.problems, getattr(after, "warnings", ())) == ((), ())


def test_the_table_of_claims():
    listed = set()
    for name, table in re.findall(
        r"^## `(\w+)`\n(.*?)(?=^## |\Z)", text_of("claims.md"), re.MULTILINE | re.DOTALL
    ):
        rows = re.findall(r"^\| (.+) \| (`.+) \|$", table, re.MULTILINE)
        listed = (set() if "V2" in name else listed) | {
            (k, n) for k, names in rows for n in re.findall("`(.+?)`", names)
        }
        assert listed == {
            (d.label, d.name) for d in getattr(v2 if "V2" in name else v3, name).definitions()
        }
    assert listed


def test_the_tables_of_repairs_and_limits():
    assert set(re.findall(r"^\| `(\w+)`", text_of("repairs.md"), re.MULTILINE)) == {
        *(bug.code for bug in BUGS),
        LOST_FILE,
        NESTED_CHUNKS,
    }
    for name in filter(str.isupper, vars(limits)):
        value = getattr(limits, name)
        assert (f"{value // 2**20} MiB" if name.endswith("BYTES") else f"| {value:,} |") in text_of(
            "rulings.md"
        )


def test_every_page_is_in_the_nav_and_the_readme():
    pages = {page.name for page in DOCS.glob("*.md")}
    assert set(re.findall(r"[\w-]+\.md", (ROOT / "mkdocs.yml").read_text())) == pages
    assert (
        set(re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text("utf-8"))) == pages
    )


def test_docstrings_parse_without_warnings(caplog):
    griffe = pytest.importorskip("griffe")

    def parse(part):
        if part.docstring:
            part.docstring.parse("google", warn_missing_types=False)
        for member in part.members.values():
            if not member.is_alias:
                parse(member)

    parse(griffe.load("zarr_metadata", search_paths=[ROOT]))
    assert [record.message for record in caplog.records if record.levelname != "DEBUG"] == []
