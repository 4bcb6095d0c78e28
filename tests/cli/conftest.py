import pytest
from typer.testing import CliRunner

from tests.helpers import write
from zarr_metadata.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Write the files, and run a line or a list of arguments. Gives the exit code and the output."""
    monkeypatch.chdir(tmp_path)

    def run(line, files=None):
        write(tmp_path, files or {})
        arguments = line.split() if isinstance(line, str) else line
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return result.exit_code, result.output

    return run
