"""Paths and URLs as text: their parts, and how to show one without its secrets."""

import os
import re
from typing import NamedTuple
from urllib.parse import unquote

# `urlsplit` will not do: its errors quote the password, and it ends a bucket's key at "#".
_URL = re.compile(
    r"(?P<scheme>[^/?@]*):/+(?:(?P<user>[^/?#]*)@)?(?P<host>[^/?#]*)(?P<path>[^?]*)\??(?P<query>.*)",
    re.DOTALL,
)
_HOST = re.compile(r"(\[[\w:.%]+\]|[\w.-]*)(:[0-9]*)?")
AZURE_SCHEMES = ("az", "azure", "abfs", "abfss", "adl")


class Url(NamedTuple):
    """The parts of a URL, each as it was written. `user` includes the password."""

    scheme: str
    user: str
    host: str
    path: str
    query: str

    @property
    def is_http(self) -> bool:
        return self.scheme in ("http", "https")

    @property
    def is_well_formed(self) -> bool:
        return bool(self.host and _HOST.fullmatch(self.host))

    @property
    def container(self) -> str:
        """In Azure's `abfs://container@account`, what looks like a user is no secret."""
        return self.user if self.scheme in AZURE_SCHEMES and ":" not in self.user else ""

    def __repr__(self) -> str:
        """The URL without its secrets."""
        if not self.is_well_formed:  # a "/" in a password, say, so no part is safe to show
            return f"{self.scheme}://..."
        path = self.path.partition("#")[0] if self.is_http else self.path
        return f"{self.scheme}://{self.container and self.container + '@'}{self.host}{path}"


def parse_url(text: str) -> Url:
    """The parts of a URL. If the text is none, the result is not well formed."""
    match = _URL.fullmatch(text)
    scheme, *rest = match.groups("") if match else [""] * 5
    return Url(scheme.strip().lower(), *rest)


def is_url(location: object) -> bool:
    """Whether a location is on another machine."""
    return isinstance(location, str) and "://" in location and not _is_file_url(location)


def without_secrets(location: str | os.PathLike[str]) -> str:
    """A location as it may be shown: a URL loses its `user:password@` and its query."""
    text = os.fspath(location)
    if is_url(text):
        return str(parse_url(text))
    if os.path.lexists(local_path(text)):
        return text
    # A path that leads nowhere may be a URL that lost its scheme or a slash.
    return re.sub(r"[^/:]+:[^/\\]*@|\?[\w.-]+=.*", "", text, flags=re.DOTALL)


def split_url(location: str) -> tuple[str, str]:
    """The URL of the folder above, with its secrets, and the last name as a key of that folder."""
    url = parse_url(location)
    if not url.is_well_formed or not url.path or (url.is_http and "#" in url.path):
        return location, ""
    address, mark, query = location.partition("?")
    folder, _, name = address.rpartition("/")
    return folder + mark + query, unquote(name) if url.is_http else name


def local_path(location: str | os.PathLike[str]) -> str:
    """The path that a path or a `file://` URL names. Another host stays, as in `//host/path`."""
    path = os.fspath(location)
    if not _is_file_url(path):
        return path
    host, _, rest = path[len("file://") :].partition("/")
    return unquote(f"/{rest}" if host.lower() in ("", "localhost") else f"//{host}/{rest}")


def _is_file_url(text: str) -> bool:
    return text.lower().startswith("file://")
