import itertools
import math
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from apezoo.config.validation import options_model, validate
from apezoo.errors import ConfigError
from apezoo.interfaces import ClassCounts, Output
from apezoo.registry import find

COUNTS = [400, 90, 9, 1]
TOTAL = sum(COUNTS)
ON_LOGITS = ["ce", "bce", "focal", "la", "cb", "wb"]
ON_EMBEDDINGS = ["triplet", "reciprocal-triplet"]
EVERY = ON_LOGITS + ON_EMBEDDINGS
MINING = ["batch-hard", "batch-all"]
seeds = st.integers(0, 10_000)
gammas = st.sampled_from([0, 0.5, 1, 2])


def make(name, multi_label=False, counts=COUNTS, **options):
    per_class = torch.tensor(counts, dtype=torch.float)
    return find("losses", name).load()(ClassCounts(per_class, sum(counts), multi_label), **options)


def batch(seed, multi_label=False, size=7):
    random = torch.Generator().manual_seed(seed)
    logits, embedding = (2 * torch.randn(size, n, generator=random) for n in (4, 5))
    draws = torch.rand(size, 4, generator=random)
    target = (draws < 0.4).float() if multi_label else torch.eye(4)[draws.argmax(1)]
    return Output(logits, embedding), target


def assert_matches(loss, seed, multi_label, of_sample):
    output, target = batch(seed, multi_label)
    each = list(map(of_sample, output.logits.tolist(), target.tolist()))
    assert loss(output, target).item() == pytest.approx(sum(each) / len(each), rel=1e-4)


def softmax(xs):
    return [math.exp(x) / sum(map(math.exp, xs)) for x in xs]


def binary_terms(xs, ys, gamma=0):
    ps = [1 / (1 + math.exp(-x if y else x)) for x, y in zip(xs, ys, strict=True)]
    return [-((1 - p) ** gamma) * math.log(p) for p in ps]


def finite_gradients(loss, output, target):
    output = Output(*(each.clone().requires_grad_() for each in output))
    value = loss(output, target)
    (gradient,) = torch.autograd.grad(value, output[0 if loss.trains_classifier else 1])
    assert value.isfinite()
    assert gradient.isfinite().all()
    return value, gradient


@given(seeds, st.sampled_from([0, 0.1]))
def test_cross_entropy(seed, smoothing):
    def plain(xs, ys):
        pairs = zip(softmax(xs), ys, strict=True)
        return -sum((y * (1 - smoothing) + smoothing / 4) * math.log(p) for p, y in pairs)

    assert_matches(make("ce", label_smoothing=smoothing), seed, False, plain)


@pytest.mark.parametrize(("name", "multi_label"), [("ce", True), ("bce", True), ("bce", False)])
@given(seeds, st.sampled_from([0, 0.1]))
def test_binary_cross_entropy(name, multi_label, seed, smoothing):
    def plain(xs, ys):
        right, wrong = sum(binary_terms(xs, ys)), sum(binary_terms(xs, [1 - y for y in ys]))
        return ((1 - smoothing / 2) * right + smoothing / 2 * wrong) / 4

    assert_matches(make(name, multi_label, label_smoothing=smoothing), seed, multi_label, plain)


@given(seeds, st.booleans(), gammas)
def test_focal(seed, multi_label, gamma):
    def plain(xs, ys):
        if multi_label:
            return sum(binary_terms(xs, ys, gamma)) / 4
        p = softmax(xs)[ys.index(1)]
        return -((1 - p) ** gamma) * math.log(p)

    assert_matches(make("focal", multi_label, gamma=gamma), seed, multi_label, plain)


@given(seeds, st.booleans(), st.sampled_from([0, 1, 1.5]))
def test_logit_adjustment(seed, multi_label, tau):
    def plain(xs, ys):
        priors = [n / (TOTAL - n if multi_label else TOTAL) for n in COUNTS]
        xs = [x + tau * math.log(prior) for x, prior in zip(xs, priors, strict=True)]
        return sum(binary_terms(xs, ys)) / 4 if multi_label else -math.log(softmax(xs)[ys.index(1)])

    assert_matches(make("la", multi_label, tau=tau), seed, multi_label, plain)


