"""GPUs that torch cannot use. They are mocked: no test here touches a real one."""

import pytest
import torch

from apezoo.cli import cmd_doctor
from apezoo.errors import ConfigError
from apezoo.model import compute


@pytest.fixture
def v100(monkeypatch):
    def no_kernels(device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (7, 0))
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "Tesla V100")
    monkeypatch.setattr(compute, "run_kernels", no_kernels)
    compute._require_kernels.cache_clear()


@pytest.mark.parametrize("use", [compute.choose_compute, cmd_doctor._torch, cmd_doctor._gpu])
def test_a_gpu_with_no_kernels_gets_the_build_that_has_them(v100, use):
    with pytest.raises(ConfigError, match=r"Tesla V100 \(CUDA error: no kernel.*whl/cu126"):
        use()
    assert compute.choose_compute("cpu").device == "cpu"


@pytest.mark.parametrize(("cuda", "cure"), [(None, "has no CUDA"), ("13.0", "update the driver")])
def test_doctor_fails_where_torch_misses_a_gpu(monkeypatch, cuda, cure):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setattr("shutil.which", lambda _: None)
    assert cmd_doctor._gpu().startswith("none")
    monkeypatch.setattr("shutil.which", lambda name: name)
    with pytest.raises(RuntimeError, match=cure):
        cmd_doctor._gpu()
