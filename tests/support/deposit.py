"""A loopback copy of the PanAf deposit: listings, ranges and connections that break."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROOT = "/datasets/deposit/PanAf500/"


class Deposit(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{ROOT}"
        self.files = dict(files)
        self.requests = []
        """Each one's name, and the byte that the answer started from."""
        self.faults = {}
        """By name, what befalls its next requests: "cut" halfway, "page", or a status."""
        self.ranges = True


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        name = self.path.removeprefix(ROOT)
        fault = (self.server.faults.get(name) or [None]).pop(0)
        if name.endswith("/") or fault == "page":
            self.server.requests.append((name, 0))
            page = self.listing(name) if fault is None else b"<html>Log in to use this network"
            return self.reply(200, page, {"Content-Type": "text/html"})
        content = self.server.files.get(name)
        if isinstance(fault, int) or content is None:
            self.server.requests.append((name, None))
            return self.reply(fault or 404, b"", {})
        headers = {"ETag": f'"{hashlib.sha1(content).hexdigest()}"'}
        asked = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        same = self.headers.get("If-Range", headers["ETag"]) == headers["ETag"]
        start = int(asked[1]) if asked and same and self.server.ranges else 0
        self.server.requests.append((name, start))
        if start and start >= len(content):
            return self.reply(416, b"", {})
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        return self.reply(206 if start else 200, content[start:], headers, fault == "cut")

    def listing(self, folder):
        names = [name.removeprefix(folder) for name in self.server.files if name.startswith(folder)]
        links = (f'<tr><td><a href="{name}">{name}</a></td></tr>' for name in ["../", *names])
        return f"<html><table>{''.join(links)}</table></html>".encode()

    def reply(self, status, content, headers, cut=False):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if cut else content)


@contextmanager
def loopback_deposit(files):
    with Deposit(files) as deposit:
        threading.Thread(target=deposit.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield deposit
        finally:
            deposit.shutdown()


def named_as_panaf(generated):
    """A generated data set's videos and annotations, under ids such as the deposit's."""
    files = {}
    for number, path in enumerate(sorted(generated.glob("annotations/*/*.json"))):
        clip = f"ACP{number:07d}"
        content = json.loads(path.read_bytes()) | {"video": clip}
        files[f"annotations/{path.parent.name}/{clip}.json"] = json.dumps(content).encode()
        files[f"videos/{clip}.mp4"] = (generated / "videos" / f"{path.stem}.mp4").read_bytes()
    return files
