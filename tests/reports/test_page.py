"""What the page shows, in headless Chromium."""

import csv
from dataclasses import replace
from threading import Event, Thread

import numpy as np
import pytest
from selenium.webdriver import Keys

import apezoo
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.reports.sitting import Sitting
from apezoo.results.bouts import find_bouts
from apezoo.results.own_coding import add_coding
from apezoo.video.tracks import Naming
from support.labels import write
from support.results import describe, failed, scored, store, sure_of, walker
from support.review_pages import both, offline, order


def test_clips_are_ranked_by_rarity_doubt_and_behaviour(pages, surveyed):
    browser = pages.open(surveyed, None)
    assert order(browser) == ["tool", "pair", "unsure", "blank"]
    assert browser.text(".bout.chosen") == "tool use"
    browser.choose("#order", "doubt")
    assert order(browser)[0] == "unsure"
    browser.choose("#order", ":walking")
    assert order(browser) == ["pair", "unsure", "tool", "blank"]
    assert browser.texts(".bout") == ["walking", "sitting", "sitting"]
    browser.choose("#camera", "south")
    assert order(browser) == ["unsure", "blank"]
    browser.click("#search")
    browser.press("BLA")
    assert order(browser) == ["blank"]
    browser.press("x")
    assert browser.text("#cards") == "No clip matches."


def test_caveats_and_failures_are_shown(pages, surveyed):
    browser = pages.open(surveyed, None)
    assert "zero-shot: its labels are a first pass" in browser.text("#caveats")
    assert "no evidence of an ape" in browser.find("#caveats").text
    assert "detector: bear 0.80" in browser.text("#timeline")
    browser.click("#tab-problems")
    name, status, cause = browser.texts("#problem-table td")
    assert (name, status, cause[:11]) == ("south/broken.mp4", "failed", "It is empty")


def named(root, name, timelines, species, unsure=None):
    video = scored(root, name, describe(), timelines)
    arrays = dict(video.arrays)
    if unsure:
        windows = video.window_tracks, video.window_seconds, video.scores
        bouts = find_bouts(*windows, None, np.array(unsure, bool))
        arrays |= {f"bout_{key}": array for key, array in bouts._asdict().items()}
        arrays["window_unsure"] = np.array(unsure, bool)
    status = "ok" if len(video.scores) else "other_animals"
    return replace(video, status=status, arrays=arrays, track_species=species)


@pytest.fixture
def forest(tmp_path):
    """An ape and a duiker, an elephant alone, and what may or may not be an ape."""
    ape, none = Naming("chimpanzee", 0.9), np.zeros((0, 3))
    pair = [(walker("1", 0, 39), sure_of(2, 2, 0, 0)), (walker("2", 10, 29, (40, 8, 60, 24)), none)]
    duiker, elephant = Naming("duiker", 0.8, False), Naming("elephant", 0.99, False)
    lone = [(walker("1", 0, 39), none)]
    videos = [
        named(tmp_path, "ape.mp4", pair, {"1": ape, "2": duiker}, unsure=[0, 0, 1, 0]),
        named(tmp_path, "elephant.mp4", lone, {"1": elephant}),
        named(tmp_path, "maybe.mp4", lone, {"1": Naming("baboon", 0.5, False, True)}),
    ]
    return store(tmp_path / "out", tmp_path, describe(), videos)


@both
def test_species_unsure_time_and_doubtful_tracks_are_shown(pages, forest):
    browser = pages.open(forest, None)
    assert order(browser) == ["maybe", "ape", "elephant"]
    assert browser.texts(".reason") == ["baboon?0.50", "sitting0.90", "elephant"]
    assert browser.texts(".bout") == ["baboon", "no ape found"]
    browser.press("a")
    assert browser.texts(".lane small") == ["chimpanzee 0.90", "duiker 0.80"]
    assert browser.texts(".bout") == ["tool use", "unsure", "sitting", "duiker"]
    browser.press("a", "a", "r")
    assert order(browser) == ["ape", "elephant", "maybe"]
    assert browser.texts(".bout") == ["✓ tool use", "✓ cannot tell", "✓ sitting", "duiker"]
    assert browser.texts(".tick") == ["✓ done"] * 3
    pages.table()
    results = apezoo.Results(forest.folder)
    assert all(results.answer(video).complete for video in results)
    browser.click("#tab-budgets").click("#with-corrections")
    assert "could not tell for another 1.0 s" in browser.text("#unsure-time")


