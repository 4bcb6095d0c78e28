"""Calling obstore from a process that was forked.

obstore runs on threads that it starts once. A forked child has none of them, so its first request
would wait for ever. There, the calls go to a new interpreter, one at a time.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from zarr_metadata.store.sources.obstore_calls import SCRIPT

_CANNOT = (
    "obstore does not work in a forked process, and this store could not be handed to a new one."
    ' Start processes with "spawn"'
)
_obstore_came_through_a_fork = False


def _after_fork() -> None:
    global _obstore_came_through_a_fork
    _obstore_came_through_a_fork = "obstore" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class InThisProcess:
    def __init__(self, store: Any) -> None:
        self._store = store

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(self._store, *arguments)

    def close(self) -> None:
        pass


class InNewProcess:
    def __init__(self, store: Any) -> None:
        try:
            self._greeting = pickle.dumps(sys.path) + pickle.dumps(store)
        except Exception:
            raise OSError(_CANNOT) from None
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            [sys.executable, "-P", SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        with self._lock:
            try:
                requests.write(self._greeting + pickle.dumps((function.__name__, arguments)))
                requests.flush()
                self._greeting = b""
                result, error = pickle.load(answers)
            except (OSError, EOFError, pickle.UnpicklingError):
                raise OSError(_CANNOT) from None
        if error is not None:
            raise OSError(error)
        return result

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


def caller_for(store: Any) -> InThisProcess | InNewProcess:
    needs_threads = type(store).__name__ != "MemoryStore"
    if _obstore_came_through_a_fork and needs_threads:
        return InNewProcess(store)
    return InThisProcess(store)
