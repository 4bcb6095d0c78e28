"""A slow S3-like server on loopback, and what reads from it."""

import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from stores import files

LATENCY = 0.05


def serve(count, seed):
    """Start a server that answers S3's get and list calls, each after a delay. Returns its URL."""
    keys = files(count, seed)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1

        def do_GET(self):
            time.sleep(LATENCY)
            url = urlsplit(self.path)
            if url.query:
                prefix = parse_qs(url.query).get("prefix", [""])[0]
                below = (key[len(prefix) :] for key in keys if key.startswith(prefix))
                names = sorted({rest.partition("/")[0] for rest in below if "/" in rest})
                items = (
                    f"<CommonPrefixes><Prefix>{prefix}{n}/</Prefix></CommonPrefixes>" for n in names
                )
                body = f"<ListBucketResult>{''.join(items)}</ListBucketResult>".encode()
            else:
                body = keys.get(url.path.removeprefix("/bucket/"))
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            self.send_header("Last-Modified", self.date_time_string())
            self.send_header("ETag", '"0"')
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *arguments):
            pass

    ThreadingHTTPServer.request_queue_size = 256
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}#{count}"


def remote_walk(address):
    from zarr_metadata.store import read_hierarchy

    endpoint, count = address.split("#")
    options = {"endpoint": endpoint, "region": "local", "client_options": {"allow_http": True}}
    hierarchy = read_hierarchy("s3://bucket", anonymous=True, storage_options=options)
    assert hierarchy.valid and len(hierarchy.nodes) == int(count)


def remote_serial(address):
    """Only fetch each document, one after the other."""
    endpoint, count = address.split("#")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for key in files(int(count), 0):
        direct.open(f"{endpoint}/bucket/{key}").read()
