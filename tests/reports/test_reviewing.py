"""Correcting labels in headless Chromium, and what becomes of the corrections."""

import csv
import io

import numpy as np
from selenium.webdriver import Keys

import apezoo
from apezoo.labels.label_files import read_annotations, require_usable
from apezoo.results.corrections import read_corrections
from support.labels import film
from support.results import describe, scored, store, sure_of, survey, walker
from support.tiny import tiny_recipe


def labelled(file):
    annotations = read_annotations(file)
    require_usable(annotations)
    return [(i.video, i.track, *i.seconds, *i.behaviours) for i in annotations.items]


def open_pair(browser, results):
    browser.open(apezoo.report(results)).choose("#order", "name")
    return browser


def test_only_reviewed_bouts_reach_the_table_with_boxes_that_follow(browser, surveyed, tmp_path):
    open_pair(browser, surveyed).press(Keys.ENTER, "3")
    file = browser.download("#download", tmp_path / "corrections.csv")
    assert labelled(file) == [
        ("north/pair.mp4", "1", 0, 2, "walking"),
        ("north/pair.mp4", "1", 2, 3, "walking"),
        ("north/pair.mp4", "1", 3, 4, "tool_use"),
    ]
    given = read_annotations(file).videos["north/pair.mp4"].tracks["1"].boxes
    true = surveyed["north/pair.mp4"].tracks[0].boxes
    assert ((given - true) * [-1, -1, 1, 1] >= 0).all()
    assert np.abs(given - true).max() < 7


def test_splitting_typing_excluding_clearing_and_undoing(browser, surveyed, tmp_path):
    open_pair(browser, surveyed).press("." * 5, "s", "/Nut cracking", Keys.ENTER)
    assert browser.texts(".bout") == ["walking", "✓ Nut cracking", "sitting", "sitting"]
    browser.press(Keys.RIGHT, "x")
    assert browser.texts(".bout")[-1] == "✓ not an ape"
    browser.press("2", shift=True)
    browser.press("z")
    browser.press("3", "2", "k", Keys.BACKSPACE)
    assert browser.texts(".bout") == ["walking", "✓ Nut cracking", "✓ walking", "✓ not an ape"]
    assert labelled(browser.download("#download", tmp_path / "c.csv")) == [
        ("north/pair.mp4", "1", 0.5, 2, "Nut cracking"),
        ("north/pair.mp4", "1", 2, 3, "Nut cracking"),
        ("north/pair.mp4", "1", 3, 4, "walking"),
    ]


def test_an_animal_that_the_detector_missed_can_be_labelled(browser, surveyed, tmp_path):
    browser.open(apezoo.report(surveyed)).choose("#show", "blank")
    browser.press("2")
    file = browser.download("#download", tmp_path / "c.csv")
    assert labelled(file) == [("south/blank.mp4", None, 0, 4, "walking")]


def test_several_behaviours_or_none(browser, tmp_path):
    model = describe(multi_label=True)
    film(tmp_path / "a.mp4", 4)
    video = scored(tmp_path, "a.mp4", model, [(None, [[0.9, 0.9, 0], [0, 0.9, 0]])])
    open_pair(browser, store(tmp_path / "out", tmp_path, model, [video]))
    assert browser.texts(".bout") == ["sitting + walking", "walking"]
    browser.press("1", "3", Keys.ENTER, "2")
    assert labelled(browser.download("#download", tmp_path / "c.csv")) == [
        ("a.mp4", None, 0, 2, "tool_use", "walking"),
        ("a.mp4", None, 2, 4),
    ]


def test_the_browser_keeps_corrections_through_a_new_page(browser, surveyed):
    open_pair(browser, surveyed).press("3")
    assert open_pair(browser, surveyed).texts(".bout") == ["✓ tool use", "sitting", "sitting"]


def test_a_browser_that_cannot_store_says_so_and_still_downloads(browser, surveyed, tmp_path):
    command = browser.driver.execute_cdp_cmd
    script = command("Page.addScriptToEvaluateOnNewDocument", {"source": "delete window.indexedDB"})
    open_pair(browser, surveyed).press(Keys.RIGHT, "3")
    command("Page.removeScriptToEvaluateOnNewDocument", script)
    assert browser.texts("#unsaved", "hidden") == [False]
    file = browser.download("#download", tmp_path / "c.csv")
    assert labelled(file) == [("north/pair.mp4", "1", 3, 4, "tool_use")]


