"""What obstore leaves undone on S3: finding a bucket's region, and listing past an odd key."""

import os
import re
import threading
from collections.abc import Callable
from contextlib import closing
from typing import Any
from urllib.parse import quote, unquote_plus, urlencode
from xml.etree import ElementTree

from zarr_metadata.store.sources.base import RETRIES, join
from zarr_metadata.store.sources.buckets import Bucket
from zarr_metadata.store.sources.forks import caller_for
from zarr_metadata.store.sources.http_client import Answer, Client, explain, status_text
from zarr_metadata.store.sources.http_options import CLIENT_OPTIONS, HttpOptions, is_on
from zarr_metadata.store.sources.locations import parse_url
from zarr_metadata.store.sources.obstore_calls import signed_url, with_config

_WRONG_REGION = re.compile(
    "redirect without LOCATION|AuthorizationHeaderMalformed|IllegalLocationConstraint"
)
_ODD_KEY = re.compile("object with invalid path|invalid list response")
_SET_THE_REGION = "the bucket is in another region. Set AWS_REGION, or the storage option region"


class S3Bucket(Bucket):
    def __init__(self, store: Any, name: str = "", root: str = "") -> None:
        super().__init__(store, name, root)
        self._store = self._first_store = store
        self._lock = threading.Lock()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        store = self._store
        try:
            return super().call(function, *arguments)
        except Exception as error:
            if not _WRONG_REGION.search(str(error)):
                raise
        if store is not self._first_store:
            raise OSError(_SET_THE_REGION)
        with self._lock:
            if self._store is store:
                self._move_to_its_region()
        return self.call(function, *arguments)

    def folders_in(self, folder: str) -> list[str]:
        try:
            return super().folders_in(folder)
        except Exception as error:
            if not _ODD_KEY.search(str(error)):
                raise
        # obstore refuses a whole listing for one key with "//" or a control character in it.
        return self._list_by_hand(join(join(self._store.prefix or "", folder).rstrip("/"), ""))

    def _move_to_its_region(self) -> None:
        """S3 names a bucket's region in every answer about the bucket, even in a refusal."""
        answer = self._ask(f"{self._bucket_url()}?list-type=2&max-keys=0")
        region = answer.headers.get("x-amz-bucket-region", "")
        if not re.fullmatch("[a-z0-9-]+", region):
            raise OSError(_SET_THE_REGION)
        store = with_config(self._store, {**self._store.config, "region": region})
        self._caller.close()
        self._caller = caller_for(store)
        self._store = store

    def _list_by_hand(self, prefix: str) -> list[str]:
        query = {"list-type": "2", "delimiter": "/", "encoding-type": "url", "prefix": prefix}
        names, tokens = [], set()
        while True:
            page = self._listing(f"{self._bucket_url()}?{urlencode(query, quote_via=quote)}")
            decode = unquote_plus if page.findtext("{*}EncodingType") == "url" else str
            for found in page.iterfind("{*}CommonPrefixes/{*}Prefix"):
                names.append(decode(found.text or "").removeprefix(prefix).removesuffix("/"))
            token = page.findtext("{*}NextContinuationToken")
            if not token:
                return names
            if token in tokens:
                raise OSError("the server's listing never ends")
            tokens.add(token)
            query["continuation-token"] = token

    def _listing(self, url: str) -> ElementTree.Element:
        is_anonymous = is_on(self._setting("skip_signature"))
        answer = self._ask(url if is_anonymous else self.call(signed_url, url))
        if answer.status != 200:
            raise OSError(status_text(answer.status))
        if not isinstance(answer.body, bytes) or b"<ListBucketResult" not in answer.body[:200]:
            raise OSError("the server answered with something that is no listing")
        return ElementTree.fromstring(answer.body)

    def _ask(self, url: str) -> Answer:
        given = self._store.client_options or {}
        options = {name: given[name] for name in CLIENT_OPTIONS if name in given}
        retries = RETRIES | (self._store.retry_config or {})
        with closing(Client(HttpOptions(options, retries))) as client:
            try:
                return client.get(parse_url(url))
            except Exception as error:
                raise OSError(explain(error)) from None

    def _bucket_url(self) -> str:
        """The bucket's URL, made as obstore makes it."""
        bucket = self._setting("bucket")
        is_in_host = is_on(self._setting("virtual_hosted_style_request"))
        if endpoint := self._setting("endpoint_url_s3", "endpoint", "endpoint_url").rstrip("/"):
            return f"{endpoint}/" if is_in_host else f"{endpoint}/{bucket}"
        host = f"s3.{self._setting('region', 'default_region') or 'us-east-1'}.amazonaws.com"
        return f"https://{bucket}.{host}/" if is_in_host else f"https://{host}/{bucket}"

    def _setting(self, *names: str) -> str:
        """The first of these that is set, in the store or else in the environment."""
        config = {name.removeprefix("aws_"): value for name, value in self._store.config.items()}
        values = (config.get(name) or os.environ.get(f"AWS_{name.upper()}") for name in names)
        return next((str(value) for value in values if value), "")
