"""Playing video in a browser."""

import shutil
from dataclasses import replace

import pytest
from selenium.webdriver import Keys

import apezoo
from apezoo.reports.overlay import write_overlays
from support.browser import VIDEO
from support.results import describe, scored, store, sure_of, survey, walker
from support.review_pages import both, offline, on
from support.sound_film import sound_film

SHADE = f"""(() => {{
  const pen = new OffscreenCanvas(1, 1).getContext('2d');
  pen.drawImage({VIDEO}, 0, 0, 1, 1);
  return pen.getImageData(0, 0, 1, 1).data[1];
}})()"""
SHOWING = f"{VIDEO}.readyState > 1 && !{VIDEO}.seeking"


@on("served", "offline", "served-firefox", "offline-firefox")
def test_play_plays_the_whole_clip_and_the_ruler_reaches_all_of_it(pages, surveyed):
    early = [(walker("1", 0, 9, (4, 2, 20, 14)), sure_of(0, 1))]
    video = scored(surveyed.root, "north/pair.mp4", surveyed.model, early)
    browser = pages.open(store(surveyed.folder, surveyed.root, surveyed.model, [video]))
    browser.until(SHOWING)
    browser.click_along(".ruler .track", 0.75)
    assert browser.value(f"{VIDEO}.currentTime") == pytest.approx(3, abs=0.05)
    browser.choose("#speed", "4").press(Keys.LEFT, Keys.SPACE).until(f"{VIDEO}.ended")
    assert browser.value(f"{VIDEO}.played.end(0) - {VIDEO}.played.start(0)") > 3.8


@on("served", "served-firefox")
@pytest.mark.parametrize(
    ("name", "codec", "fps"), [("a.AVI", "mjpeg", 10), ("a.ASF", "msmpeg4", 1)]
)
def test_a_blank_clip_in_a_trap_format_plays_and_seeks(pages, tmp_path, name, codec, fps):
    sound_film(tmp_path / name, codec, seconds=20, fps=fps)
    video = scored(tmp_path, name, describe(), [])
    browser = pages.open(store(tmp_path / "out", tmp_path, describe(), [video]))
    # The picture grows lighter by ten each second.
    for second in 0.45, 17.45, 9.45:
        browser.click_along(".ruler .track", second / 20).until(SHOWING)
        browser.until(f"Math.abs({SHADE} - {20 + 10 * int(second * fps) / fps}) < 5")
    browser.choose("#speed", "4").press(Keys.SPACE).until(f"{VIDEO}.ended")
    assert browser.value(f"{VIDEO}.currentTime") == pytest.approx(20, abs=0.1)
    assert browser.text("#clip-note") == ""


@offline
def test_an_offline_page_names_the_cure_for_a_blank_avi(pages, tmp_path):
    sound_film(tmp_path / "blank.AVI", "mjpeg", seconds=1)
    video = scored(tmp_path, "blank.AVI", describe(), [])
    browser = pages.open(store(tmp_path / "out", tmp_path, describe(), [video]))
    note = browser.until("document.getElementById('clip-note').textContent")
    assert "apezoo review" in note
    assert "overlay" not in note


@offline
def test_the_overlay_stands_in_and_a_bout_can_be_looped(pages, surveyed):
    write_overlays(surveyed)
    (surveyed.root / "north/tool.mp4").write_bytes(b"no browser plays this")
    browser = pages.open(surveyed, "rarity")
    browser.until(f"{VIDEO}.currentSrc.endsWith('/out/overlays/north/tool.mp4') && {SHOWING}")
    browser.value(f"{VIDEO}.addEventListener('seeked', () => window.loops = ++window.loops || 1)")
    browser.choose("#speed", "2").press("l").until("window.loops > 2")
    assert browser.text(".bout.chosen") == "tool use"


@both
def test_a_folder_that_has_moved_keeps_its_videos(pages, tmp_path):
    page = apezoo.report(survey(tmp_path / "before"), thumbnails=0)
    moved = (tmp_path / "before").rename(tmp_path / "after") / "out"
    browser = pages.open(moved) if pages.kind == "served" else pages.browser.open(moved / page.name)
    browser.until(f"{VIDEO}.videoWidth || document.getElementById('clip-note').textContent")
    assert browser.text("#clip-note") == ""


@offline
def test_a_page_that_is_sent_on_alone_keeps_its_pictures(pages, surveyed, tmp_path):
    page = shutil.copy(apezoo.report(surveyed), tmp_path / "sent.html")
    shutil.rmtree(surveyed.root)
    shutil.rmtree(surveyed.folder)
    browser = pages.browser.open(tmp_path / page)
    browser.until("document.getElementById('clip-note').textContent.startsWith('Stills only')")
    browser.until("[...document.images].every(image => image.naturalWidth)")
    assert len(browser.texts(".card img")) == 4
    fetched = browser.value("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(address.startswith("file:") for address in fetched)


@both
def test_another_file_under_a_videos_name_is_not_shown(pages, surveyed):
    video = surveyed["north/pair.mp4"]
    longer = replace(video.origin, size=video.path.stat().st_size + 1)
    store(surveyed.folder, surveyed.root, surveyed.model, [replace(video, origin=longer)])
    browser = pages.open(surveyed)
    note = browser.until("document.getElementById('clip-note').textContent")
    assert note == "No picture. Another file has taken this video's name."
    browser.press("j").until(f"{VIDEO}.videoWidth == 32")


def test_zoom_enlarges_the_chosen_animal_within_the_picture(pages, surveyed):
    browser = pages.open(surveyed)
    rectangles = "#stage, .box.chosen", "getBoundingClientRect().toJSON()"
    _, before = browser.texts(*rectangles)
    stage, box = browser.press("f").texts(*rectangles)
    assert box["height"] == pytest.approx(0.8 * stage["height"], abs=1)
    assert box["height"] > before["height"]
    assert stage["left"] - 1 <= box["left"] < box["right"] <= stage["right"]
