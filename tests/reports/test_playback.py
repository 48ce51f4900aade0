import io

import av
import numpy as np
import pytest

from apezoo.errors import VideoError
from apezoo.reports.playback import SAMPLES, Playback
from apezoo.video.decoding import probe
from support.sound_film import sound_film, tone


def decoded(part, kind):
    with av.open(io.BytesIO(part)) as container:
        return list(container.decode(**{kind: 0}))


@pytest.mark.parametrize(
    ("name", "codec"), [("a.avi", "mjpeg"), ("a.asf", "msmpeg4"), ("a.avi", "mpeg4")]
)
def test_parts_hold_their_own_second_in_any_order(tmp_path, name, codec):
    sound_film(tmp_path / name, codec, seconds=8)
    playback = Playback(probe(tmp_path / name))
    for second in 5, 6, 0, 7, 2:
        pictures = decoded(part := playback.part(second), "video")
        assert [picture.time for picture in pictures] == pytest.approx(np.arange(10) / 10)
        greys = [picture.to_ndarray(format="rgb24").mean() for picture in pictures]
        assert greys == pytest.approx(20 + 10 * second + np.arange(10), abs=4)
        sound = np.concatenate([frame.to_ndarray()[0] for frame in decoded(part, "audio")])
        expected = tone(second + np.arange(SAMPLES) / SAMPLES)
        assert np.abs(sound - expected)[:-50].max() < 100
    with pytest.raises(VideoError, match="ends before 20 s"):
        playback.part(20)


def test_awkward_video_plays_upright_and_to_its_end(test_data):
    names = "rotated-90.mp4 variable-rate.mp4 dropped-frames.avi late-start.MTS truncated.mp4"
    for name in names.split():
        info = probe(test_data / "awkward-video" / name)
        playback = Playback(info)
        pictures = decoded(playback.part(int(info.times[-1])), "video")
        assert (pictures[0].width, pictures[0].height) == (info.width, info.height)
        assert min(abs(picture.time - info.times[-1] % 1) for picture in pictures) < 1e-3
