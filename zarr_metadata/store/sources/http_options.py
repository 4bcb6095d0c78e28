"""Storage options, spelled as obstore spells them, as settings for urllib3."""

import base64
import re
import ssl
import urllib.request
from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import unquote_to_bytes

import urllib3

from zarr_metadata.store.sources.base import Remote
from zarr_metadata.store.sources.locations import Url, parse_url

_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}
CLIENT_OPTIONS = (
    "allow_http",
    "allow_invalid_certificates",
    "connect_timeout",
    "default_headers",
    "proxy_url",
    "root_certificate",
    "timeout",
    "user_agent",
)


class HttpOptions:
    def __init__(self, client: Mapping[str, Any], retries: Mapping[str, Any]) -> None:
        if unknown := sorted(client.keys() - set(CLIENT_OPTIONS)):
            raise ValueError(f"HTTP takes no client option {unknown[0]}")
        self._client = client
        self.allow_http = is_on(client.get("allow_http", True))
        self.user_agent = client.get("user_agent", "zarr-metadata")
        self.timeout = _seconds(client.get("timeout", "30s"))
        self.max_retries = retries["max_retries"]
        self.retry_timeout = _seconds(retries["retry_timeout"])
        given = client.get("default_headers", {})
        self.headers = {name.lower(): _text(value) for name, value in given.items()}
        if not all(value.isprintable() for value in self.headers.values()):
            raise ValueError("a header holds a control character")  # urllib3 would quote it

    def pool(self, url: Url) -> urllib3.PoolManager:
        """Connections to a URL's host, through a proxy if the options or the environment name one."""
        connect = _seconds(self._client.get("connect_timeout", "5s"))
        settings: dict[str, Any] = {
            "maxsize": Remote.workers,
            "retries": False,
            "timeout": urllib3.Timeout(connect=connect, read=self.timeout),
        }
        if is_on(self._client.get("allow_invalid_certificates")):
            settings["cert_reqs"] = ssl.CERT_NONE
        elif url.scheme == "https":  # one context, since loading the certificates is slow
            context = settings["ssl_context"] = ssl.create_default_context()
            if certificate := self._client.get("root_certificate"):
                context.load_verify_locations(cadata=_text(certificate))
        proxies = {} if urllib.request.proxy_bypass(url.host) else urllib.request.getproxies()
        address = self._client.get("proxy_url") or proxies.get(url.scheme) or proxies.get("all")
        if not address:
            return urllib3.PoolManager(**settings)
        proxy = parse_url(address if "://" in address else f"http://{address}")
        if not proxy.is_well_formed:
            raise ValueError("the proxy's URL is not valid")
        headers = basic_auth(proxy, "proxy-authorization")
        return urllib3.ProxyManager(str(proxy), proxy_headers=headers, **settings)


def basic_auth(url: Url, header: str = "authorization") -> dict[str, str]:
    """The header that carries a URL's `user:password@`, if it has one."""
    pair = unquote_to_bytes(url.user if ":" in url.user else f"{url.user}:")
    return {header: f"Basic {base64.b64encode(pair).decode()}"} if url.user else {}


def is_on(option: object) -> bool:
    """obstore takes a switch as a bool or as text."""
    return str(option).lower() in ("true", "1", "on", "yes", "y")


def _seconds(duration: timedelta | str) -> float:
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    parts = re.findall(r"([0-9.]+) ?([a-z]*)", str(duration))
    if not parts or any(unit not in _SECONDS for _, unit in parts):
        raise ValueError(f'expected a timedelta or a duration such as "30s", found {duration!r}')
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)


def _text(value: str | bytes) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else value
