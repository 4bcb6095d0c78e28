"""Stores to write to, and a way to stop a run at each of its steps."""

import itertools
import json
import os

import pytest

from tests.helpers import ZGROUP, encoded, zarray, zmetadata


def contents(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def as_bytes(files):
    return {key: value if type(value) is bytes else encoded(value) for key, value in files.items()}


def parsed(store, key):
    return json.loads(store[key])


def consolidated(files):
    entries = {key: value for key, value in files.items() if type(value) is dict}
    return files | {".zmetadata": zmetadata(entries)}


def image(prefix="", dtype="<u2", **more):
    """The files of an OME-Zarr 0.4 image with one level."""
    axes = [{"name": name, "type": "space"} for name in "yx"]
    level = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [1.0, 1.0]}]}
    multiscales = [{"version": "0.4", "axes": axes, "datasets": [level]}]
    return {
        f"{prefix}.zgroup": ZGROUP,
        f"{prefix}.zattrs": {"multiscales": multiscales, **more},
        f"{prefix}0/.zarray": zarray(dtype=dtype, fill_value=0, dimension_separator="/"),
    }


def labelled_image(prefix="", dtype="|u1"):
    label = {"image-label": {"version": "0.4", "colors": [{"label-value": 1}]}}
    labels = {f"{prefix}labels/.zgroup": ZGROUP, f"{prefix}labels/.zattrs": {"labels": ["cells"]}}
    return image(prefix, note="mine") | labels | image(f"{prefix}labels/cells/", dtype, **label)


def dataset():
    """A v2 store with xarray's attributes, a group of groups and an image."""
    return {
        ".zgroup": ZGROUP,
        ".zattrs": {"title": "é"},
        "t/.zarray": zarray(fill_value=-9999),
        "t/.zattrs": {"_ARRAY_DIMENSIONS": ["y", "x"], "units": "K"},
        "t/0.0": bytes(300),
    } | labelled_image("image/")


class Keys:
    """A user's own source. It stops the run at a given change."""

    def __init__(self, files, steps=-1):
        self.files, self.steps, self.asked, self.changed = files, steps, [], []

    def get(self, key):
        self.asked.append(key)
        return self.files.get(key)

    def folders(self, path):
        prefix = f"{path}/" if path else ""
        below = (key.removeprefix(prefix) for key in self.files if key.startswith(prefix))
        return {key.partition("/")[0] for key in below if "/" in key}

    def put(self, key, data):
        self.step(key)
        self.files[key] = data

    def delete(self, key):
        self.step(key)
        del self.files[key]

    def step(self, key):
        if len(self.changed) == self.steps:
            raise ConnectionError("gone")
        self.changed.append(key)


def killed_runs(make, run):
    """Yields a fresh folder for each step of a run, in which a process died at that step."""
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    for steps in itertools.count():
        root = make(steps)
        if (child := os.fork()) == 0:
            _run_until(steps, run, root)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code == 0:
            assert steps > 1
            return
        assert code == 9
        yield root


def _run_until(steps, run, root):
    taken = itertools.count()

    def or_die(call):
        return lambda *args, **more: os._exit(9) if next(taken) == steps else call(*args, **more)

    try:
        os.replace, os.unlink, os.mkdir = map(or_die, (os.replace, os.unlink, os.mkdir))
        run(root)
        os._exit(0)
    finally:
        os._exit(1)
