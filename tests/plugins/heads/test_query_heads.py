import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from apezoo import registry
from apezoo.errors import ConfigError
from apezoo.interfaces import Labels
from apezoo_plugins.heads.attentive import Attentive
from support.published import stirred

SMALL = {
    "query-decoder": {"width": 12, "layers": 2, "heads": 2, "mlp": 24},
    "attentive": {"width": 12, "layers": 2, "heads": 2, "times": True},
    "vlm-concat": {"text_width": 10, "width": 12},
    "xclip": {"frames": 4, "heads": 2},
}
NAMES = tuple("abcde")


def build(name, names=NAMES, multi_label=False, **changes):
    torch.manual_seed(0)
    head = registry.find("heads", name).load()
    return stirred(head(16, Labels(names, multi_label), **SMALL[name] | changes))


@pytest.fixture(scope="module")
def grid():
    return torch.randn(3, 4, 2, 2, 16, generator=torch.Generator().manual_seed(1))


@pytest.mark.parametrize("name", SMALL)
@given(order=st.permutations(range(len(NAMES))))
def test_reordering_the_classes_reorders_the_logits(name, grid, order):
    head = build(name)
    reordered = build(name, tuple(NAMES[n] for n in order))
    reordered.load_state_dict(
        {
            key: tensor[order] if key.startswith(("queries", "classifier")) else tensor
            for key, tensor in head.state_dict().items()
        }
    )
    torch.testing.assert_close(reordered(grid).logits, head(grid).logits[:, order])
    torch.testing.assert_close(reordered(grid).embedding, head(grid).embedding)


@pytest.mark.parametrize("name", SMALL)
@given(cells=st.tuples(*[st.integers(1, 9)] * 3))
def test_takes_any_grid_and_scores_each_clip_alone(name, cells):
    head, clips = build(name), torch.randn(2, *cells, 16)
    with torch.no_grad():
        output = head(clips)
    assert output.logits.shape == (2, 5)
    assert output.embedding.ndim == 2
    torch.testing.assert_close(output.logits[1:], head(clips[1:]).logits)


@pytest.mark.parametrize("name", SMALL)
def test_learns_to_tell_clips_apart(name, grid):
    head, target = build(name).train(), torch.tensor([4, 0, 2])
    trained = [each for each in head.parameters() if each.requires_grad]
    optimiser = torch.optim.Adam(trained, 1e-2)
    for _ in range(40):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(head(grid).logits, target).backward()
        optimiser.step()
    assert all(each.grad is not None for each in trained)
    assert torch.equal(head.eval()(grid).logits.argmax(1), target)


@pytest.mark.parametrize("name", ["query-decoder", "attentive"])
def test_is_not_causal(name, grid):
    """The first class hears from every query, and from every frame."""
    head, frames = build(name), grid.clone().requires_grad_()
    by_query, by_frame = torch.autograd.grad(head(frames).logits[0, 0], [head.queries, frames])
    assert (by_query.norm(dim=1) > 1e-4).all()
    assert (by_frame[0].flatten(1).norm(dim=1) > 1e-4).all()


@pytest.mark.parametrize("name", ["query-decoder", "attentive"])
def test_tells_climbing_up_from_climbing_down(name, grid):
    head = build(name)
    assert (head(grid).logits - head(grid.flip(1)).logits).abs().max() > 1e-3


@pytest.mark.parametrize("name", ["query-decoder", "attentive", "vlm-concat"])
def test_a_classifier_row_scores_its_own_class_alone(name, grid):
    head = build(name)
    (gradient,) = torch.autograd.grad(head(grid).logits[:, 3].sum(), head.classifier.weight)
    assert gradient.any(1).tolist() == [False, False, False, True, False]


def test_decoder_layers_start_independently():
    first, second = (
        registry.find("heads", "query-decoder")
        .load()(16, Labels(NAMES), **SMALL["query-decoder"])
        .layers
    )
    assert not torch.equal(first.linear1.weight, second.linear1.weight)


def test_the_attentive_head_has_privis_size():
    head = Attentive(1024, Labels(tuple("abcdefghi")))
    assert sum(each.numel() for each in head.parameters()) == pytest.approx(220_000, rel=0.01)


def test_vlm_concat_reads_fixed_texts(grid):
    head = build("vlm-concat")
    before = head(grid).logits
    head.queries[1] = torch.randn(10)
    assert (head(grid).logits != before).any(0).tolist() == [False, True, False, False, False]
    assert not head.queries.requires_grad


def test_xclip_calls_a_multi_label_behaviour_present_by_its_share():
    grid = torch.randn(40, 4, 2, 2, 16, generator=torch.Generator().manual_seed(1))
    single, several = build("xclip"), build("xclip", multi_label=True)
    shares, scores = single.scores(single(grid)), several.scores(several(grid))
    assert scores.flatten()[shares.flatten().argsort()].diff().min() > -1e-6
    present = shares > 2 / (len(NAMES) + 2)
    assert (present & (shares < 0.5)).any()
    assert torch.equal(scores > 0.5, present)


def test_xclip_refuses_a_lone_behaviour():
    with pytest.raises(ConfigError, match="add a second"):
        build("xclip", ("sitting",))
