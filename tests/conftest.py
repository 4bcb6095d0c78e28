"""Real servers on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.helpers import ROOT
from zarr_metadata.store.sources import NODE_FILES, BaseSource, opened

S3_KEYS = {"access_key_id": "key", "secret_access_key": "secret"}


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


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serving(handler):
    with Server(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def serve():
    """Start a server from a function, and return its URL and the list of the requests it gets.

    The function takes a request, and returns `(status, body)`, `(status, body, headers)`, or the
    raw bytes to send before hanging up.
    """

    def start(answer):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self):
                with suppress(ConnectionError):
                    super().handle()

            def do_GET(self):
                requests.append(SimpleNamespace(path=self.path, headers=self.headers))
                response = answer(requests[-1])
                if isinstance(response, bytes):
                    self.close_connection = True
                    self.wfile.write(response)
                    return
                status, body, headers = (*response, {})[:3]
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        return servers.enter_context(serving(Handler)), requests

    with ExitStack() as servers:
        yield start


@pytest.fixture
def node_files():
    """Find the nodes' files in a location or an open source, as a walk would, by key."""

    def find(source, path=""):
        if not isinstance(source, BaseSource):
            with opened(source) as source:
                return find(source)
        keys = [f"{path}/{name}".lstrip("/") for name in NODE_FILES]
        files = {key: data for key in keys if (data := source.get(key)) is not None}
        is_array = any("shape" in json.loads(data) for data in files.values())
        for name in () if is_array else source.folders(path):
            files |= find(source, f"{path}/{name}".lstrip("/"))
        return files

    return find


@pytest.fixture
def cloud():
    """The storage options that point a cloud's URL at a server of ours, with dummy credentials."""

    def options(scheme, endpoint, **more):
        settings = {
            "s3": {"endpoint": endpoint, "region": "us-east-1", **S3_KEYS},
            "gs": {"base_url": endpoint, "skip_signature": True},
            "az": {"endpoint": endpoint, "account_name": "account", "skip_signature": True},
        }
        once = {"retry_config": {"max_retries": 0}, "client_options": {"allow_http": True}}
        return settings[scheme] | once | more

    return options


@pytest.fixture
def http(tmp_path):
    """The URL of `tmp_path`. Anything with "secret" in its path is refused."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            return self.send_error(403) if "secret" in self.path else super().do_GET()

        def log_message(self, *arguments):
            pass

    with serving(partial(Handler, directory=tmp_path)) as url:
        yield url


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
        yield {
            "endpoint": url,
            "region": "us-east-1",
            **S3_KEYS,
            "client_options": {"allow_http": True},
        }
