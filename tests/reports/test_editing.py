"""Correcting labels in a browser."""

import csv
import io
import random

import numpy as np
from selenium.webdriver import Keys

import apezoo
from apezoo.labels.label_files import read_annotations
from apezoo.results.corrections import read_corrections
from support.labels import film
from support.results import describe, scored, store, sure_of, walker
from support.review_pages import both

UNTOUCHED = ["walking", "sitting", "sitting"]


@both
def test_a_split_lasts_and_can_be_undone_or_joined(pages, surveyed):
    browser = pages.open(surveyed).press("j", "2", "k", "." * 5, "s")
    halves = ["walking", *UNTOUCHED]
    assert browser.reload().texts(".bout") == halves
    assert browser.press("z").texts(".bout") == UNTOUCHED
    assert pages.labelled() == [("north/tool.mp4", "1", 0, 2, "walking")]
    assert browser.press("s").texts(".bout") == halves
    assert browser.press("g").reload().texts(".bout") == UNTOUCHED
    # A reviewed bout's halves stay reviewed, and a join takes the chosen one's label.
    browser.press(Keys.ENTER, Keys.LEFT, "." * 5, "s", "3", Keys.LEFT)
    assert browser.texts(".bout")[:2] == ["✓ walking", "✓ tool use"]
    assert browser.press("g").texts(".bout") == ["✓ tool use", "sitting", "sitting"]


@both
def test_boxes_follow_a_walking_animal_on_the_page_and_into_training(pages, tmp_path):
    film(tmp_path / "a.mp4", 4)
    track = walker("1", 0, 39, (0, 2, 12, 14))
    track.boxes[:, ::2] += 10 - 10 * np.cos(np.arange(40) / 8)[:, None]
    video = scored(tmp_path, "a.mp4", describe(), [(track, sure_of(1, 1, 1, 1))])
    browser = pages.open(store(tmp_path / "out", tmp_path, describe(), [video]))
    for frame in 7, 14:
        browser.press("." * 7)
        left, width = (
            float(browser.text(".box", f"style.{key}")[:-1]) for key in ("left", "width")
        )
        drawn = np.array([left, left + width]) * video.width / 100
        assert np.abs(drawn - track.boxes[frame, ::2]).max() < 1.7
    browser.press(Keys.ENTER)
    assert pages.labelled() == [("a.mp4", "1", 0, 4, "walking")]
    given = read_annotations(pages.table()).videos["a.mp4"].tracks["1"].boxes
    assert np.abs(given - track.boxes).max() < 5


def test_a_double_click_judges_one_item(pages, surveyed):
    browser = pages.open(surveyed).double_click("#palette button:nth-child(3)")
    assert browser.texts(".bout") == ["✓ tool use", "sitting", "sitting"]
    assert browser.double_click("#exclude").texts(".bout")[1:] == ["✓ not an ape", "sitting"]
    browser.double_click("#confirm-clip")
    assert browser.text("#clip-name") == "north/tool.mp4"
    assert not browser.texts(".bout.reviewed")


def test_confirm_takes_what_was_typed(pages, surveyed):
    browser = pages.open(surveyed).press("/Tool Use").click("#confirm")
    browser.press("/nut cracking").click("#confirm-clip")
    assert [row[-1] for row in pages.labelled()] == ["tool_use", "nut cracking", "sitting"]


@both
def test_clear_brings_back_what_not_an_ape_covered(pages, surveyed):
    browser = pages.open(surveyed).press("3", "x")
    assert browser.texts(".bout") == ["✓ not an ape", "✓ not an ape", "sitting"]
    assert not read_annotations(pages.table()).items
    browser = pages.open(surveyed).press(Keys.LEFT, Keys.BACKSPACE)
    assert browser.texts(".bout") == ["✓ tool use", "sitting", "sitting"]


def test_a_mistyped_behaviour_leaves_the_palette_with_its_last_bout(pages, surveyed):
    browser = pages.open(surveyed).press("/wlaking", Keys.ENTER, "/grooming", Keys.ENTER)
    assert browser.texts("#palette button")[3:] == ["wlaking 4", "grooming 5"]
    assert browser.texts("#behaviour-orders option")[3:] == ["wlaking", "grooming"]
    browser.press(Keys.RIGHT, "2")
    assert browser.texts("#palette button")[3:] == ["grooming 4"]
    assert browser.reload().texts("#palette button")[3:] == ["grooming 4"]


def test_animals_that_the_detector_missed_can_be_labelled(pages, surveyed):
    browser = pages.open(surveyed).press("n", "." * 10, "s", "3")
    assert browser.texts(".bout")[3:] == ["not in view", "✓ tool use"]
    browser.choose("#show", "blank").press("2")
    assert pages.labelled() == [("south/blank.mp4", None, 0, 4, "walking")]
    assert "missed 1" in set(apezoo.Results(surveyed.folder).bouts.track)


def test_a_confirmed_blank_clip_says_so(pages, surveyed):
    browser = pages.open(surveyed).choose("#show", "blank").press(Keys.ENTER)
    assert browser.text(".bout") == "✓ no animal"
    assert (browser.text(".reason"), browser.text(".tick")) == ("no animal", "✓ done")


