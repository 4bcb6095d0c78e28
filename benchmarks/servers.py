"""Slow servers on loopback, and what reads from them."""

import re
import threading
import time
import urllib.request
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from stores import files, first_chunk

LATENCY = 0.05


def serve(keys):
    """Start a server that answers S3's get and list calls, each after a delay. Returns its URL."""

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
            part = body and re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
            self.send_response(404 if body is None else 206 if part else 200)
            if part:
                first = int(part[1]) if part[1] else max(len(body) - int(part[2]), 0)
                last = min(int(part[2]), len(body) - 1) if all(part.groups()) else len(body) - 1
                self.send_header("Content-Range", f"bytes {first}-{last}/{len(body)}")
                body = body[first : last + 1]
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
    return f"http://127.0.0.1:{server.server_port}"


def bucket(path, count, seed):
    return f"{serve(files(count, seed))}#{count}"


def zip_on_the_web(path, count, seed):
    """Each array has a chunk of 16 KiB. Returns the zip's URL and its path."""
    with zipfile.ZipFile(path := path.with_suffix(".zip"), "w") as archive:
        for key, data in files(count, seed).items():
            archive.writestr(key, data)
            if chunk := first_chunk(key, data):
                archive.writestr(chunk, bytes(2**14))
    return f"{serve({'a.zip': path.read_bytes()})}/bucket/a.zip#{path}"


KINDS = {"bucket": bucket, "zip_on_the_web": zip_on_the_web}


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
