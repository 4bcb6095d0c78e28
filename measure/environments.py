"""Each implementation, at its measured version, in an environment of its own."""

import shutil
import subprocess
from pathlib import Path

from zarr_metadata.portability import IMPLEMENTATIONS as VERSIONS

READERS = Path(__file__).with_name("readers")

_FROM_PYPI = {
    "zarr-python": [
        f"zarr=={VERSIONS['zarr-python']}",
        "numcodecs[crc32c,msgpack,pcodec]",
        "zfpy==1.0.1",
    ],
    "zarr-python-2": [
        f"zarr=={VERSIONS['zarr-python-2']}",
        "numcodecs[crc32c,msgpack,pcodec]==0.15.2",
        "zfpy==1.0.1",
    ],
    "tensorstore": [f"tensorstore=={VERSIONS['tensorstore']}"],
    "zarrs": ["zarrista==0.1.0", "ml-dtypes", "numpy"],  # it holds zarrs 0.23.13
    "netcdf": ["netCDF4==1.7.6"],  # it holds netCDF-C 4.10.1
}
NAMES = [name for name in VERSIONS if name in (*_FROM_PYPI, "zarrita", "gdal")]


def reader_command(name: str, home: Path, python: str | None) -> list[str]:
    """The command that runs an implementation's reader. It is installed if it is not yet there."""
    folder = home / f"{name}-{VERSIONS[name]}"
    if name == "zarrita":
        packages = f"zarrita@{VERSIONS[name]}", "@zarrita/storage"
        _once(folder, ["npm", "install", "--silent", "--prefix", folder, *packages])
        # Node looks for packages beside the script.
        return ["node", shutil.copy(READERS / "read_zarrita.mjs", str(folder))]
    if name == "gdal":
        _once(folder, _conda(folder, f"gdal={VERSIONS[name]}", "numpy"))
    else:
        _once(
            folder,
            ["uv", "venv", "-q", "--clear", "--python", python or _python(home), folder],
            ["uv", "pip", "install", "-q", "--python", folder, *_FROM_PYPI[name]],
        )
    script = "zarr_python" if name == "zarr-python-2" else name.replace("-", "_")
    return [str(folder / "bin/python"), str(READERS / f"read_{script}.py")]


def _python(home: Path) -> Path:
    folder = home / "python"
    _once(folder, _conda(folder))
    return folder / "bin/python"


def _conda(folder: Path, *packages: str) -> list:
    options = "-y", "-q", "-p", folder, "-c", "conda-forge"
    return ["micromamba", "create", *options, "python=3.12", *packages]


def _once(folder: Path, *commands: list) -> None:
    if not (done := folder / "installed").exists():
        for command in commands:
            subprocess.run(command, check=True)
        done.touch()