def test_tables_merge_by_time_and_are_never_rewritten(browser, surveyed, tmp_path):
    open_pair(browser, surveyed).press("3", "3")
    first = browser.download("#download", surveyed.folder / "corrections.csv")
    content = first.read_bytes()
    browser.forget()
    open_pair(browser, surveyed).press(Keys.LEFT, Keys.BACKSPACE, Keys.LEFT, "1")
    browser.download("#download", surveyed.folder / "corrections (1).csv")
    browser.forget()
    assert open_pair(browser, surveyed).texts(".bout") == ["✓ sitting", "sitting", "sitting"]
    assert first.read_bytes() == content


def test_corrections_find_their_animal_in_a_run_with_other_tracks(browser, surveyed, tmp_path):
    open_pair(browser, surveyed).press(Keys.RIGHT, "2", "3")
    # The second animal is now the first, and the first was not detected.
    again = survey(tmp_path, [(walker("1", 0, 39, (21, 0, 32, 15)), sure_of(0, 1))])
    open_pair(browser, again)
    assert browser.texts(".lane b") == ["#1", "#earlier 1"]
    assert labelled(browser.download("#download", tmp_path / "c.csv")) == [
        ("north/pair.mp4", "1", 1, 4, "tool_use"),
        ("north/pair.mp4", "earlier 1", 3, 4, "walking"),
    ]


def test_new_footage_under_an_old_name_gets_no_old_labels(browser, surveyed, tmp_path):
    open_pair(browser, surveyed).press(Keys.RIGHT, "3")
    timelines = [(walker("1", 0, 39, (0, 2, 20, 14)), sure_of(0))]
    other = scored(surveyed.root, "north/pair.mp4", surveyed.model, timelines, content="new card")
    open_pair(browser, store(surveyed.folder, surveyed.root, surveyed.model, [other]))
    assert browser.texts(".bout") == ["sitting"]
    assert "Set aside: 1 correction" in browser.text("#aside")
    (mark,) = read_corrections([browser.download("#download-aside", tmp_path / "c.csv")], [], [])
    assert (mark["video"], mark["labels"]) == ("north/pair.mp4", ["tool_use"])


def test_names_stay_text_and_read_back_the_same(browser, tmp_path):
    labels = ["</script><img src=x>", '=SUM(1;2,"3")', "NA", "S", "s", "-1", "eat, fruit", "0 1"]
    labels += ["__proto__", "Épouillage mutuel"]
    names = ["=1+1.mp4", "'=a.mp4", " +b.mp4", "<b>c.mp4", '@d,";e.mp4', "-f #?%20.mp4"]
    names += ["Taï/<!--<script>.mp4", "{{ 7 }}.mp4", "x&amp;y.mp4", "constructor/z.mp4"]
    root, model = tmp_path / "<i>videos", describe(labels)
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        film(root / name, 1)
    videos = [
        scored(root, name, model, [(walker("=t", 0, 9, category="<u>"), [np.eye(10)[n]])])
        for n, name in enumerate(sorted(names))
    ]
    open_pair(browser, store(tmp_path / "out", root, model, videos))
    assert browser.text("h1") == "<i>videos"
    for name, label in zip(sorted(names), labels, strict=True):
        assert browser.text("#clip-name") == name
        assert browser.text(".bout") == label.replace("_", " ")
        browser.until("document.getElementById('video').videoWidth")
        browser.press("a")
    file = browser.download("#download", tmp_path / "corrections.csv")
    browser.click("#tab-budgets")
    assert not browser.texts("u, img[src=x]")
    for table in file, browser.download("#download-videos", tmp_path / "budget.csv"):
        cells = [c for row in csv.reader(io.StringIO(table.read_text("utf-8-sig"))) for c in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    expected = list(zip(sorted(names), labels, strict=True))
    assert [(row[0], row[-1]) for row in labelled(file)] == expected
    marks = read_corrections([file], names, labels)
    assert [(mark["video"], *mark["labels"]) for mark in marks] == expected


def test_a_downloaded_table_trains_a_model(browser, cli, clips, tiny_run, tmp_path, no_plots):
    out = tmp_path / "out"
    assert cli("predict", tiny_run[0] / "model", clips.parent, "--out", out).exit_code == 0
    open_pair(browser, out).press("123" * 7)
    file = browser.download("#download", tmp_path / "corrections.csv")
    content = file.read_bytes()
    (out / "corrections.csv").write_bytes(content)
    assert cli("predict", tiny_run[0] / "model", clips.parent, "--out", out).exit_code == 0
    assert (out / "corrections.csv").read_bytes() == content
    model = apezoo.train(tiny_recipe(), file, tmp_path / "run", overrides={"train.epochs": 1})
    assert model.labels == ["across", "down", "still"]
