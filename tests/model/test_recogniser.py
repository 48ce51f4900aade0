from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

import apezoo
from apezoo.config.recipe_files import load_recipe
from apezoo.ethogram import Ethogram
from apezoo.interfaces import ClassCounts, Labels, Output, pool_grid
from apezoo.model.compute import choose_compute
from apezoo.model.objective import Objective
from apezoo_plugins.heads.knn import KnnHead
from support.tiny import tiny_recipe

CLASSES = Ethogram.of("abc")
COUNTS = ClassCounts(torch.tensor([30.0, 8, 2]), 40)
RC = {"reciprocal-triplet": {"weight": 0.1}}
OBJECTIVES = [{"triplet": {"margin": 10}}] + [
    {name: {}} | extra for name in ("ce", "bce", "focal", "la", "cb", "wb") for extra in ({}, RC)
]
HEADS = ["linear", "knn", {"type": "lstm", "hidden": 8}, "attentive", "vlm-concat"]
HEADS.append({"type": "query-decoder", "layers": 1, "heads": 2})


@pytest.mark.parametrize(
    ("fusion", "head"),
    list(product(["identity", "avg", "conv", "elementwise", "concat"], HEADS)),
    ids=str,
)
def test_every_combination_gives_each_used_parameter_a_finite_gradient(fusion, head):
    torch.manual_seed(0)
    recipe = tiny_recipe(fusion={"type": fusion, "grid": [2, 1, 1]}, head=head)
    if fusion == "identity":
        del recipe["streams"]["flow"]
    model = apezoo.build(recipe, ethogram=CLASSES)
    output = model(model.example(6))
    trained = [each for each in model.named_parameters() if each[1].requires_grad]
    names, parameters = zip(*trained, strict=True)
    for losses in OBJECTIVES:
        objective = Objective(
            load_recipe(recipe | {"losses": losses}).resolved().loss_terms, COUNTS
        )
        total = sum(objective(output, torch.eye(3).repeat(2, 1)).values())
        gradients = torch.autograd.grad(total, parameters, retain_graph=True, allow_unused=True)
        for name, gradient in zip(names, gradients, strict=True):
            if gradient is None:
                assert name.startswith("head."), (losses, name)
                assert not objective.trains_classifier, (losses, name)
            else:
                assert gradient.isfinite().all(), (losses, name)


def test_fusions_follow_the_paper():
    torch.manual_seed(0)
    grids = {"rgb": torch.randn(2, 3, 2, 2, 8), "flow": torch.randn(2, 3, 2, 2, 8)}
    built = {n: apezoo.build(tiny_recipe(fusion=n)).fusion for n in ("avg", "elementwise", "conv")}

    def projected(fusion):
        return [fusion.projections[name](grid.mean((1, 2, 3))) for name, grid in grids.items()]

    a, b = projected(built["avg"])
    torch.testing.assert_close(built["avg"](grids).flatten(1), (a + b) / 2)
    a, b = projected(built["elementwise"])
    unit = a * b / (a * b).norm(dim=1, keepdim=True)
    torch.testing.assert_close(built["elementwise"](grids).flatten(1), unit)
    conv = built["conv"]
    maps = torch.cat(list(grids.values()), -1).permute(0, 4, 1, 2, 3)
    mixed = torch.conv3d(maps, conv.mix.weight[..., None, None, None], conv.mix.bias).relu()
    torch.testing.assert_close(conv(grids).flatten(1), conv.projection(mixed.mean((2, 3, 4))))


@given(st.integers(0, 999), st.integers(1, 12))
def test_knn_votes_match_scikit_learn(seed, k):
    random = np.random.default_rng(seed)
    gallery, asked = random.normal(size=(2, 20, 4)).astype(np.float32)
    classes = np.arange(20) % 3
    head = KnnHead(4, Labels(tuple("abc")), k=k)
    head.fill_gallery(torch.tensor(gallery), torch.eye(3)[classes])
    expected = KNeighborsClassifier(k).fit(gallery, classes).predict_proba(asked)
    scores = head.scores(Output(None, torch.tensor(asked)))
    assert scores.numpy() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("place", "winner"), [(0.9, 1), (0.1, 0)])
def test_a_knn_tie_goes_to_the_nearest(place, winner):
    head = KnnHead(1, Labels(("a", "b")), k=4)
    head.fill_gallery(torch.tensor([[0.0], [-1], [1], [2]]), torch.eye(2)[[0, 0, 1, 1]])
    assert head.scores(Output(None, torch.tensor([[place]]))).argmax() == winner


@given(st.tuples(*[st.integers(1, 7)] * 3), st.tuples(*[st.none() | st.integers(1, 7)] * 3))
def test_pooling_a_grid_matches_torch(shape, cells):
    grid = torch.randn(2, *shape, 3, generator=torch.Generator().manual_seed(0))
    expected = torch.nn.functional.adaptive_avg_pool3d(grid.permute(0, 4, 1, 2, 3), cells)
    torch.testing.assert_close(pool_grid(grid, cells), expected.permute(0, 2, 3, 4, 1))


@pytest.mark.parametrize(("native", "precision"), [(True, "bf16"), (False, "fp32")])
def test_bf16_is_chosen_only_where_the_processor_has_it(monkeypatch, native, precision):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    assert choose_compute("cpu").precision == precision


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_an_absent_device_is_refused(device):
    with pytest.raises(apezoo.ApezooError, match=device):
        choose_compute(device)
