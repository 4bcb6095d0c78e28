"""The calls that we make to obstore. Run as a script, it makes them for another process.

It imports nothing of ours, so that the script starts quickly and needs no path.
"""

import pickle
import sys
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