@pytest.mark.parametrize("name", ["cb", "wb"])
@given(seeds, st.booleans(), st.sampled_from([0, 0.99, 0.9999]), gammas)
def test_class_balance(name, seed, multi_label, beta, gamma):
    raw = [(1 - beta) / (1 - beta**n) for n in COUNTS]
    weights = [4 * each / sum(raw) for each in raw]

    def plain(xs, ys):
        terms = binary_terms(xs, ys, gamma)
        if multi_label:
            return sum(w * term for w, term in zip(weights, terms, strict=True)) / 4
        return weights[ys.index(1)] * sum(terms)

    assert_matches(make(name, multi_label, beta=beta, gamma=gamma), seed, multi_label, plain)


def test_a_class_without_windows_leaves_the_other_weights_alone():
    with_empty = make("cb", counts=[*COUNTS, 0]).class_weights
    assert with_empty.tolist() == pytest.approx([*make("cb").class_weights.tolist(), 1])


def plain_triplets(output, target, mining, distance):
    points, classes = output.embedding.tolist(), target.argmax(1).tolist()
    power = 2 if distance == "squared" else 1
    for a, anchor in enumerate(points):
        near, far = [], []
        for b, other in enumerate(points):
            if a != b:
                (near if classes[a] == classes[b] else far).append(
                    math.dist(anchor, other) ** power
                )
        if mining == "batch-all":
            yield from itertools.product(near, far)
        elif near and far:
            yield max(near), min(far)


@pytest.mark.parametrize("mining", MINING)
@given(seeds, st.integers(1, 9), st.sampled_from(["euclidean", "squared"]))
def test_triplet_losses(mining, seed, size, distance):
    output, target = batch(seed, size=size)
    pairs = list(plain_triplets(output, target, mining, distance))
    hinges = [max(0, p - n + 0.5) for p, n in pairs]
    for name, options, costs in [
        ("triplet", {"margin": 0.5}, hinges),
        ("triplet", {"margin": 0.5, "reduction": "active"}, [each for each in hinges if each]),
        ("reciprocal-triplet", {}, [p + 1 / n for p, n in pairs]),
    ]:
        value = make(name, mining=mining, distance=distance, **options)(output, target)
        assert value.item() == pytest.approx(sum(costs) / max(1, len(costs)), rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("name", ON_EMBEDDINGS)
@pytest.mark.parametrize("mining", MINING)
@pytest.mark.parametrize("distance", ["euclidean", "squared"])
def test_degenerate_batches(name, mining, distance):
    loss = make(name, mining=mining, distance=distance)
    output, _ = batch(0, size=4)
    collapsed = output._replace(embedding=torch.full((4, 5), 3.0))
    assert finite_gradients(loss, collapsed, torch.eye(4)[[0, 0, 1, 1]])[0] > 0
    for classes, given_output in itertools.product(([0, 1, 2, 3], [1] * 4), (output, collapsed)):
        value, gradient = finite_gradients(loss, given_output, torch.eye(4)[classes])
        assert value == 0
        assert not gradient.any()


@pytest.mark.parametrize("gap", [1e-3, 1e-5])
def test_near_duplicates_of_different_classes_are_pushed_apart_with_bounded_force(gap):
    output = Output(torch.zeros(3, 4), torch.tensor([[0.0], [gap], [-1.0]]))
    _, gradient = finite_gradients(make("reciprocal-triplet"), output, torch.eye(4)[[0, 1, 0]])
    assert gradient[1].item() == pytest.approx(-1e4 / 2, rel=0.01)


def test_small_distances_survive_far_from_the_origin():
    output, target = batch(0, size=40)
    output = output._replace(embedding=100 + output.embedding / 100)
    costs = [p + 1 / n for p, n in plain_triplets(output, target, "batch-hard", "euclidean")]
    value = make("reciprocal-triplet")(output, target)
    assert value.item() == pytest.approx(sum(costs) / len(costs), rel=1e-3)


@pytest.mark.parametrize("name", ON_LOGITS)
@pytest.mark.parametrize("multi_label", [False, True])
def test_empty_classes_and_saturated_logits_stay_finite(name, multi_label):
    options = {"gamma": 0.5} if name in ("focal", "cb", "wb") else {}
    loss = make(name, multi_label, counts=[50, 0, 0, 0], **options)
    output, target = batch(1, multi_label)
    finite_gradients(loss, output._replace(logits=output.logits * 1000), target)


@pytest.mark.parametrize("name", EVERY)
def test_half_precision_outputs_are_scored_in_float32(name):
    output, target = batch(2)
    half = Output(*(each.bfloat16() for each in output))
    with torch.autocast("cpu", torch.bfloat16):
        value = make(name)(half, target)
    assert value == make(name)(Output(*(each.float() for each in half)), target)


@pytest.mark.parametrize("name", EVERY)
def test_builds_on_the_meta_device_and_says_what_it_trains(name):
    with torch.device("meta"):
        assert make(name).trains_classifier == (name in ON_LOGITS)


@pytest.mark.parametrize("name", ON_EMBEDDINGS)
def test_triplets_treat_each_set_of_behaviours_as_a_class(name):
    output, one_hot = batch(0)
    sets = torch.tensor([[0.0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 1, 1]])
    assert make(name, multi_label=True)(output, one_hot @ sets) == make(name)(output, one_hot) > 0


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("cb", "beta", 1),
        ("focal", "gamma", -1),
        ("wb", "radius", 0),
        ("ce", "label_smoothing", 2),
        ("triplet", "mining", "hard"),
    ],
)
def test_options_are_bounded(name, option, value):
    with pytest.raises(ConfigError, match=option):
        validate(options_model(find("losses", name).load()), {option: value}, name)


