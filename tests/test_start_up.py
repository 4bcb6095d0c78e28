"""What is slow to import stays unloaded until it is used."""

import subprocess
import sys

OF_V2 = {"zarr_metadata.v2.configurations", "zarr_metadata.v3.numcodecs"}


def loaded_by(script):
    script = f"import sys, zarr_metadata as zm\n{script}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_report_of_a_v3_array_loads_no_codec_of_v2():
    script = "assert zm.read_metadata(zm.ZarrV3ArrayMetadata.create_default()).report().opens_in"
    assert not OF_V2 & loaded_by(script)


def test_the_command_loads_no_event_loop():
    # Older releases of pydantic load it themselves.
    script = "import pydantic, sys; print(*sys.modules)"
    by_pydantic = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "asyncio" not in loaded_by("import zarr_metadata.cli") - set(by_pydantic)


def test_validate_loads_no_code_that_writes(tmp_path):
    (tmp_path / "zarr.json").write_text('{"zarr_format": 3, "node_type": "group"}')
    script = f"from zarr_metadata.cli import app\ntry: app(['validate', {str(tmp_path)!r}])\n"
    loaded = loaded_by(script + "except SystemExit as end: assert not end.code")
    assert "zarr_metadata.cli.validate" in loaded
    unused = "cli.convert", "store.write", "model.creation.v3", "model.conversion.arrays"
    assert not {f"zarr_metadata.{name}" for name in unused} & loaded
