import os
import pkgutil
import subprocess
import sys
from collections import OrderedDict
from fractions import Fraction

import numpy as np
import pytest
import torch

from apezoo.errors import WeightsError
from apezoo.openmmlab import checkpoint_meta, import_mmengine, read_checkpoint

HALF_WRITTEN_ONCE = """
import pickle
from apezoo.openmmlab import import_mmengine

load = pickle.load
def cut_short(file):
    pickle.load = load
    raise EOFError
pickle.load = cut_short
import_mmengine()
print(pickle.load is load)
"""


def test_mmengine_imports_while_another_process_writes_yapfs_cache():
    assert subprocess.check_output([sys.executable, "-c", HALF_WRITTEN_ONCE], text=True) == "True\n"


def test_mmengine_finds_mmcvs_operators_without_pkgutils_find_loader(monkeypatch):
    monkeypatch.delattr(pkgutil, "find_loader", raising=False)
    import_mmengine()
    from mmengine.utils.dl_utils import mmcv_full_available

    assert mmcv_full_available() is False


class Harmful:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_checkpoint_in_torchs_older_format_is_read_and_runs_nothing(tmp_path):
    tensors = OrderedDict(weight=torch.arange(4.0), steps=torch.tensor(3), none=torch.ones(0))
    tensors["view"] = torch.nn.Parameter(torch.arange(12.0).half().view(3, 4)[1:].T)
    meta = {"CLASSES": ("ape",), "score": np.float64(1), "history": Fraction(1, 2)}
    content = {"state_dict": tensors, "meta": meta}
    torch.save(content, path := tmp_path / "old.pth", _use_new_zipfile_serialization=False)
    torch.testing.assert_close(read_checkpoint(path), dict(tensors))
    assert checkpoint_meta(path)["CLASSES"] == ("ape",)

    content["meta"] = Harmful(tmp_path / "made")
    torch.save(content, path, _use_new_zipfile_serialization=False)
    assert read_checkpoint(path).keys() == tensors.keys()
    assert not (tmp_path / "made").exists()
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(WeightsError, match="download it again"):
        read_checkpoint(path)