def head_with_norms(*norms):
    classifier = nn.Linear(len(norms), len(norms))
    classifier.weight.data = torch.diag(torch.tensor(norms))
    return SimpleNamespace(classifier=classifier)


def norms_of(head):
    return head.classifier.weight.norm(dim=1).tolist()


@pytest.mark.parametrize(
    ("options", "expected", "clipped"),
    [
        ({}, [0, 1, 2, 2, 2], 0.4),
        ({"scale": 2}, [0, 1, 2, 3, 4], 0.2),
        ({"radius": 0.5}, [0, 0.5, 0.5, 0.5, 0.5], 0.8),
    ],
)
def test_wb_shortens_only_rows_outside_the_ball(options, expected, clipped):
    loss, head = make("wb", **options), head_with_norms(0.0, 1.0, 2.0, 3.0, 8.0)
    loss.constrain(head)
    assert norms_of(head) == pytest.approx(expected)
    assert loss.statistics() == {"rows_clipped": pytest.approx(clipped)}


def test_wb_keeps_its_radius_across_a_resume():
    first, resumed, head = make("wb"), make("wb"), head_with_norms(7.0, 8.0, 9.0)
    first.constrain(head_with_norms(1.0, 2.0, 3.0))
    resumed.load_state_dict(first.state_dict())
    resumed.constrain(head)
    assert norms_of(head) == pytest.approx([2, 2, 2])


def test_wb_lets_rows_that_start_at_zero_grow():
    loss, grown = make("wb"), head_with_norms(0.4, 0.4)
    loss.constrain(head_with_norms(1e-4, 1e-4))
    loss.constrain(grown)
    assert norms_of(grown) == pytest.approx([0.4, 0.4])


def test_wb_binds_in_training_where_cb_lets_rows_grow():
    def train(loss):
        torch.manual_seed(0)
        head = SimpleNamespace(classifier=nn.Linear(64, 4))
        target = torch.eye(4)[[0, 0, 0, 0, 1, 1, 2, 3]]
        features = target @ torch.randn(4, 64) / 4
        for _ in range(60):
            head.classifier.zero_grad()
            loss(Output(head.classifier(features), features), target).backward()
            head.classifier.weight.data -= 0.5 * head.classifier.weight.grad
            loss.constrain(head)
        return max(norms_of(head))

    wb = make("wb")
    assert train(wb) == pytest.approx(wb.radius.item())
    assert wb.statistics()["rows_clipped"] >= 0.5
    assert train(make("cb")) > 2 * wb.radius


def test_wb_explains_a_head_without_a_classifier():
    with pytest.raises(ConfigError, match="use the loss 'cb'"):
        make("wb").constrain(SimpleNamespace(classifier=None))
