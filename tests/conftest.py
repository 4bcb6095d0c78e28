"""Real servers on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.helpers import ROOT


@contextmanager
def server(command):
    """Run a command with a free port in place of {port}, until it listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [part.replace("{port}", str(port)) for part in command], cwd=ROOT
    ) as process:
        try:
            for _ in range(300):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def service():
    with server(
        [
            sys.executable,
            "-m",
            "uvicorn",
            "examples.service.app:app",
            "--port={port}",
            "--log-level=warning",
        ]
    ) as url:
        yield url


@pytest.fixture
def http(tmp_path):
    """The URL of `tmp_path`. Anything with "secret" in its path is refused."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            return self.send_error(403) if "secret" in self.path else super().do_GET()

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def s3(tmp_path):
    """The storage options for an S3 server whose buckets are the folders in `tmp_path`."""
    if (
        not shutil.which("rclone")
        or b"serve s3"
        not in subprocess.run(["rclone", "serve", "s3", "--help"], capture_output=True).stdout
    ):
        pytest.skip("needs rclone 1.65 or later")
    settings = [
        "--addr=127.0.0.1:{port}",
        "--auth-key=key,secret",
        "--dir-cache-time=0s",
        f"--config={os.devnull}",
        "-q",
    ]
    with server(["rclone", "serve", "s3", str(tmp_path), *settings]) as url:
        keys = {"access_key_id": "key", "secret_access_key": "secret"}
        yield {
            "endpoint": url,
            "region": "us-east-1",
            **keys,
            "client_options": {"allow_http": True},
        }
