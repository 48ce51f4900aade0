import numpy as np
import pytest

from apezoo.video import reel
from apezoo.video.decoding import Decoder, probe
from support.tiny import moving_patch, write_video


@pytest.mark.parametrize("room", [0, 3, 100])
def test_kept_or_not_a_frame_is_the_decoders_own(tmp_path, monkeypatch, room):
    info = probe(write_video(tmp_path / "a.mp4", moving_patch((1, 0), 30)))
    monkeypatch.setattr(reel, "KEPT_BYTES", room * 3 * info.width * info.height)
    truth, frames = dict(Decoder(info).images(range(30))), reel.Reel(info)
    for wanted in ([4, 12], [0, 3, 4, 29], [6, 27], range(30)):
        found = dict(frames.images(wanted))
        assert list(found) == list(wanted)
        assert all(np.array_equal(image, truth[frame]) for frame, image in found.items())
