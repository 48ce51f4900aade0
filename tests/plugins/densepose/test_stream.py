import sys

import pytest
import torch

from apezoo.config.spec import Part
from apezoo.errors import ConfigError, PluginError, WeightsError
from apezoo.extraction import Compute
from apezoo.interfaces import ClipShape, Encoder
from apezoo.storage import digest
from support.densepose import blotches, frame

ABSENT = "sha256:" + "0" * 64
FRAMES = [frame(blotches(24, 24), ((0, 0, 24, 24),) * 2)]


class Unchanged(Encoder):
    dim, mean, std = 3, (0.5, 0.5, 0.5), (0.25, 0.25, 0.25)

    def forward(self, clip):
        return clip


def stream(saved=False, **options):
    part = Part(type="densepose", **options).resolved("streams", saved=saved)
    return part.build("streams", lambda channels: Unchanged(ClipShape(channels, 1, 1)))


def test_each_channel_fills_the_encoders_range():
    clip = torch.tensor([[0, 0, 0], [24, 255, 255]], dtype=torch.uint8)
    assert stream()(clip).tolist() == [[-2, -2, -2], [2, 2, 2]]


def test_keys_differ_and_need_neither_files_nor_detectron2(monkeypatch):
    monkeypatch.setitem(sys.modules, "detectron2", None)
    choices = [
        {},
        {"source": "files"},
        {"short_edge": 400},
        {"checkpoint": ABSENT},
        {"random_weights": True},
        {"random_weights": True, "seed": 1},
        {"source": "detectron2", "config": ABSENT, "checkpoint": ABSENT},
        {"source": "detectron2", "config": [ABSENT, ABSENT], "checkpoint": ABSENT},
    ]
    keys = {digest(stream(saved=True, **options).extractor().key) for options in choices}
    assert len(keys) == len(choices)


def test_a_file_is_known_by_content_and_a_saved_model_cannot_name_one(tmp_path):
    (path := tmp_path / "site.yaml").write_text("VERSION: 2")
    options = {"source": "detectron2", "config": str(path), "random_weights": True}
    assert "site" not in str(stream(**options).extractor().key)
    with pytest.raises(ConfigError, match="only by its hash"):
        stream(saved=True, **options)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"source": "files", "random_weights": True}, "does not use `random_weights`"),
        ({"config": ABSENT}, "does not use `config`"),
        ({"checkpoint": ABSENT, "random_weights": True}, "both"),
        ({"source": "detectron2", "config": ABSENT}, "needs a `config` and a `checkpoint`"),
        ({"source": "detectron2", "checkpoint": ABSENT}, "needs a `config` and a `checkpoint`"),
        ({"short_edge": 100_000}, "less than or equal to 1600"),
    ],
)
def test_options_that_disagree_are_refused(options, complaint):
    with pytest.raises(ConfigError, match=complaint):
        stream(**options)


def test_an_absent_checkpoint_stops_extraction():
    with pytest.raises(WeightsError, match="not on this machine"):
        stream(checkpoint=ABSENT).extractor().extract(FRAMES, 8, Compute())


def test_absent_detectron2_gets_an_install_hint(monkeypatch):
    monkeypatch.setitem(sys.modules, "detectron2", None)
    extractor = stream(source="detectron2", config=ABSENT, checkpoint=ABSENT).extractor()
    with pytest.raises(PluginError, match=r"needs detectron2.*pip install"):
        extractor.extract(FRAMES, 8, Compute())
