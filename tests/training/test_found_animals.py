"""Training by ridge regression from end to end, with a detector of bright patches."""

import json

import numpy as np
import pytest

import apezoo
import apezoo.plugin_api
import apezoo.training.found_animals
from apezoo.errors import ConfigError, WeightsError
from apezoo.zoo.sample_table import read_samples
from support.predicting import Bright
from support.tiny import DIRECTIONS, moving_patch, write_video

pytestmark = pytest.mark.usefixtures("no_plots")
NAMES = list(DIRECTIONS)
SMALL = {
    "streams": {"posture": None, "looks": None, "motion": {"size": 32}},
    "sampling": {"frames": 4, "max_windows": 1, "context": 0.4},
    "train.detector": "bright",
}


class Blind(Bright):
    def detect(self, images):
        return super().detect([np.zeros_like(image) for image in images])


class Unreachable(Bright):
    def load(self, compute):
        raise WeightsError("it could not be downloaded.")


@pytest.fixture(autouse=True)
def detectors():
    for kind in (Bright, Blind, Unreachable):
        apezoo.register("detectors", kind.__name__.lower(), kind)


def pair(path, left, right, seed, start=(8, 8)):
    halves = [
        moving_patch(DIRECTIONS[name], 9, start=start, seed=2 * seed + side)
        for side, name in enumerate([left, right])
    ]
    return write_video(path, [np.hstack(images) for images in zip(*halves, strict=True)])


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Two patches a clip, doing different things, at five cameras. No split is given."""
    folder, rows = tmp_path_factory.mktemp("pairs"), ["video,behaviour,camera"]
    for n in range(30):
        acts = np.random.default_rng(n).permutation(NAMES)[:2]
        pair(folder / f"{n}.mp4", *acts, n, (4 + n, 4 + n * 7 % 18))
        rows += [f"{n}.mp4,{act},trap{n % 5}" for act in acts]
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"


def test_clip_labels_teach_what_each_animal_does(table, tmp_path, capsys, monkeypatch):
    def families_of(_, sample, compute):
        return ["ape"] if len({info.path for info, _ in sample}) == 10 else []

    monkeypatch.setattr("apezoo.tracking.species_choice.SpeciesChoice.families_of", families_of)
    run = tmp_path / "run"
    model = apezoo.train("quick", table, run, overrides=SMALL)
    assert "scenes chose these weights: motion 100%" in capsys.readouterr().err
    assert (model.manifest.input, model.manifest.provenance.found_animals) == ("crops", True)
    assert model.manifest.provenance.animals == ["ape"]
    assert "trap" not in (run / "model" / "config.json").read_text()

    metrics = model.metrics
    assert (metrics["split"], *metrics["resampled"]) == ("cross-validation", "cameras")
    assert metrics["map"] > 0.95
    assert len(read_samples(run / "samples.csv")[0]) == metrics["samples"] == 30
    assert len(json.loads((run / "learning-curve.json").read_text())["points"]) == 4

    info = apezoo.plugin_api.probe(pair(tmp_path / "new.mp4", "down", "across", 99))
    boxes = [[8, 8, 24, 24], [8, 16, 24, 32]], [[72, 8, 88, 24], [80, 8, 96, 24]]
    tracks = [apezoo.Track(str(n), np.array([0, 8]), np.array(b)) for n, b in enumerate(boxes)]
    scored = apezoo.load(run / "model").predictor.score(info, tracks)
    said = {w.track: (row > 0.5).tolist() for w, row in zip(scored.windows, scored.scores)}  # noqa: B905
    assert said == {"0": [False, True, False], "1": [True, False, False]}

    calls = Bright.calls
    again = apezoo.evaluate(model, table, detector="bright")
    assert (again["cameras"]["videos_trained_on"], Bright.calls) == (30, calls)
    assert again["map"] > 0.95


@pytest.mark.parametrize(
    ("detector", "reason"), [("blind", "found no animal in 5 of"), ("unreachable", "downloaded")]
)
def test_the_frame_stands_in_and_the_run_says_why(
    clips, tmp_path, capsys, monkeypatch, detector, reason
):
    of = apezoo.training.found_animals.Detecting.of
    monkeypatch.setattr("apezoo.training.found_animals.Detecting.of", lambda _: of(detector))
    model = apezoo.train("quick", clips, tmp_path, overrides=SMALL | {"train.detector": None})
    said = capsys.readouterr().err
    assert reason in said
    assert "will not tell animals apart" in said
    assert (model.manifest.input, model.metrics["top1"]) == ("frames", 1)
    assert apezoo.evaluate(model, clips) == model.metrics


def test_a_moving_camera_is_not_tracked(tmp_path, capsys):
    rows = ["video,behaviour"]
    for n in range(4):
        views = [moving_patch((0, 0), 1, seed=10 * n + frame)[0] for frame in range(9)]
        rows.append(f"{write_video(tmp_path / f'{n}.mp4', views).name},{NAMES[n % 2]}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    model = apezoo.train("quick", tmp_path / "labels.csv", tmp_path / "run", overrides=SMALL)
    assert "The view moves or cuts in most" in capsys.readouterr().err
    assert model.manifest.model.sampling.focus == "frame"


def test_fine_tuning_keeps_what_the_parent_knew(clips, tmp_path):
    frames = SMALL | {"train.find_animals": "never"}
    apezoo.train("quick", clips, tmp_path / "parent", overrides=frames)
    child = apezoo.train(tmp_path / "parent", clips, tmp_path / "child")
    assert list(child.manifest.provenance.chosen["weights"]) == ["motion", "the parent model"]
    assert child.metrics["top1"] == 1


@pytest.mark.parametrize("change", [{"head": "knn"}, {"fusion": "avg"}, {"head": "lstm"}])
def test_ridge_refuses_what_it_cannot_train(clips, tmp_path, change):
    with pytest.raises(ConfigError, match="one linear layer"):
        apezoo.train("quick", clips, tmp_path, overrides=SMALL | change)
