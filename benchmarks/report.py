"""What the review page costs with many clips. It needs chromium and chromedriver on PATH.

    python benchmarks/report.py VIDEO [--clips N] [--folder DIR] [--offline]

The results are made up, and VIDEO stands in for every clip's footage. A kept DIR is used again.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

import apezoo
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.results.model_description import ModelDescription
from apezoo.results.video_result import Origin, VideoResult
from apezoo.video.decoding import probe

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import VIDEO, Browser
from support.results import describe, scored, store, walker
from support.review_pages import command

KINDS, CAMERAS, WIDTH, WINDOWS = 100, 100, 384, 10
CHANGE = (
    "Object.assign(document.getElementById('{}'), {{value: '{}'}}).dispatchEvent(new Event('{}'))"
)
KEY = "document.body.dispatchEvent(new KeyboardEvent('keydown', {{key: '{}', bubbles: true}}))"
ACTIONS = {
    "confirm a bout": KEY.format("Enter"),
    "rank by doubt": CHANGE.format("order", "doubt", "change"),
    "more like this": KEY.format("m"),
    "filter by name": CHANGE.format("search", "img_00", "input"),
    "time budgets": "document.getElementById('tab-budgets').click()",
}


def made_up(
    root: Path, footage: Path, model: ModelDescription, clips: int
) -> Iterator[VideoResult]:
    """A fifth are blank; the others have up to four animals that change behaviour now and then."""
    random, frames, classes = np.random.default_rng(0), probe(footage).frames, len(model.labels)
    commonness = 1 / np.arange(1, classes + 1) ** 2

    def timeline(name: int) -> tuple:
        doing = random.choice(classes, WINDOWS // 2, p=commonness / commonness.sum()).repeat(2)
        scores = np.array([random.dirichlet(0.3 + 5 * row) for row in np.eye(classes)[doing]])
        box = np.add((0, 100, 90, 220), [120 * name, 0] * 2)
        return walker(str(name), 0, frames - 1, box, step=random.uniform(0, 0.5)), scores

    kinds = [
        scored(footage.parent, footage.name, model, [timeline(n) for n in range(kind % 5)])
        for kind in range(KINDS)
    ]
    for n in range(clips):
        name = f"site {n % 5}/camera {n % CAMERAS}/IMG_{n // CAMERAS:04}{footage.suffix}"
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(footage)
        kind = kinds[random.integers(KINDS)]
        embeddings = random.standard_normal((len(kind.scores), WIDTH), np.float32)
        arrays = {**kind.arrays, "embeddings": embeddings}
        yield replace(kind, name=name, origin=Origin(content=name), arrays=arrays)


@contextmanager
def timed(title: str, browser: Browser, server: int | None, since_start: bool = False) -> Iterator:
    """Wall time, and the CPU time of the server and of the page's main thread."""

    def now() -> np.ndarray:
        metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        page = next(each["value"] for each in metrics if each["name"] == "TaskDuration")
        served = sum(psutil.Process(server).cpu_times()[:2]) if server else 0
        return np.array([time.time(), served, page])

    before = [psutil.Process(server).create_time(), 0, 0] if since_start else now()
    yield
    print("{}: {:.2f} s wall; CPU {:.2f} s server, {:.2f} s page".format(title, *now() - before))


def work(browser: Browser, server: int | None = None) -> None:
    for title, action in ACTIONS.items():
        with timed(title, browser, server):
            browser.value(action)
            browser.settle()
    assert browser.texts("#order", "value") == ["similar"]
    assert not (errors := browser.errors()), errors


def step_through(browser: Browser, server: int, clips: int = 5) -> None:
    """From the key until the next clip's picture moves, after a while on the one before."""
    script = f"{VIDEO}.addEventListener('playing', () => arguments[0](), {{once: true}});"
    browser.press(" ")
    for _ in range(clips):
        time.sleep(8)
        with timed("next clip plays", browser, server):
            browser.driver.execute_async_script(script + KEY.format("j"))
    browser.press(" ")
    time.sleep(8)


def served(browser: Browser, out: Path) -> None:
    for sitting in "first", "later":
        with command(out) as (server, address):
            with timed(f"{sitting} sitting, open", browser, server.pid, since_start=True):
                browser.open(address)
            print(" ", browser.text("#summary"))
            with timed("  then all clips", browser, server.pid):
                while not browser.text("#loading", "hidden"):
                    time.sleep(1)
            if sitting == "later":
                step_through(browser.settle(), server.pid)
                work(browser, server.pid)
                print(f"server: {psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB")
            browser.forget()


def offline(browser: Browser, out: Path) -> None:
    for title in "first build", "rebuild":
        began = time.process_time()
        page = apezoo.report(out)
        print(f"{title}: {time.process_time() - began:.1f} CPU s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"page: {page.stat().st_size / 1e6:.1f} MB, built within {peak:.0f} MB of memory")
    with timed("open", browser, None):
        browser.open(page)
    work(browser)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("video", type=Path)
    parser.add_argument("--clips", type=int, default=20_000)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--offline", action="store_true")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["APEZOO_CACHE"] = scratch
        root, out = (Path(asked.folder or scratch, name) for name in ("videos", "out"))
        if not out.exists():
            model = describe(load_ethogram("panaf500").labels)
            # As after `predict`, the folder has its list of videos.
            len(store(out, root, model, made_up(root, asked.video.resolve(), model, asked.clips)))
        browser = Browser(scratch)
        try:
            browser.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
            (offline if asked.offline else served)(browser, out)
        finally:
            browser.driver.quit()


if __name__ == "__main__":
    main()
