"""A folder's identity is its real path, whichever folders were asked about before."""

import os
from itertools import permutations

from zarr_metadata.store.sources import Directory


def test_an_identity_is_the_real_path(tmp_path):
    (tmp_path / "store/a/b").mkdir(parents=True)
    (tmp_path / "store/link").symlink_to("a")
    (tmp_path / "root").symlink_to("store")
    for paths in permutations(["", "a", "link", "link/b", "link/.."]):
        source = Directory(str(tmp_path / "root"))
        for path in paths:
            assert source.identity(path) == os.path.realpath(tmp_path / "root" / path)
