from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apezoo.video.path_matching import PathMatcher, best_claims

NAMES = ["north/IMG_0001.AVI", "south/IMG_0001.AVI", "south/nest-at-dawn.mp4"]
MATCHER = PathMatcher({name: Path("/media/traps", name) for name in NAMES})


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("NORTH\\img_0001", NAMES[:1]),
        ("D:\\survey\\south\\IMG_0001.AVI", NAMES[1:2]),
        ("traps/north/IMG_0001.AVI", NAMES[:1]),
        ("IMG_0001.AVI", NAMES[:2]),
        ("/old/east/IMG_0001.AVI", []),
        ("/old/east/nest-at-dawn.mp4", NAMES[2:]),
        ("east/nest-at-dawn.mp4", []),
        ("", []),
    ],
)
def test_a_written_path_means_these_videos(written, meant):
    assert MATCHER.match(written).videos == meant


def test_the_entry_that_shares_most_folders_claims_the_video():
    matcher = PathMatcher({"IMG_0001.AVI": Path("/media/north/IMG_0001.AVI")})
    claims = best_claims({name: matcher.match(name) for name in NAMES})
    assert claims == {"IMG_0001.AVI": NAMES[:1]}


@given(st.sets(st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map("/".join), min_size=1))
def test_every_video_is_found_by_its_own_name(stems):
    videos = {f"{stem}.mp4": Path("/top", f"{stem}.mp4") for stem in stems}
    matcher = PathMatcher(videos)
    assert all(matcher.match(name).videos == [name] for name in videos)