@both
def test_a_tracks_species_can_be_corrected(pages, forest):
    def lanes():
        pages.table()
        results = apezoo.Results(forest.folder)
        return [(lane.species, lane.study) for lane in results.answer(results["ape.mp4"]).lanes]

    browser = pages.open(forest).press("2", "w", f"Red river hog{Keys.ENTER}")
    assert browser.texts(".bout")[:3] == ["✓ Red river hog"] * 3
    browser.press(Keys.RIGHT, Keys.RIGHT, "w", f"Chimpanzee{Keys.ENTER}")
    assert browser.texts(".lane small") == ["✓ Red river hog", "✓ chimpanzee"]
    browser.press("1")
    assert lanes() == [("Red river hog", False), ("chimpanzee", True)]
    browser.press("k", Keys.BACKSPACE)
    assert browser.texts(".bout") == ["✓ walking", "unsure", "sitting", "✓ sitting"]
    assert lanes() == [("chimpanzee", True)] * 2
    browser.press("w", f"pig{Keys.ENTER}", "3")
    assert lanes() == [("chimpanzee", True)] * 2


def test_rankings_and_cards_follow_corrections(pages, surveyed):
    browser = pages.open(surveyed, "rarity").press("x")
    assert browser.texts(".reason")[0] == "not an ape"
    assert order(browser.reload()) == ["pair", "unsure", "blank", "tool"]
    assert order(browser.choose("#order", ":tool_use"))[-2:] == ["tool", "blank"]
    browser.choose("#order", "doubt").press("3", "r")
    assert order(browser)[0] == "pair"
    assert order(browser.choose("#order", ":tool_use"))[0] == "unsure"


@both
def test_clips_that_the_user_has_coded_count_as_reviewed(pages, surveyed, tmp_path):
    rows = "north/pair.mp4,Flo,0,2,grooming\nnorth/pair.mp4,Flo,3,3,call\n"
    table = write(tmp_path / "mine.csv", f"video,subject,start,end,behaviour\n{rows}")
    add_coding(surveyed, table, {"gaps": "none"})
    browser = pages.open(surveyed)
    assert browser.texts(".tick") == ["✓ coded"]
    assert browser.press("1", "x").texts(".bout")[-2:] == ["✓ grooming", "✓ call"]
    assert "Your own coding" in browser.text("#toast")
    assert order(browser.choose("#show", "open")) == ["tool", "blank", "unsure"]
    browser.click("#tab-budgets")
    rows = browser.download("#download-cameras", tmp_path / "budget.csv").read_text("utf-8-sig")
    expected = apezoo.Results(surveyed.folder).budget_by_camera.set_index(["camera", "behaviour"])
    for row in csv.DictReader(rows.splitlines()):
        for column in "bouts", "seconds", "observed_s":
            assert float(row[column]) == expected[column][row["camera"], row["behaviour"]]


def test_the_random_sample_is_a_queue_in_its_drawn_order(pages, surveyed):
    names = apezoo.sample(surveyed.folder, 3, seed=1)
    browser = pages.open(surveyed, None)
    assert browser.texts(".card", "title") == names != sorted(names)
    assert browser.press("a").text("#sample-count") == "1 of 3"
    assert pages.open(surveyed, None).text("#clip-name") == names[1]
    browser.press("a", "a")
    assert apezoo.sample(surveyed.folder, 3) == []


@both
def test_a_reload_keeps_the_clip_the_order_and_undo(pages, surveyed):
    browser = pages.open(surveyed).choose("#camera", "north").press("3", "j", "." * 3).reload()
    assert (order(browser), browser.text("#clip-name")) == (["pair", "tool"], "north/tool.mp4")
    assert browser.text("#clock").startswith("0:00.3")
    assert browser.press("z").texts(".bout") == ["walking", "sitting", "sitting"]


def test_a_small_laptop_shows_every_timeline_behaviour_and_score(pages, tmp_path):
    model = describe(load_ethogram("panaf500").labels, status="zero-shot")
    crowd = [(walker(str(n), n, 39), 0.9 * np.eye(9)[[0, 0]]) for n in range(8)]
    videos = [scored(tmp_path, f"site/camera 1/PICT000{n}.AVI", model, crowd) for n in range(4)]
    run = pages.browser.driver.execute_cdp_cmd
    screen = {"width": 1366, "height": 641, "deviceScaleFactor": 1, "mobile": False}
    run("Emulation.setDeviceMetricsOverride", screen)
    browser = pages.open(store(tmp_path / "out", tmp_path, model, videos), "rarity")
    # Whatever is scrolled away or cut off is not what a click at its far corner would reach.
    whole = """matches('*') && (({right, bottom}) => e.contains(
        document.elementFromPoint(right - 4, bottom - 4)))(e.getBoundingClientRect())"""
    seen = [browser.texts(each, whole) for each in (".bout", ".editor button", ".figure")]
    height = browser.find("#stage").size["height"]
    run("Emulation.clearDeviceMetricsOverride", {})
    assert seen == [[True] * 8, [True] * 18, [True] * 4]
    assert height > 220


