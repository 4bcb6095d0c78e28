"""Failures of a source, in words that hold no secret."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_SECRETS = re.compile(r"(?<=:/)(/?)[^\s/]*@|\?[^\s=]*=\S*")


class StoreError(OSError):
    """A store could not be opened, listed, read or written."""


def reason_of(error: BaseException) -> str:
    """The first line of an error, less the `user:password@` and the query of any URL in it."""
    text = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    return _SECRETS.sub(r"\1", text) or type(error).__name__


@contextmanager
def failing_as(action: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn these errors into a `StoreError` that says what was being done. For local work."""
    try:
        yield
    except StoreError:
        raise
    except errors as error:
        cause = None if _SECRETS.search(str(error)) else error
        raise StoreError(f"cannot {action}: {reason_of(error)}") from cause


def attempt(
    action: str, work: Callable[[], T], explain: Callable[[BaseException], str] = reason_of
) -> T:
    """Do work that may use a network, and turn its failure into a `StoreError`.

    A client's errors quote the whole URL. So ours is raised outside the `except` block, where it
    gets neither a `__cause__` nor a `__context__`.
    """
    try:
        return work()
    except StoreError:
        raise
    except BaseException as error:
        # A panic in obstore's Rust code is no `Exception`, and its class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        reason = explain(error)
    raise StoreError(f"cannot {action}: {reason}")
