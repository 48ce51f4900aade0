"""What the review page costs with many clips. It needs chromium and chromedriver on PATH.

    python benchmarks/report.py VIDEO [CLIPS]

The results are made up, and VIDEO stands in for every clip's footage.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import apezoo
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.results.model_description import ModelDescription
from apezoo.results.video_result import Origin, VideoResult
from apezoo.video.decoding import probe

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import Browser
from support.results import describe, scored, store, walker

KINDS, CAMERAS, WIDTH, WINDOWS = 100, 100, 384, 10
CHANGE = (
    "Object.assign(document.getElementById('{}'), {{value: '{}'}}).dispatchEvent(new Event('{}'))"
)
KEY = "document.body.dispatchEvent(new KeyboardEvent('keydown', {{key: '{}', bubbles: true}}))"
ACTIONS = {
    "next clip": KEY.format("j"),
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


def browse(page: Path) -> None:
    browser = Browser(page.parent)
    try:
        browser.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})

        def metric(name: str) -> float:
            metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            return next(each["value"] for each in metrics if each["name"] == name)

        ready = int(browser.open(page).value("document.body.dataset.ready"))
        print(f"load: {metric('TaskDuration'):.2f} s of the main thread, {ready / 1000:.2f} s wall")
        print(f"script memory: {metric('JSHeapUsedSize') / 1e6:.0f} MB")
        painted = "; requestAnimationFrame(() => setTimeout(arguments[0]))"
        browser.driver.execute_async_script(painted)
        for title, action in ACTIONS.items():
            before = metric("TaskDuration")
            browser.driver.execute_async_script(action + painted)
            print(f"{title}: {1000 * (metric('TaskDuration') - before):.0f} ms of the main thread")
        assert browser.texts("#order", "value") == ["similar"]
        assert not (errors := browser.errors()), errors
    finally:
        browser.driver.quit()


def main(footage: str, clips: str = "20000") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root, out = Path(scratch, "videos"), Path(scratch, "out")
        model = describe(load_ethogram("panaf500").labels)
        results = store(out, root, model, made_up(root, Path(footage).resolve(), model, int(clips)))
        for title in "first build", "rebuild":
            began = time.process_time()
            page = apezoo.report(out)
            print(f"{title}: {time.process_time() - began:.1f} CPU s")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(f"page: {page.stat().st_size / 1e6:.1f} MB, built within {peak:.0f} MB of memory")
        began = time.process_time()
        apezoo.similar(out, next(video.name for video in results if video.status == "ok"))
        print(f"similar: {time.process_time() - began:.1f} CPU s")
        browse(page)


if __name__ == "__main__":
    main(*sys.argv[1:])
