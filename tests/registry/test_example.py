"""The example plugin from its source. `.ci/example-plugin` installs it for real."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

from apezoo import Output, registry, testing
from apezoo.interfaces import ClassCounts, ClipShape

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "plugins" / "example"


@pytest.fixture(autouse=True)
def example(install, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    install("apezoo-example")


def test_it_passes_its_own_contract_test():
    tests = runpy.run_path(str(EXAMPLE / "tests" / "test_contracts.py"))
    tests["test_the_plugin_keeps_its_contracts"]()
    assert registry.problems() == []


def test_the_stream_shows_only_what_moves():
    stream = registry.find("streams", "difference").load()(lambda _: None)
    changed = (stream.extractor().render(testing.example_frames()[0]) != 128).any(-1)
    assert np.ptp(np.argwhere(changed), axis=0).tolist() == [19, 21]


@pytest.mark.hub
def test_the_encoder_gives_timms_own_features():
    import timm

    encoder = registry.find("encoders", "resnet-stem").load()(ClipShape(3, 2, 32)).eval()
    encoder.load_pretrained("timm/resnet18.a1_in1k")
    oracle = timm.create_model("resnet18.a1_in1k", pretrained=True, features_only=True).eval()
    clip = torch.randn(1, 2, 32, 32, 3)
    expected = oracle(clip[0].permute(0, 3, 1, 2))[2].permute(0, 2, 3, 1)
    torch.testing.assert_close(encoder(clip)[0], expected, atol=1e-4, rtol=1e-4)


def test_the_loss_follows_its_equation():
    logits, target = torch.tensor([[1.0, 2, 0], [0.5, -1, 3]]), torch.eye(3)[:2]
    loss = registry.find("losses", "poly").load()(ClassCounts(torch.ones(3), 3), epsilon=2)
    truth = logits.softmax(1).diagonal()
    expected = (-truth.log() + 2 * (1 - truth)).mean()
    torch.testing.assert_close(loss(Output(logits, logits), target), expected)


def test_the_guide_quotes_the_example_as_it_is():
    guide = (ROOT / "docs" / "plugins.md").read_text("utf-8")
    quoted = re.findall(r"\]\(\.\./(plugins/example/\S+)\):\n\n```\w+\n(.*?)```", guide, re.DOTALL)
    assert len(quoted) >= 5
    for path, code in quoted:
        assert code in (ROOT / path).read_text("utf-8"), path
