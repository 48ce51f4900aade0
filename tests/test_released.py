"""What a released version saved still opens, whole."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import apezoo
from support.results import scored, store

RELEASES = ["a56fa6d"]


@pytest.fixture(params=RELEASES)
def released(request, test_data):
    return test_data / "released" / request.param


@pytest.fixture
def results(released, tmp_path):
    return shutil.copytree(
        released / "results", tmp_path / "results", copy_function=shutil.copyfile
    )


@pytest.mark.parametrize("name", ["quick", "dual-small"])
def test_a_model_gives_its_recorded_scores(released, test_data, name):
    model = apezoo.load(released / name, device="cpu", precision="fp32")
    windows = model.predict(test_data / "camera-traps" / "chimps.mp4", boxes="none").windows
    recorded = pd.read_csv(released / f"{name}-windows.csv")
    columns = ["start_s", "end_s", *model.labels]
    np.testing.assert_allclose(windows[columns], recorded[columns], atol=2e-3)


def test_results_give_the_tables_that_they_were_saved_with(released, results):
    for table in ("windows", "bouts"):
        recorded = pd.read_csv(released / "results" / f"{table}.csv", dtype={"track": str})
        found = getattr(apezoo.Results(results), table)[list(recorded.columns)]
        pd.testing.assert_frame_equal(found, recorded, check_dtype=False)


def test_results_report_with_their_corrections(released, results, cli):
    shutil.copy(released / "corrections.csv", results)
    assert cli("report", results).exit_code == 0
    page = (results / "report.html").read_text()
    assert "chimps.mp4" in page
    assert "excluded" in page


@pytest.mark.parametrize("format", ["boris", "megadetector", "mot"])
def test_results_export(results, format):
    path = apezoo.export(results, format).path
    files = [file for file in (path, *path.rglob("*")) if file.is_file()]
    assert any("chimps" in file.name + file.read_text() for file in files)


def test_corrections_reach_the_budget(released, results):
    shutil.copy(released / "corrections.csv", results)
    apezoo.export(results, "boris")
    budget = pd.read_csv(results / "budget_by_camera.csv").set_index(["camera", "behaviour"])
    assert budget.loc["pool/cam 7", "standing"][["observed_s", "seconds"]].tolist() == [75.2, 8]


def test_a_released_run_goes_on_and_gains_its_times(released, test_data, tmp_path):
    shutil.copy(test_data / "forest" / "videos" / "09.mp4", path := tmp_path / "09.mp4")
    model = apezoo.load(released / "dual-small", device="cpu", precision="fp32")
    video = scored(tmp_path, path.name, model.description, [])
    video = replace(video, origin=replace(video.origin, size=path.stat().st_size))
    # As that version wrote them for this model.
    settings = {"method": 1, "model": "fb675302dafb89ddf93e01172c97a7e7"}
    settings |= {"precision": "fp32", "boxes": "none"}
    earlier = store(tmp_path / "out", tmp_path, model.description, [video])
    earlier.run.model_copy(update={"settings": settings}).write(earlier.folder)
    videos = apezoo.predict(model, tmp_path, earlier.folder, boxes="none").videos
    assert (videos.status[0], videos.recorded_at[0]) == ("no_animals", "2014-11-02T03:28:10")
