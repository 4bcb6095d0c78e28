"""Reading stores in a process of its own, which may crash or hang."""

import json
import select
import subprocess

from measure.stores import Store

_PATIENCE = 15  # seconds for one store


class Reader:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._process: subprocess.Popen | None = None

    def outcome(self, store: Store, root: str) -> tuple[str, str]:
        """What the implementation does with the store that is written at `root`, and some detail."""
        answer = self._ask(store.job(root))
        if self._process is None:  # an earlier store may be to blame, so try in a new process
            answer = self._ask(store.job(root))
        if "error" in answer:
            return "refuses", answer["error"].replace(root, "").partition("\n")[0]
        for wanted, found in zip(store.expected(), answer["values"], strict=True):
            if len(wanted) != len(found):
                return "misreads", f"expected {len(wanted)} values, found {len(found)}"
            for index, (right, value) in enumerate(zip(wanted, found, strict=True)):
                if right is not None and right != value:
                    return "misreads", f"at {index}, expected {right!r}, found {value!r}"
        return "opens", ""

    def _ask(self, job: dict) -> dict:
        process = self._process or self._start()
        print(json.dumps(job), file=process.stdin, flush=True)
        if select.select([process.stdout], [], [], _PATIENCE)[0]:
            if not (line := process.stdout.readline()).endswith("\n"):
                self.close()
                return {"error": f"it crashed with the status {process.returncode}"}
            return json.loads(line)
        self.close()
        return {"error": "it hung"}

    def _start(self) -> subprocess.Popen:
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        self._process = subprocess.Popen(
            self._command, stdin=pipe, stdout=pipe, stderr=quiet, encoding="utf-8"
        )
        if self._process.stdout.readline() != "ready\n":
            raise RuntimeError(f"this reader does not start: {' '.join(self._command)}")
        return self._process

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None
