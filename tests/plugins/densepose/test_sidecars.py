import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apezoo.errors import DataError
from apezoo.extraction import Compute
from apezoo_plugins.densepose.sidecars import SidecarExtractor
from support.densepose import frame

MAPS = np.random.default_rng(0).integers(0, [25, 256, 256], (3, 12, 16, 3)).astype(np.uint8)
SQUARE = (4, 0, 16, 12)


def save(folder, maps, first=0, write=np.savez_compressed):
    folder.mkdir(exist_ok=True)
    write(folder / "día 1.b.iuv.npz", **{str(n): each for n, each in enumerate(maps, first)})
    return folder / "día 1.b.MP4"


def read(video, index=1):
    moment = frame(np.zeros_like(MAPS[0]), (SQUARE, SQUARE), video=video, index=index)
    extractor = pickle.loads(pickle.dumps(SidecarExtractor()))
    return extractor.extract([moment], 12, Compute())[0][0]


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("order", ["C", "F"])
def test_frames_are_read_by_index(tmp_path, write, order):
    video = save(tmp_path, [each.copy(order) for each in MAPS], write=write)
    for index in (2, 0, 1):
        np.testing.assert_array_equal(read(video, index), MAPS[index, :, 4:])


def test_key_and_maps_follow_the_content_not_the_place(tmp_path):
    key_for = SidecarExtractor().key_for
    video = save(tmp_path / "a", MAPS)
    before = key_for(video)
    read(video, 0)
    assert key_for(save(tmp_path / "b", MAPS)) == before
    assert key_for(save(tmp_path / "a", MAPS[1:])) != before
    np.testing.assert_array_equal(read(video, 0), MAPS[1, :, 4:])


def test_a_missing_sidecar_is_named(tmp_path):
    with pytest.raises(DataError, match=r"clip\.iuv\.npz is missing"):
        SidecarExtractor().key_for(tmp_path / "clip.mp4")


@pytest.mark.parametrize(
    ("maps", "first", "complaint"),
    [
        (MAPS, 1, 'no array named "0"'),
        (MAPS[:1], 0, 'no array named "1"'),
        (MAPS.astype("f4"), 0, r"float32 \[12, 16, 3\]; save it as uint8"),
        (MAPS.astype(object), 0, "is object"),
        (MAPS.transpose(0, 3, 1, 2), 0, r"is uint8 \[3, 12, 16\]"),
        (MAPS[..., ::-1], 0, "order and scale of the channels"),
    ],
)
def test_wrong_maps_are_refused(tmp_path, maps, first, complaint):
    with pytest.raises(DataError, match=complaint):
        read(save(tmp_path, maps, first))


def test_an_oversized_map_is_not_inflated(tmp_path):
    video = save(tmp_path, [np.zeros((2000, 2000, 3), np.uint8)])
    tracemalloc.start()
    with pytest.raises(DataError, match="2000, 2000"):
        read(video, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


@given(place=st.floats(0, 0.999), cut=st.booleans())
def test_damage_is_refused_or_harmless(tmp_path_factory, place, cut):
    video = save(tmp_path_factory.mktemp("damaged"), MAPS[:1])
    content = bytearray((path := video.with_suffix(".iuv.npz")).read_bytes())
    content[at := int(place * len(content))] ^= 0xFF
    path.write_bytes(content[:at] if cut else content)
    try:
        found = read(video, 0)
    except DataError:
        return
    np.testing.assert_array_equal(found, MAPS[0, :, 4:])
