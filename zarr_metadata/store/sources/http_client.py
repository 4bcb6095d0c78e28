"""GET requests through urllib3, with retries and redirects that keep secrets to themselves."""

import random
import time
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import quote, urljoin

import urllib3

from zarr_metadata.store.sources.errors import reason_of
from zarr_metadata.store.sources.http_options import HttpOptions, basic_auth
from zarr_metadata.store.sources.locations import Url, parse_url
from zarr_metadata.store.sources.sizes import PIECE_BYTES, InflationBudget, Oversized, joined

_REDIRECTS = 10
_BUSY = (408, 429, 502, 503, 504)
_URL_MARKS = "%/:?@!$&'()*+,;=[]"


class Answer(NamedTuple):
    """A response. Only one with status 200 has its body."""

    status: int
    headers: Mapping[str, str]
    body: bytes | Oversized


def status_text(status: int) -> str:
    """A status in the standard's words. The server's own could repeat the request's secrets."""
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    return f"the server answered {status} {phrase}".rstrip()


def explain(error: BaseException) -> str:
    """Why a request failed. urllib3 wraps the system's error, which says it best."""
    while inner := error.__cause__ or next(
        (part for part in error.args if isinstance(part, Exception)), None
    ):
        error = inner
    return reason_of(error)


class Client:
    """The connections of one store."""

    def __init__(self, options: HttpOptions) -> None:
        self._options = options
        self.budget = InflationBudget()
        self._pools: dict[tuple[str, str], urllib3.PoolManager] = {}

    def close(self) -> None:
        for pool in self._pools.values():
            pool.clear()

    def get(self, url: Url) -> Answer:
        """The answer at the end of any redirects. Credentials go only to the first host."""
        first = url
        private = self._options.headers | basic_auth(first)
        for _ in range(_REDIRECTS + 1):
            is_first_host = (url.scheme, url.host) == (first.scheme, first.host)
            headers = (private if is_first_host else {}) | basic_auth(url)
            answer = self._get_patiently(url, headers)
            if answer.status not in (301, 302, 303, 307, 308) or "location" not in answer.headers:
                return answer
            url = _redirected(url, answer.headers["location"])
        raise OSError(f"more than {_REDIRECTS} redirects")

    def _get_patiently(self, url: Url, headers: dict[str, str]) -> Answer:
        """Try again, with longer and longer pauses, while the server is busy or hangs up."""
        deadline = time.monotonic() + self._options.retry_timeout
        tries = 0

        def paused(most_retries: int, at_least: float = 0) -> bool:
            pause = max(at_least, min(0.1 * 2**tries, 4) * random.uniform(1, 1.5))
            if tries >= most_retries or time.monotonic() + pause > deadline:
                return False
            time.sleep(pause)
            return True

        many = self._options.max_retries
        few = min(many, 3)  # for failures that waiting seldom cures
        while True:
            try:
                answer = self._get_once(url, headers)
            except (urllib3.exceptions.ProtocolError, urllib3.exceptions.TimeoutError):
                if not paused(few):
                    raise
            else:
                retries = many if answer.status in _BUSY else few if answer.status == 500 else 0
                if not paused(retries, _retry_after(answer)):
                    return answer
            tries += 1

    def _get_once(self, url: Url, headers: dict[str, str]) -> Answer:
        if url.scheme == "http" and not self._options.allow_http:
            raise ValueError("allow_http is off, and the URL is not https")
        response = self._pool_for(url).request(
            "GET",
            _address(url),
            headers={"accept-encoding": "gzip", "user-agent": self._options.user_agent, **headers},
            redirect=False,
            preload_content=False,
        )
        try:
            if response.status == 200:
                return Answer(200, response.headers, self._body_of(response))
            if 0 < (response.length_remaining or 0) <= PIECE_BYTES:
                response.read(decode_content=False)  # so that the connection can be used again
            return Answer(response.status, response.headers, b"")
        finally:
            response.close()
            response.release_conn()

    def _body_of(self, response: urllib3.BaseHTTPResponse) -> bytes | Oversized:
        is_compressed = "content-encoding" in response.headers
        deadline = time.monotonic() + self._options.timeout

        def pieces() -> Iterator[bytes]:
            size = earned = 0
            while piece := response.read1(PIECE_BYTES, decode_content=True):
                size += len(piece)
                # A server that sends a byte now and then would never time out.
                if time.monotonic() > deadline + size / PIECE_BYTES:
                    raise TimeoutError("the response came too slowly")
                # Plain bodies earn too, since what is made of them is charged too.
                self.budget.earn(response.tell() - earned)
                earned = response.tell()
                yield piece

        return joined(pieces(), self.budget if is_compressed else None)

    def _pool_for(self, url: Url) -> urllib3.PoolManager:
        origin = url.scheme, url.host
        return self._pools.get(origin) or self._pools.setdefault(origin, self._options.pool(url))


def _address(url: Url) -> str:
    """The URL to ask for. Its user and password travel in a header."""
    target = f"{url.path}?{url.query}" if url.query else url.path
    return f"{url.scheme}://{url.host}{quote(target.partition('#')[0], _URL_MARKS)}"


def _redirected(url: Url, location: str) -> Url:
    try:
        target = parse_url(urljoin(_address(url), location).partition("#")[0])
    except ValueError:  # its text would quote the location
        target = parse_url("")
    if not (target.is_http and target.is_well_formed):
        raise OSError("the server redirects to something that is no HTTP URL")
    return target


def _retry_after(answer: Answer) -> float:
    try:
        return urllib3.Retry().parse_retry_after(answer.headers.get("retry-after", "0"))
    except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return 0
