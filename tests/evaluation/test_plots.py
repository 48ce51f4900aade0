import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.text import Text
from sklearn.metrics import confusion_matrix

from apezoo.evaluation import plots
from apezoo.evaluation.metrics import measure
from apezoo.evaluation.plots.classes import confusion_counts
from apezoo.evaluation.plots.space import project, subsample
from support.scored import SHARES, random_scored, scored_from

pytestmark = pytest.mark.filterwarnings("error")

# Matplotlib would fail on the first as mathematics, and drop the second from a legend.
NAMES = (r"$\nope^$", "_resting", "épouillage", "walking")


@pytest.fixture
def draw(tmp_path, monkeypatch):
    """Run a plot, check its PNG, and return the figure."""
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: (figures.append(f), save(f, *a, **k)))

    def run(plot, *arguments):
        path = tmp_path / "plots" / "plot.png"
        plot(*arguments, path)
        assert imread(path).std() > 0.01
        return figures[-1]

    return run


def words(figure):
    return {text.get_text() for text in figure.findobj(Text)}


@pytest.mark.parametrize("multi_label", [False, True])
def test_class_names_stay_text_whatever_the_users_settings(draw, multi_label):
    scored = random_scored(multi_label=multi_label, labels=NAMES, samples=30)
    metrics = measure(scored, train_shares=SHARES)
    with matplotlib.rc_context({"text.usetex": True}):
        assert set(NAMES) <= words(draw(plots.behaviour_space, scored, scored))
        assert set(NAMES) <= words(draw(plots.confusion, scored))
        assert set(NAMES) <= words(draw(plots.score_against_share, metrics, SHARES, NAMES))
        assert matplotlib.rcParams["text.usetex"]


def test_each_split_is_drawn_in_its_own_panel(draw):
    figure = draw(plots.behaviour_space, random_scored(samples=12), random_scored(1, samples=5))
    assert [sum(len(c.get_offsets()) for c in axes.collections) for axes in figure.axes] == [12, 5]
    assert len(draw(plots.behaviour_space, None, random_scored(samples=1)).axes) == 1


@pytest.mark.parametrize("shape", [(1, 8), (2, 8), (7, 8), (8, 2), (20, 1)])
def test_tiny_and_constant_embeddings_are_projected(shape):
    points = project(np.random.default_rng(0).normal(size=shape))
    assert points.shape == (shape[0], 2)
    assert np.isfinite(points).all()
    assert not project(np.ones(shape)).any()


def test_the_projection_keeps_clusters_together():
    classes = np.arange(45) % 3
    points = project(10 * np.eye(16)[classes] + np.random.default_rng(0).normal(size=(45, 16)))
    nearest = np.linalg.norm(points[:, None] - points, axis=-1).argsort(1)[:, 1]
    assert (classes[nearest] == classes).all()


def test_subsampling_spares_rare_classes():
    classes = np.repeat([2, 0, 1], [5000, 3, 500])
    assert np.bincount(classes[subsample(classes, 103)]).tolist() == [3, 50, 50]


def test_confusion_counts_match_scikit_learn():
    scored = random_scored()
    expected = confusion_matrix(scored.targets.argmax(1), scored.scores.argmax(1))
    assert (confusion_counts(scored) == expected).all()


def test_behaviours_found_together_are_no_confusion():
    scored = scored_from([[1, 1, 0]], [[0.9, 0.8, 0.7]], multi_label=True)
    assert confusion_counts(scored).tolist() == [[1, 0, 1], [0, 1, 1], [0, 0, 0]]


def test_sixty_names_do_not_overlap(draw):
    axes = draw(plots.confusion, random_scored(classes=60)).axes[0]
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        boxes = [label.get_window_extent() for label in labels]
        assert len(boxes) == 60
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_each_score_sits_beside_its_own_class(draw):
    metrics = {"class_average": 0.5, "per_class": {"rare": 0.2, "common": 0.8}}
    figure = draw(plots.score_against_share, metrics, [0.05, 0.75, 0.2], ["rare", "common", "new"])
    left, right = figure.axes
    assert [label.get_text() for label in left.get_yticklabels()] == ["common", "new", "rare"]
    assert [line.get_xydata().tolist() for line in right.lines[:2]] == [[[0.8, 0]], [[0.2, 2]]]
    assert "no samples to score" in words(figure)


def test_curves_take_gaps_and_single_epochs(draw):
    first = {"epoch": 1, "loss": 2.0, "lr": 0.1}
    assert len(draw(plots.training_curves, [first], None).axes) == 2
    second = {"epoch": 2, "loss": 1.0, "lr": 0.1, "terms": {"wb": 0.7, "triplet": 0.3}}
    second |= {"statistics": {"rows_clipped": 0.5}, "validation": {"map": 0.4, "support": {}}}
    figure = draw(plots.training_curves, [first, second], 2)
    assert {"wb", "triplet", "rows_clipped", "mAP"} <= words(figure)
    assert figure.axes[1].lines[0].get_xydata().tolist() == [[2, 0.4]]


def test_the_strip_spans_each_clip(draw):
    clip = np.arange(16, dtype=np.uint8).reshape(16, 1, 1, 1) * np.ones((8, 8, 3), np.uint8)
    figure = draw(plots.input_strip, {"rgb": clip, "flow": clip[:1]}, NAMES[0])
    shown = [image.get_array().max() for axes in figure.axes for image in axes.images]
    assert shown == [0, 2, 4, 6, 9, 11, 13, 15, 0]
    assert {"rgb", "flow", NAMES[0]} <= words(figure)
