"""From a location to its source."""

import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, TypeAlias

from zarr_metadata.store.sources.base import Source
from zarr_metadata.store.sources.cloud import bucket_at
from zarr_metadata.store.sources.directory import Directory
from zarr_metadata.store.sources.errors import attempt, failing_as
from zarr_metadata.store.sources.keys import Mapped
from zarr_metadata.store.sources.locations import (
    Url,
    is_url,
    local_path,
    parse_url,
    without_secrets,
)
from zarr_metadata.store.sources.zips import Zip

Location: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


@contextmanager
def opened(
    location: Location, anonymous: bool, options: Mapping[str, Any] | None
) -> Iterator[Source]:
    """The source at a location."""
    if isinstance(location, Mapping):
        yield Mapped(location)
    elif is_url(location):
        url = parse_url(str(location))
        source = attempt(f"open {url}", lambda: _remote(url, anonymous, options or {}))
        with closing(source):
            yield source
    elif os.path.isdir(path := local_path(location)):
        yield Directory(path)
    else:
        with failing_as(f"open {without_secrets(path)} as a directory or a zip file", Exception):
            archive = zipfile.ZipFile(path)
        with archive:
            yield Zip(archive, os.path.getsize(path))


def _remote(url: Url, anonymous: bool, options: Mapping[str, Any]) -> Source:
    if not url.is_well_formed:
        raise ValueError("its host or port is not valid. In a password, percent-encode / ? and #")
    try:
        if not url.is_http:
            return bucket_at(url, anonymous, options)
        # Never taken for a cloud's own address, which would look for credentials.
        from zarr_metadata.store.sources.web import Web

        return Web(url, options)
    except ModuleNotFoundError as error:
        raise OSError(f"{error.name} is missing: install the `remote` extra") from None
