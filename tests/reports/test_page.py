"""What the page shows, in headless Chromium."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from selenium.webdriver import Keys

import apezoo
from apezoo.reports.overlay import write_overlays
from support.results import describe, failed, scored, store, sure_of, walker

VIDEO = "document.getElementById('video')"


def order(browser):
    return [name.split("/")[-1].removesuffix(".mp4") for name in browser.texts(".card", "title")]


def test_clips_are_ranked_by_rarity_doubt_and_behaviour(browser, surveyed):
    browser.open(apezoo.report(surveyed))
    assert order(browser) == ["tool", "pair", "unsure", "blank"]
    assert browser.text(".bout.chosen") == "tool use"
    browser.choose("#order", "doubt")
    assert order(browser)[0] == "unsure"
    browser.choose("#order", "1")
    assert order(browser) == ["pair", "unsure", "tool", "blank"]
    assert browser.texts(".bout") == ["walking", "sitting", "sitting"]
    browser.choose("#camera", "south")
    assert order(browser) == ["unsure", "blank"]
    browser.click("#search")
    browser.press("BLA")
    assert order(browser) == ["blank"]
    browser.press("x")
    assert browser.text("#cards") == "No clip matches."


def test_caveats_and_failures_are_shown(browser, surveyed):
    browser.open(apezoo.report(surveyed))
    assert "zero-shot: its labels are a first pass" in browser.text("#caveats")
    assert "no evidence of an ape" in browser.text("#caveats")
    assert "detector: bear 0.80" in browser.text("#timeline")
    browser.click("#tab-problems")
    name, status, cause = browser.texts("#problem-table td")
    assert (name, status, cause[:11]) == ("south/broken.mp4", "failed", "It is empty")


def test_a_page_that_is_sent_on_alone_keeps_its_pictures(browser, surveyed, tmp_path):
    page = shutil.copy(apezoo.report(surveyed), tmp_path / "sent.html")
    shutil.rmtree(surveyed.root)
    shutil.rmtree(surveyed.folder)
    browser.open(tmp_path / page)
    browser.until("document.getElementById('clip-note').textContent.startsWith('Stills only')")
    browser.until("[...document.images].every(image => image.naturalWidth)")
    assert len(browser.texts(".card img")) == 4
    fetched = browser.value("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(address.startswith("file:") for address in fetched)


def test_the_overlay_plays_and_loops_within_the_bout(browser, surveyed):
    write_overlays(surveyed)
    (surveyed.root / "north/tool.mp4").write_bytes(b"no browser plays this")
    browser.open(apezoo.report(surveyed))
    browser.until(f"{VIDEO}.videoWidth == 640")
    assert browser.value(f"{VIDEO}.currentSrc").endswith("/out/overlays/north/tool.mp4")
    browser.value(f"{VIDEO}.addEventListener('seeked', () => window.loops = ++window.loops || 1)")
    browser.press(Keys.SPACE)
    browser.until(f"window.loops > 1 && {VIDEO}.getVideoPlaybackQuality().totalVideoFrames > 5")
    assert 2 <= browser.value(f"{VIDEO}.currentTime") < 3.9


def test_another_file_under_a_videos_name_is_not_shown(browser, surveyed):
    video = surveyed["north/tool.mp4"]
    longer = replace(video.origin, size=video.path.stat().st_size + 1)
    store(surveyed.folder, surveyed.root, surveyed.model, [replace(video, origin=longer)])
    browser.open(apezoo.report(surveyed))
    assert browser.text("#clip-note") == "No picture: another file has taken this video's name."
    browser.press("j")
    browser.until(f"{VIDEO}.videoWidth == 32")


def test_zoom_enlarges_the_chosen_animal_within_the_picture(browser, surveyed):
    browser.open(apezoo.report(surveyed)).press("j")
    rectangles = "#stage, .box.chosen", "getBoundingClientRect().toJSON()"
    _, before = browser.texts(*rectangles)
    browser.press("f")
    stage, box = browser.texts(*rectangles)
    assert box["height"] == pytest.approx(0.8 * stage["height"], abs=1)
    assert box["height"] > before["height"]
    assert stage["left"] - 1 <= box["left"] < box["right"] <= stage["right"]


def test_more_like_this_gives_the_order_of_the_search(browser, tmp_path):
    model, random = describe(), np.random.default_rng(0)
    # Close together and far from the origin, as a network's embeddings are.
    centre, way = random.normal(size=(2, 96))
    videos = [
        scored(tmp_path, f"{n}.mp4", model, [(None, sure_of(0))], [5 * centre + way * step / 12])
        for n, step in enumerate([0, 7, 2, 11, -4, 1, -9])
    ]
    results = store(tmp_path / "out", tmp_path, model, videos)
    browser.open(apezoo.report(results)).press("m")
    found = list(apezoo.similar(results, "0.mp4").video)
    assert browser.texts(".card", "title") == ["0.mp4", *found]
    assert order(browser) == list("0524163")


@pytest.mark.parametrize("multi_label", [False, True])
def test_budgets_equal_the_tables(browser, tmp_path, multi_label):
    model, random = describe(multi_label=multi_label), np.random.default_rng(1)
    videos = [
        scored(
            tmp_path,
            f"cam {n % 3}/{n}.mp4",
            model,
            [
                (walker(str(k), 4 * k, 39), random.dirichlet([0.4] * 3, 4) ** 0.5)
                for k in range(n % 4)
            ],
        )
        for n in range(9)
    ]
    results = store(tmp_path / "out", tmp_path, model, [*videos, failed(tmp_path, "cam 9/a.mp4")])
    browser.open(apezoo.report(results)).click("#tab-budgets")
    for kind, expected in ("camera", results.budget_by_camera), ("video", results.budget_by_video):
        file = browser.download(f"#download-{kind}s", tmp_path / f"{kind}.csv")
        rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
        assert [(row[kind], row["behaviour"]) for row in rows] == list(
            zip(expected[kind], expected.behaviour, strict=True)
        )
        for column in "bouts", "seconds", "observed_s", "share":
            found = [float(row[column] or "nan") for row in rows]
            assert found == pytest.approx(list(expected[column]), abs=2e-3, nan_ok=True)


def test_budgets_follow_corrections(browser, surveyed):
    browser.open(apezoo.report(surveyed)).press("2", "j", "x")
    browser.click("#tab-budgets")
    # Sitting: 3 s in tool.mp4, 3 s for the second of the pair, and 4 s in unsure.mp4.
    assert browser.texts("#overall b") == ["90.9%", "9.1%", "0"]
    browser.click("#with-corrections")
    assert browser.texts("#overall b") == ["73.3%", "20.0%", "6.7%"]


def test_a_long_list_is_paged_and_the_keys_cross_pages(browser, tmp_path):
    model = describe()
    videos = [scored(tmp_path, f"{n:02}.mp4", model, [(None, sure_of(0))]) for n in range(53)]
    browser.open(apezoo.report(store(tmp_path / "out", tmp_path, model, videos), thumbnails=0))
    assert len(order(browser)) == 50
    browser.click(".card:last-child")
    browser.press(Keys.DOWN)
    assert order(browser) == ["50", "51", "52"]
    assert browser.text("#clip-name") == "50.mp4"


def test_a_run_in_which_every_video_failed_opens_on_the_failures(browser, tmp_path):
    results = store(tmp_path / "out", tmp_path, describe(), [failed(tmp_path, "a.mp4")])
    browser.open(apezoo.report(results)).press("j", "1")
    assert browser.texts("main:not([hidden])", "id") == ["problems"]
