"""From a location to its source."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import IO, Any, Protocol, TypeAlias

from zarr_metadata import limits
from zarr_metadata.json_values.load import load
from zarr_metadata.store.sources.base import BaseSource, Remote
from zarr_metadata.store.sources.buckets import is_obstore
from zarr_metadata.store.sources.cloud import bucket_at, bucket_of
from zarr_metadata.store.sources.custom import Custom
from zarr_metadata.store.sources.directory import Directory
from zarr_metadata.store.sources.errors import StoreError, attempt, failing_as
from zarr_metadata.store.sources.foreign import ICECHUNK, PARQUET, refuse_foreign
from zarr_metadata.store.sources.fsspec_maps import FsspecMap, is_fsspec_map
from zarr_metadata.store.sources.locations import (
    is_url,
    local_path,
    parse_url,
    split_url,
    without_secrets,
)
from zarr_metadata.store.sources.mappings import Mapped, references_in
from zarr_metadata.store.sources.protocol import Source
from zarr_metadata.store.sources.zarr_stores import ZarrStore, finished_zip_path, store_and_path
from zarr_metadata.store.sources.zips import Zip


class _ZarrStore(Protocol):
    def list_dir(self, prefix: str, /) -> Any: ...


class _HasStore(Protocol):
    @property
    def store(self) -> Any: ...


class _Obstore(Protocol):
    def list_with_delimiter(self) -> Any: ...


Location: TypeAlias = (
    str
    | os.PathLike[str]
    | bytes
    | IO[bytes]
    | Mapping[str, Any]
    | Source
    | _ZarrStore
    | _HasStore
    | _Obstore
)
Options: TypeAlias = Mapping[str, Any] | None


@contextmanager
def opened(
    location: Location, anonymous: bool = False, options: Options = None
) -> Iterator[BaseSource]:
    """The store at a location. What the caller opened stays open."""
    with ExitStack() as to_close:
        source = _source_at(location, anonymous, options, to_close)
        to_close.callback(source.close)
        if not isinstance(source, Mapped | Custom):
            refuse_foreign(source)
        yield source


@contextmanager
def opened_file(
    url: str, anonymous: bool = False, options: Options = None
) -> Iterator[tuple[Remote, str, Any]]:
    """The folder, the name and the bytes of the file at a URL, which may be signed for it alone."""
    name = split_url(url)[1]
    with closing(_remote(url, anonymous, options, is_file=True)) as folder:
        if (data := folder.get(name)) is None:
            raise StoreError(f"cannot read {without_secrets(url)}: it is not there")
        yield folder, name, data


def _source_at(location: Any, anonymous: bool, options: Options, to_close: ExitStack) -> BaseSource:
    if is_url(location):
        return _at_url(location, anonymous, options)
    if isinstance(location, str | os.PathLike):
        return _at_path(local_path(location), to_close)
    if isinstance(location, bytes | bytearray | memoryview):
        return _in_file(io.BytesIO(location), "")
    if isinstance(location, Source):
        return Custom(location)
    if isinstance(location, Mapping):
        return FsspecMap(location) if is_fsspec_map(location) else Mapped(location)
    if found := store_and_path(location):
        store, root = found
        if path := finished_zip_path(store):
            return _at_path(os.fspath(path), to_close, root)
        if is_obstore(inner := getattr(store, "store", None)):
            return attempt("open the store", lambda: bucket_of(inner, root=root))
        return ZarrStore(store, root)
    if is_obstore(location):
        return attempt("open the store", lambda: bucket_of(location))
    if hasattr(location, "read"):
        return _in_file(location, "")
    if hasattr(location, "readonly_session"):
        raise StoreError(f"cannot open the store: {ICECHUNK}")
    raise TypeError(
        "expected a path, a URL, a zip file, a mapping, a store or a Source,"
        f" found {type(location).__name__}"
    )


def _at_path(path: str, to_close: ExitStack, root: str | None = None) -> BaseSource:
    if os.path.isdir(path):
        return Directory(path)
    with failing_as(f"open {without_secrets(path)}", OSError, ValueError):
        file = to_close.enter_context(open(path, "rb"))  # noqa: SIM115
    return _in_file(file, path, root)


def _in_file(file: IO[bytes], name: str, root: str | None = None) -> BaseSource:
    """A zip file, or a file of references."""
    with failing_as(f"open {name or 'the store'}", Exception):
        file.seek(0)
        start = file.read(64)
        if not isinstance(start, bytes):
            raise ValueError("expected a file that was opened in binary mode")
        if start.startswith(b"PAR1"):
            raise ValueError(PARQUET)
        if start.startswith(b"PK") or zipfile.is_zipfile(file):
            return Zip(file, name, root)
        if not start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            raise ValueError("it is not a directory, a zip file or kerchunk references")
        file.seek(0)
        return _references(file.read(limits.DOCUMENT_BYTES + 1), name)


def _references(data: Any, name: str) -> Mapped:
    if source := references_in(data, name):
        return source
    _, problems = load(data)
    reason = "it is one document, not a store or kerchunk references"
    if problems:
        reason = f"as kerchunk references, {problems[0].message}"
    raise StoreError(f"cannot open {name or 'the store'}: {reason}")


def _at_url(url: str, anonymous: bool, options: Options) -> BaseSource:
    name = split_url(url)[1].lower()
    if name.endswith(".zip"):
        raise StoreError(f"cannot read {without_secrets(url)}: download a zip file first")
    if name.endswith((".parq", ".parquet")):
        raise StoreError(f"cannot open {without_secrets(url)}: {PARQUET}")
    if name.endswith(".json"):
        with opened_file(url, anonymous, options) as (_, _, data):
            return _references(data, without_secrets(url))
    return _remote(url, anonymous, options)


def _remote(location: str, anonymous: bool, options: Options, *, is_file: bool = False) -> Remote:
    url = parse_url(location)

    def connect() -> Remote:
        if not url.is_well_formed:
            raise ValueError("its host or port is not valid. In a password, percent-encode / ? #")
        try:
            if not url.is_http:
                folder = parse_url(split_url(location)[0]) if is_file else url
                return bucket_at(folder, anonymous, options or {})
            # Never taken for a cloud's own address, which would look for credentials.
            from zarr_metadata.store.sources.web import Web

            return Web(url, options or {}, is_file=is_file)
        except ModuleNotFoundError as error:
            raise OSError(f"{error.name} is missing: install the `remote` extra") from None

    return attempt(f"open {url}", connect)
