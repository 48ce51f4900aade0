"""The example plugin from its source. `.ci/example-plugin` installs it for real."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

from apezoo import Output, registry, testing
from apezoo.interfaces import ClassCounts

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
