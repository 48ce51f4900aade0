import json

import numpy as np
import pytest

import apezoo
from apezoo import Span, Track
from apezoo.errors import DataError
from apezoo.extraction import Compute
from apezoo.video.decoding import probe
from apezoo_plugins.streams.keypoints import Keypoints
from support.poses import POINTS, write_deeplabcut, write_sleap
from support.tiny import beside_rgb, moving_patch, write_video

FRAMES = np.arange(12)
# 3 by 4, so 5 long. One animal walks right, and the other stays.
BODY = np.array([[0.0, 0], [3, 4], [3, 0]])
WALKER = BODY + FRAMES[:, None, None] * [1, 0] + 5
PAIR = np.stack([WALKER, 0 * WALKER + BODY[::-1] + [50, 30]], 1)
WRITERS = {
    "vDLC_resnet50_apesJan1shuffle1_100_el.csv": write_deeplabcut,
    "v.mp4.predictions.slp": write_sleap,
    "v.analysis.h5": write_sleap,
}


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "v.mp4", moving_patch((0, 0)))


def extracted(video, box=None, points=POINTS, ending=""):
    track = box and Track("other name", FRAMES[:1], np.array([box], float))
    span = Span(0, 0.5, FRAMES, FRAMES / 24, track)
    (array,) = Keypoints(points, 0.3, ending).extract(probe(video), [span], 16, Compute())
    return array.reshape(12, -1, 3)


@pytest.mark.parametrize("name", WRITERS)
def test_each_track_gets_the_animal_in_its_box_with_its_travel(video, name):
    if WRITERS[name] is write_sleap:
        pytest.importorskip("sleap_io")
    swapped = PAIR.copy()
    swapped[6:] = PAIR[6:, ::-1]
    WRITERS[name](video.with_name(name), swapped)
    for box, animal in [(None, 0), ([0, 0, 30, 20], 0), ([45, 25, 60, 40], 1)]:
        expected = (PAIR[:, animal] - PAIR[:, animal].mean((0, 1))) / 5
        np.testing.assert_allclose(extracted(video, box)[..., :2], expected, atol=1e-5)
    assert not extracted(video, [30, 0, 40, 10]).any()


def test_points_are_taken_by_name_and_doubtful_ones_are_unseen(video):
    likelihood = np.ones((12, 1, 3))
    likelihood[3, 0, 0] = 0.1
    write_deeplabcut(video.with_name("vDLC_x.csv"), PAIR[:, :1], likelihood)
    array = extracted(video, points=["hip", "head"])
    np.testing.assert_allclose(array[0, 0] - array[0, 1], [0.6, 0.8, 0], atol=1e-6)
    assert (array[..., 2].sum(), array[3, 1].any()) == (23, False)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"v2DLC_x.csv": PAIR}, "has no keypoint file"),
        ({"vDLC_x.h5": PAIR}, "converth5_to_csv"),
        ({"vDLC_x.csv": PAIR, "vDLC_x_filtered.csv": PAIR}, "several keypoint files"),
        ({"vDLC_x.csv": PAIR[:4]}, "has 4 frames, but v.mp4 has 12"),
        ({"vDLC_x.csv": PAIR * 3}, "outside the 64 by 48 frame"),
        ({"v.slp": PAIR}, "cannot be read|needs sleap-io"),
    ],
)
def test_files_that_could_mislead_are_refused(video, files, cause):
    for name, places in files.items():
        write_deeplabcut(video.with_name(name), places)
    with pytest.raises(apezoo.ApezooError, match=cause):
        extracted(video)


def test_an_ending_chooses_a_file_and_a_wrong_point_is_named(video):
    write_deeplabcut(video.with_name("vDLC_x.csv"), PAIR * np.nan)
    write_deeplabcut(video.with_name("vDLC_x_filtered.csv"), PAIR)
    assert extracted(video, ending="_filtered").any()
    assert not extracted(video, ending="_x").any()
    with pytest.raises(DataError, match="no point 'hands'; did you mean 'hand'"):
        extracted(video, points=["head", "hands"], ending="_x")


@pytest.fixture(scope="module")
def posed(tmp_path_factory):
    """Generated clips whose pictures say nothing; the points sit, wave or walk."""
    folder, random = tmp_path_factory.mktemp("posed"), np.random.default_rng(0)
    rows, times = ["video,behaviour,split"], np.arange(24)
    for number in range(24):
        behaviour = ["sitting", "waving", "walking"][number % 3]
        write_video(folder / f"{number}.mp4", moving_patch((0, 0), 24, seed=number))
        places = BODY + random.normal(0, 0.05, (24, 3, 2))
        places[:, 2, 1] += 2 * np.sin(times + random.uniform(0, 6)) * (behaviour == "waving")
        places[..., 0] += 0.5 * times[:, None] * (behaviour == "walking")
        places = places * random.uniform(1.5, 2.5) + random.uniform(6, 20, 2)
        write_deeplabcut(folder / f"{number}DLC_x.csv", places[:, None])
        rows.append(f"{number}.mp4,{behaviour},{'train' if number < 15 else 'test'}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"


@pytest.mark.parametrize("streams", [["keypoints"], ["keypoints", "rgb"]], ids="+".join)
def test_behaviours_that_differ_only_in_keypoints_are_learnt(posed, tmp_path, no_plots, streams):
    stream = {"type": "keypoints", "encoder": "sequence", "points": POINTS}
    assert apezoo.train(beside_rgb(streams, stream), posed, tmp_path).metrics["top1"] == 1
    windows = (
        apezoo.load(tmp_path / "model").predict(posed.with_name("22.mp4"), boxes="none").windows
    )
    assert set(windows.behaviour) == {"waving"}


def test_prediction_does_a_video_again_when_its_keypoints_change(video, tmp_path, capsys):
    recipe = beside_rgb(["pose"], {"type": "keypoints", "encoder": "sequence", "points": POINTS})
    (tmp_path / "r.yaml").write_text(json.dumps(recipe))
    model = apezoo.load(tmp_path / "r.yaml", pretrained=False)
    scores = []
    for animal in (0, 0, 1):
        write_deeplabcut(video.with_name("vDLC_x.csv"), PAIR[:, [animal]])
        done = apezoo.predict(model, [video], tmp_path / "out", boxes="none")
        scores.append(done.windows[model.labels].to_numpy().tolist())
    assert scores[0] == scores[1] != scores[2]
    assert capsys.readouterr().err.count("done already") == 1
