import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import apezoo
from support.results import describe, failed, scored, store, sure_of, walker

NAMES = [f"cam{n % 2}/{n}.mp4" for n in range(8)]
VECTORS = np.random.default_rng(0).normal(size=(8, 4, 6)) * [[1], [5], [0.2], [1]]


@pytest.fixture
def results(tmp_path):
    model = describe()
    timelines = [(walker("a", 0, 39), sure_of(0, 1)), (walker("b", 20, 39), sure_of(2, 0))]
    videos = [
        scored(tmp_path, name, model, timelines, vectors)
        for name, vectors in zip(NAMES, VECTORS, strict=True)
    ]
    others = scored(tmp_path, "blank.mp4", model, []), failed(tmp_path, "broken.mp4")
    return store(tmp_path / "out", tmp_path, model, [*videos, *others])


def test_whole_clips_rank_by_the_cosine_of_their_mean_directions(results):
    means = (VECTORS / np.linalg.norm(VECTORS, axis=2, keepdims=True)).mean(1)
    cosines = 1 - cdist(means[:1], means, "cosine")[0]
    found = apezoo.similar(results, NAMES[0])
    assert list(found.video) == [NAMES[n] for n in np.argsort(-cosines)[1:]]
    assert list(found.similarity) == pytest.approx(sorted(cosines[1:])[::-1], abs=1e-4)


def test_a_moment_finds_each_videos_nearest_window(results):
    found = apezoo.similar(results, NAMES[0], at=3.5, track="b")
    windows = [("a", 0, "sitting"), ("a", 2, "walking"), ("b", 2, "tool_use"), ("b", 3, "sitting")]
    assert len(found) == 7
    for row in found.itertuples():
        cosines = 1 - cdist(VECTORS[0, 3:], VECTORS[NAMES.index(row.video)], "cosine")[0]
        assert (row.track, row.start_s, row.behaviour) == windows[cosines.argmax()]
        assert row.similarity == pytest.approx(cosines.max(), abs=1e-4)


def test_the_command_takes_a_path_and_can_leave_out_its_camera(cli, results):
    options = "--other-cameras", "--top", 3, "--json"
    rows = json.loads(cli("similar", results.folder, results.root / NAMES[0], *options).stdout)
    assert [row["video"][:4] for row in rows] == ["cam1"] * 3
    assert len(cli("similar", results.folder, NAMES[0]).stdout.splitlines()) == 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nope.mp4"], "has no video 'nope.mp4'"),
        (["blank.mp4"], "its status is no_animals"),
        (["broken.mp4"], "its status is failed"),
        ([NAMES[0], "--track", "c"], "choose from a, b"),
        ([NAMES[0], "--at", 9], "Nothing was scored at 9 s"),
        ([NAMES[0], "--at", 3], "2 animals are in view"),
        ([NAMES[0], "--top", 0], "one or more"),
    ],
)
def test_refusals(cli, results, arguments, cause):
    result = cli("similar", results.folder, *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
