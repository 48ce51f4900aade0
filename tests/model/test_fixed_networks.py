import subprocess
import sys

import numpy as np
import pytest
import torch

from apezoo.extraction import Compute
from apezoo.model.fixed_networks import _in_torch, fixed_network


class Small(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layer = torch.nn.Conv2d(3, 4, 3)

    def forward(self, images):
        return (self.layer(images.float().permute(0, 3, 1, 2) / 255).mean((2, 3)),)


def network(build):
    return fixed_network(build, "small", np.zeros((1, 8, 8, 3), np.uint8), {1: "rows"}, Compute())


IMAGE = np.random.default_rng(0).integers(0, 256, (1, 20, 8, 3), np.uint8)
EXPECTED = Small()(torch.from_numpy(IMAGE))[0].detach().numpy()


def test_it_gives_torchs_answer_and_is_built_again_only_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path))
    np.testing.assert_allclose(network(Small)(IMAGE)[0], EXPECTED, atol=1e-5)
    np.testing.assert_allclose(network(lambda: pytest.fail("built"))(IMAGE)[0], EXPECTED, atol=1e-5)
    [file] = tmp_path.rglob("*.blob")
    file.write_bytes(file.read_bytes()[:400].ljust(file.stat().st_size, b"\0"))
    np.testing.assert_allclose(network(Small)(IMAGE)[0], EXPECTED, atol=1e-5)


def test_it_runs_without_a_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path / "file"))
    np.testing.assert_allclose(network(Small)(IMAGE)[0], EXPECTED, atol=1e-5)


def test_reduced_precision_stays_close():
    np.testing.assert_allclose(
        _in_torch(Small(), Compute("cpu", "bf16"))(IMAGE)[0], EXPECTED, atol=0.02
    )


def test_openvinos_usage_statistics_are_never_loaded():
    script = (
        "import sys; from apezoo import compiled; compiled._core(); "
        "print([name for name in sys.modules if 'telemetry' in name or '.ovc' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
