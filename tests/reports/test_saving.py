"""What becomes of decisions: in two tabs, on a full disk, after a kill, and in training."""

import errno
import shutil

import psutil
from selenium.webdriver import Keys

import apezoo
from apezoo.results.corrections import read_corrections
from support.browser import Browser
from support.results import scored, store, sure_of, survey, walker
from support.review_pages import both, command, offline, on
from support.tiny import tiny_recipe


@on("served", "offline", "served-firefox", "offline-firefox")
def test_a_second_tab_cannot_overwrite_what_it_has_not_shown(pages, surveyed):
    browser = pages.open(surveyed)
    first = browser.new_tab()
    browser.open(pages.address).choose("#order", "name")
    second = browser.driver.current_window_handle
    browser.to_tab(first).press("3")
    browser.to_tab(second).press("a")
    assert browser.text("#fault").startswith("Not saved: this clip was just changed")
    assert browser.texts(".bout") == ["✓ tool use", "sitting", "sitting"]
    browser.press("a")
    assert [row[-1] for row in pages.labelled()] == ["tool_use", "sitting", "sitting"]
    # Nor can undo in the first tab take away what the second has built on it.
    browser.to_tab(first).press("z", "z")
    assert "changed elsewhere" in browser.text("#toast")
    assert [row[-1] for row in pages.labelled()] == ["tool_use", "sitting", "sitting"]


@on("served", "served-firefox")
def test_a_killed_server_has_kept_what_the_page_showed(pages, surveyed):
    with command(surveyed.folder) as (server, address):
        browser = pages.browser.open(address).choose("#order", "name").press("3", "2")
        server.kill()
        server.wait()
        browser.press("3")
    assert browser.text("#fault").startswith("Not saved. The review server does not answer")
    shown = ["✓ tool use", "✓ walking", "sitting"]
    assert browser.texts(".bout") == shown
    assert pages.open(surveyed).texts(".bout") == shown


def test_a_killed_browser_loses_nothing(pages, surveyed, tmp_path):
    pages.open(surveyed)
    doomed = Browser(tmp_path)
    try:
        doomed.open(pages.address).choose("#order", "name").press(Keys.RIGHT, "3")
    finally:
        driver = psutil.Process(doomed.driver.service.process.pid)
        for process in [*driver.children(recursive=True), driver]:
            process.kill()
    assert pages.labelled() == [("north/pair.mp4", "1", 3, 4, "tool_use")]


@on("served", "served-firefox")
def test_a_full_disk_is_shown_at_once_and_nothing_moves_on(pages, surveyed, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    browser = pages.open(surveyed).press("3")
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        browser.press("2")
    assert "Not saved" in browser.find("#fault").text
    assert "No space left" in browser.text("#fault")
    assert browser.text(".bout.chosen") == "sitting"
    assert [row[-1] for row in pages.labelled()] == ["tool_use"]
    assert not browser.press("2").find("#fault").is_displayed()
    assert [row[-1] for row in pages.labelled()] == ["tool_use", "walking"]


@offline
def test_the_browser_keeps_corrections_through_a_new_page(pages, surveyed):
    pages.open(surveyed).press("3")
    assert pages.open(surveyed).texts(".bout") == ["✓ tool use", "sitting", "sitting"]


@offline
def test_a_browser_that_cannot_store_says_so_and_still_downloads(pages, surveyed):
    run = pages.browser.driver.execute_cdp_cmd
    script = run("Page.addScriptToEvaluateOnNewDocument", {"source": "delete window.indexedDB"})
    browser = pages.open(surveyed).press(Keys.RIGHT, "3")
    run("Page.removeScriptToEvaluateOnNewDocument", script)
    assert "cannot keep" in browser.find("#unkept").text
    assert pages.labelled() == [("north/pair.mp4", "1", 3, 4, "tool_use")]


@both
def test_tables_merge_by_time_and_others_are_never_rewritten(pages, surveyed):
    pages.open(surveyed).press("3", "3")
    first = pages.table().rename(surveyed.folder / "corrections from Ada.csv")
    content = first.read_bytes()
    pages.browser.forget()
    pages.open(surveyed).press(Keys.LEFT, Keys.BACKSPACE, Keys.LEFT, "1")
    pages.table()
    pages.browser.forget()
    assert pages.open(surveyed).texts(".bout") == ["✓ sitting", "sitting", "sitting"]
    assert first.read_bytes() == content


@offline
def test_corrections_find_their_animal_in_a_run_with_other_tracks(pages, surveyed, tmp_path):
    pages.open(surveyed).press(Keys.RIGHT, "2", "3")
    # The second animal is now the first, and the first was not detected.
    again = survey(tmp_path, [(walker("1", 0, 39, (21, 0, 32, 15)), sure_of(0, 1))])
    browser = pages.open(again)
    assert browser.texts(".bout") == ["sitting", "walking"]
    browser.download("#download-aside", again.folder / "corrections-set-aside.csv")
    assert pages.open(again).texts(".lane b") == ["#1", "earlier 1"]
    assert not browser.find("#aside").is_displayed()
    assert pages.labelled() == [
        ("north/pair.mp4", "1", 1, 4, "tool_use"),
        ("north/pair.mp4", "earlier 1", 3, 4, "walking"),
    ]


@offline
def test_new_footage_under_an_old_name_gets_no_old_labels(pages, surveyed, tmp_path):
    pages.open(surveyed).press(Keys.RIGHT, Keys.RIGHT, "3")
    timelines = [(walker("1", 0, 39, (0, 2, 20, 14)), sure_of(0))]
    other = scored(surveyed.root, "north/pair.mp4", surveyed.model, timelines, content="new card")
    browser = pages.open(store(surveyed.folder, surveyed.root, surveyed.model, [other]))
    assert browser.texts(".bout") == ["sitting"]
    assert "Set aside: 1 row" in browser.text("#aside")
    (mark,) = read_corrections([browser.download("#download-aside", tmp_path / "c.csv")])
    assert (mark["video"], mark["labels"]) == ("north/pair.mp4", ["tool_use"])


@both
def test_released_corrections_load_unchanged(pages, test_data, tmp_path):
    released = test_data / "released/a56fa6d"
    folder = shutil.copytree(released / "results", tmp_path / "out")
    table = shutil.copyfile(released / "corrections.csv", folder / "corrections-old.csv")
    browser = pages.open(folder)
    assert browser.texts(".bout.reviewed") == ["✓ standing", "✓ not an ape"]
    browser.press("a")
    assert pages.table().is_file()
    assert table.read_bytes() == (released / "corrections.csv").read_bytes()


def test_a_reviewed_folder_trains_a_model(pages, cli, clips, tiny_run, tmp_path, no_plots):
    out = tmp_path / "out"
    assert cli("predict", tiny_run[0] / "model", clips.parent, "--out", out).exit_code == 0
    pages.open(out).press(*"123" * 7)
    content = pages.table().read_bytes()
    assert cli("predict", tiny_run[0] / "model", clips.parent, "--out", out).exit_code == 0
    assert pages.table().read_bytes() == content
    model = apezoo.train(tiny_recipe(), out, tmp_path / "run", overrides={"train.epochs": 1})
    assert model.labels == ["across", "down", "still"]
