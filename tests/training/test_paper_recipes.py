"""The eleven rows of the triple-stream paper's tables, and both papers at once."""

import numpy as np
import pytest
import torch

import apezoo
from apezoo.config.recipe_files import load_recipe
from apezoo.interfaces import ClassCounts
from apezoo.jobs.generated import generate_panaf
from apezoo.model.objective import Objective

ROWS = """two-stream-lstm rgb-tl rgb-rc dual-avg-tl dual-avg-rc triple-avg-rc triple-conv-rc
triple-elem-rc triple-conv-la triple-conv-cb triple-conv-wb""".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    behaviours = ["sitting", "walking", "climbing_up"]
    return generate_panaf(folder, videos=(3, 3, 3), frames=24, size=(96, 64), behaviours=behaviours)


@pytest.mark.parametrize("name", [*ROWS, "chimpvlm-dsc-ft", "chimpvlm-cls-pt-20k", "r50"])
def test_the_papers_report_no_augmentation(name):
    assert load_recipe(name).train.augment.model_dump() == {"mirror": False, "zoom": 0}


@pytest.mark.parametrize("name", [*ROWS, "triple-vlm-wb"])
def test_the_full_size_network_takes_an_optimiser_step(name):
    """On small crops, which change no weight's shape."""
    torch.manual_seed(0)
    recipe = load_recipe(name, ["sampling.size=32", "sampling.frames=2"]).resolved()
    model = apezoo.build(recipe)
    assert {stream.dim for stream in model.streams.values()} == {512 if "lstm" in name else 2048}
    objective = Objective(recipe.loss_terms, ClassCounts(torch.arange(1.0, 10), 45))
    stems = [stream.encoder.backbone.conv1.conv.weight for stream in model.streams.values()]
    before = [stem.detach().clone() for stem in stems]
    loss = sum(objective(model(model.example(4)), torch.eye(9)[[0, 0, 1, 1]]).values())
    loss.backward()
    torch.optim.SGD(model.parameters(), recipe.train.lr).step()
    objective.constrain(model.head)
    for stem, old in zip(stems, before, strict=True):
        assert stem.isfinite().all()
        assert not torch.equal(stem, old)


@pytest.mark.parametrize("name", [*ROWS, "triple-vlm-wb"])
def test_at_reduced_size_it_trains_saves_reloads_and_predicts(name, footage, tmp_path, no_plots):
    settings = {"weights": "random", "queries": None, "train.epochs": 1, "train.batch_size": 4}
    settings |= {"sampling.size": 24, "sampling.min_run": 1, "sampling.max_windows": 2}
    for stream in load_recipe(name).streams:
        settings[f"streams.{stream}.encoder"] = {"depth": 18, "width": 4, "stages": 2}
    if name.startswith("triple"):
        settings["streams.densepose.source"] = "files"
    if "vlm" in name:
        settings |= {"fusion.dim": 16, "head.layers": 1}
    trained = apezoo.train(name, footage, tmp_path, overrides=settings)
    assert ("logits" in trained.metrics) == (name.endswith(("rc", "la", "cb", "conv-wb")))

    boxes = min((footage / "annotations" / "test").glob("*.json"))
    video = footage / "videos" / f"{boxes.stem}.mp4"
    before, after = (
        model.predict(video, boxes=boxes).windows[model.labels].to_numpy()
        for model in (trained, apezoo.load(tmp_path / "model"))
    )
    assert np.array_equal(before, after)
    assert before.sum(1) == pytest.approx(1, abs=1e-3)
