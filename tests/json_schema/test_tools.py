"""Other people's tools take our schemas. Each test skips without its tool."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from examples.service.app import app as service_app
from tests.test_fastapi import plain
from zarr_metadata import json_schema
from zarr_metadata.v3.definition import ZARR_PYTHON_CONTEXT


def run(*command, cwd):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(params=[plain, service_app], ids=["plain", "service"])
def openapi(request, tmp_path):
    (tmp_path / "openapi.json").write_text(json.dumps(request.param.openapi()))
    return request.param.openapi()


@pytest.mark.skipif("NODE_PATH" not in os.environ, reason="needs NODE_PATH, with ajv in it")
def test_ajv_compiles_them_in_strict_mode(tmp_path):
    schemas = [getattr(json_schema, name)() for name in json_schema.__all__]
    schemas.append(json_schema.node_metadata_json_schema_v3(ZARR_PYTHON_CONTEXT))
    (tmp_path / "all.json").write_text(json.dumps(schemas))
    script = 'const Ajv = require("ajv/dist/2020");'
    script += 'require("./all.json").map(s => new Ajv({strict: true}).compile(s))'
    assert run("node", "-e", script, cwd=tmp_path) == ""


def test_openapi_python_client_generates_every_endpoint(openapi, tmp_path):
    run(
        "openapi-python-client",
        "generate",
        "--path=openapi.json",
        "--output-path=out",
        "--fail-on-warning",
        cwd=tmp_path,
    )
    assert len(list(Path(tmp_path, "out").glob("*/api/default/[a-z]*.py"))) == len(openapi["paths"])


def test_openapi_typescript_passes_tsc(openapi, tmp_path):
    run("openapi-typescript", "openapi.json", "-o", "api.ts", cwd=tmp_path)
    assert run("tsc", "--strict", "--noEmit", "api.ts", cwd=tmp_path) == ""


def test_schemathesis_finds_no_server_error(service, tmp_path):
    options = (
        "--checks=not_a_server_error",
        "--max-examples=20",
        "--seed=1",
        "--phases=fuzzing",
        "--suppress-health-check=all",
    )
    assert "Tested: 5" in run(
        "schemathesis", "run", f"{service}/openapi.json", *options, cwd=tmp_path
    )
