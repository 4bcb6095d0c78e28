import subprocess
import sys

from tests.helpers import ROOT, array, group, write


def output_of(script, *arguments):
    return subprocess.run(
        [sys.executable, ROOT / "examples" / script, *arguments], capture_output=True, text=True
    ).stdout


def test_the_custom_codec():
    assert "codecs[1].configuration.acceleration: expected at least 1, found 0" in output_of(
        "custom_codec.py"
    )


def test_the_house_rules():
    places = [line.partition(":")[0] for line in output_of("house_rules.py").splitlines()]
    assert places == ["fill_value", "chunk_grid", "dimension_names", "attributes.license"]


def test_many_stores_on_a_local_cluster(tmp_path):
    write(tmp_path, {"good/zarr.json": group(), "bad/zarr.json": array(shape=0)})
    good, bad, absent = output_of(
        "many_stores.py", *(tmp_path / n for n in ("good", "bad", "absent"))
    ).splitlines()
    assert good.endswith("0 problems") and "expected a list" in bad and "cannot open" in absent