def test_several_behaviours_or_none(pages, tmp_path):
    model = describe(multi_label=True)
    film(tmp_path / "a.mp4", 4)
    video = scored(tmp_path, "a.mp4", model, [(None, [[0.9, 0.9, 0], [0, 0.9, 0]])])
    browser = pages.open(store(tmp_path / "out", tmp_path, model, [video]))
    assert browser.texts(".bout") == ["sitting + walking", "walking"]
    browser.press("1", "3", Keys.ENTER, "2")
    assert pages.labelled() == [("a.mp4", None, 0, 2, "tool_use", "walking"), ("a.mp4", None, 2, 4)]


def timelines(browser):
    """Each bout as the page draws it."""
    return browser.value(
        """[...document.querySelectorAll('.lane:has(.bout)')].map(lane => [
            lane.querySelector('span').textContent,
            [...lane.querySelectorAll('.bout')].map(b => [b.style.left, b.textContent])])"""
    )


def answers_on_page(browser):
    """What each animal does in each tenth of a second of a 4 s clip, and whether it is ticked."""
    script = """[...document.querySelectorAll('.bout')].map(b => [
        b.closest('.lane').querySelector('b').textContent,
        b.style.left, b.style.width, b.textContent])"""
    found = {}
    for lane, left, width, text in browser.value(script):
        first, tenths = (round(0.4 * float(part[:-1])) for part in (left, width))
        name = text.removeprefix("✓ ").replace(" ", "_")
        if name in ("sitting", "walking", "tool_use", "play"):
            key = lane.removeprefix("#").replace("Whole frame", "")
            found |= {(key, n): (name, "✓" in text) for n in range(first, first + tenths)}
    return found


def answers_in_folder(folder, name):
    results = apezoo.Results(folder)
    return {
        (lane.id, n): (*span.labels, span.source == "correction")
        for lane in results.answer(results[name]).lanes
        for span in lane.spans
        if span.labels
        for n in range(round(span.start / 100), round(span.end / 100))
    }


@both
def test_random_edits_undos_and_reloads_leave_page_and_table_agreeing(pages, surveyed):
    chance, browser = random.Random(f"{pages.kind} 0"), pages.open(surveyed)
    edits = [*"123xagzzzn", Keys.ENTER, Keys.BACKSPACE, Keys.BACKSPACE, "...s", "......s"]
    edits += [f"/play{Keys.ENTER}", Keys.RIGHT, Keys.RIGHT, Keys.LEFT, "k", "k", "k", "reload"]
    edits += ["pig", "chimpanzee"]
    seen = set()

    def every_clip():
        for place in range(1, 5):
            yield browser.click(f".card:nth-child({place})").text("#clip-name")

    untouched = [timelines(browser) for _ in every_clip()]
    browser.click(".card")
    for _ in range(2):
        for edit in chance.choices(edits, k=35):
            if edit == "reload":
                browser.reload()
            elif edit not in ("pig", "chimpanzee"):
                browser.press(edit)
            elif browser.press("w").text("#naming", "open"):
                browser.press(edit + Keys.ENTER)
        assert browser.text("#fault") == ""
        pages.table()
        for name in every_clip():
            shown = answers_on_page(browser)
            assert shown == answers_in_folder(surveyed.folder, name)
            seen |= set(shown.values())
        browser.click(".card")
    assert len(seen) > 2
    edited = [timelines(browser) for _ in every_clip()]
    while not browser.text("#undo", "disabled"):
        browser.press("z")
    assert [timelines(browser) for _ in every_clip()] == untouched != edited


@both
def test_names_stay_text_and_read_back_the_same(pages, tmp_path):
    labels = ["</script><img src=x>", '=SUM(1;2,"3")', "NA", "S", "s", "-1", "eat, fruit", "0 1"]
    labels += ["__proto__", "Épouillage mutuel"]
    names = ["=1+1.mp4", "'=a.mp4", " +b.mp4", "<b>c.mp4", '@d,";e.mp4', "-f #?%20.mp4"]
    names += ["Taï/<!--<script>.mp4", "{{ 7 }}.mp4", "x&amp;y.mp4", "constructor/z.mp4"]
    root, model = tmp_path / "<i>videos", describe(labels)
    for n, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        film(root / name, 1, shade=9 * n)
    videos = [
        scored(root, name, model, [(walker("=t", 0, 9, category="<u>"), [np.eye(10)[n]])])
        for n, name in enumerate(sorted(names))
    ]
    browser = pages.open(store(tmp_path / "out", root, model, videos))
    assert browser.text("h1") == "<i>videos"
    for name, label in zip(sorted(names), labels, strict=True):
        assert browser.text("#clip-name") == name
        assert browser.text(".bout") == label.replace("_", " ")
        browser.until("document.getElementById('video').videoWidth")
        browser.press("a")
    file = pages.table()
    browser.click("#tab-budgets")
    assert not browser.texts("u, img[src=x]")
    for table in file, browser.download("#download-videos", tmp_path / "budget.csv"):
        cells = [c for row in csv.reader(io.StringIO(table.read_text("utf-8-sig"))) for c in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    expected = list(zip(sorted(names), labels, strict=True))
    assert [(row[0], row[-1]) for row in pages.labelled()] == expected
    marks = read_corrections([file], names, labels)
    assert [(mark["video"], *mark["labels"]) for mark in marks] == expected