def test_clips_that_are_read_late_join_the_list_and_the_open_one_stays(
    pages, surveyed, monkeypatch
):
    load, read, go_on = Sitting.load, Sitting._read, Event()

    def slowly(sitting, name):
        if name == "north/tool.mp4":
            go_on.wait(60)
        return read(sitting, name)

    monkeypatch.setattr(Sitting, "_read", slowly)
    monkeypatch.setattr(Sitting, "load", lambda each: Thread(target=load, args=[each]).start())
    browser = pages.open(surveyed, None).press("3")
    assert "1 of 5 videos" in browser.text("#loading")
    go_on.set()
    browser.until("document.querySelectorAll('.card').length == 4")
    assert order(browser) == ["pair", "tool", "unsure", "blank"]
    assert browser.text("#clip-name") == "north/pair.mp4"


@both
def test_more_like_this_gives_the_order_of_the_search_and_a_way_back(pages, tmp_path):
    model, random = describe(), np.random.default_rng(0)
    # Close together and far from the origin, as a network's embeddings are.
    centre, way = random.normal(size=(2, 96))
    videos = [
        scored(tmp_path, f"{n}.mp4", model, [(None, sure_of(0))], [5 * centre + way * step / 12])
        for n, step in enumerate([0, 7, 2, 11, -4, 1, -9])
    ]
    results = store(tmp_path / "out", tmp_path, model, videos)
    browser = pages.open(results, None).press("m")
    found = list(apezoo.similar(results, "0.mp4").video)
    assert browser.texts(".card", "title") == ["0.mp4", *found]
    assert order(browser) == list("0524163")
    assert order(browser.press("j", "m").reload())[0] == "5"
    assert browser.press("b").text("#clip-name") == "5.mp4"
    assert order(browser.click("#back")) == list("0123456")


@pytest.mark.parametrize("multi_label", [False, True])
def test_budgets_equal_the_tables(pages, tmp_path, multi_label):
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
    browser = pages.open(results, None).click("#tab-budgets")
    for kind, expected in ("camera", results.budget_by_camera), ("video", results.budget_by_video):
        file = browser.download(f"#download-{kind}s", tmp_path / f"{kind}.csv")
        rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
        for column in kind, "camera", "behaviour":
            assert [row[column] for row in rows] == list(expected[column])
        for column in "bouts", "seconds", "observed_s", "share":
            found = [float(row[column] or "nan") for row in rows]
            assert found == pytest.approx(list(expected[column]), abs=2e-3, nan_ok=True)


def test_budgets_follow_corrections(pages, surveyed):
    browser = pages.open(surveyed, None).press("2", "j", "x")
    browser.click("#tab-budgets")
    # Sitting: 3 s in tool.mp4, 3 s for the second of the pair, and 4 s in unsure.mp4.
    assert browser.texts("#overall b") == ["90.9%", "9.1%", "0"]
    browser.click("#with-corrections")
    assert browser.texts("#overall b") == ["73.3%", "20.0%", "6.7%"]


@offline
def test_a_whole_frame_budget_is_not_said_to_count_animals(pages, tmp_path):
    video = scored(tmp_path, "a.mp4", describe(), [(None, sure_of(0))])
    browser = pages.open(store(tmp_path / "out", tmp_path, describe(), [video]))
    caption = browser.click("#tab-budgets").find("#budgets > p").text
    assert "counts once" in caption
    assert "Two animals" not in caption


def test_a_long_list_is_paged_and_the_keys_cross_pages(pages, tmp_path):
    model = describe()
    videos = [scored(tmp_path, f"{n:02}.mp4", model, [(None, sure_of(0))]) for n in range(53)]
    browser = pages.open(store(tmp_path / "out", tmp_path, model, videos), None)
    assert len(order(browser)) == 50
    browser.click(".card:last-child")
    browser.press(Keys.DOWN)
    assert order(browser) == ["50", "51", "52"]
    assert browser.text("#clip-name") == "50.mp4"


def test_a_run_in_which_every_video_failed_opens_on_the_failures(pages, tmp_path):
    results = store(tmp_path / "out", tmp_path, describe(), [failed(tmp_path, "a.mp4")])
    browser = pages.open(results, None).press("j", "1")
    assert browser.texts("main:not([hidden])", "id") == ["problems"]
