import numpy as np
import pytest
import torch

import apezoo
from apezoo.config.recipe import Augmentation
from apezoo.inference.window_scores import Predictor
from apezoo.labels.annotations import Item, Video
from apezoo.samples.input_cache import Inputs
from apezoo.samples.labelled_windows import plan_video
from apezoo.samples.window_dataset import Draw, WindowDataset
from apezoo.video.decoding import probe
from support.tiny import moving_patch, tiny_recipe, write_video

calls = []


class Places(apezoo.WindowExtractor):
    """For each frame: its time, the box's left side, and the number in a file beside the video."""

    def shape(self, frames, size):
        return frames, 3

    def files(self, video):
        return [video.with_suffix(".txt")]

    def extract(self, video, spans, size, compute):
        calls.append(len(spans))
        number = float(video.path.with_suffix(".txt").read_text())
        for span in spans:
            left = span.track.boxes_at(span.frames)[:, 0]
            yield np.column_stack([span.times, left, np.full(len(left), number)])


class PlaceStream(apezoo.Stream):
    def extractor(self):
        return Places()


class AsItIs(apezoo.Encoder):
    dim = 3

    def forward(self, clip):
        return clip


def recogniser(frozen=False):
    apezoo.register("streams", "places", PlaceStream)
    apezoo.register("encoders", "as-it-is", AsItIs)
    streams = {
        "rgb": {"type": "rgb", "encoder": "tiny"},
        "places": {"type": "places", "encoder": "as-it-is", "frozen": frozen},
    }
    return apezoo.build(tiny_recipe(streams=streams, head="linear"))


def tracks(shift=0):
    frames = np.arange(12)
    boxes = np.add.outer(frames, [0.0, 0, 16, 16])
    return {"a": apezoo.Track("a", frames, boxes), "b": apezoo.Track("b", frames, boxes + shift)}


@pytest.fixture
def video(tmp_path):
    (tmp_path / "v.txt").write_text("7")
    return write_video(tmp_path / "v.mp4", moving_patch((1, 1)))


def cached(model, video, shift=20):
    items = [Item("v", ("x",), track=name, frames=(0, 11)) for name in "ab"]
    tracked = Video("v", video, tracks=tracks(shift))
    footage = plan_video(tracked, probe(video), items, model.spec.sampling, None)
    inputs = Inputs(model)
    job = inputs.of(footage, mirror=True)
    inputs.fill([job])
    return WindowDataset([job], inputs.extractors, ["x"], Augmentation(zoom=0.5))


@pytest.mark.parametrize("frozen", [False, True])
def test_each_window_gets_its_own_array_uncropped_from_one_call(video, frozen):
    calls.clear()
    model = recogniser(frozen)
    windows = cached(model, video)
    assert calls == [6]
    for number in range(6):
        frames = 4 * (number % 3) + np.arange(4)
        expected = np.column_stack([frames / 24, frames + 20 * (number // 3), [7] * 4])
        inputs = windows[Draw(number, number)]["inputs"]
        given = inputs["places.grid" if frozen else "places"]
        np.testing.assert_allclose(given.reshape(4, 3), expected, atol=1e-6)


@pytest.mark.parametrize("frozen", [False, True])
def test_prediction_sees_what_training_saw(video, frozen):
    model = recogniser(frozen).eval()
    batch = torch.utils.data.default_collate(list(cached(model, video)))
    scored = Predictor(model).score(probe(video), list(tracks(20).values()))
    with torch.no_grad():
        np.testing.assert_allclose(scored.embeddings, model(batch["inputs"]).embedding, atol=1e-4)


def test_a_changed_file_or_track_renews_the_cache(video):
    model = recogniser()
    cached(model, video)
    video.with_suffix(".txt").write_text("8")
    assert cached(model, video)[3]["inputs"]["places"][0].tolist() == [0, 20, 8]
    # Too small a move to change a crop.
    assert cached(model, video, 20.25)[3]["inputs"]["places"][0].tolist() == [0, 20.25, 8]


def test_an_array_that_is_not_finite_is_refused(video):
    video.with_suffix(".txt").write_text("nan")
    with pytest.raises(apezoo.ApezooError, match="Places gave NaN"):
        cached(recogniser(), video)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda good: good["rgb"],
        lambda good: good | {"rgb": good["rgb"].float()},
        lambda good: good | {"rgb": good["rgb"].permute(0, 4, 1, 2, 3)},
        lambda good: good | {"rgb": good["rgb"][0]},
        lambda good: good | {"rgb": good["rgb"][:, :, :2, :2]},
    ],
)
def test_a_wrongly_shaped_input_is_told_the_right_shape(wrong):
    model = recogniser()
    with pytest.raises(apezoo.ApezooError, match=r"'rgb' is torch.uint8 \[batch, 4, 16, 16, 3\]"):
        model(wrong(model.example(2)))
