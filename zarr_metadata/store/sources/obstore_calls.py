"""The calls that we make to obstore. Run as a script, it makes them for another process.

It imports nothing of ours, so that the script starts quickly and needs no path.
"""

import os
import pickle
import sys
from datetime import timedelta
from typing import Any

SCRIPT = __file__


def fetch(store: Any, key: str, limit: int) -> bytes | int | None:
    """A key's bytes, or only their number if that is past the limit, or None if it is absent."""
    try:
        result = store.get(key)
    except FileNotFoundError:
        return None
    size: int = result.meta["size"]
    return size if size > limit else bytes(result.bytes())


def list_folders(store: Any, path: str) -> list[str]:
    prefixes = store.list_with_delimiter(path or None)["common_prefixes"]
    return [prefix.rpartition("/")[2] for prefix in prefixes]


def first_keys(store: Any, path: str, most: int) -> list[str]:
    """The first keys below a folder, from that folder. They come from one page of a listing."""
    prefix = f"{path}/" if path else ""
    found: list[Any] = next(iter(store.list(path or None, chunk_size=most)), [])
    # Some tools mark a folder with an empty object.
    return [each["path"].removeprefix(prefix) for each in found if each["size"]]


def exists(store: Any, key: str) -> bool:
    try:
        store.head(key)
    except FileNotFoundError:
        return False
    return True


def put(store: Any, key: str, data: bytes) -> None:
    store.put(key, data)


def delete(store: Any, key: str) -> None:
    store.delete(key)


def signed_url(store: Any, url: str) -> str:
    """Any URL of an S3 bucket, signed with the credentials that the store has or can find."""
    import obstore

    # obstore signs only the URL of a key, which it makes by appending the key to the endpoint.
    # After a "#", the key is no part of the request.
    config = {**store.config, "endpoint": f"{url}#", "virtual_hosted_style_request": True}
    if "endpoint_url_s3" in config or "AWS_ENDPOINT_URL_S3" in os.environ:  # which would win
        config["endpoint_url_s3"] = config["endpoint"]
    signed: str = obstore.sign(with_config(store, config), "GET", "key", timedelta(minutes=5))
    return signed.partition("#")[0]


def with_config(store: Any, config: dict[str, Any]) -> Any:
    """An S3 store like this one, with another configuration."""
    # obstore gives some names without their prefix, but takes them only with it.
    config = {f"aws_{name.removeprefix('aws_')}": value for name, value in config.items()}
    kept = ("prefix", "client_options", "retry_config", "credential_provider")
    return type(store)(config=config, **{name: getattr(store, name) for name in kept})


def _serve() -> None:
    """Read a store from standard input, and then answer each call with its result and its error."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.path[:] = pickle.load(requests)
    store = pickle.load(requests)
    while requests.peek(1):  # type: ignore[union-attr]
        name, arguments = pickle.load(requests)
        answer: tuple[Any, str | None]
        try:
            answer = globals()[name](store, *arguments), None
        except Exception as error:
            answer = None, str(error)
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
