"""The two kinds of review page, opened and read back in the same way."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from threading import Thread

import pytest
from werkzeug.serving import WSGIRequestHandler, make_server

import apezoo
from apezoo.labels.label_files import read_annotations, require_usable
from apezoo.reports.server import create_app
from apezoo.reports.sitting import Sitting

SECRET = "test-secret"


class Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Pages:
    def __init__(self, browser, kind):
        self.browser, self.kind = browser, kind
        self.servers = []

    def open(self, results, order="name"):
        """As a new command would, with a new server or a new file."""
        self.folder = getattr(results, "folder", results)
        if self.kind == "offline":
            self.address = apezoo.report(self.folder, thumbnails=0).as_uri()
        else:
            sitting = Sitting(apezoo.Results(self.folder))
            sitting.load()
            app = create_app(sitting, SECRET)
            self.servers.append(server := make_server("127.0.0.1", 0, app, True, 1, Quiet))
            Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            self.address = f"http://127.0.0.1:{server.port}/{SECRET}/"
        self.browser.open(self.address)
        return self.browser.choose("#order", order) if order else self.browser

    def table(self):
        """The saved table; that of an offline page is downloaded into the results folder."""
        if self.kind == "served":
            return self.folder / "corrections-review.csv"
        return self.browser.download("#download", self.folder / "corrections.csv")

    def labelled(self):
        """What training reads from it."""
        annotations = read_annotations(self.table())
        require_usable(annotations)
        return [(i.video, i.track, *i.seconds, *i.behaviours) for i in annotations.items]

    def close(self):
        self.browser.forget()
        for server in self.servers:
            server.shutdown()
            server.server_close()


@contextmanager
def command(folder, options=("--no-browser",)):
    """`apezoo review` in a process of its own, and the address that it prints."""
    call = [sys.executable, "-m", "apezoo", "review", folder, *options]
    # A shell's background jobs pass on that Ctrl+C is ignored.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(call, stdout=subprocess.PIPE, text=True, preexec_fn=listen) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


def order(browser):
    return [name.split("/")[-1].removesuffix(".mp4") for name in browser.texts(".card", "title")]


def on(*kinds):
    return pytest.mark.parametrize("pages", kinds, indirect=True)


offline, both = on("offline"), on("served", "offline")
